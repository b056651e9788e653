"""PDF: one episode, with a section for each page."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, BinaryIO

from pypdf import PageObject, PasswordType, PdfReader

from citegraph.core.errors import CitegraphError
from citegraph.read import limits, pdf_strokes
from citegraph.read.document import read_blocks
from citegraph.read.file import File, unix_lines
from citegraph.read.guard import as_errors, silence
from citegraph.read.hyphenation import mark_broken_words
from citegraph.read.interface import Problem, Reading, Skipped

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": ""})
_SCANNED = "a picture with no text, as in a scan; run OCR on it first"
_END_MARK_WITHIN = 4096


def read_pdf(file: File) -> Iterator[Reading]:
    silence("pypdf")
    limits.refuse_over(file.size, limits.PDF, "the file")
    if b"%PDF" not in file.head():
        raise CitegraphError("not really a PDF")
    with file.open() as stream:
        # pypdf mends a file that lacks its end, and would silently give only the first pages.
        stream.seek(max(0, file.size - _END_MARK_WITHIN))
        if b"%%EOF" not in stream.read():
            raise CitegraphError("truncated: the PDF's end is missing")
        reader = PdfReader(stream)
        # Many files are encrypted only against editing, and open with the empty password.
        if reader.is_encrypted and reader.decrypt("") == PasswordType.NOT_DECRYPTED:
            raise CitegraphError("encrypted; save a copy without the password")
        if len(reader.pages) > limits.PDF_PAGES:
            raise CitegraphError(f"over the limit of {limits.PDF_PAGES:,} pages; split it")
        scanned, unsure = list[str](), list[str]()
        pages = list(_pages(reader, stream, scanned, unsure))
    if scanned and not any(pages):
        raise CitegraphError(f"each page is {_SCANNED}")
    yield from read_blocks(((f"page {number}", text) for number, text in enumerate(mark_broken_words(pages), 1)), file)
    yield from (Problem(f"the page is {_SCANNED}", place) for place in scanned)
    if unsure:
        yield Skipped(f"{len(unsure):,} of its pages could not be checked for struck text", unsure[0])


def _pages(reader: PdfReader, stream: BinaryIO, scanned: list[str], unsure: list[str]) -> Iterator[str]:
    length, drawn = 0, cache(lambda: pdf_strokes.drawn_pages(stream))
    for number, page in enumerate(reader.pages, 1):
        text, has_lines = _text(page)
        try:
            with as_errors("a PDF"):
                text = pdf_strokes.mark_struck(text, drawn()[number - 1]) if text and has_lines else text
        except CitegraphError:
            unsure.append(f"page {number}")
        text = "\n".join(filter(None, [text, *_form_entries(page)]))
        if not text and len(page.images):
            scanned.append(f"page {number}")
        length += len(text)
        limits.refuse_over(length, limits.RECORD, "its text")
        yield text


def _text(page: PageObject) -> tuple[str, bool]:
    """And whether any of it could be struck, which takes a slower reading to find out."""
    annotations = (each.get_object() for each in page.annotations or ())
    has_lines = any(isinstance(each, dict) and each.get("/Subtype") == "/StrikeOut" for each in annotations)

    def note_lines(operator: bytes, operands: list[Any], *_: Any) -> None:
        nonlocal has_lines
        is_bar = operator == b"re" and len(operands) == 4 and abs(operands[2]) > 3 * abs(operands[3])
        has_lines = has_lines or is_bar or operator == b"l"

    text = unix_lines(page.extract_text(visitor_operand_before=note_lines).translate(_LIGATURES))
    return re.sub(r"(?<! ) +\n", "\n", text).strip(), has_lines


def _form_entries(page: PageObject) -> Iterator[str]:
    """What was typed into a form's fields, which is not part of the page's own text."""
    for reference in page.annotations or ():
        widget = reference.get_object()
        if not isinstance(widget, dict) or widget.get("/Subtype") != "/Widget":
            continue
        field = widget["/Parent"] if "/T" not in widget and "/Parent" in widget else widget
        name, value = field.get("/TU") or field.get("/T"), field.get("/V")
        value = value and value.get_object()
        if isinstance(value, str) and value.strip() and value != "/Off":
            yield f"{name}: {unix_lines(value).removeprefix('/')}"
