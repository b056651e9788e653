"""Telling what the sender of a mail wrote from what they quoted or forwarded."""

import re
from dataclasses import dataclass, field

import quotequail

# quotequail's cost grows faster than its input, and a sender's own words are seldom longer than this.
_LINES_SEARCHED = 2000
_MOST_QUOTES = 50
_FORWARD_MARK = re.compile(r"^(-+ ?Forwarded message ?-+|Begin forwarded message:)\s*$", re.IGNORECASE | re.MULTILINE)


@dataclass
class Quote:
    text: str
    author: str | None = None
    date: str | None = None
    subject: str | None = None
    is_forward: bool = False
    """Whether it is no plain history of the thread, and so may stand nowhere else in the mailbox."""


@dataclass
class Body:
    own: str = ""
    quotes: list[Quote] = field(default_factory=list)


def split_body(text: str) -> Body:
    """Answers written between quoted lines are the sender's own."""
    lines = [line.rstrip() for line in text.split("\n")]
    rest, beyond = "\n".join(lines[:_LINES_SEARCHED]), "".join(f"\n{line}" for line in lines[_LINES_SEARCHED:])
    own: list[str] = []
    quotes: list[Quote] = []
    while rest and len(quotes) < _MOST_QUOTES and (parts := quotequail.unwrap(rest)):
        top, inner = parts.get("text_top", ""), parts.get("text", "")
        mark = _FORWARD_MARK.search(rest)
        is_marked = mark is not None and len(rest[: mark.start()].strip()) <= len(top)
        is_forward = parts["type"] == "forward" and (is_marked or "from" not in parts)
        own.append(top)
        if not (rest := parts.get("text_bottom", "")):
            inner, beyond = inner + beyond, ""
        quotes.append(Quote(inner, parts.get("from"), parts.get("date"), parts.get("subject"), is_forward))
    lines = "\n\n".join([*own, rest + beyond]).split("\n")
    # quotequail lets one or two quoted lines pass.
    if stray := [line.lstrip("> ") for line in lines if line.startswith(">")]:
        quotes.append(Quote("\n".join(stray)))
    return Body("\n".join(line for line in lines if not line.startswith(">")).strip(), quotes)
