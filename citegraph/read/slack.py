"""Slack's export: a folder for each channel, a file for each day, and users.json beside the folders."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from citegraph.core.records import Episode, Participant
from citegraph.read.file import File, storable
from citegraph.read.guard import each_record
from citegraph.read.interface import Reading
from citegraph.read.json_records import Record, json_records
from citegraph.read.lookups import load_lookup
from citegraph.read.turns import NO_WORDS, NOTICES, split_quoted

_SPOKEN = {None, "bot_message", "me_message", "thread_broadcast", "reply_broadcast", "file_share", "file_comment"}
_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")


def read_slack(file: File) -> Iterator[Reading]:
    return each_record(json_records(file), _Channel(file).read, "a Slack message")


class _Channel:
    def __init__(self, file: File) -> None:
        folder = file.path.absolute().parent
        self._users: dict[Any, Any] = {}
        # Enterprise Grid lists everyone in org_users.json, and may put each workspace in teams/NAME/.
        for listing_path in (*(above / "org_users.json" for above in folder.parents[:3]), folder / "users.json"):
            self._users |= load_lookup(listing_path) or {}
        self._users |= load_lookup(folder.parent / "users.json") or {}
        self._channels: dict[str, Any] = {}
        for listing in ("channels.json", "groups.json", "mpims.json"):
            self._channels |= load_lookup(folder.parent / listing) or {}
        self._name = storable(folder.name)
        self._id = next((key for key, one in self._channels.items() if one.get("name") == self._name), self._name)
        direct = (load_lookup(folder.parent / "dms.json") or {}) | (load_lookup(folder.parent / "mpims.json") or {})
        self._members = [
            Participant(role="member", name=self._user_name(key), ids=_identifiers(key, self._profile(key)))
            for key in dict.fromkeys(direct.get(self._id, {}).get("members") or ())
        ]
        self.left_out = file.left_out

    def read(self, record: Record) -> Iterator[Episode]:
        message = record.value
        if message.get("subtype") not in _SPOKEN:
            self.left_out[NOTICES] += 1
            return
        self.left_out["shared files, which an export only links to"] += len(message.get("files") or ())
        user = self._users.get(message.get("user"), {})
        is_bot = bool(message.get("subtype") == "bot_message" or message.get("bot_id") or user.get("is_bot"))
        text = self._plain(_words(message, is_bot))
        time = datetime.fromtimestamp(float(message["ts"]), UTC)
        profile = self._profile(message.get("user")) or message.get("user_profile") or {}
        own, quoted = split_quoted(text)
        common: dict[str, Any] = {
            "occurred_at": time,
            "participants": self._members or None,
            "thread": f"{self._id}/{message.get('thread_ts') or time.date()}",
            "place": f"#{self._name}, {record.place.replace('record', 'message')}",
        }
        key, tags = f"{self._id}/{message['ts']}", {"channel": self._name}
        if quoted:
            yield Episode(id=f"{key}/quoted", content=quoted, tags=tags | {"role": "quoted"}, **common)
        if own:
            yield Episode(
                id=key,
                content=own,
                speaker=self._speaker(message),
                speaker_id=None if is_bot else _identifiers(message.get("user"), profile),
                tags=tags | {"role": "bot" if is_bot else "user"},
                **common,
            )
        self.left_out[NO_WORDS] += not (own or quoted)

    def _speaker(self, message: dict[str, Any]) -> str | None:
        profile, bot = message.get("user_profile") or {}, message.get("bot_profile") or {}
        names = (self._user_name(message.get("user")), profile.get("real_name"), message.get("username"))
        return next(filter(None, (*names, bot.get("name"), message.get("user"), message.get("bot_id"))), None)

    def _profile(self, key: str | None) -> dict[str, Any]:
        return self._users.get(key, {}).get("profile") or {}

    def _user_name(self, key: str | None) -> str | None:
        user = self._users.get(key, {})
        return user.get("real_name") or self._profile(key).get("real_name") or user.get("name") or None

    def _plain(self, text: str) -> str:
        text = _MARKUP.sub(self._shown, text)
        return storable(text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))

    def _shown(self, markup: re.Match[str]) -> str:
        sign, target, label = markup.groups()
        if sign == "@":
            return self._user_name(target) or label or f"@{target}"
        if sign == "#":
            return f"#{label or self._channels.get(target, {}).get('name', target)}"
        if sign == "!":
            return label or f"@{target}"
        return f"{label} ({target})" if label and label not in target else label or target


def _identifiers(key: str | None, profile: dict[str, Any]) -> dict[str, str] | None:
    identifiers = {"slack_user_id": key, "has_email": (profile.get("email") or "").lower()}
    return {name: value for name, value in identifiers.items() if value} or None


def _words(message: dict[str, Any], is_bot: bool) -> str:
    """A bot speaks through attachments and blocks. A person's attachments are previews of others' words."""
    texts = [message.get("text")]
    if is_bot:
        for attachment in message.get("attachments") or ():
            parts = [attachment.get(key) for key in ("pretext", "title", "text")]
            parts += [f"{field.get('title')}: {field.get('value')}" for field in attachment.get("fields") or ()]
            texts += parts if any(parts) else [attachment.get("fallback")]
        for block in message.get("blocks") or ():
            texts += [part.get("text") for part in (block.get("text"), *block.get("fields", ())) if part]
    return "\n".join(dict.fromkeys(filter(None, texts)))
