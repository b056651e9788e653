"""Starting no more than a build can pay for. Extraction spends first, and the judge has what is left.

They may be steps in separate processes, so each slice of extraction leaves its total in the manifest.
"""

from collections.abc import Callable
from dataclasses import astuple

from citegraph.core.config.extraction import ExtractionConfig
from citegraph.models.errors import ExtractorUnavailableError
from citegraph.models.usage import Usage
from citegraph.store import Session

_SPENT = "spent_before_judge"


def note_spending(session: Session, shard: tuple[int, int], spent: Usage) -> None:
    """It replaces the total of that slice's last run."""
    if session.config.resolution.judge and spent.calls:
        session.manifest.state.setdefault(_SPENT, {})[str(shard)] = list(astuple(spent))


def take_spending(session: Session) -> Usage:
    """What this build's extraction spent. The next build starts from nothing."""
    return sum((Usage(*counts) for counts in session.manifest.state.pop(_SPENT, {}).values()), Usage())


class Budget:
    """Work is started only if all of it looks affordable, so that what is paid for gets finished.

    A reply's length isn't known beforehand, so the calls in flight can take a run a little past its budget.
    """

    def __init__(self, settings: ExtractionConfig, shards: int, spent: Usage) -> None:
        limits: dict[str, tuple[float | None, Callable[[Usage], float]]] = {
            "budget_tokens": (settings.budget_tokens, lambda usage: usage.tokens),
            "budget_cost": (settings.budget_cost, lambda u: settings.cost(u.input_tokens, u.output_tokens) or 0),
        }
        self._limits = {name: (most / shards, measure) for name, (most, measure) in limits.items() if most is not None}
        self._promised = self._settled = spent

    def promise(self, guess: Usage, spent: Usage) -> None:
        """Set aside the guessed cost of work about to start, or raise ExtractorUnavailableError."""
        for name, (most, measure) in self._limits.items():
            overrun = max(1, measure(spent) / measure(self._settled)) if measure(self._settled) else 1
            if measure(spent) + overrun * measure(self._promised - self._settled + guess) > most:
                raise _spent(name)
        self._promised += guess

    def settle(self, guess: Usage) -> None:
        """Work that was promised is over, and its real cost is now among what is spent."""
        self._settled += guess

    def require_some_left(self, spent: Usage) -> None:
        for name, (most, measure) in self._limits.items():
            if measure(spent) >= most and measure(spent):
                raise _spent(name)


class BudgetError(ExtractorUnavailableError):
    """The run can pay for no more."""


def _spent(setting: str) -> BudgetError:
    return BudgetError(f"the budget of this run is spent; build again, or raise extraction.{setting}")
