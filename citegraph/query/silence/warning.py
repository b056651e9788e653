"""Reading for what a warning may have missed, such as an allergy."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from citegraph.query.silence.denials import Denials
from citegraph.query.silence.objects import Thing, substances_in
from citegraph.query.silence.passages import Passage, Sentence, passage_at
from citegraph.query.silence.reader import Excerpt, SecondReader


class WarningReader(SecondReader):
    """Its cues hint that the predicate holds. `things` has the object that was asked about, if one was."""

    def against_silence(self, known: Sequence[Thing]) -> tuple[list[Excerpt], list[Excerpt]]:
        """For a warning that fails: the doubts, and the denials. `known` are the objects for which it holds."""
        doubts, denials = [], []
        for passage, has_cue in self._findings():
            text = " ".join(each.text for each in passage.sentences)
            names_it = not has_cue or self._hints_at_thing(text)
            if has_cue and self._denials.denies(passage) and (known or not self._denials.means_no_more(passage)):
                denials += [passage] if self._is_surely_theirs(passage.sentences[-1]) else []
            elif names_it:
                doubts += [] if self._gave_triple(passage, self._things) else [passage]
            elif not self._gave_triple(passage) and not any(thing.is_named(text) for thing in known):
                doubts.append(passage)
        return self._excerpts(doubts), [self._excerpt(passage) for passage in denials]

    @cached_property
    def _denials(self) -> Denials:
        return Denials(lambda sentence: self._cues.get(sentence, []), self._names_substance)

    def _index_terms(self) -> Iterator[str]:
        yield from super()._index_terms()
        for thing in self._things:
            yield from thing.index_terms

    def _cued_passage(self, sentences: list[Sentence], index: int) -> Passage:
        return passage_at(sentences, index, self._denials.names_field(sentences[index]))

    def _has_object(self, sentence: Sentence, before: Sentence | None) -> bool:
        text = f"{before.text if before else ''} {sentence.text}"
        return self._hints_at_thing(text) or self._names_substance(text)

    def _names_substance(self, text: str) -> bool:
        return bool(substances_in(self._vocabulary, text))
