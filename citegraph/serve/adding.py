"""What an agent adds: text, under a source and an id that it doesn't choose, read by the ordinary pipeline."""

from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import timedelta

from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError
from citegraph.core.records import DEFAULT, REVIEW
from citegraph.deconflict.agents import new_agent_id
from citegraph.query.filters import as_time
from citegraph.query.lookup import find_namespace
from citegraph.serve.following import Follower

# Clients commonly give up on a call after a minute.
_WAIT_SECONDS = 45
_CLOCK_SKEW = timedelta(minutes=5)
_NOTES = {
    "done": "It is in the graph.",
    "pending": "Its text can be searched, and its facts await extraction.",
    "failed": "Its text can be searched, but extraction failed. The next build tries again.",
    "unread": "Its text can be searched, but gave no facts: the extractor reads only English.",
    "waiting": "It was handed over, and is not in the graph yet: no tool sees it until it has been taken in.",
}


@dataclass
class Added:
    id: str
    source: str
    namespace: str
    state: str
    """done, pending, failed or waiting."""
    note: str
    facts: dict[str, str]
    """The statements of the facts that it supports, by their ids."""


class Adder:
    def __init__(self, follower: Follower, source: str, builds: bool) -> None:
        self.source = source.strip()
        if not self.source:
            raise CitegraphError("--source must not be empty.")
        if self.source.casefold() == REVIEW:
            raise CitegraphError(f"The source {REVIEW!r} is reserved for `citegraph settle`.")
        self._follower = follower
        self._writer = ThreadPoolExecutor(max_workers=1) if builds else None

    def add(self, content: str, namespace: str | None, occurred_at: str | None, **fields: str | None) -> Added:
        said_at = as_time(occurred_at) or utc_now()
        if said_at > utc_now() + _CLOCK_SKEW:
            # Nothing said before that time could end its facts, and retention would not reach it.
            raise CitegraphError("occurred_at is when it was said, so it can't be in the future. Give its time zone.")
        namespace = (namespace or "").strip() or self._usual_namespace()
        id = new_agent_id()
        fields |= {"id": id, "source": self.source, "namespace": namespace}
        graph, state, facts = self._follower.graph, "waiting", {}
        if self._writer is None:
            graph.add(content, occurred_at=said_at, **fields)
        else:
            call = self._writer.submit(graph.remember, content, occurred_at=said_at, **fields)
            if wait([call], _WAIT_SECONDS).done:
                if not (remembered := call.result()).episode_ids:
                    raise CitegraphError("It was not stored: it is past its source's retention, or has been erased.")
                [state], facts = remembered.extraction, {f.fact_id: f.statement for f in remembered.facts}
        return Added(id, self.source, namespace, state, _NOTES[state], facts)

    def _usual_namespace(self) -> str:
        if configured := self._follower.graph.config.source(self.source).namespace:
            return configured
        if not self._follower.folder.graph.exists():
            return DEFAULT
        with self._follower.graph.reader.cursor() as db:
            return find_namespace(db, None)
