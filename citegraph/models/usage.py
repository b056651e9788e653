"""What model calls cost: counts only, so that nothing here needs erasing."""

from dataclasses import asdict, dataclass

from citegraph.store import Session


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls, self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens
        )

    def __sub__(self, other: "Usage") -> "Usage":
        return self + Usage(-other.calls, -other.input_tokens, -other.output_tokens)


def tokens_in(text: str) -> int:
    """A rough count. It goes by bytes, since the scripts that take more bytes also take more tokens."""
    return -(-len(text.encode()) // 4)


def record_usage(session: Session, purpose: str, usage: Usage) -> None:
    """Add a row to `model_usage`, if any call was made."""
    settings = session.config.extraction
    row = {"recorded_at": session.now, "purpose": purpose, "model": settings.model, **asdict(usage)}
    if usage.calls:
        session.append_rows("model_usage", [row | {"cost": settings.cost(usage.input_tokens, usage.output_tokens)}])
