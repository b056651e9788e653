"""Struck text in a PDF. The format has no such style: a line is drawn over the letters, or a reviewer adds a mark."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, BinaryIO
from unicodedata import normalize

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTContainer, LTCurve
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import resolve1, resolve_all
from pdfminer.utils import Matrix, Rect, apply_matrix_rect
from rapidfuzz.distance import Indel

from citegraph.read.guard import silence
from citegraph.read.omissions import struck

_THICKEST = 3.0
"""In points."""
_LOWEST, _HIGHEST = 0.12, 0.55
"""Above the baseline, as a share of the letters' size. An underline is below it."""


class _Page(PDFPageAggregator):
    def begin_page(self, page: PDFPage, ctm: Matrix) -> None:
        self.upright = ctm
        """From the page's own coordinates to those of its letters, once it is turned the right way up."""
        super().begin_page(page, ctm)


def drawn_pages(stream: BinaryIO) -> list[PDFPage]:
    silence("pdfminer")
    return list(PDFPage.get_pages(stream))


def mark_struck(text: str, page: PDFPage) -> str:
    """`text` is the page as pypdf gave it, which knows no letter's place."""
    resources = PDFResourceManager()
    device = _Page(resources)
    PDFPageInterpreter(resources, device).process_page(page)
    drawn = list(_leaves(device.get_result()))
    letters = [each for each in drawn if isinstance(each, LTChar) and each.upright]
    rows = [list(row) for _, row in groupby(letters, lambda letter: round(letter.matrix[5]))]
    strokes = [each.bbox for each in drawn if isinstance(each, LTCurve) and each.height < min(_THICKEST, each.width)]
    crossed = {letter for stroke in strokes for letter in _crossed(stroke, rows)}
    for left, bottom, right, top in (apply_matrix_rect(device.upright, box) for box in _marks(page)):
        crossed.update(
            each
            for each in letters
            if left < (each.x0 + each.x1) / 2 < right and bottom < (each.y0 + each.y1) / 2 < top
        )
    return _marked(text, letters, crossed) if crossed else text


def _leaves(item: Any) -> Iterator[Any]:
    for child in item:
        yield from _leaves(child) if isinstance(child, LTContainer) else [child]


def _crossed(stroke: Rect, rows: list[list[LTChar]]) -> list[LTChar]:
    left, bottom, right, top = stroke
    height = (bottom + top) / 2
    near = (letter for row in rows if 0 < height - row[0].matrix[5] < row[0].size for letter in row)
    crossed = [
        letter
        for letter in near
        if left < (letter.x0 + letter.x1) / 2 < right
        and _LOWEST < (height - letter.matrix[5]) / (letter.size or 1) < _HIGHEST
    ]
    if not crossed:
        return []
    # A rule of a table or a chart runs on past the words.
    overhang = max(min(letter.x0 for letter in crossed) - left, right - max(letter.x1 for letter in crossed))
    return crossed if overhang < crossed[0].size else []


def _marks(page: PDFPage) -> Iterator[Rect]:
    """What each StrikeOut annotation covers: a box for each line, as eight numbers."""
    for annotation in map(resolve1, resolve1(page.annots) or ()):
        if isinstance(annotation, dict) and getattr(annotation.get("Subtype"), "name", None) == "StrikeOut":
            points = resolve_all(annotation.get("QuadPoints") or annotation["Rect"])
            for box in (points[start : start + 8] for start in range(0, len(points), 8)):
                yield min(box[::2]), min(box[1::2]), max(box[::2]), max(box[1::2])


def _marked(text: str, letters: list[LTChar], crossed: set[LTChar]) -> str:
    """Both libraries give the letters in the order of drawing, but each puts in spaces of its own."""
    theirs = [
        (character, letter in crossed)
        for letter in letters
        for character in normalize("NFKC", letter.get_text()).strip()
    ]
    ours = [at for at, character in enumerate(text) if not character.isspace()]
    is_struck = [False] * len(text)
    for block in Indel.opcodes([text[at] for at in ours], [character for character, _ in theirs]):
        places, flags = ours[block.src_start : block.src_end], theirs[block.dest_start : block.dest_end]
        if block.tag == "equal":
            for at, (_, flag) in zip(places, flags, strict=True):
                is_struck[at] = flag
    runs = ((flag, "".join(text[at] for at in run)) for flag, run in groupby(range(len(text)), is_struck.__getitem__))
    return "".join(struck(run) if flag else run for flag, run in runs)
