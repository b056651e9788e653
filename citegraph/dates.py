"""Times as people write them. A date means its midnight, and a time with no offset is in UTC."""

from datetime import UTC, datetime


def utc_now() -> datetime:
    return datetime.now(UTC)


def parse_time(text: str) -> datetime:
    """An aware time that keeps its offset. Raises ValueError, saying why, if the text is no time or is ambiguous."""
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError("not a date; write it as 2026-03-01 or 2026-03-01T09:00:00Z") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
