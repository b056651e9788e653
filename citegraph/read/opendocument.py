"""OpenDocument text, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator
from io import BytesIO

from odfdo import Document, Element

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.document import heading, read_blocks
from citegraph.read.file import File
from citegraph.read.guard import silence
from citegraph.read.interface import Reading
from citegraph.read.office import check_container
from citegraph.read.omissions import struck

_PARAGRAPHS = ("text:p", "text:h")
_CHARACTERS = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
# Notes are read after the body. Within it they would split a sentence.
_UNSEEN = {"text:tracked-changes", "office:annotation", "text:note", "svg:title", "svg:desc", "office:binary-data"}
_MARGINS = "//style:master-page/*[starts-with(local-name(), '{}')]"
_NOTES = "//text:note-body[not(ancestor::text:tracked-changes)]"


def read_opendocument(file: File) -> Iterator[Reading]:
    silence("odfdo")
    check_container(file, limits.UNPACKED_WORD)
    with file.open() as stream:
        document = Document(BytesIO(stream.read()))
    if document.manifest.get_elements("//manifest:encryption-data"):
        raise CitegraphError("encrypted; save a copy without the password")
    reader = _Reader(document)
    header, footer = (document.styles.get_elements(_MARGINS.format(kind)) for kind in ("header", "footer"))
    first, body = list(reader.margin("header", header)), list(reader.blocks(document.body))
    if first and body:
        body[0] = (body[0][0] or "body", body[0][1])
    last = [*reader.margin("footnotes", document.content.get_elements(_NOTES)), *reader.margin("footer", footer)]
    yield from read_blocks([*first, *body, *last], file)


class _Reader:
    def __init__(self, document: Document) -> None:
        self._styles = {
            style.get_attribute_string("style:name"): style
            for part in (document.styles, document.content)
            for style in part.get_elements("//style:style")
        }
        self._strikes = {name: self._strike_of(name) for name in self._styles}

    def margin(self, label: str, parts: list[Element]) -> Iterator[tuple[str, str]]:
        if texts := dict.fromkeys(text for part in parts for _, text in self.blocks(part)):
            yield label, "\n".join(texts)

    def blocks(self, element: Element) -> Iterator[tuple[str | None, str]]:
        for child in element.children:
            if child.tag in (*_PARAGRAPHS, "table:table-row"):
                if text := self._text(child, is_struck=False).strip().rstrip(" |"):
                    yield heading(text) if child.tag == "text:h" else None, text
            elif child.tag not in _UNSEEN:
                yield from self.blocks(child)

    def _text(self, element: Element, is_struck: bool) -> str:
        tag = element.tag
        if tag in _UNSEEN or tag in _CHARACTERS:
            return _CHARACTERS.get(tag, "")
        own = self._strikes.get(element.get_attribute_string("text:style-name"))
        is_struck = is_struck if own is None else own
        pieces = [_words(element.text, is_struck)]
        for child in element.children:
            pieces += self._text(child, is_struck), _words(child.tail, is_struck)
        text = "".join(pieces)
        if tag == "table:table-cell":
            return " ".join(text.split()) + " | "
        return f"{text}\n" if tag in _PARAGRAPHS else text

    def _strike_of(self, name: str | None) -> bool | None:
        """None if neither the style nor those that it is based on say."""
        for _ in range(limits.NESTING):
            if (style := self._styles.get(name)) is None:
                break
            if line := style.xpath("style:text-properties/@style:text-line-through-style"):
                return str(line[0]) != "none"
            name = style.get_attribute_string("style:parent-style-name")
        return None


def _words(text: str | None, is_struck: bool) -> str:
    """As in HTML, any run of white space is one space."""
    text = re.sub(r"[ \t\r\n]+", " ", text or "")
    return struck(text) if is_struck else text
