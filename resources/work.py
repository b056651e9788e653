"""The side channel between a command and its run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import strerror
from pathlib import Path
from traceback import extract_tb

import dagster as dg

from citegraph.erase.preview import Preview
from citegraph.erase.receipt import Receipt
from citegraph.erase.serve import ErasureReport
from citegraph.extract.run import ExtractReport
from citegraph.ingest import IngestOptions, IngestReport


@dataclass
class Work:
    """Paths, messages and errors may hold personal data, so they travel in this object, which Dagster never stores.

    A run that the UI or the daemon launches gets a blank one: it reads the inbox, and no one reads its reports.
    """

    options: IngestOptions = field(default_factory=IngestOptions)
    on_progress: Callable[[str, int, int], None] = lambda step, done, total: None
    on_preview: Callable[[str, Preview], None] | None = None
    on_notice: Callable[[str], None] = lambda text: None

    ingestion: IngestReport = field(default_factory=IngestReport)
    erasure: ErasureReport = field(default_factory=ErasureReport)
    extraction: ExtractReport = field(default_factory=ExtractReport)
    receipts: list[Receipt] = field(default_factory=list)
    broken_invariants: list[str] = field(default_factory=list)
    published: bool = False
    error: Exception | None = None

    @contextmanager
    def discreetly(self) -> Iterator[None]:
        """Any error may quote its input, so Dagster is told only its type and where it was raised."""
        try:
            yield
        except Exception as error:  # noqa: BLE001
            self.error = error
            raise dg.Failure(discreet_account(error), allow_retries=False) from None


def discreet_account(error: Exception) -> str:
    frame = extract_tb(error.__traceback__)[-1]
    cause = f" ({strerror(error.errno)})" if isinstance(error, OSError) and error.errno else ""
    return (
        f"{type(error).__name__}{cause} at {Path(frame.filename).name}:{frame.lineno}. Its message may quote your "
        "data, so it is not kept here: run `citegraph build` in a terminal to read it."
    )
