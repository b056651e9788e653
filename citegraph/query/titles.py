"""What a person would call a source: its subject, its channel and day, or its file's name."""

import re
from pathlib import PurePath

from citegraph.core import database
from citegraph.core.database import Connection, Row
from citegraph.core.wording import when
from citegraph.query.lookup import among, look_up

_OPENINGS = (
    "SELECT episode_id, namespace, source, thread, occurred_at, file, place, content[:300] AS opening FROM episodes"
)
_FIRST_MAILS = """SELECT (namespace, source, thread), arg_min(content[:300], (occurred_at, position)) FROM episodes
    WHERE {threads} AND starts_with(content, 'Subject: ') GROUP BY namespace, source, thread"""
_SUBJECT = re.compile(r"Subject: (.+)")
# As the readers of Slack's and ChatGPT's exports write a place, and as `Graph.add` names a file.
_CONVERSATION = re.compile(r'(?:(#[^,]+)|conversation \d+ "(.+)"), message \d')
_HANDED_OVER = re.compile(r"added-\d+-\w+\.jsonl")


def titles_of(db: Connection, episode_ids: list[str]) -> dict[str, str]:
    episodes = database.rows(db, look_up(_OPENINGS, "episode_id", episode_ids))
    threads = [row["thread"] for row in episodes if row["thread"] and _is_reply(row)]
    firsts = dict(db.execute(_FIRST_MAILS.format(threads=among("thread", threads))).fetchall()) if threads else {}
    return {
        row["episode_id"]: _title(row, firsts.get((row["namespace"], row["source"], row["thread"]))) for row in episodes
    }


def _is_reply(episode: Row) -> bool:
    return str(episode["place"]).startswith("message ") and not _SUBJECT.match(episode["opening"])


def _title(episode: Row, first_mail: str | None) -> str:
    place, day = episode["place"] or "", when(episode["occurred_at"])[:10]
    if named := _CONVERSATION.match(place):
        return named[2] or f"{named[1]}, {day}"
    if subject := _SUBJECT.match(episode["opening"]):
        return subject[1]
    # A reply keeps no subject, since those are another's words, which may have been erased.
    if _is_reply(episode) and (subject := _SUBJECT.match(first_mail or "")):
        return f"Re: {subject[1]}"
    file = PurePath(episode["file"] or "").name
    return file if file and not _HANDED_OVER.fullmatch(file) else ", ".join(filter(None, [episode["source"], day]))
