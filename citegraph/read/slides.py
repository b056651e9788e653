"""PowerPoint: one episode, with a section for each slide and for its notes."""

from collections.abc import Iterator
from typing import Any

import pptx
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from citegraph.read import limits
from citegraph.read.document import read_blocks
from citegraph.read.file import File
from citegraph.read.guard import silence
from citegraph.read.interface import Reading
from citegraph.read.office import FALLBACK, check_container
from citegraph.read.omissions import struck

_PARAGRAPH, _ROW, _CELL, _BREAK, _TEXT, _STYLE = map(qn, ("a:p", "a:tr", "a:tc", "a:br", "a:t", "a:rPr"))
_PLACEHOLDER = f"{qn('p:nvSpPr')}/{qn('p:nvPr')}/{qn('p:ph')}"
_TITLES = ("title", "ctrTitle")
_ON_EVERY_SLIDE = ("sldNum", "dt")


def read_slides(file: File) -> Iterator[Reading]:
    silence("pptx")
    check_container(file, limits.UNPACKED_WORD)
    with file.open() as stream:
        slides = pptx.Presentation(stream).slides
    yield from read_blocks((block for number, slide in enumerate(slides, 1) for block in _blocks(slide, number)), file)


def _blocks(slide: Any, number: int) -> Iterator[tuple[str, str]]:
    # Shapes are stored from back to front, so the title may be anywhere.
    shapes = sorted(slide.shapes.element, key=lambda shape: _role(shape) not in _TITLES)
    # SmartArt keeps its words in a part of its own.
    shapes += [
        parse_xml(link.target_part.blob) for link in slide.part.rels.values() if link.reltype.endswith("/diagramData")
    ]
    yield f"slide {number}", _text(shapes)
    if slide.has_notes_slide:
        yield f"slide {number}, notes", _text(slide.notes_slide.shapes.element)


def _text(shapes: Any) -> str:
    return "\n\n".join(line for shape in shapes for line in _lines(shape) if line)


def _lines(element: Any) -> Iterator[str]:
    if element.tag == _PARAGRAPH:
        yield "".join(map(_run, element)).strip()
    elif element.tag == _ROW:
        cells = (" ".join(" ".join(_lines(cell)).split()) for cell in element.iterchildren(_CELL))
        yield " | ".join(cells).rstrip(" |")
    elif element.tag != FALLBACK and _role(element) not in _ON_EVERY_SLIDE:
        for child in element:
            yield from _lines(child)


def _run(run: Any) -> str:
    text, style = "\n" if run.tag == _BREAK else run.findtext(_TEXT) or "", run.find(_STYLE)
    return struck(text) if style is not None and style.get("strike", "noStrike") != "noStrike" else text


def _role(shape: Any) -> str | None:
    return None if (placeholder := shape.find(_PLACEHOLDER)) is None else str(placeholder.get("type"))
