"""The side channel between a command and its run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from logging import Logger

from citegraph.erase.preview import Preview
from citegraph.erase.receipt import Receipt
from citegraph.erase.serve import ErasureReport
from citegraph.extract.report import ExtractReport
from citegraph.ingest import IngestOptions, IngestReport
from citegraph.resources.discretion import discreetly
from citegraph.resources.store import StoreResource
from citegraph.store import Store


@dataclass
class Work:
    """Paths, messages and errors may hold personal data, so they travel in this object, which Dagster never stores.

    A run that the UI or the daemon launches gets a blank one, and so does each step that has a process of its own.
    So steps only write reports here, and never read another step's.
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
    error: BaseException | None = None
    store: Store | None = None

    @property
    def is_whole(self) -> bool:
        """Whether everything was read, extracted and served."""
        unextracted = self.extraction.failed or self.extraction.stopped
        return not (unextracted or self.ingestion.problems or self.erasure.refusals or self.erasure.waiting)

    @contextmanager
    def using(self, resource: StoreResource) -> Iterator[Store]:
        """The steps of one process share a store. An error is kept here for the command, and hidden from Dagster."""
        with discreetly(lambda error: setattr(self, "error", error)):
            self.store = self.store or resource.open()
            yield self.store

    def warn(self, log: Logger, warning: str) -> None:
        """The warning may name a setting, and must quote no episode."""
        self.on_notice(warning)
        log.warning(warning)
