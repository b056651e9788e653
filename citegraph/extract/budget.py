"""Guessing what extraction will cost, and starting no more than a run can pay for."""

import math
from collections.abc import Callable

from citegraph.core.config.extraction import ExtractionConfig
from citegraph.models.errors import ExtractorUnavailableError
from citegraph.models.usage import Usage

CLAIMS_IN_A_BATCH = 30

# Round figures: a triple a sentence, and what one triple takes in each call's JSON.
_BYTES_FOR_A_TRIPLE = 60
_REPLY_TOKENS, _CLAIM_TOKENS, _VERDICT_TOKENS = 60, 30, 8
_HEADING_TOKENS = 20
_VERIFICATION_PROMPT_TOKENS = 280


def reading_cost(prompt_tokens: int, pieces: int, text_bytes: int, context_bytes: int) -> Usage:
    sent = pieces * (prompt_tokens + _HEADING_TOKENS) + (text_bytes + context_bytes) // 4
    return Usage(pieces, sent, _triples(pieces, text_bytes) * _REPLY_TOKENS)


def verifying_cost(pieces: int, text_bytes: int) -> Usage:
    triples = _triples(pieces, text_bytes)
    calls = min(math.ceil(triples / CLAIMS_IN_A_BATCH), pieces)
    prompts = triples * _VERIFICATION_PROMPT_TOKENS // CLAIMS_IN_A_BATCH
    sent = prompts + pieces * _HEADING_TOKENS + text_bytes // 4 + triples * _CLAIM_TOKENS
    return Usage(calls, sent, triples * _VERDICT_TOKENS)


def _triples(pieces: int, text_bytes: int) -> int:
    return max(pieces, math.ceil(text_bytes / _BYTES_FOR_A_TRIPLE))


class Budget:
    """A piece is started only if reading and verifying it look affordable, so that what is paid for gets finished.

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
