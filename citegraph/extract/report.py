"""What a run of extraction did."""

from dataclasses import dataclass, field

from citegraph.core.report import Report
from citegraph.core.wording import counted


@dataclass
class ExtractReport(Report):
    done: int = 0
    gave_facts: int = 0
    """How many of the episodes done gave at least one."""
    awaiting_encoder: int = 0
    """Episodes, of this run or an earlier one, that only the grammar has read. A later run completes them."""
    failed: int = 0
    unread: int = 0
    """In a language that the extractor does not read. That is no error."""
    pending: int = 0
    triples: int = 0
    rejected: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    stopped: str | None = None
    """Why the run stopped early. It may name a setting, and never quotes an episode."""
    out_of_budget: int = 0
    """How many slices stopped for that reason. Only a person, or the schedule, starts a run with a new budget."""
    missing_encoder: str | None = None
    """Why open statements could not be read. The run went on without them."""
    failures: list[str] = field(default_factory=list)
    """One line for each failed episode, for the terminal only."""

    @property
    def summary(self) -> str:
        read = f"{counted(self.triples, 'triple')} from {counted(self.done, 'episode')}"
        unread = f"; {self.unread:,} left unread, as not in English" if self.unread else ""
        return f"Extracted {read}, of which {self.gave_facts:,} gave facts{unread}"

    @property
    def warning(self) -> str | None:
        if not self.missing_encoder:
            return None
        waiting = counted(self.awaiting_encoder, "episode")
        effect = f"Open statements are missing from {waiting}; a later build adds them."
        if not self.awaiting_encoder:
            effect = "No episode could be read for open statements, and those that have them were left as they are."
        remedy = "To do without them, set `open_statements = false` under [extraction]."
        return f"{effect} {self.missing_encoder} {remedy}"
