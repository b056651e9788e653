"""Handing episodes to the inbox from Python, without waiting for the lock or a build."""

import secrets
import time
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from citegraph.core.errors import CitegraphError
from citegraph.core.records import DEFAULT, Episode
from citegraph.core.validation import explain
from citegraph.store import DataFolder
from citegraph.store.files import write_atomically


def hand_over(folder: DataFolder, records: Iterable[Mapping[str, Any]]) -> int:
    """All or none: if one record is bad, nothing is written. Returns how many are now waiting from this call."""
    lines = []
    for number, record in enumerate(records, 1):
        try:
            lines.append(Episode.model_validate(record).model_dump_json(exclude_none=True) + "\n")
        except ValidationError as error:
            raise CitegraphError(f"Episode {number}: {explain(error, Episode)}") from None
    if lines:
        folder.create()
        # Each record names its own source, which therefore never has to be a safe name for a folder.
        target = folder.inbox / DEFAULT / f"added-{time.time_ns()}-{secrets.token_hex(4)}.jsonl"
        target.parent.mkdir(exist_ok=True)
        write_atomically(target, "".join(lines).encode(), target.parent)
    return len(lines)
