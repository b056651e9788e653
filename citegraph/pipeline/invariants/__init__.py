"""What must be true of every graph. Each invariant is a query, in the file of its name, for the rows that break it."""

from dataclasses import dataclass
from pathlib import Path

from citegraph.store import Session


@dataclass(frozen=True)
class Invariant:
    name: str
    stage: str
    """The stage after which it can be checked."""
    description: str

    def violations(self, session: Session) -> int:
        query = Path(__file__).with_name(f"{self.name}.sql").read_text("utf-8")
        return int(session.value(f"SELECT count(*) FROM ({query})"))


INVARIANTS = (
    Invariant("merges_keep_links", "resolve", "Both names of every triple are mentions of an entity, in its episode."),
    Invariant("facts_have_support", "deconflict", "Every fact has support, and every triple supports a fact."),
    Invariant("quotes_slice_out", "deconflict", "Every quote is exactly its span of its episode."),
    Invariant("namespaces_stay_apart", "deconflict", "No mention, fact or citation crosses a namespace."),
    Invariant("tags_count_parents", "project", "Every tag belongs to a fact, and no more parents carry it than exist."),
)
