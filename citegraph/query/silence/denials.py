"""Whether a passage with a cue only denies: "NKDA"; "Any allergies?" "No."

A wrong denial is a lost allergy, so one counts only if each of its words is known to be harmless.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from citegraph.query.silence.passages import Passage, Sentence
from citegraph.query.silence.words import listed, phrases, words_of

_CLAUSE_END = re.compile(r"[,;.!?(]| - | and (?=\w+ \w+ )")
_LONGEST_FRAGMENT = 2


@dataclass(frozen=True)
class Denials:
    cues_in: Callable[[Sentence], list[re.Match[str]]]
    names_substance: Callable[[str], bool]

    def names_field(self, sentence: Sentence) -> bool:
        """Whether the cue is a label or a heading: "Allergies: ...", "DRUG ALLERGIES"."""
        first = self.cues_in(sentence)[0]
        if self._is_negated(first):
            return False
        if sentence.is_heading and self._is_bare(sentence, sentence.body or sentence.text):
            return True
        return first[0].endswith(":") or bool(re.match(r"[\w /&]{0,25}?(?::| - )", sentence.text[first.end() :]))

    def denies(self, passage: Passage) -> bool:
        lead, rest = passage.lead, passage.rest
        if any(map(self._takes_back, passage.sentences)):
            return False
        cues = self.cues_in(lead)
        is_negative = all(map(self._is_negated, cues))
        if lead.asks:
            answers = [each for each in rest if not each.asks] or list(rest[-1:])
            return bool(answers) and self._answers_no(answers[0], is_negative) and self._add_nothing(answers[1:])
        if passage.is_field:
            value = lead.text[cues[0].end() :]
            if self._says_none(lead, value):
                return self._add_nothing(rest)
            is_empty = self._is_bare(lead, value) and bool(rest)
            return is_empty and self._says_none(rest[0], rest[0].text) and self._add_nothing(rest[1:])
        return (is_negative or self._says_none(lead, lead.body)) and not self._name_substance(rest)

    def means_no_more(self, passage: Passage) -> bool:
        """Such a denial says that there is one: "No other allergies"."""
        return not listed("further").isdisjoint(words_of(passage.lead.text))

    def _is_negated(self, cue: re.Match[str]) -> bool:
        if cue[0] in listed("denials"):
            return True
        before = words_of(_CLAUSE_END.split(cue.string[: cue.start()])[-1])
        after = words_of(_CLAUSE_END.split(cue.string[cue.end() :])[0])
        while before and (before[-1] in listed("filler") or cue.re.match(before[-1])):
            before.pop()
        # What follows "to" is what is denied. Anything else may be what is: "no allergy test".
        is_whole = after[:1] == ["to"] or all(word in listed("filler") or cue.re.match(word) for word in after)
        return bool(before) and before[-1] in listed("negative") and is_whole

    def _takes_back(self, sentence: Sentence) -> bool:
        has_exception = not listed("exceptions").isdisjoint(words_of(sentence.text))
        return has_exception or bool(phrases("exception_phrases").search(sentence.text))

    def _answers_no(self, answer: Sentence, to_negative: bool) -> bool:
        """A question that expects none is answered by agreeing too: "No allergies?" "Correct"."""
        words = {*words_of(answer.body)}
        agrees = to_negative and words & listed("agreeing") and words <= listed("agreeing") | {"that", "s", "is"}
        is_denial = bool(cues := self.cues_in(answer)) and all(map(self._is_negated, cues))
        return (
            bool(agrees) or self._says_none(answer, answer.body) or (is_denial and not self._name_substance([answer]))
        )

    def _says_none(self, sentence: Sentence, text: str) -> bool:
        return bool(listed("negative", "denials") & {*words_of(text)}) and self._is_bare(sentence, text, "negative")

    def _is_bare(self, sentence: Sentence, text: str, *also: str) -> bool:
        """Whether it has no word but cues and filler."""
        cue_words = {word for cue in self.cues_in(sentence) for word in words_of(cue[0])}
        return {*words_of(text)} <= listed("filler", *also) | cue_words

    def _add_nothing(self, rest: Sequence[Sentence]) -> bool:
        """A word or two after "None." is likely a name. A longer sentence has gone on to something else."""
        short = (each for each in rest if len(words_of(each.body)) <= _LONGEST_FRAGMENT)
        return all(self._is_bare(each, each.body, "negative") for each in short) and not self._name_substance(rest)

    def _name_substance(self, sentences: Sequence[Sentence]) -> bool:
        return any(self.names_substance(each.text) for each in sentences)
