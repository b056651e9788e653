"""What a build would read, found by reading it in a session that is never committed."""

from collections.abc import Callable
from tempfile import TemporaryDirectory

from citegraph.core.config import SourceConfig
from citegraph.core.database import Row
from citegraph.ingest import IngestOptions, IngestReport, take_in
from citegraph.ingest.staging import StagedFile
from citegraph.read import describe
from citegraph.store import DataFolder, Session, Store


def dry_run(
    store: Store, options: IngestOptions, inspect: Callable[[Session], None] = lambda session: None
) -> tuple[list[Row], IngestReport]:
    """`inspect` is given the session, with what was read in it."""
    if not store.folder.root.exists():
        with TemporaryDirectory() as empty:
            store.folder = DataFolder.locate(empty)
            return dry_run(store, options, inspect)
    with store.session(rehearsal=True) as session:
        intake = take_in(session, options)
        inspect(session)
        files = [_described(file, store.config.source(file.arrival.source)) for file in intake.files]
    intake.report.skipped += intake.report.litter
    return files, intake.report


def _described(file: StagedFile, settings: SourceConfig) -> Row:
    arrival = file.arrival
    return {
        "file": arrival.label,
        "source": arrival.source,
        "read as": f"not read: {arrival.unread.cause}" if arrival.unread else describe(arrival.path, settings),
        "episodes": file.episodes,
        "problems": len(file.problems),
        "skipped": len(file.skipped),
    }
