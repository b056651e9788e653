"""How a file outside the tables, or one record of it, is known to tombstones and to `file_episodes`."""

import hashlib
from io import BufferedReader, BytesIO

from citegraph.store.session import Session

UNREAD_MARK = ".unread."
"""In the name of a kept attachment that gave no episode. What follows is its own name."""


def file_digest(session: Session, file: BufferedReader | BytesIO) -> str:
    return hashlib.file_digest(file, lambda: hashlib.sha256(session.manifest.key.encode())).hexdigest()


def piece_digest(session: Session, content: bytes) -> str:
    return hashlib.sha256(b"line" + session.manifest.key.encode() + content.strip()).hexdigest()


def piece_id(file_id: str, digest: str = "") -> str:
    """With no digest, it says that the episode's record is not among those kept."""
    return f"{file_id}/{digest[:20]}"
