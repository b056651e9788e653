"""The filters that listing, search, neighbours and context share, from every surface."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime, time, timedelta
from typing import Any, Self

from citegraph.core.dates import parse_time
from citegraph.core.errors import CitegraphError, unknown
from citegraph.query.facts import HOLDING, STATUSES
from citegraph.query.lookup import among

_HAS_HOUR = re.compile(r"\dT\d|\d{10}")
_YEAR_OR_MONTH = re.compile(r"\d{4}(-\d\d)?")

IN_PERIOD = """occurred_at >= coalesce($since::TIMESTAMPTZ, '-infinity')
    AND occurred_at < coalesce($until::TIMESTAMPTZ, 'infinity')"""
_SUPPORTED_IN_PERIOD = f"""
    SELECT fact_id FROM citations JOIN episodes USING (episode_id) WHERE role = 'supports' AND {IN_PERIOD}"""
# Facts with a parent that has every wanted tag, and how many such parents each has.
_TAGGED = """
    SELECT fact_id, count(*) AS matching FROM (
        SELECT fact_id FROM parent_tags WHERE value = MAP($tag_keys::VARCHAR[], $tag_values::VARCHAR[])[key]
        GROUP BY fact_id, episode_id HAVING count(*) = len($tag_keys::VARCHAR[])
    ) GROUP BY fact_id"""


@dataclass(frozen=True)
class Filters:
    status: tuple[str, ...] = ()
    """Facts of these statuses, negated ones too. By default, those that hold: current or disputed, and not negated."""
    denials: bool = False
    """With no `status`, also the negated facts that are current or disputed, such as "is not allergic to"."""
    predicate: str | None = None
    tags: tuple[tuple[str, str], ...] = ()
    """All within one parent."""
    require: str = "any"
    """Whether any or all of the parents must carry the tags."""
    at: datetime | None = None
    """Facts as they stood then, and episodes that had occurred by then."""
    since: datetime | None = None
    until: datetime | None = None
    """Only what an episode said in this period, which includes `since` and excludes `until`."""

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From keywords as a caller writes them: tags as a mapping, and times as text or dates."""
        check_choices("filter", list(given), [each.name for each in fields(cls)])
        (require,) = check_choices("requirement", [given.get("require", "any")], ("any", "all"))
        return cls(
            status=check_choices("status", given.get("status") or (), STATUSES),
            denials=given.get("denials", False),
            predicate=given.get("predicate"),
            tags=tuple(sorted(as_tags(given.get("tags")).items())),
            require=require,
            **{name: as_time(given.get(name)) for name in ("at", "since", "until")},
        )

    @property
    def tag_parameters(self) -> dict[str, Any]:
        return {"tag_keys": [key for key, _ in self.tags], "tag_values": [value for _, value in self.tags]}

    def on_facts(self) -> tuple[str, dict[str, Any]]:
        """An SQL condition on the rows of `statuses_at`, and its parameters."""
        conditions, parameters = [among("status", list(self.status or HOLDING))], dict[str, Any]()
        if not (self.status or self.denials):
            conditions.append("NOT negated")
        if self.predicate:
            conditions.append(among("predicate", [self.predicate]))
        if self.tags:
            on_all, on_any = f"(fact_id, parents) IN ({_TAGGED})", f"fact_id IN (SELECT fact_id FROM ({_TAGGED}))"
            conditions.append(on_all if self.require == "all" else on_any)
            parameters |= self.tag_parameters
        if self.since or self.until:
            conditions.append(f"fact_id IN ({_SUPPORTED_IN_PERIOD})")
            parameters |= {"since": self.since, "until": self.until}
        return " AND ".join(conditions), parameters


def check_choices(kind: str, given: Sequence[str], valid: Sequence[str]) -> tuple[str, ...]:
    """A lone string is one choice."""
    chosen = (given,) if isinstance(given, str) else tuple(given)
    for each in chosen:
        if each not in valid:
            raise unknown(kind, each, valid)
    return chosen


def parse_tags(pairs: Sequence[str]) -> dict[str, str]:
    parts = [pair.partition("=") for pair in pairs]
    if not all(key.strip() and equals for key, equals, _ in parts):
        raise CitegraphError("Write a tag as KEY=VALUE, such as verified=true.")
    return {key.strip(): value.strip() for key, _, value in parts}


def as_time(given: str | date | None) -> datetime | None:
    try:
        return None if given is None else parse_time(given if isinstance(given, str) else given.isoformat())
    except ValueError as error:
        raise CitegraphError(f"{given!r}: {error}") from None


def as_known_time(given: str | date) -> datetime:
    """What was known "at" a date includes all that was learned on that day. So too for a month or a year."""
    text = (given if isinstance(given, str) else given.isoformat()).strip()
    start = as_time(text)
    assert start
    if ":" in text or start.time() != time() or _HAS_HOUR.search(text) or start.year == date.max.year:
        return start
    if not (partial := _YEAR_OR_MONTH.fullmatch(text)):
        return start + timedelta(days=1) - timedelta.resolution
    years, month = divmod(start.month if partial[1] else 12, 12)
    return start.replace(year=start.year + years, month=month + 1) - timedelta.resolution


def as_tags(given: Mapping[str, Any] | None) -> dict[str, str]:
    """Tags are compared as text, so `True` is `true`."""
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in (given or {}).items()}
