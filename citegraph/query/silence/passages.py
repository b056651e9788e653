"""Cutting turns into sentences, and finding the answer or the list that belongs to one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from citegraph.core.cues import plain
from citegraph.query.silence.records import Turn
from citegraph.query.silence.words import listed, phrases, words_of

# A line runs on if the next starts in lower case, with no label of its own: it was wrapped.
_LINE = re.compile(r"\S[^\n]*(?:(?<![.!?:\r])\r?\n(?=[a-z])(?![^\n]{0,30}:)[^\n]+)*")
_BREAK = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？])|\s+(?=(?:but|however|although|whereas)\b)", re.IGNORECASE)
_LABEL = re.compile(r"[\s#*>_-]*(?:\[[\d:. ]+\]\s*)?([^\W\d][\w .'/&()-]{0,39}?)[*_ ]*:(?!//)[*_]*")
_BULLET = re.compile(r"[-*•|]|\d+[.)]")
_MOST_HEADING_WORDS = 5


@dataclass(frozen=True, eq=False)
class Sentence:
    turn: Turn
    start: int
    end: int
    line: int
    label: str | None
    """What stands before the colon of its line: a speaker, or the name of a field."""
    opens_line: bool
    follows_gap: bool

    @property
    def written(self) -> str:
        return self.turn.content[self.start : self.end]

    @cached_property
    def text(self) -> str:
        return plain(self.written)

    @cached_property
    def body(self) -> str:
        """Its text without the label."""
        return self.text.partition(":")[2].strip() if self.label and self.opens_line else self.text

    @property
    def asks(self) -> bool:
        return "?" in self.body[-3:] or bool(phrases("question_openers").match(self.body))

    @property
    def is_heading(self) -> bool:
        """It is a line to itself, and no sentence."""
        alone = self.opens_line and not self.turn.content[self.end : self.end + 2].strip(" \r").partition("\n")[0]
        is_short = len(words_of(self.text)) <= _MOST_HEADING_WORDS and self.text[-1] not in ".!?"
        return alone and is_short and not (self.label and self.body)


@dataclass(frozen=True)
class Passage:
    lead: Sentence
    rest: tuple[Sentence, ...] = ()
    """The answer to a question, the reply to a remark, or what a label or heading announces."""
    is_field: bool = False

    @property
    def sentences(self) -> tuple[Sentence, ...]:
        return (self.lead, *self.rest)


def sentences_of(turn: Turn) -> Iterator[Sentence]:
    last_end = 0
    for number, line in enumerate(_LINE.finditer(turn.content)):
        label = _LABEL.match(line[0])
        gap = turn.content.count("\n", last_end, line.start()) > 1
        start = line.start()
        for end, next_start in [*_breaks(line), (line.start() + len(line[0].rstrip()), 0)]:
            if turn.content[start:end].strip():
                first = start == line.start()
                yield Sentence(turn, start, end, number, label and plain(label[1]), first, gap and first)
            start = next_start
        last_end = line.end()


def passage_at(sentences: Sequence[Sentence], index: int, is_field: bool) -> Passage:
    """`is_field` says that the sentence names a field, whose value follows."""
    lead, ahead = sentences[index], sentences[index + 1 : index + 40]
    same_line = tuple(takewhile(lambda each: _on_one_line(each, lead) and not (is_field and _names_field(each)), ahead))
    beyond = ahead[len(same_line) :]
    if is_field and not lead.asks:
        return Passage(lead, (*same_line, *_items(lead, beyond)), is_field=True)
    if lead.asks and not all(each.asks for each in same_line):
        return Passage(lead, same_line)
    if lead.asks or (not same_line and beyond and _is_another_voice(beyond[0], lead)):
        return Passage(lead, (*same_line, *takewhile(lambda each: _on_one_line(each, beyond[0]), beyond)))
    return Passage(lead, tuple(each for each in same_line[:1] if listed("exceptions") & {*words_of(each.text)[:1]}))


def _breaks(line: re.Match[str]) -> Iterator[tuple[int, int]]:
    for found in _BREAK.finditer(line[0]):
        word = line[0][max(0, found.start() - 8) : found.start()].rpartition(" ")[2]
        is_initial = len(word) == 2 and word[0].isupper() and word != "I."
        if not (word.endswith(".") and (is_initial or word[:-1].lower() in listed("abbreviations"))):
            yield line.start() + found.start(), line.start() + found.end()


def _on_one_line(one: Sentence, other: Sentence) -> bool:
    return one.turn is other.turn and one.line == other.line


def _names_field(sentence: Sentence) -> bool:
    return bool(_LABEL.match(sentence.written))


def _is_another_voice(reply: Sentence, remark: Sentence) -> bool:
    if reply.turn is not remark.turn:
        return reply.turn.speaker != remark.turn.speaker
    return bool(reply.label in listed("patient_labels") and remark.label not in (None, reply.label))


def _items(heading: Sentence, ahead: Sequence[Sentence]) -> Iterator[Sentence]:
    """The lines of a list. After a value on the label's own line, only a bullet or a bare name can be one."""
    for place, each in enumerate(ahead):
        if each.turn is not heading.turn or (each.follows_gap and (place or not heading.is_heading)):
            return
        is_bullet = _BULLET.match(each.text)
        if each.opens_line and not is_bullet:
            is_next_field = (each.label and (place or not heading.is_heading)) or each.text.startswith("#")
            if is_next_field or (not heading.is_heading and len(words_of(each.text)) > 2):
                return
        yield each
