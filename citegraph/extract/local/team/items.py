"""A document as headings, bullets and lines, each with the one that it stands under."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from citegraph.extract.local.lexicon import listed
from citegraph.extract.local.team.patterns import pattern

_WRAPPED_WIDTH, _LONGEST_ITEM = 55, 5_000
# Depths. A bullet's is its indentation.
_HEADING, _LABEL, _LINE = -10, -2, -1
_MARKED = re.compile(
    r"^(?P<indent>[ \t]*)(?:(?P<hashes>#{1,6}) +|(?P<bullet>[-*+•]|\d{1,3}[.)]) +(?:\[[ xX]\] +)?)?(?P<text>.*)",
    re.MULTILINE,
)
_LABELLED = re.compile(r"(\w[\w #'’-]{0,30}?)(?::(?!//)| [-–—] )\s*")


@dataclass(eq=False)
class Item:
    start: int
    """Past its bullet."""
    text: str
    depth: int
    parent: Item | None = None
    previous: Item | None = None
    children: list[Item] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_heading(self) -> bool:
        return self.depth < _LINE

    @property
    def is_bullet(self) -> bool:
        return self.depth > _LINE

    def above(self) -> Iterator[Item]:
        item = self.parent
        while item:
            yield item
            item = item.parent

    def value_at(self, *labels: str) -> int | None:
        """Where the value starts in its text, if it has one of those labels or stands directly under one."""
        if (labelled := _LABELLED.match(self.text)) and pattern(*labels).fullmatch(labelled[1]):
            return labelled.end()
        return 0 if self.parent and not self.is_heading and self.parent.is_titled(*labels) else None

    def is_titled(self, *labels: str) -> bool:
        return bool(pattern(*labels).fullmatch(self.text.rstrip(":")))


def items(text: str) -> list[Item]:
    found: list[Item] = []
    after_gap = True
    for line in _MARKED.finditer(text):
        words, last = line["text"].rstrip(), found[-1] if found else None
        if not any(map(str.isalnum, words)):
            after_gap = True
            continue
        if last and not (after_gap or line["hashes"] or line["bullet"]) and _runs_on(last, line):
            last.text = text[last.start : line.start("text") + len(words)]
            continue
        item = Item(line.start("text"), words, _LINE, last, last)
        if line["hashes"] or line["bullet"]:
            item.depth = _HEADING + len(line["hashes"]) if line["hashes"] else len(line["indent"].expandtabs(4))
        elif item.is_titled("present", "absent", "action", "decision", "agenda", "section"):
            item.depth = _LABEL
        # A label reaches to the end of its paragraph.
        depth = _LABEL if after_gap and item.depth == _LINE and last and last.depth != _LABEL else item.depth
        while item.parent and item.parent.depth >= depth:
            item.parent = item.parent.parent
        if item.parent:
            item.parent.children.append(item)
        found.append(item)
        after_gap = False
    return found


def _runs_on(last: Item, line: re.Match[str]) -> bool:
    label = _LABELLED.match(line["text"])
    if last.is_heading or len(last.text) > _LONGEST_ITEM:
        return False
    if label and (label[1][0].isupper() or label[0].count(" ") == 1):
        return False
    is_cut = len(last.text[-_WRAPPED_WIDTH:].rpartition("\n")[2]) == _WRAPPED_WIDTH and last.text[-1] not in ".?!"
    is_open = last.text[-20:].split()[-1] in listed("prepositions", "determiners", "conjunctions")
    return is_cut or line["text"][0].islower() or is_open or (last.is_bullet and bool(line["indent"]))
