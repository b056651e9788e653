"""A text with parts replaced, whose quotes lead back to the original."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace

from citegraph.extract.interface import Candidate

Edit = tuple[int, int, str]
"""A stretch of the original, and what stands in its place."""


class Edited:
    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        """The edits are in order, and do not overlap."""
        self._original = original
        self._starts: list[int] = []
        self._kept: list[range] = []
        parts, at, length = [], 0, 0
        for start, end, text in (*edits, (len(original), len(original), "")):
            self._starts.append(length)
            self._kept.append(range(at, start))
            parts += [original[at:start], text]
            at, length = end, length + start - at + len(text)
        self.text = "".join(parts)

    def restore(self, candidate: Candidate) -> Candidate:
        """With the original's words as its quote. One that starts or ends in a replacement takes it whole."""
        start, end = candidate.quote_start or 0, candidate.quote_end
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end) - 1
        start = min(self._kept[first].start + start - self._starts[first], self._kept[first].stop)
        end = self._kept[last].start + end - self._starts[last]
        end = end if end <= self._kept[last].stop else self._kept[last + 1].start
        return replace(candidate, quote=self._original[start:end], quote_start=start)
