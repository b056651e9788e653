"""Word documents, as they read with every tracked change accepted."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from citegraph.read import limits
from citegraph.read.captions import Cue, turns_of
from citegraph.read.document import heading, read_blocks
from citegraph.read.file import File
from citegraph.read.guard import silence
from citegraph.read.interface import Reading
from citegraph.read.office import FALLBACK, check_container
from citegraph.read.omissions import as_meant, struck

_PARAGRAPH, _ROW, _CELL, _TEXT, _VALUE = map(qn, ("w:p", "w:tr", "w:tc", "w:t", "w:val"))
_CHARACTERS = {qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:tab"): "\t", qn("w:noBreakHyphen"): "-"}
_PARAGRAPH_STYLE, _RUN_STYLE = f"{qn('w:pPr')}/{qn('w:pStyle')}", f"{qn('w:rPr')}/{qn('w:rStyle')}"
_STRIKES = [f"{qn('w:rPr')}/{qn(name)}" for name in ("w:strike", "w:dstrike")]
_UNSEEN = {FALLBACK, *map(qn, ("w:del", "w:moveFrom", "w:pPr", "w:rPr"))}
# A paragraph of a Teams transcript: times, speaker and words on lines of their own, or "Speaker   1:07" over the words.
_TEAMS_CUES = (
    re.compile(r"(?P<time>\d+:\d+:\d+)\.\d+ --> [\d:.]+\n(?:(?P<speaker>.+)\n)?(?P<text>(?s:.+))"),
    re.compile(r"(?P<speaker>\S.{0,80}?) {2,}(?P<time>(?:\d+:)?\d+:\d\d)\n(?P<text>(?s:.+))"),
)


def read_word(file: File) -> Iterator[Reading]:
    silence("docx")
    check_container(file, limits.UNPACKED_WORD)
    with file.open() as stream:
        document = docx.Document(stream)
    # A style's id is in the author's language, but its name is always English.
    styles = {
        style.style_id for style in document.styles if (style.name or "").lower().startswith(("heading", "title"))
    }
    header, body = list(_margins(document, "header")), list(_blocks(_marked(document.element.body, document), styles))
    footer = list(_margins(document, "footnotes", "endnotes", "footer"))
    cues = [_cue(as_meant(text)) for _, text in body]
    if is_transcript := 2 * sum(map(bool, cues)) > len(body):
        body = [block for block, cue in zip(body, cues, strict=True) if not cue]
        for number, turn in enumerate(turns_of(list(filter(None, cues))), 1):
            # With no id, each turn would take the document's.
            turn.id = None if file.attached else f"{turn.thread}/{number}"
            yield turn
    if header and body:
        body[0] = (body[0][0] or "body", body[0][1])
    if (blocks := [*header, *body, *footer]) or not is_transcript:
        yield from read_blocks(blocks, file)


def _cue(paragraph: str) -> Cue | None:
    if not (found := next(filter(None, (layout.fullmatch(paragraph) for layout in _TEAMS_CUES)), None)):
        return None
    start = ":".join(number.zfill(2) for number in ["0", *found["time"].split(":")][-3:])
    return Cue(start, found["speaker"], " ".join(found["text"].split()))


def _margins(document: Any, *kinds: str) -> Iterator[tuple[str, str]]:
    """A letter often names its subject only in the header."""
    for kind in kinds:
        parts = [link.target_part for link in document.part.rels.values() if link.reltype.endswith(f"/{kind}")]
        texts = dict.fromkeys(
            text for part in parts for _, text in _blocks(_marked(parse_xml(part.blob), document), set())
        )
        if texts:
            yield kind, "\n".join(texts)


def _marked(root: Any, document: Any) -> Any:
    """With the marks of struck text. A run's own setting comes first, then its style's, then its paragraph's."""
    styles = {style.get(qn("w:styleId")): style for style in document.styles.element}
    for run in root.iter(qn("w:r")):
        named = [
            run.find(_RUN_STYLE),
            *(each.find(_PARAGRAPH_STYLE) for each in islice(run.iterancestors(_PARAGRAPH), 1)),
        ]
        holders = [run, *(style for name in named for style in _with_bases(name, styles))]
        settings = ([found for path in _STRIKES if (found := holder.find(path)) is not None] for holder in holders)
        if any(found.get(_VALUE) not in ("0", "false", "off") for found in next(filter(None, settings), [])):
            for text in run.iterchildren(_TEXT):
                text.text = struck(text.text or "")
    return root


def _with_bases(name: Any, styles: dict[str, Any]) -> Iterator[Any]:
    for _ in range(limits.NESTING):
        if name is None or (style := styles.get(name.get(_VALUE))) is None:
            return
        yield style
        name = style.find(qn("w:basedOn"))


def _blocks(element: Any, heading_styles: set[str]) -> Iterator[tuple[str | None, str]]:
    for child in element:
        if child.tag in (_PARAGRAPH, _ROW):
            style = child.find(_PARAGRAPH_STYLE)
            is_heading = style is not None and style.get(_VALUE) in heading_styles
            if text := _text(child).strip().rstrip(" |"):
                yield heading(text) if is_heading else None, text
        elif child.tag not in _UNSEEN:
            yield from _blocks(child, heading_styles)


def _text(element: Any) -> str:
    if element.tag == _TEXT:
        return element.text or ""
    if element.tag in _UNSEEN:
        return ""
    text = _CHARACTERS.get(element.tag) or "".join(map(_text, element))
    if element.tag == _CELL:
        return " ".join(text.split()).removesuffix(" |") + " | "
    return f"{text}\n" if element.tag == _PARAGRAPH else text
