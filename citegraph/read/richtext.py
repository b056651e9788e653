"""RTF. striprtf gives its text, but knows no styles and drops headers and notes, so a first pass sees to those."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from striprtf.striprtf import rtf_to_text

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.document import read_blocks
from citegraph.read.file import File, storable, unix_lines
from citegraph.read.interface import Reading
from citegraph.read.omissions import as_written, struck

_TOKEN = re.compile(
    r"""\{\s*(?:\\\*\s*)?\\(?P<aside>footnote|(?:header|footer)[lrf]?|shptxt|pict|objdata)(?![a-z])\ ?
    | \\(?P<word>[a-z]{1,32})(?P<number>-?\d{1,10})?\ ?
    | \\'.. | \\. | [{}] | [^\\{}]+""",
    re.VERBOSE | re.DOTALL,
)
_STRIKES = {"strike", "striked", "deleted"}
_PARAGRAPH_END = r"\par\par "
# Given a field, striprtf would write a link's address after its words.
_REPLACED = {"cell": " | ", "nestcell": " | ", "par": _PARAGRAPH_END, "row": _PARAGRAPH_END, "field": ""}
_UNSHOWN = re.compile(
    rb"\{(?:\\\*)?\\(?:info|title|subject|author|operator|comment|doccomm|annotation|atnauthor|revtbl)\b"
)
_HIGH_BYTE = re.compile("[\x80-\xff]")
# Passed through striprtf as characters, to say where striking starts and stops.
_ON, _OFF = "\ufde0", "\ufde1"
_STRUCK = re.compile(f"{_ON}([^{_OFF}]*){_OFF}?")


class _Group(NamedTuple):
    output: list[str]
    strikes: frozenset[str] = frozenset()


def read_richtext(file: File) -> Iterator[Reading]:
    limits.refuse_over(file.size, limits.RICH_TEXT, "the file")
    with file.open() as stream:
        yield from read_blocks([(None, marked_text(stream.read()))], file)


def marked_text(data: bytes) -> str:
    source = data.removeprefix(b"\xef\xbb\xbf").lstrip().decode("latin-1")
    if not source.startswith(r"{\rtf"):
        raise CitegraphError("not really RTF")
    text = rtf_to_text(_prepared(source), errors="replace")  # type: ignore[no-untyped-call]
    # A character beyond 16 bits is written as two.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _STRUCK.sub(lambda run: struck(run[1].replace(_ON, "")), unix_lines(text)).replace(_OFF, "")
    lines = (line.rstrip(" |\t\0") for line in text.replace("\u2011", "-").replace("\uf0b7", "•").split("\n"))
    return storable(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip())


def all_text(data: bytes) -> str:
    """For erasure: with what is struck, and with comments, authors and the title."""
    return as_written(marked_text(_UNSHOWN.sub(b"{ ", data)))


def _prepared(source: str) -> str:
    """With notes, footers and text boxes at the end, no pictures, and the marks of what is struck."""
    body, end = list[str](), list[str]()
    groups, at = [_Group(body)], 0
    while token := _TOKEN.match(source, at):
        at, group, word = token.end(), groups[-1], token["word"]
        if aside := token["aside"]:
            output = [] if aside in ("pict", "objdata") else body if aside.startswith("header") else end
            groups.append(_Group(output))
            output.append("{" + _PARAGRAPH_END)
        elif token[0] == "{":
            groups.append(group)
            group.output.append("{")
        elif token[0] == "}":
            groups.pop()
            if len(groups) == 1:
                return "".join([*body, *end, "}"])
            outer = groups[-1] if group.output is groups[-1].output else _Group(group.output)
            group.output.append("}" + _mark(group, outer))
        elif word == "bin":
            at += max(0, int(token["number"] or 0))
        elif word == "plain" or word in _STRIKES:
            ended = _STRIKES if word == "plain" else {word} if token["number"] == "0" else None
            groups[-1] = _Group(group.output, group.strikes - ended if ended else group.strikes | {word})
            group.output.append(_mark(group, groups[-1]))
        elif word:
            # Without its space, a control word would run into whatever now follows it.
            group.output.append(_REPLACED.get(word, f"{token[0].rstrip()} "))
        else:
            # A byte means what the font's code page says.
            group.output.append(_HIGH_BYTE.sub(lambda byte: f"\\'{ord(byte[0]):x}", token[0]))
    raise CitegraphError("truncated: the RTF's end is missing")


def _mark(before: _Group, after: _Group) -> str:
    return "" if bool(before.strikes) == bool(after.strikes) else _ON if after.strikes else _OFF
