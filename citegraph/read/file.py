"""What a reader is given: a file on disk or an attachment, and its source's settings."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, TextIO

from citegraph.core.config.mapping import ReadingConfig
from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.decoding import decode, encoding_of

UNDECODABLE = "some bytes are not in the encoding of the rest; save it as UTF-8, or set encoding under [sources.NAME]"
_ESCAPED_BYTE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class File:
    path: Path
    settings: ReadingConfig
    attached: bytes | None = None
    """An attachment's bytes. They are never written out, where erasure could not reach them."""
    depth: int = 0
    """How many mails lie around it."""
    origin: str = ""
    """An opaque id of the file, which stays the same when the file grows."""
    left_out: Counter[str] = field(default_factory=Counter)
    """What its reader has passed over, by kind. It is reported after the last reading."""

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.attached is None else len(self.attached)

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.attached is None else io.BytesIO(self.attached)

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(4096)

    def text(self, declared: str | None = None) -> str:
        """The whole text, with Unix line ends."""
        limits.refuse_over(self.size, limits.RECORD, "the file")
        with self.open() as stream:
            text = decode(stream.read(), declared or self.settings.encoding)
        if text.count("\0") + text.count("\ufffd") > max(1, len(text) // 100):
            raise CitegraphError("not text, or in an encoding that needs the setting encoding under [sources.NAME]")
        return unix_lines(text.removeprefix("\ufeff"))

    def open_text(self) -> TextIO:
        """The text as a stream, with Unix line ends. See `is_undecodable` for bytes that don't fit."""
        return io.TextIOWrapper(self.open(), self._encoding, "surrogateescape")

    def lines(self) -> Iterator[str]:
        with self.open_text() as stream:
            for number, line in enumerate(iter(partial(stream.readline, limits.RECORD + 1), ""), 1):
                if len(line) > limits.RECORD:
                    limits.refuse_over(len(line), limits.RECORD, f"line {number}")
                # Files that were joined end to end have a byte-order mark at each seam.
                yield line.removeprefix("\ufeff")

    @cached_property
    def _encoding(self) -> str:
        with self.open() as stream:
            return self.settings.encoding or encoding_of(stream)


def is_undecodable(text: str) -> bool:
    return not text.isascii() and bool(_ESCAPED_BYTE.search(text))


def storable(text: str) -> str:
    """Text without lone surrogates, which parsers let through and no UTF-8 file can hold."""
    return text if text.isascii() else _ESCAPED_BYTE.sub("\ufffd", text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
