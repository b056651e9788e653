"""What an ingestion did. Notices name files and may quote them: only the counts may go to Dagster."""

from dataclasses import dataclass, field

from citegraph.core.report import Report


@dataclass(frozen=True)
class Notice:
    file: str
    cause: str
    place: str | None = None

    def __str__(self) -> str:
        return f"{self.file}, {self.place}: {self.cause}" if self.place else f"{self.file}: {self.cause}"


@dataclass
class IngestReport(Report):
    files_read: int = 0
    files_unchanged: int = 0
    new: int = 0
    revised: int = 0
    unchanged: int = 0
    withdrawn: int = 0
    """Records that a snapshot left out."""
    barred: int = 0
    expired: int = 0
    problems: list[Notice] = field(default_factory=list)
    skipped: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    clashes: list[Notice] = field(default_factory=list)
    """New records that have the id of another person's."""
    litter: list[Notice] = field(default_factory=list)
    """Passed over in silence, except by a dry run."""
    partitions: set[str] = field(default_factory=set)

    def counts(self) -> dict[str, int]:
        notices = ("problems", "skipped", "warnings", "clashes")
        return super().counts() | {name: len(getattr(self, name)) for name in notices}
