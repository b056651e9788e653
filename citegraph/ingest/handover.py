"""Episodes that come from Python. They can go to the inbox without waiting for the lock or a build."""

import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from citegraph.core.errors import CitegraphError
from citegraph.core.records import DEFAULT, Episode
from citegraph.core.validation import explain
from citegraph.store import DataFolder
from citegraph.store.files import write_atomically

Given = str | Mapping[str, Any] | Sequence[Mapping[str, Any]]
"""Text, a record, or a list of records."""


def as_records(given: Given) -> list[Mapping[str, Any]]:
    given = {"content": given} if isinstance(given, str) else given
    records = list(given) if isinstance(given, Iterable) and not isinstance(given, Mapping) else [given]
    if not all(isinstance(each, Mapping) for each in records):
        raise CitegraphError('Give text, a record such as {"content": "..."}, or a list of records.')
    return records


def as_episodes(records: Iterable[Mapping[str, Any]], fields: Mapping[str, Any]) -> list[Episode]:
    """`fields` are for the records that lack them. If one record is bad, it raises."""
    episodes = []
    for number, record in enumerate(records, 1):
        try:
            episodes.append(Episode.model_validate({**fields, **record}))
        except ValidationError as error:
            raise CitegraphError(f"Episode {number}: {explain(error, Episode)}") from None
    return episodes


def hand_over(folder: DataFolder, episodes: Sequence[Episode]) -> None:
    if episodes:
        folder.create()
        # Each record names its own source, which therefore never has to be a safe name for a folder.
        target = folder.inbox / DEFAULT / f"added-{time.time_ns()}-{secrets.token_hex(4)}.jsonl"
        target.parent.mkdir(exist_ok=True)
        lines = "".join(episode.model_dump_json(exclude_none=True) + "\n" for episode in episodes)
        write_atomically(target, lines.encode(), target.parent)
