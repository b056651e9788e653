"""What is logged of an export."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Export:
    export_id: str
    format: str
    namespace: str
    operator: str
    exported_at: datetime
    """Each fact's status is as of this time."""
    facts: int
