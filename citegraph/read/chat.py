"""Chats as OpenAI's API takes them: lists of messages, each with a role."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from citegraph.core.dates import DateOrder, parse_time
from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode, Participant
from citegraph.read import limits
from citegraph.read.file import File, storable, unix_lines
from citegraph.read.guard import each_record
from citegraph.read.interface import Problem, Reading
from citegraph.read.json_records import Record, json_records
from citegraph.read.threads import only_in, thread_of

NOT_TEXT = "pictures, files and tool calls"
_CONVERSATION_KEYS = ("conversation_id", "thread_id", "session_id", "chat_id")
USER_ROLES = ("user", "human")
PROGRAM_ROLES = ("assistant", "ai", "model", "system", "developer", "tool", "function")
_TIME_KEYS = ("occurred_at", "timestamp", "created_at", "create_time", "created", "time", "date")


def read_conversations(file: File) -> Iterator[Reading]:
    """Records that are each a conversation: {"messages": [...]}, or the bare list."""

    def read_record(record: Record) -> Iterator[Reading]:
        conversation = record.value if isinstance(record.value, dict) else {"messages": record.value}
        if not isinstance(messages := conversation.get("messages"), list):
            raise CitegraphError('has no list of "messages"')
        placed = [Record(f"{record.place}, message {number}", one) for number, one in enumerate(messages, 1)]
        name = _first(conversation, (*_CONVERSATION_KEYS, "id"))
        yield from _turns(placed, name, conversation, file)

    return each_record(json_records(file), read_record, "a conversation")


def read_messages(file: File) -> Iterator[Reading]:
    """Records that are each a message. They are one conversation, unless they name theirs."""
    limits.refuse_over(file.size, limits.WHOLE_JSON, "a list of messages")
    conversations: dict[str, list[Record]] = {}
    for record in json_records(file):
        if isinstance(record, Problem):
            yield record
            continue
        name = _first(record.value, _CONVERSATION_KEYS) if isinstance(record.value, dict) else None
        placed = Record(record.place.replace("record", "message"), record.value)
        conversations.setdefault(str(name or ""), []).append(placed)
    for name, messages in conversations.items():
        yield from _turns(messages, name, {}, file)


def text_of(content: Any, left_out: Counter[str]) -> str:
    """The words of a message, whose content is text or a list of parts."""
    texts = []
    for part in content if isinstance(content, list) else [content]:
        text = part.get("text") if isinstance(part, dict) else part
        text = text.get("value") if isinstance(text, dict) else text
        if isinstance(text, str | int | float):
            texts.append(str(text))
        else:
            left_out[NOT_TEXT] += 1
    return storable(unix_lines("\n\n".join(texts))).strip()


def time_of(value: Any, order: DateOrder | None = None) -> datetime | None:
    if not value:
        return None
    try:
        if isinstance(value, int | float):
            is_milliseconds = value > 1e11
            return datetime.fromtimestamp(value / 1000 if is_milliseconds else value, UTC)
        return parse_time(str(value), order)
    except (ValueError, OverflowError) as error:
        raise CitegraphError(f"its time: {error}") from None


def with_users(chat: Sequence[Reading]) -> Iterator[Reading]:
    """Each turn of a program is given the user whom it answers: the last to have spoken, else the first to come."""
    turns = [(turn, turn.tags["role"]) for turn in chat if isinstance(turn, Episode) and turn.tags]
    asking = next((turn for turn, role in turns if role in USER_ROLES), None)
    for turn, role in turns:
        if role in USER_ROLES:
            asking = turn
        elif asking and role in PROGRAM_ROLES:
            turn.participants = [Participant(role="user", name=asking.speaker, ids=asking.speaker_id)]
    return iter(chat)


def _turns(messages: list[Record], name: Any, conversation: dict[str, Any], file: File) -> Iterator[Reading]:
    thread = str(name) if name else _unnamed_thread(messages, file)
    repeats: Counter[str] = Counter()

    def key_of(message: dict[str, Any], text: str) -> str:
        """Not its position: a later file may hold only the later turns, which would replace the first."""
        digest = thread_of(f"{message['role']}\n{message.get('name')}\n{_first(message, _TIME_KEYS)}\n{text}")[:12]
        repeats[digest] += 1
        return f"{digest}-{repeats[digest]}"

    def read_turn(record: Record) -> Iterator[Reading]:
        message = record.value
        if not isinstance(message, dict) or not isinstance(message.get("role"), str):
            raise CitegraphError('a message needs a "role"')
        if "content" not in message and not message.keys() & {"tool_calls", "function_call"}:
            raise CitegraphError('a message needs a "content"')
        if not (text := text_of(message.get("content"), file.left_out)):
            return
        role = message["role"].strip().lower()
        name = None if role in ("developer", "model") else message.get("name")  # With a name, these would be jobs.
        user_id = message.get("user_id") or conversation.get("user_id")
        # One chat's "User" is not the next one's.
        unnamed = {"chat_user_id": str(user_id)} if user_id else None if message.get("name") else only_in(thread, role)
        yield Episode(
            id=f"{thread}/{message.get('id') or key_of(message, text)}",
            content=text,
            occurred_at=time_of(
                _first(message, _TIME_KEYS) or _first(conversation, _TIME_KEYS), file.settings.date_order
            ),
            speaker=name or role.capitalize(),
            speaker_id=None if role in ("assistant", "system", "developer", "tool", "function") else unnamed,
            thread=thread,
            tags={"role": role},
            place=record.place,
        )

    return with_users(list(each_record(messages, read_turn, "a message")))


def _unnamed_thread(messages: list[Record], file: File) -> str:
    """Known by where it stands and how it opens, so that it may grow, and its name tells nothing of its words."""
    values = [message.value for message in messages]
    if not (file.origin and messages):
        return thread_of(json.dumps(values, sort_keys=True))
    roles = [str(value.get("role")).lower() if isinstance(value, dict) else None for value in values]
    asked = next((index for index, role in enumerate(roles) if role in USER_ROLES), 0)
    return thread_of(json.dumps([file.origin, messages[0].place, values[: asked + 2]], sort_keys=True))


def _first(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((record[key] for key in keys if record.get(key)), None)
