"""What a person would call a source: its subject, its channel and day, or its file's name."""

import re
from pathlib import PurePath

from citegraph.core import database
from citegraph.core.database import Connection, Row
from citegraph.core.wording import when
from citegraph.query.lookup import look_up

_OPENINGS = (
    "SELECT episode_id, namespace, source, thread, occurred_at, file, place, content[:300] AS opening FROM episodes"
)
_FIRST_MAIL = """SELECT content[:300] FROM episodes
    WHERE thread = $thread AND source = $source AND namespace = $namespace
    AND starts_with(content, 'Subject: ') ORDER BY occurred_at, position LIMIT 1"""
_SUBJECT = re.compile(r"Subject: (.+)")
# As the readers of Slack's and ChatGPT's exports write a place, and as `Graph.add` names a file.
_CONVERSATION = re.compile(r'(?:(#[^,]+)|conversation \d+ "(.+)"), message \d')
_HANDED_OVER = re.compile(r"added-\d+-\w+\.jsonl")


def titles_of(db: Connection, episode_ids: list[str]) -> dict[str, str]:
    return {
        row["episode_id"]: _title(db, row) for row in database.rows(db, look_up(_OPENINGS, "episode_id", episode_ids))
    }


def _title(db: Connection, episode: Row) -> str:
    place, day = episode["place"] or "", when(episode["occurred_at"])[:10]
    if named := _CONVERSATION.match(place):
        return named[2] or f"{named[1]}, {day}"
    if subject := _SUBJECT.match(episode["opening"]):
        return subject[1]
    # A reply keeps no subject, since those are another's words, which may have been erased.
    if place.startswith("message "):
        first = database.value(db, _FIRST_MAIL, {key: episode[key] for key in ("thread", "source", "namespace")})
        if subject := _SUBJECT.match(first or ""):
            return f"Re: {subject[1]}"
    file = PurePath(episode["file"] or "").name
    return file if file and not _HANDED_OVER.fullmatch(file) else ", ".join(filter(None, [episode["source"], day]))
