"""PDF: one episode, with a section for each page."""

import re
from collections.abc import Iterator

from pypdf import PageObject, PasswordType, PdfReader

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.document import join_blocks
from citegraph.read.file import File, unix_lines
from citegraph.read.guard import silence
from citegraph.read.interface import Problem, Reading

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
        scanned: list[str] = []
        pages = list(_pages(reader, scanned))
    if scanned and not any(text for _, text in pages):
        raise CitegraphError(f"each page is {_SCANNED}")
    yield join_blocks(pages)
    yield from (Problem(f"the page is {_SCANNED}", place) for place in scanned)


def _pages(reader: PdfReader, scanned: list[str]) -> Iterator[tuple[str, str]]:
    length = 0
    for number, page in enumerate(reader.pages, 1):
        text = re.sub(r"(?<! ) +\n", "\n", unix_lines(page.extract_text().translate(_LIGATURES))).strip()
        text = "\n".join(filter(None, [text, *_form_entries(page)]))
        if not text and len(page.images):
            scanned.append(f"page {number}")
        length += len(text)
        limits.refuse_over(length, limits.RECORD, "its text")
        yield f"page {number}", text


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
