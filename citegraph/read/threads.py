"""Names for conversations, and speakers, that have none of their own."""

from hashlib import sha256


def thread_of(content: str) -> str:
    return sha256(content.encode("utf-8", "replace")).hexdigest()[:20]


def only_in(thread: str, label: str) -> dict[str, str]:
    """An identifier for "User" or "Speaker 1", which keeps them apart from the "User" of any other thread."""
    return {"unnamed_speaker": f"{thread}/{label.casefold()}"}
