"""A receipt, chained to the one before it by hash so that an edit shows."""

import hashlib
import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from citegraph.core import database
from citegraph.core.database import Connection


@dataclass(frozen=True)
class Receipt:
    number: int
    receipt_id: str
    kind: str
    selectors: list[str]
    outcome: str
    operator: str | None
    reference: str | None
    requested_at: datetime
    issued_at: datetime
    counts: dict[str, int]
    checks: list[str]
    beyond_reach: list[str]
    previous_hash: str | None
    hash: str = ""

    def digest(self) -> str:
        """Of its JSON without `hash`: keys sorted, no spaces, times in UTC. Anyone can compute it again."""
        fields = {name: value for name, value in asdict(self).items() if name != "hash"}
        text = json.dumps(
            fields, sort_keys=True, separators=(",", ":"), default=lambda t: t.astimezone(UTC).isoformat()
        )
        return hashlib.sha256(text.encode()).hexdigest()


def read_receipts(db: Connection) -> list[Receipt]:
    return [Receipt(**row) for row in database.rows(db, "FROM receipts ORDER BY number")]
