"""What a run of extraction did."""

from dataclasses import dataclass, field

from citegraph.core.report import Report


@dataclass
class ExtractReport(Report):
    done: int = 0
    failed: int = 0
    pending: int = 0
    triples: int = 0
    rejected: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    stopped: str | None = None
    """Why the run stopped early. It may name a setting, and never quotes an episode."""
    failures: list[str] = field(default_factory=list)
    """One line for each failed episode, for the terminal only."""
