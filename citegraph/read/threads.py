"""Names for conversations, and speakers, that have none of their own."""

import re
from hashlib import sha256

_NO_NAME = re.compile(
    r"(speaker|spk|participant|guest|caller|unknown|unidentified|voice|person|interviewe[re]|host|agent|customer|"
    r"client|patient|doctor|dr|nurse|clinician|therapist|man|woman|you|me|"
    r"(facebook |instagram )?user|\w)([ _]?(\d+|speaker)|[ _]\w)?",
    re.IGNORECASE,
)


def thread_of(content: str) -> str:
    return sha256(content.encode("utf-8", "replace")).hexdigest()[:20]


def only_in(thread: str, label: str) -> dict[str, str]:
    """An identifier for "User" or "Speaker 1", which keeps them apart from the "User" of any other thread."""
    return {"unnamed_speaker": f"{thread}/{label.casefold()}"}


def if_unnamed(thread: str, speaker: str | None) -> dict[str, str] | None:
    return only_in(thread, speaker) if speaker and _NO_NAME.fullmatch(speaker) else None
