"""What `remember` is given, as episodes."""

import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from citegraph.core.errors import CitegraphError
from citegraph.core.records import DEFAULT, Episode
from citegraph.deconflict.agents import AGENT_SOURCE
from citegraph.ingest.handover import Given, as_episodes, as_records
from citegraph.read.chat import PROGRAM_ROLES, USER_ROLES, text_of
from citegraph.read.threads import only_in
from citegraph.store import Session

_FIRST_SAID = """SELECT namespace, source, id, speaker, about, content, min(occurred_at) FROM stored_episodes
    WHERE id IN (SELECT unnest(?::VARCHAR[])) GROUP BY ALL"""


def episodes_to_remember(given: Given, fields: Mapping[str, Any]) -> list[Episode]:
    records = as_records(given)
    if any("role" in record for record in records):
        if "id" in fields and len(records) > 1:
            raise CitegraphError("Messages can't share one id, since each would revise the last. Give each its own.")
        shared = {**fields, "thread": fields.get("thread") or secrets.token_hex(8)}
        turns = (_turn(number, message, shared) for number, message in enumerate(records, 1))
        records = [turn for turn in turns if turn["content"]]
    episodes = as_episodes(records, fields)
    for episode in episodes:
        if not (episode.source or episode.id):
            episode.source = AGENT_SOURCE
    return episodes


def date_undated(session: Session, episodes: Sequence[Episode]) -> None:
    """A record that is stored already keeps its time, or a retry would overrule all that has been said since."""
    ids = [episode.id for episode in episodes if episode.id and not episode.occurred_at]
    stored = {tuple(key): time for *key, time in session.db.execute(_FIRST_SAID, [ids]).fetchall()} if ids else {}
    for before_the_end, episode in enumerate(reversed(episodes)):
        source = episode.source or DEFAULT
        namespace = episode.namespace or session.config.source(source).namespace or DEFAULT
        # A moment apart, so that a later turn can correct an earlier one.
        now = session.now - timedelta(microseconds=before_the_end)
        key = (namespace, source, episode.id, episode.speaker, episode.about, episode.content)
        episode.occurred_at = episode.occurred_at or stored.get(key, now)


def _turn(number: int, message: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    """`speaker` and `speaker_id` are the user's. A chat's other keys, such as its tool calls, say nothing to keep."""
    if (role := str(message.get("role")).strip().lower()) not in (*USER_ROLES, *PROGRAM_ROLES):
        raise CitegraphError(f"Message {number} needs a role: user, assistant, system or tool.")
    turn = {**fields, **{key: message[key] for key in Episode.model_fields if key in message}}
    if not isinstance(tags := turn.get("tags") or {}, Mapping):
        raise CitegraphError(f'Message {number}: tags must be keys with values, such as {{"kind": "chat"}}.')
    turn |= {"content": text_of(message.get("content"), Counter()), "tags": {**tags, "role": role}}
    name, ids = fields.get("speaker"), fields.get("speaker_id")
    if role in USER_ROLES:
        name, ids = message.get("name") or turn.get("speaker"), turn.get("speaker_id")
    # One chat's "User" is not the next one's.
    user = {"name": name or "User", "ids": ids or (None if name else only_in(turn["thread"], "user"))}
    if role in USER_ROLES:
        return turn | {"speaker": user["name"], "speaker_id": user["ids"]}
    return turn | {"speaker": role.capitalize(), "speaker_id": None, "participants": [{"role": "user", **user}]}
