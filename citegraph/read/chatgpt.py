"""ChatGPT's export: conversations.json, or one conversation of it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from citegraph.core.records import Episode, Participant
from citegraph.read.chat import NOT_TEXT, text_of, time_of
from citegraph.read.file import File
from citegraph.read.guard import each_record
from citegraph.read.interface import Reading
from citegraph.read.json_records import Record, json_records
from citegraph.read.lookups import load_lookup
from citegraph.read.threads import only_in, thread_of

# The page draws these private characters as links to sources. An entity's mark holds its name.
_ENTITY_MARK = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_SOURCE_MARK = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]|【\\d+(:\\d+)?†[^【】]*】")


def read_chatgpt(file: File) -> Iterator[Reading]:
    account = load_lookup(file.path.with_name("user.json")) or {}
    owner = {"chat_user_id": account.get("id"), "has_email": account.get("email", "").lower()}
    owner_id = {key: value for key, value in owner.items() if value}
    return each_record(json_records(file), lambda record: _turns(record, owner_id, file.left_out), "a conversation")


def _turns(record: Record, owner_id: dict[str, str], left_out: Counter[str]) -> Iterator[Episode]:
    conversation = record.value
    nodes = conversation["mapping"]
    thread = conversation.get("conversation_id") or conversation.get("id") or thread_of(" ".join(sorted(nodes)))
    branch = _shown_branch(nodes, conversation.get("current_node"))
    left_out["messages that were edited or regenerated"] += sum(
        1 for key, node in nodes.items() if key not in branch and node.get("message")
    )
    title = " ".join(text_of(conversation.get("title") or "", left_out).split())
    where = record.place.replace("record", "conversation") + (f' "{title}"' if title else "")
    time, number = conversation.get("create_time"), 0
    user = Participant(role="user", name="User", ids=owner_id or only_in(thread, "user"))
    for key in reversed(branch):
        if not (message := nodes[key].get("message")) or not (text := _shown_text(message, left_out)):
            continue
        role, time, number = message["author"]["role"], message.get("create_time") or time, number + 1
        yield Episode(
            id=f"{thread}/{key}",
            content=text,
            occurred_at=time_of(time),
            speaker=role.capitalize(),
            speaker_id=user.ids if role == "user" else None,
            participants=None if role == "user" else [user],
            thread=thread,
            tags={"role": role},
            place=f"{where}, message {number}",
        )


def _shown_branch(nodes: dict[str, Any], last: str | None) -> dict[str, None]:
    """The branch that the user was left with, last message first. What they edited away, they took back."""
    if last not in nodes:
        parents = {node.get("parent") for node in nodes.values()}
        leaves = reversed([key for key in nodes if key not in parents])
        last = max(leaves, key=lambda key: (nodes[key].get("message") or {}).get("create_time") or 0, default=None)
    branch: dict[str, None] = {}
    while last is not None and last in nodes and last not in branch:
        branch[last] = None
        last = nodes[last].get("parent")
    return branch


def _shown_text(message: dict[str, Any], left_out: Counter[str]) -> str:
    content = message.get("content") or {}
    is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    is_for_tool = (message.get("recipient") or "all") != "all" or message["author"]["role"] == "tool"
    if is_hidden or is_for_tool or "parts" not in content:
        left_out[NOT_TEXT if is_for_tool else "hidden messages"] += content.get("parts") != [""]
        return ""
    return _SOURCE_MARK.sub("", _ENTITY_MARK.sub(r"\1", text_of(content["parts"], left_out))).strip()
