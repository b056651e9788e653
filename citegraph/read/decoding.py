"""Bytes to text: UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark."""

import codecs
from io import BytesIO
from typing import BinaryIO

# Left to choose among all encodings, a detector misreads short Western text.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# What programs really write under these labels.
_SUPERSETS = {"gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
_SHORTEST, _LONGEST = 32, 90_000


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of any bytes. What does not decode becomes U+FFFD."""
    return data.decode(encoding or encoding_of(BytesIO(data)), "replace")


def trusted_encoding(declared: str | None) -> str | None:
    """The charset that a mail or page declares, unless it is one that `decode` tells better than its label does."""
    try:
        name = codecs.lookup(declared or "ascii").name
        "a".encode(name)
    except (LookupError, ValueError):
        return None
    return None if name in ("ascii", "iso8859-1", "cp1252", "utf-8", "utf-16") else _SUPERSETS.get(name, name)


def encoding_of(stream: BinaryIO) -> str:
    """By its first line that is not plain ASCII. Judged whole, one stray byte would turn UTF-8 into Windows-1252."""
    import chardet

    lines = iter(lambda: stream.read(_SHORTEST) + stream.readline(_LONGEST), b"")
    sample = next((line for line in lines if b"\0" in line or not line.isascii()), b"")
    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
