"""Chats that an app exports as JSON. Each app is data: JMESPath expressions, in `chat_exports.toml` or the config."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from citegraph.core.config.mapping import ChatMapping, ReadingConfig
from citegraph.core.errors import CitegraphError
from citegraph.read.chat import PROGRAM_ROLES, time_of, with_users
from citegraph.read.file import File, storable
from citegraph.read.guard import as_errors, each_record
from citegraph.read.interface import Problem, Reading
from citegraph.read.json_records import Record, json_records
from citegraph.read.lookups import load_lookup
from citegraph.read.turns import NOTICES, Turn, episodes_of


def mapping_of(record: Any, file: File) -> ChatMapping | None:
    """The first that knows the record: the source's own, then those that are built in."""
    for mapping in (*file.settings.chats, *_built_in()):
        with suppress(JMESPathError):
            if _find(mapping.when, record):
                return mapping
    return None


def read_chat_export(file: File) -> Iterator[Reading]:
    def read_record(record: Record) -> Iterator[Reading]:
        if not (mapping := mapping_of(record.value, file)):
            raise CitegraphError("not a conversation, as the other records are")
        chats = _find(mapping.conversations, record.value) or []
        for number, chat in enumerate(chats, 1):
            place = record.place.replace("record", "conversation").replace("line", "conversation")
            yield from _conversation(chat, mapping, f"{place}, chat {number}" if chats[1:] else place, file)

    return each_record(json_records(file), read_record, "a conversation")


def _conversation(chat: Any, mapping: ChatMapping, where: str, file: File) -> Iterator[Reading]:
    accounts = (mapping.account and load_lookup(file.path.with_name("users.json"))) or {}
    context = {"chat": chat, "account": accounts.get(_find(mapping.account, chat))}
    messages = _find(mapping.messages, chat) or []
    edited_away, turns = _edited_away(messages, mapping), []
    for number, message in enumerate(messages, 1):
        place = f"{where}, message {number}"
        try:
            with as_errors("a message"):
                if _find(mapping.skip_when, message):
                    file.left_out[NOTICES] += 1
                elif (turn := _turn(context | message, mapping, place, file)).key in edited_away:
                    file.left_out["messages that were edited or regenerated"] += 1
                else:
                    turns.append(turn)
        except CitegraphError as error:
            yield Problem(str(error), place)
    if turns and turns[0].time and turns[-1].time and turns[0].time > turns[-1].time:
        turns.reverse()
    listed = _find(mapping.members, chat)
    members = [_text(name, mapping) for name in listed] if isinstance(listed, list) else None
    name = _text(_find(mapping.thread, chat), mapping)
    yield from with_users(list(episodes_of(turns, file.left_out, name and f"{mapping.name}/{name}", members)))


def _turn(message: dict[str, Any], mapping: ChatMapping, place: str, file: File) -> Turn:
    def text(expression: str | None) -> str:
        return _text(_find(expression, message), mapping).strip()

    time = time_of(_find(mapping.occurred_at, message), file.settings.date_order)
    role = text(mapping.role).lower()
    turn = Turn(place, text(mapping.content), time, key=text(mapping.id), role=role, quoted=text(mapping.quoted))
    if _find(mapping.forwarded_from, message):
        turn.speaker, turn.is_forwarded = text(mapping.forwarded_from), True
    elif role in PROGRAM_ROLES:
        turn.speaker = role.capitalize()
    else:
        turn.ids = {key: value for key, path in mapping.speaker_id.items() if (value := text(path))} or None
        turn.speaker = text(mapping.speaker) or role.capitalize() or ("Unknown" if turn.ids else None)
    return turn


def _edited_away(messages: list[Any], mapping: ChatMapping) -> set[str]:
    """The ids of those that the last message does not descend from."""
    parents = {str(_find(mapping.id, one)): str(_find(mapping.parent, one)) for one in messages if mapping.parent}
    key = next(reversed(parents), "")
    if parents.get(key) not in parents:
        return set()
    while key in parents:
        key = parents.pop(key)
    return set(parents)


def _text(value: Any, mapping: ChatMapping) -> str:
    """Formatted text comes as a list of its runs."""
    if isinstance(value, list):
        return "".join(_text(run.get("text") if isinstance(run, dict) else run, mapping) for run in value)
    text = "" if isinstance(value, bool | dict | None) else str(value)
    with suppress(UnicodeError):
        text = text.encode("latin-1").decode() if mapping.mojibake else text
    return storable(text)


def _find(expression: str | None, value: Any) -> Any:
    return jmespath.search(expression, value) if expression else None


@cache
def _built_in() -> list[ChatMapping]:
    return ReadingConfig.model_validate(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))).chats
