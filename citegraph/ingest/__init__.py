"""Files in, `stored_episodes` out. Nothing here calls a model, so it all happens under the lock."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from citegraph.core.records import Episode
from citegraph.ingest.admit import admit, last_position, report_clashes
from citegraph.ingest.arrivals import Arrival, IngestOptions, find_arrivals
from citegraph.ingest.expiry import reread_if_clock_went_back
from citegraph.ingest.given_faults import note_given_faults
from citegraph.ingest.inbox import clear_inbox
from citegraph.ingest.participants import derive_participants
from citegraph.ingest.report import IngestReport, Notice
from citegraph.ingest.snapshot import admit_snapshot, age
from citegraph.ingest.staging import StagedFile, Staging
from citegraph.ingest.unpacking import Unpacked, with_archives_unpacked
from citegraph.store import Session, Store
from citegraph.store.migration import finish_migration

__all__ = ["IngestOptions", "IngestReport", "Intake", "Notice", "add_episodes", "ingest", "take_in"]


@dataclass
class Intake:
    """What a session has read, and will hold once it commits."""

    report: IngestReport = field(default_factory=IngestReport)
    files: list[StagedFile] = field(default_factory=list)
    archives: list[Unpacked] = field(default_factory=list)

    def commit(self, session: Session) -> None:
        """Only once the episodes are durable do their files leave the inbox."""
        session.commit()
        clear_inbox(session, self.files, self.archives, self.report)
        note_given_faults(session, self.files, self.archives)


def ingest(
    store: Store, options: IngestOptions | None = None, on_progress: Callable[[int, int], None] | None = None
) -> IngestReport:
    """Read the given paths and the inbox. If it is interrupted, nothing has changed."""
    with store.session() as session:
        intake = take_in(session, options or IngestOptions(), on_progress)
        intake.commit(session)
    return intake.report


def take_in(session: Session, options: IngestOptions, on_progress: Callable[[int, int], None] | None = None) -> Intake:
    finish_migration(session, derive_participants)
    reread_if_clock_went_back(session)
    intake = Intake()
    arrivals = find_arrivals(session.folder, options, intake.report)
    arrivals, intake.archives = with_archives_unpacked(arrivals, session.folder.scratch, intake.report)
    if not arrivals:
        return intake
    with Staging(session, intake.report) as staging:
        for done, arrival in enumerate(arrivals, 1):
            if staged := staging.read(arrival):
                intake.files.append(staged)
            if on_progress:
                on_progress(done, len(arrivals))
        if not intake.files:
            return intake
        position = last_position(session)
        snapshots = [file for file in intake.files if session.config.source(file.arrival.source).mode == "snapshot"]
        with _memory_limit(session, staging.memory_to_store()):
            staging.finish()
            admit(session, [file for file in intake.files if file not in snapshots], intake.report)
    for file in sorted(snapshots, key=age):
        admit_snapshot(session, file, intake.report)
    report_clashes(session, position, intake.report)
    _remember_read_files(session, intake.files)
    return intake


def add_episodes(session: Session, source: str, episodes: Sequence[Episode]) -> list[str]:
    """Store episodes that come from no file, and return their opaque ids. `source` may be the reserved one."""
    finish_migration(session, derive_participants)
    report = IngestReport()
    with Staging(session, report) as staging:
        file = staging.take(Arrival(Path(), None, source), episodes)
        staging.finish()
    admit(session, [file], report)
    return session.column("SELECT episode_id FROM arrived WHERE verdict = 'admitted' ORDER BY position")


@contextmanager
def _memory_limit(session: Session, most_bytes: int) -> Iterator[None]:
    usual = session.config.memory_gb * 1e9
    session.db.execute("SET memory_limit = ?", [f"{min(usual, most_bytes):.0f}B"])
    yield
    session.db.execute("SET memory_limit = ?", [f"{usual:.0f}B"])


def _remember_read_files(session: Session, files: list[StagedFile]) -> None:
    """A file with a problem is not remembered, so that each build reports it until it is mended."""
    by_path = [file for file in files if not file.arrival.in_inbox]
    session.delete("read_files", "file_id IN (SELECT unnest(?::VARCHAR[]))", [[file.file_id for file in by_path]])
    session.append_rows(
        "read_files",
        [
            {"file_id": file.file_id, "digest": file.digest, "barred": file.barred, "expired": file.expired}
            for file in by_path
            if not file.problems
        ],
    )
