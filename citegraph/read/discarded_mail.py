"""Mail that a mailbox still holds, though it was never sent, was deleted, or is spam."""

import re
from email.message import Message
from pathlib import Path

from citegraph.read import mime
from citegraph.read.mail_words import FOLDERS

# Thunderbird sets a bit, and leaves the mail in the file until the folder is compacted.
_DELETED_BITS = {"x-mozilla-status": 0x8, "x-mozilla-status2": 0x200000}


def discarded_as(message: Message, path: Path) -> str | None:
    """drafts, deleted mails, spam, or None for mail that counts."""
    status = mime.header(message, "x-status")
    if "D" in status or any(_bits(message, name) & bit for name, bit in _DELETED_BITS.items()):
        return "deleted mails"
    if "T" in status or mime.header(message, "x-unsent") == "1" or "x-mozilla-draft-info" in message:
        return "drafts"
    labels = mime.words(mime.header(message, "x-gmail-labels")).lower()
    keywords = re.findall(
        r"[\w-]+", " ".join(mime.header(message, name) for name in ("x-keywords", "x-mozilla-keys")).lower()
    )
    # Thunderbird names the file after its folder, with no suffix. Apple Mail exports Drafts.mbox/mbox.
    folder = path.parent.stem if path.name == "mbox" else path.name
    names = [*labels.split(","), folder.lower(), *({"junk"} & set(keywords))]
    if kind := next(filter(None, (FOLDERS.get(name.strip('" ')) for name in names)), None):
        return kind
    # A filter's verdict stands only if the mailbox's owner has not filed the mail otherwise.
    is_filed = labels or {"nonjunk", "notjunk"} & set(keywords)
    verdicts = (mime.header(message, name).lower() for name in ("x-spam-flag", "x-spam-status"))
    return "spam" if not is_filed and any(verdict.startswith("yes") for verdict in verdicts) else None


def _bits(message: Message, name: str) -> int:
    value = mime.header(message, name)
    return int(value, 16) if re.fullmatch("[0-9a-fA-F]{1,8}", value) else 0
