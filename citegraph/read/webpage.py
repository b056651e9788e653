"""HTML: its words, with a section for each heading. Nothing is fetched."""

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from citegraph.read.decoding import trusted_encoding
from citegraph.read.document import heading, read_blocks
from citegraph.read.file import File
from citegraph.read.interface import Reading
from citegraph.read.omissions import struck

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_UNSEEN = {"script", "style", "template", "noscript", "svg", "select", "xml", "ix:header"}
_BLOCKS = _HEADINGS | {"address", "article", "aside", "blockquote", "body", "caption", "dd", "details", "div", "dl"}
_BLOCKS |= {"dt", "fieldset", "figcaption", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p", "pre"}
_BLOCKS |= {"section", "summary", "table", "title", "tr", "ul"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_STRUCK_STYLE = re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through", re.IGNORECASE)
# Google Docs and Word put the style in a class. A selector that needs more than the element itself is not followed.
_STYLE_RULE = re.compile(r"(?<![^{};/>])([^{};/>]*+)\{([^{}]*+)\}")
_CHARSET = re.compile(rb"<meta[^<>]+charset=[\"']?([\w-]+)", re.IGNORECASE)
_CELL_BREAK = "\x1f"


def read_webpage(file: File) -> Iterator[Reading]:
    declared = _CHARSET.search(file.head())
    html = file.text(trusted_encoding(declared[1].decode() if declared else None))
    yield from read_blocks(_blocks(html, in_mail=False), file)


def mail_text(html: str) -> str:
    """As a plain-text mail would have it: a line for each block, and ">" before what is quoted."""
    return "\n".join(text for _, text in _blocks(html, in_mail=True))


def _blocks(html: str, in_mail: bool) -> list[tuple[str | None, str]]:
    page = _Page(in_mail, {"s", "strike", "del", *_struck_selectors(html)})
    # With a target, lxml builds no tree, and so has no depth past which it would drop text.
    parser = etree.HTMLParser(target=page, huge_tree=True)  # type: ignore[arg-type]
    parser.feed(html or " ")
    parser.close()
    return page.blocks


def _struck_selectors(html: str) -> Iterator[str]:
    for selectors, style in _STYLE_RULE.findall(html.replace("<!--", "")) if "line-through" in html else ():
        if _STRUCK_STYLE.search(style):
            yield from map(str.strip, selectors.split(","))


class _Page:
    """Takes lxml's parsing events, in which every start has its end."""

    def __init__(self, in_mail: bool, struck_selectors: set[str]) -> None:
        self.blocks: list[tuple[str | None, str]] = []
        self._in_mail = in_mail
        self._pieces: list[str] = []
        self._open = {"blockquote": 0, "pre": 0, "td": 0, "th": 0}
        self._struck_selectors = struck_selectors
        self._unseen_depth = self._struck_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        is_hidden = "hidden" in attributes or _HIDDEN_STYLE.search(attributes.get("style", ""))
        if self._unseen_depth or is_hidden or tag in _UNSEEN or (self._in_mail and tag == "title"):
            self._unseen_depth += 1
            return
        self._boundary(tag)
        if self._struck_depth or self._is_struck(tag, attributes):
            self._struck_depth += 1
        if self._in_mail and attributes.get("id", "").endswith("divRplyFwdMsg"):
            self.blocks.append((None, "_" * 32))  # As Outlook's plain text has it, above what is quoted.
        if tag in self._open:
            self._open[tag] += 1
        if tag in ("br", "td", "th"):
            self._pieces.append("\n" if tag == "br" else _CELL_BREAK)

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
            return
        self._struck_depth -= bool(self._struck_depth)
        self._boundary(tag, is_heading=tag in _HEADINGS)
        if tag in self._open:
            self._open[tag] -= 1

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            text = text if self._open["pre"] else text.replace("\n", " ")
            self._pieces.append(struck(text) if self._struck_depth else text)

    def close(self) -> None:
        self._boundary("body")

    def _is_struck(self, tag: str, attributes: Mapping[str, str]) -> bool:
        classes = (f"{element}.{name}" for name in attributes.get("class", "").split() for element in ("", tag))
        is_selected = not self._struck_selectors.isdisjoint([tag, *classes])
        return is_selected or bool(_STRUCK_STYLE.search(attributes.get("style", "")))

    def _boundary(self, tag: str, is_heading: bool = False) -> None:
        if tag not in _BLOCKS:
            return
        # Word wraps each cell's text in a paragraph, and a row should stay on one line. Mail is laid out in tables.
        if tag in ("p", "div") and (self._open["td"] or self._open["th"]) and not self._in_mail:
            self._pieces.append(" ")
            return
        cells = (cell.strip() for cell in "".join(self._pieces).split(_CELL_BREAK))
        lines = " | ".join(filter(None, cells)).split("\n")
        self._pieces.clear()
        if any(lines):
            mark = "> " * min(self._open["blockquote"], 10)
            text = "\n".join(mark + " ".join(line.split()) for line in lines)
            self.blocks.append((heading(text) if is_heading else None, text))
