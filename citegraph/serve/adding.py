"""What an agent adds: text, under a source and an id that it doesn't choose, read by the ordinary pipeline."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import timedelta

from citegraph.core import database
from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError
from citegraph.core.records import DEFAULT, REVIEW
from citegraph.deconflict.agents import new_agent_id
from citegraph.query.filters import as_time
from citegraph.query.lookup import find_namespace
from citegraph.serve.following import Follower

# Clients commonly give up on a call after a minute.
_SECONDS_TO_WAIT = 45
_CLOCK_SKEW = timedelta(minutes=5)
_NOTES = {
    "done": "It is in the graph.",
    "pending": "Its text can be searched, and its facts await extraction.",
    "failed": "Its text can be searched, but extraction failed. The next build tries again.",
    "unread": "Its text can be searched, but gave no facts: the extractor reads only English.",
    "waiting": "It was handed over, and is not in the graph: no tool sees it until a build takes it in.",
}


@dataclass
class Added:
    id: str
    source: str
    namespace: str
    state: str
    """done, pending, failed or waiting."""
    note: str


class Adder:
    def __init__(self, follower: Follower, source: str, builds: bool) -> None:
        self.source = source.strip()
        if not self.source:
            raise CitegraphError("--source must not be empty.")
        if self.source.casefold() == REVIEW:
            raise CitegraphError(f"The source {REVIEW!r} is reserved for `citegraph settle`.")
        self._follower = follower
        self._builder = ThreadPoolExecutor(max_workers=1) if builds else None

    def add(self, content: str, namespace: str | None, occurred_at: str | None, **fields: str | None) -> Added:
        said_at = as_time(occurred_at) or utc_now()
        if said_at > utc_now() + _CLOCK_SKEW:
            # Nothing said before that time could end its facts, and retention would not reach it.
            raise CitegraphError("occurred_at is when it was said, so it can't be in the future. Give its time zone.")
        namespace = (namespace or "").strip() or self._usual_namespace()
        id = new_agent_id()
        self._follower.graph.add(content, id=id, source=self.source, namespace=namespace, occurred_at=said_at, **fields)
        if self._builder:
            wait([self._builder.submit(self._build_for, id)], _SECONDS_TO_WAIT)
        state = self._state(id)
        return Added(id, self.source, namespace, state, _NOTES[state])

    def _usual_namespace(self) -> str:
        if configured := self._follower.graph.config.source(self.source).namespace:
            return configured
        if not self._follower.folder.graph.exists():
            return DEFAULT
        with self._follower.graph.reader.cursor() as db:
            return find_namespace(db, None)

    def _build_for(self, id: str) -> None:
        """One build takes in all that is waiting. What it prints concerns every namespace, so the agent gets none."""
        if self._state(id) == "waiting":
            command = [sys.executable, "-P", "-m", "citegraph", "build", "--data", str(self._follower.folder.root)]
            subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def _state(self, id: str) -> str:
        if not self._follower.folder.graph.exists():
            return "waiting"
        with self._follower.graph.reader.cursor() as db:
            query = "SELECT extraction FROM episodes WHERE id = ? AND source = ?"
            return database.value(db, query, [id, self.source]) or "waiting"
