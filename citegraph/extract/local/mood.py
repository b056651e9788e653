"""Marks the words that claim nothing: questions, wishes, hedges, conditions, rumours and quoted speech."""

import re
from collections.abc import Iterator

from citegraph.extract.local.lexicon import AUXILIARIES, data, listed, verb_form
from citegraph.extract.local.tokens import Sentence


def _any_of(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{'|'.join(data('grammar')['mood'][name])})(?!\S)")


_ONWARD, _NEARBY, _BACKWARD, _CONDITION, _HARMLESS = map(
    _any_of, ("onward", "nearby", "backward", "conditions", "harmless")
)
_TURNS = {";", "but", "-", "so", "because", "however", "although", "though"}
_ASKING = {"what", "where", "when", "why", "how", "who", "which", "any", "anything", "anyone"}
_SUBJECTS = {"i", "we", "you", "he", "she", "they", "it", "there", "that", "this", "patient", "anyone"}


def mark_mood(sentence: Sentence, as_statement: bool = False) -> None:
    question = len(sentence) if as_statement else _question_start(sentence)
    is_a_condition = not question and sentence.words[:1] == ["should"]  # "Should Ann leave, Bo becomes chair."
    question_end = (
        len(sentence) if is_a_condition or "?" in sentence.words[-3:] else _next(sentence, question, _TURNS | {","})
    )
    for start, end in [*_unsure_spans(sentence), (question, question_end)]:
        for token in sentence.tokens[start:end]:
            token.unsure = True


def _unsure_spans(sentence: Sentence) -> Iterator[tuple[int, int]]:
    harmless = {index for start, end, _ in sentence.find(_HARMLESS) for index in range(start, end)}
    reach = 0
    for start, end, _ in sentence.find(_ONWARD):
        if start not in harmless and end > reach:
            reach = _clause_end(sentence, end)
            yield start, reach
    for start, end, _ in sentence.find(_NEARBY):
        if start not in harmless:
            yield start, _next(sentence, end, _TURNS | {",", ")", "with", "on"})
    for start, end, match in sentence.find(_BACKWARD):
        # A bracket speaks only of the item before it.
        stops = {",", ";", ":", "and"} if match[0].startswith("(") else {";", "but", "because", "which", "so"}
        yield _previous(sentence, start - 1, stops), end
    for start, end, _ in sentence.find(_CONDITION):
        if start not in harmless:
            yield _previous(sentence, start - 1, _TURNS), _next(sentence, end, {";", "but"})
    yield from _speech(sentence)


def _next(sentence: Sentence, index: int, stops: set[str]) -> int:
    while index < len(sentence) and sentence.words[index] not in stops:
        index += 1
    return index


def _previous(sentence: Sentence, index: int, stops: set[str]) -> int:
    while index > 0 and sentence.words[index - 1] not in stops:
        index -= 1
    return max(index, 0)


def _clause_end(sentence: Sentence, start: int) -> int:
    """Where a hedge stops: at a turn of the sentence, or where the speaker starts afresh."""
    for index in range(start + 1, len(sentence)):
        word = sentence.words[index]
        if word in _TURNS and not (word == "so" and sentence[index - 1].word in AUXILIARIES):
            return index
        if word == "," and sentence[index - 1].word == ")" and "(" not in sentence.words[start:index]:
            return index  # "codeine (not confirmed), latex"
        if word == "," and index > start + 1 and sentence[index + 1].word in ("i", "we", "patient"):
            return index
    return len(sentence)


def _question_start(sentence: Sentence) -> int:
    asked = "?" in sentence.words[-3:]
    for index in range(len(sentence)):
        if index and sentence.words[index - 1] not in _TURNS | {",", "and", ":"}:
            continue
        at = sentence.past_asides(index)
        word, following = sentence[at].word, sentence[at + 1 + (sentence[at + 1].word == "not")]
        inverted = word in AUXILIARIES and following.word in _SUBJECTS and sentence[at + 1].word != "not"
        if not index and word in listed("do", "modals") | {"is", "are"} and following.capital:
            return 0
        if inverted and word not in ("had", "have", "having", "been") and following.word not in ("this", "that", "it"):
            return index
        if asked and (word in _ASKING or word in AUXILIARIES):
            is_tag = len(sentence) - at <= 4 and "not" in sentence.words[at:]
            return 0 if is_tag else index
    dash = _previous(sentence, len(sentence), {"-"})
    is_an_aside = {"i", "my"} & set(sentence.words[:dash]) and "or" not in sentence.words[dash:]  # "- cool, huh?"
    return len(sentence) if not asked else dash if is_an_aside else 0


def _speech(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Within quotation marks, "I" is someone else. A quoted title has no clause in it."""
    marks = [index for index, word in enumerate(sentence.words) if word == '"']
    for start, end in zip(marks[::2], [*marks[1::2], len(sentence)], strict=False):
        words = sentence.words[start:end]
        if {"i", "my", "we", "me"} & set(words) or any(verb_form(word) == "s" for word in words[2:-1]):
            yield start, end
