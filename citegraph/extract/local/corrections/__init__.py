"""Corrections in conversation: "Sorry, I meant York, not Leeds".

The corrected text is read twice, as it was and with the right words put in. What only the first reading gives is
denied, and what only the second gives is stated, both in the words of the correction.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from citegraph.core.config.ontology import Predicate
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local.corrections.wording import WORDS, Correction, corrections
from citegraph.extract.local.document import LONGEST_CONTEXT, LONGEST_QUOTE
from citegraph.extract.local.lexicon import lemmas, verb_form

Read = Callable[[Passage, Sequence[Passage]], list[Candidate]]

_LABEL = re.compile(r"^(?!(?i:correction|edit|typo|sorry)\b)([\w. ]{1,30}): ", re.MULTILINE)
_MOST_CORRECTIONS = 3
_SHORT_REPLY = 3


class Corrector:
    """Corrects for one episode. `read` gives a text's triples, with no regard to its corrections."""

    def __init__(
        self, read: Read, predicates: Mapping[str, Predicate], episode: Passage, context: Sequence[Passage]
    ) -> None:
        self._read, self._predicates, self._episode, self._context = read, predicates, episode, context

    def triples(self) -> list[Candidate]:
        found = self._read(self._episode, self._context)
        for correction in list(corrections(self._episode.content[:LONGEST_CONTEXT]))[:_MOST_CORRECTIONS]:
            found = [one for one in found if not (one.phrase and one.predicate in WORDS["of_wording"])]
            found = self._within(correction, found) or self._across(correction, found) or found
        return list({(_key(one), one.quote_start): one for one in found}.values())

    def _within(self, correction: Correction, found: list[Candidate]) -> list[Candidate] | None:
        """What the episode itself takes back is left out, unless it is protected."""
        content = self._episode.content
        earlier = replace(self._episode, content=content[: correction.start].rstrip(" ,(–—-"))
        change = self._change(correction, earlier, self._context, found)
        if not change:
            return None
        wrong, right = change
        start = min(one.quote_start or 0 for one in (*wrong, *right))
        start = start if correction.end - start <= LONGEST_QUOTE else correction.start
        dropped = {_key(one) for one in wrong if not self._is_protected(one)}
        denials = self._denials(correction, [one for one in wrong if self._is_protected(one)])
        kept = [one for one in found if _key(one) not in dropped or (one.quote_start or 0) >= correction.end]
        return _beside(kept, correction) + [self._quoting(one, start, correction.end) for one in (*denials, *right)]

    def _across(self, correction: Correction, found: list[Candidate]) -> list[Candidate] | None:
        """Wrong words that are named may be in any of the speaker's turns, and others only in their last."""
        turns = [at for at, turn in enumerate(self._context) if turn.speaker == self._episode.speaker]
        for at in reversed(turns if correction.wrong else turns[-1:]):
            turn = self._context[at]
            if len(turn.content) > LONGEST_CONTEXT or turn.about != self._episode.about:
                continue
            if not correction.is_sure and _may_be_a_reply(correction, self._context[at + 1 :]):
                return None
            if change := self._change(correction, turn, self._context[:at], found):
                wrong, right = change
                return _beside(found, correction) + [
                    self._quoting(one, correction.start, correction.end, turn.episode_id)
                    for one in (*self._denials(correction, wrong), *right)
                ]
        return None

    def _change(
        self, correction: Correction, earlier: Passage, context: Sequence[Passage], found: list[Candidate]
    ) -> tuple[list[Candidate], list[Candidate]] | None:
        """The triples of an earlier text that were wrong, and those that it should have given."""
        applied = correction.applied_to(earlier.content)
        is_restated = correction.is_sure and not correction.wrong
        restated = [one for one in found if is_restated and (one.quote_start or 0) >= correction.start]
        voice = _voice(self._episode.content, correction.start)
        if not (applied or restated) or _voice(earlier.content, applied[0] if applied else None) != voice:
            return None
        before = self._reread(earlier, context)
        if not applied:  # "No wait, I work on the parser" replaces the one thing that was said in that way.
            rivals = [old for old in before if any(_is_rival(old, new) for new in restated)]
            return (rivals, []) if len(rivals) == 1 else None
        after = self._reread(replace(earlier, content=applied[1]), context)
        old, new = ({_key(one): one for one in side} for side in (before, after))
        wrong = [one for key, one in old.items() if key not in new]
        right = [one for key, one in new.items() if key not in old or old[key].valid_at != one.valid_at]
        right = [one for one in right if correction.wrong or not self._is_too_grave_to_guess(one)]
        # With a phrase, reflection lets "blue bike" take one word from each text.
        said = f"{earlier.content}\n{self._episode.content}"
        right = [one if one.object in said else replace(one, phrase=self._phrase(one)) for one in right]
        return (wrong, right) if wrong or right else None

    def _phrase(self, triple: Candidate) -> str:
        entry = self._predicates.get(triple.predicate)
        usual = entry and (entry.negated_phrase if triple.negated else entry.phrase)
        return triple.phrase or usual or "not " * triple.negated + triple.predicate.replace("_", " ")

    def _reread(self, passage: Passage, context: Sequence[Passage]) -> list[Candidate]:
        """A turn may itself be a correction. It is given less context, so that a chain of them ends."""
        if passage.episode_id == self._episode.episode_id:
            return self._read(passage, context)
        return Corrector(self._read, self._predicates, passage, context[-2:]).triples()

    def _denials(self, correction: Correction, wrong: list[Candidate]) -> Iterator[Candidate]:
        for one in wrong:
            if not one.negated and (correction.wrong or not self._is_protected(one)):
                yield replace(one, negated=True, valid_at=None, invalid_at=None, phrase=one.phrase and _not(one.phrase))

    def _is_protected(self, triple: Candidate) -> bool:
        entry = self._predicates.get(triple.predicate)
        return bool(entry and entry.protected and not triple.negated)

    def _is_too_grave_to_guess(self, triple: Candidate) -> bool:
        """A consent, or the denial of an allergy."""
        entry = self._predicates.get(triple.predicate)
        return bool(entry and (entry.protected if triple.negated else entry.blanket_objects))

    def _quoting(self, triple: Candidate, start: int, end: int, *turns: str) -> Candidate:
        cited = tuple(dict.fromkeys((*triple.context_ids, *turns)))
        return replace(triple, quote=self._episode.content[start:end], quote_start=start, context_ids=cited)


def _key(triple: Candidate) -> tuple[str, str, str, bool]:
    return triple.subject, triple.predicate, triple.object, triple.negated


def _may_be_a_reply(correction: Correction, since: Sequence[Passage]) -> bool:
    """After "Are you off to Leeds?", "No, York" says nothing of where one lives."""
    if not correction.wrong:
        return bool(since)
    return len(correction.said.split()) <= _SHORT_REPLY and any("?" in turn.content for turn in since)


def _is_rival(old: Candidate, new: Candidate) -> bool:
    differs_once = (old.subject == new.subject) != (old.object == new.object)
    return old.predicate == new.predicate and differs_once and not (old.negated or new.negated)


def _beside(found: list[Candidate], correction: Correction) -> list[Candidate]:
    """Without open statements of "X, not Y" itself, which say nothing more."""
    ends = range(correction.start + 1, correction.end + 1) if correction.wrong else ()
    return [one for one in found if not (one.phrase and one.quote_end in ends)]


def _voice(text: str, at: int | None) -> str | None:
    """The label of the line, in a transcript."""
    labels = _LABEL.findall(text[:at])
    return labels[-1] if labels else None


def _not(phrase: str) -> str:
    first, *rest = phrase.split()
    is_perfect = first in ("has", "have", "had") and bool(rest) and verb_form(rest[0]) == "past"
    if first in WORDS["auxiliaries"] or is_perfect:
        return " ".join([first, "not", *rest])
    if not (bases := lemmas(first).get("VERB")):
        return f"not: {phrase}"
    return " ".join([{"past": "did", "s": "does"}.get(verb_form(first) or "", "do"), "not", bases[0], *rest])
