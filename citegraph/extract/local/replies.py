"""What a question asks for, and what a short reply says: yes, no, or a list of things."""

import re
from functools import cache

from citegraph.extract.local import health_kinds
from citegraph.extract.local.lexicon import data, is_person_noun, listed
from citegraph.extract.local.objects import Item
from citegraph.extract.local.phrases import Span, noun_phrase
from citegraph.extract.local.tokens import Sentence

_PHRASES = data("dialogue")["phrases"]
_TOPICS = [(one["predicate"], re.compile(rf"(?<!\S)(?:{one['cue']})(?!\S)")) for one in data("dialogue")["topics"]]


@cache
def _pattern(*names: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{'|'.join(_PHRASES[name] for name in names)})(?!\S)")


@cache
def _opening(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:{_PHRASES['hesitation']}) ){{0,6}}(?:{_PHRASES[name]})(?!\S)")


def says(sentence: Sentence, phrase: str) -> bool:
    """Whether it holds that phrase of `dialogue.toml`."""
    return bool(_pattern(phrase).search(sentence.plain))


def opens_with(sentence: Sentence, phrase: str) -> bool:
    return bool(_opening(phrase).match(sentence.plain))


def topic_of(plain: str) -> str | None:
    """The predicate that these lower-case words ask about, if any. It is "" if it can't be told."""
    return next((predicate for predicate, cue in _TOPICS if cue.search(plain)), None)


def items_after(question: Sentence, phrase: str, predicate: str) -> list[Item]:
    """The "latex" of "any allergies besides latex?"."""
    ends = [end for _, end, _ in question.find(_pattern(phrase))]
    return listed_in(question, predicate, "follow_up", start=ends[0], is_loose=True)[0] if ends else []


def listed_in(
    sentence: Sentence, predicate: str, *fillers: str, start: int = 0, is_loose: bool = False
) -> tuple[list[Item], bool]:
    """The items among those fillers, up to the first words that are neither, and whether there are no such words."""
    skips = {at: end for name in fillers for at, end, _ in sentence.find(_pattern(name))}
    remarks = {at for at, _, _ in sentence.find(_pattern("remark"))}
    items: list[Item] = []
    at = start
    while at < len(sentence):
        if at in skips or not sentence[at].word[0].isalnum() or sentence[at].aside:
            at = skips.get(at, at + 1)
            continue
        phrase = noun_phrase(sentence, at)
        span = phrase and health_kinds.named_in_reply(phrase, predicate)
        if not phrase or not span or sentence[span.start].unsure or "no" in phrase.determiners:
            return items, False
        at = sentence.past_asides(phrase.end)
        if sentence[at].word.isalpha() and at not in remarks and not is_loose:
            return items, False
        is_a_remedy = predicate == "allergic_to" and sentence[at].word == "for" and sentence[at + 1].word != "sure"
        if not is_a_remedy and not _is_taken_back(sentence, span, at):
            items.append(Item(sentence.text(span.start, span.end), span.start, span.end))
    return items, True


def _is_taken_back(sentence: Sentence, span: Span, after: int) -> bool:
    """ "No penicillin", "Penicillin, no", "Nuts, for my son", or a word that breaks off: "Napro-"."""
    is_cut = sentence[span.end].text == "-" and sentence[span.end].start == sentence[span.end - 1].end
    rest = sentence.words[after : after + 4]
    is_anothers = any(is_person_noun(word) and word not in listed("clinicians") for word in rest)
    is_denied = sentence[span.start - 1].word == "no" or (rest[1:2] in (["no"], ["nope"]) and len(rest) < 4)
    return is_cut or is_anothers or is_denied
