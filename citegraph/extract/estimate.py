"""What a run will cost, before it starts. Nothing is sent and nothing is changed."""

from dataclasses import dataclass

from citegraph.extract.backlog import Redo, define_backlog
from citegraph.extract.cost import reading_cost, verifying_cost
from citegraph.extract.run import current_method, is_idle
from citegraph.store import Store

_SIZES = """SELECT count(*), coalesce(sum(pieces), 0), coalesce(sum(bytes), 0), coalesce(sum(pieces * context_bytes), 0)
FROM (SELECT *, ceil(characters / ?)::BIGINT AS pieces FROM backlog)"""


@dataclass(frozen=True)
class Estimate:
    episodes: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __str__(self) -> str:
        if not self.episodes:
            return "There is nothing to extract."
        price = "" if self.cost is None else f", costing {self.cost:,.2f} at the configured prices"
        return (
            f"Extracting {self.episodes:,} episode{'s' * (self.episodes > 1)} will take about {self.calls:,} calls, "
            f"{self.input_tokens:,} input tokens and {self.output_tokens:,} output tokens{price}."
        )


def estimate(store: Store, redo: Redo | None = None) -> Estimate | None:
    """None for the local extractor, which costs nothing."""
    settings = store.config.extraction
    if settings.backend == "local":
        return None
    with store.session(rehearsal=True) as session:
        if not redo and is_idle(session):
            return Estimate()
        define_backlog(session, (0, 1), redo, current_method(store.config))
        [(episodes, pieces, text, context)] = session.db.execute(_SIZES, [settings.piece_characters]).fetchall()
    if not episodes:
        return Estimate()

    from citegraph.extract.prompt import Prompt
    from citegraph.models.chat import prompt_tokens

    asked = Prompt(store.config)
    prompt = prompt_tokens(asked.system, asked.reply)
    usage = reading_cost(prompt, pieces, text, context) + verifying_cost(pieces, text)
    return Estimate(episodes, **vars(usage), cost=settings.cost(usage.input_tokens, usage.output_tokens))
