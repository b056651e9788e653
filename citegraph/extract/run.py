"""Extracting every episode that is not yet done."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from citegraph.store import Session, Store


@dataclass
class ExtractReport:
    done: int = 0
    failed: int = 0
    pending: int = 0
    triples: int = 0
    stopped: str | None = None
    """Why the run stopped early. It may name a setting, and never quotes an episode."""
    failures: list[str] = field(default_factory=list)
    """One line for each failed episode, for the terminal only."""

    def counts(self) -> dict[str, int]:
        return {name: count for name, count in vars(self).items() if isinstance(count, int)}


def extract(
    store: Store, on_progress: Callable[[int, int], None] | None = None, shard: tuple[int, int] = (0, 1)
) -> ExtractReport:
    report = ExtractReport()
    with store.session() as session:
        take_supplied(session, report)
    return report


def take_supplied(session: Session, report: ExtractReport) -> None:
    session.run(Path(__file__).with_name("supplied.sql"))
    report.triples += session.append("stored_triples", "FROM supplied_triples")
    report.done += session.append("extractions", "FROM supplied_extractions")
