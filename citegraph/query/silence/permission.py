"""Reading for what may take back a permission, such as a consent."""

from citegraph.core.cues import plain
from citegraph.query.silence.objects import Thing
from citegraph.query.silence.passages import Sentence
from citegraph.query.silence.reader import Excerpt, SecondReader
from citegraph.query.silence.words import listed, phrases, words_of


class PermissionReader(SecondReader):
    """Its cues hint at a withdrawal. `things` are the objects that the permission holds for.

    An object alone counts only in the subject's own turns, which are all read, so it is not sought in the index.
    """

    def against_permission(self, thing: Thing) -> list[Excerpt]:
        """What may take back a permission, at any date."""
        doubts = []
        for passage, has_cue in self._findings():
            own_words = [each.text for each in passage.sentences if self._is_own_words(each)]
            if has_cue and not self._gave_triple(passage):
                doubts.append(passage)
            elif any(map(thing.is_named, [passage.lead.text] if has_cue else own_words)):
                doubts += [] if self._gave_triple(passage, [thing]) else [passage]
        return self._excerpts(doubts)

    def _text_for_cues(self, sentence: Sentence) -> str:
        return phrases("reservations").sub("", sentence.text)

    def _has_object(self, sentence: Sentence, before: Sentence | None) -> bool:
        return self._hints_at_thing(sentence.text) or bool(listed("stand_ins") & {*words_of(sentence.text)})

    def _is_own_words(self, sentence: Sentence) -> bool:
        turn = sentence.turn
        if turn.is_by_subject or self._records.naming.is_name(sentence.label):
            return True
        is_unsigned = not turn.speaker and not sentence.label and listed("first_person") & {*words_of(sentence.body)}
        is_patient = (sentence.label or plain(turn.speaker or "")) in listed("patient_labels")
        return turn.is_about_subject and bool(is_unsigned or is_patient)
