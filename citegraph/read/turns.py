"""The messages of one chat as episodes, whichever app exported them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from citegraph.core.records import Episode, Participant
from citegraph.read.file import storable, unix_lines
from citegraph.read.omissions import as_meant, count_struck, struck
from citegraph.read.threads import if_unnamed, thread_of

NOTICES = "notices, such as joins and edits"
NO_WORDS = "messages with no words"
# As many as Slack lets into a direct chat. A larger group is a room, and what is said there is sent to no one.
_MOST_MEMBERS = 9
_QUOTED = re.compile(r"^>>>(?s:.*)|^>(?![\d=]).*\n?", re.MULTILINE)
_STRUCK = re.compile(r"(?<!\S)(~~?)(?![\s~\d/])[^~\n]+(?<!\s)\1(?!\w)")


@dataclass
class Turn:
    place: str
    text: str
    time: datetime | None = None
    speaker: str | None = None
    ids: dict[str, str] | None = None
    key: str | None = None
    role: str | None = None
    quoted: str = ""
    to: str | None = None
    is_forwarded: bool = False
    """If so, the speaker is its author, who is no member of the chat."""


def episodes_of(
    turns: Sequence[Turn], left_out: Counter[str], name: str | None = None, members: Collection[str] | None = None
) -> Iterator[Episode]:
    """`members` marks a direct chat, and names those in it who may not have spoken.

    A chat with no name is known by how it opens, so that a later export of it adds only the later turns.
    """
    opening = [(turn.time or turn.place, turn.speaker, turn.text) for turn in turns if turn.text][:2]
    thread, repeats = thread_of(name or repr(opening)), Counter[str]()
    people = [] if members is None else _members(turns, members, thread)
    for turn in turns:
        # Not its position, which a deletion would shift, nor its words, which an erasure may cut.
        when = f"{turn.time.astimezone(UTC):%Y-%m-%dT%H:%M:%S}" if turn.time else "" if turn.key else turn.place
        repeats[when] += 1
        key = "/".join(filter(None, (thread, when, turn.key or f"{repeats[when]:03}")))
        marked = _STRUCK.sub(lambda found: struck(found[0]), storable(unix_lines(turn.text)))
        left_out["passages of struck text"] += count_struck(marked)
        text = as_meant(marked)
        # An assistant sets off its own drafts in this way.
        own, quoted = (text.strip(), "") if turn.role in ("user", "assistant") else split_quoted(text)
        common: dict[str, Any] = {
            "occurred_at": None if turn.is_forwarded else turn.time,
            "thread": thread,
            "place": turn.place,
            "participants": [Participant(role="to", name=turn.to)] if turn.to else people or None,
        }
        if quoted := f"{quoted}\n{turn.quoted}".strip():
            yield Episode(id=f"{key}/quoted", content=quoted, tags={"role": "quoted"}, **common)
        if own:
            ids, tags = turn.ids or if_unnamed(thread, turn.speaker), {"role": turn.role} if turn.role else None
            yield Episode(id=key, content=own, speaker=turn.speaker, speaker_id=ids, tags=tags, **common)
        left_out[NO_WORDS] += not (own or quoted)


def split_quoted(text: str) -> tuple[str, str]:
    """The sender's words, and those that they quote: a line after ">", and all that follows ">>>"."""
    quoted = re.sub(r"(?m)^>+ ?", "", "".join(_QUOTED.findall(text)))
    return _QUOTED.sub("", text).strip(), quoted.strip()


def _members(turns: Sequence[Turn], listed: Collection[str], thread: str) -> list[Participant]:
    spoken = {turn.speaker: turn.ids for turn in turns if turn.speaker and not turn.is_forwarded}
    members = dict.fromkeys(filter(None, listed)) | spoken
    if len(members) > _MOST_MEMBERS:
        return []
    return [Participant(role="member", name=name, ids=ids or if_unnamed(thread, name)) for name, ids in members.items()]
