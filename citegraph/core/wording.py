"""Text, times and counts as every surface shows them."""

import re
from datetime import UTC, datetime, time

CONTROL_CODES = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNSEEN = re.compile(rf"{CONTROL_CODES.pattern}|[\u061c\u200e\u200f\u2028\u2029]")


def escaped(text: str) -> str:
    """With each control or direction code but the newline spelt out, as JSON would: \\u202e."""
    return _UNSEEN.sub(lambda code: f"\\u{ord(code[0]):04x}", text)


def printable(text: str, *, keep_lines: bool = False) -> str:
    return CONTROL_CODES.sub("\ufffd", text if keep_lines else re.sub(r"\s+", " ", text))


def when(moment: datetime | None) -> str:
    if moment is None:
        return ""
    moment = moment.astimezone(UTC)
    return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ", "minutes")[:16]


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
