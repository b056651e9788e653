"""Reading text as it was meant, where a name is hyphenated across lines or UTF-8 was decoded as Windows-1252."""

import re
from collections.abc import Iterator

from citegraph.core.names import unaccented
from citegraph.erase.names import Span

_BYTES = {
    bytes([byte]).decode(codec, "ignore") or chr(byte): byte
    for codec in ("latin-1", "cp1252")
    for byte in range(0x80, 0xF0)
}
_CONTINUATION = f"[{''.join(letter for letter, byte in _BYTES.items() if byte < 0xC0)}]"

MOJIBAKE = f"[\xc2-\xdf]{_CONTINUATION}|[\xe0-\xef]{_CONTINUATION}{{2}}"
WORD_BREAK = "[-\u2010\xad][ \t\r]*\n[> \t]*"
"""DuckDB reads both of these too."""

_GARBLED = re.compile(rf"(?P<bytes>{MOJIBAKE})|{WORD_BREAK}(?=[^\W\d_])")


def is_garbled(text: str) -> bool:
    return bool(_GARBLED.search(text))


def mended(text: str) -> str:
    """It is only a second reading: "Ann Lee-" may end a line as a dash."""
    return _GARBLED.sub(_meant, text)


def mended_with_origins(text: str) -> tuple[str, list[Span]]:
    """Mended and unaccented, with the span in `unaccented(text)` that each of its characters comes from."""
    letters, origins, at = [], list[Span](), 0
    for written, meant in _stretches(text):
        end = at + len(unaccented(written))
        letters.append(unaccented(meant))
        origins += [(n, n + 1) for n in range(at, end)] if written == meant else [(at, end)] * len(letters[-1])
        at = end
    return "".join(letters), origins


def _stretches(text: str) -> Iterator[tuple[str, str]]:
    at = 0
    for found in _GARBLED.finditer(text):
        yield text[at : found.start()], text[at : found.start()]
        yield found[0], _meant(found)
        at = found.end()
    yield text[at:], text[at:]


def _meant(found: re.Match[str]) -> str:
    if found["bytes"]:
        return bytes(_BYTES[letter] for letter in found[0]).decode(errors="replace")
    is_double_name = found.string[found.end() : found.end() + 2].istitle()
    return "-" if is_double_name else ""
