"""What the judge did. It holds no text of any episode, so Dagster may be given all of it."""

from dataclasses import dataclass

from citegraph.core.report import Report


@dataclass
class JudgeReport(Report):
    pairs_judged: int = 0
    conflicts_judged: int = 0
    unanswered: int = 0
    """Questions that got no usable reply. The next build asks them again."""
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    stopped: str | None = None
    """Why it stopped early, if it did."""
