"""The files of an export that hold no messages, and serve to read those that do."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.decoding import decode

_NONE = r"\A\s*\[\s*\]\s*\Z"
_NONE_OR = f"{_NONE}|"
_SLACK_CHANNELS = _NONE_OR + r'"id":\s*"[CDG][A-Z0-9]+"'
# A name is not enough: users.json may well be a table of someone's customers.
_MARK_BY_NAME = {
    "users.json": r'(?s)"id":\s*"[UW][A-Z0-9]+".*"(profile|team_id|real_name)"|"verified_phone_number"',
    "org_users.json": r'"team_id"',
    "channels.json": _SLACK_CHANNELS,
    "groups.json": _SLACK_CHANNELS,
    "dms.json": _SLACK_CHANNELS,
    "mpims.json": _SLACK_CHANNELS,
    "integration_logs.json": _NONE_OR + '"change_type"',
    **dict.fromkeys(("canvases.json", "file_conversations.json", "huddle_transcripts.json", "lists.json"), _NONE),
    "user.json": r'"id":\s*"user-',
    "message_feedback.json": _NONE_OR + '"conversation_id"',
    "shared_conversations.json": _NONE_OR + '"conversation_id"',
    "chat.html": "<title>ChatGPT Data Export",
}
# A day of Slack, ChatGPT's conversations, and the files of a FHIR bulk export.
_NEEDS_OTHERS = re.compile(r"(\d{4}-\d\d-\d\d|conversations(-\d+)?)\.json|.*\.ndjson")


def is_lookup(path: Path) -> bool:
    """Whether this is a side file of a Slack, ChatGPT or Claude export, such as its list of users."""
    if not (mark := _MARK_BY_NAME.get(path.name.lower())) or path.is_symlink():
        return False
    try:
        with path.open("rb") as stream:
            return bool(re.search(mark, decode(stream.read(4096))))
    except OSError:
        return False


def is_part_of_export(path: Path) -> bool:
    """By its name alone, as it may be half written: a look-up file, or a file that needs one."""
    name = path.name.lower()
    return name in _MARK_BY_NAME or bool(_NEEDS_OTHERS.fullmatch(name))


def load_lookup(path: Path) -> Any:
    """What a look-up file holds, or None if there is no such file."""
    for spelt in (path, path.with_suffix(path.suffix.upper()), path.with_name(path.name.upper())):
        if spelt.is_file() and not spelt.is_symlink():
            status = spelt.stat()
            return _load(spelt, status.st_size, status.st_mtime_ns)
    return None


@lru_cache(maxsize=8)
def _load(path: Path, size: int, changed_at: int) -> Any:
    """Cached while the file is unchanged: an export has a file for each channel and day, and all need the users."""
    if not is_lookup(path):
        return None
    limits.refuse_over(size, limits.WHOLE_JSON, path.name)
    try:
        value = json.loads(decode(path.read_bytes()))
    except ValueError:
        raise CitegraphError(f"needs {path.name}, which is not valid JSON") from None
    return {entry.get("id") or entry["uuid"]: entry for entry in value} if isinstance(value, list) else value
