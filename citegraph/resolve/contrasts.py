"""Names that one source sets against each other, and which therefore mean two things however alike they look."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from citegraph.store import Session

NameId = tuple[str, str, str]
"""A namespace, a family and a normal form."""


class _Use(NamedTuple):
    """One name as a value in one list. See `contrasts.sql`."""

    turns: list[int]
    years: list[int]
    episodes: list[int]


class Contrasts:
    """They are looked for only once some name may be short for another."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @cached_property
    def _found(self) -> tuple[dict[NameId, dict[int, _Use]], set[tuple[str, ...]]]:
        db, uses = self._session.db, defaultdict[NameId, dict[int, _Use]](dict)
        self._session.run(Path(__file__).with_name("contrasts.sql"))
        for namespace, family, form, listed_in, *use in db.execute("FROM look_alike_values").fetchall():
            uses[namespace, family, form][listed_in] = _Use(*use)
        return uses, set(db.execute("FROM related_look_alikes").fetchall())

    def tell_apart(self, namespace: str, family: str, form: str, other: str) -> bool:
        uses, related = self._found
        own, theirs = (uses.get((namespace, family, each), {}) for each in (form, other))
        return (namespace, family, *sorted((form, other))) in related or any(
            _are_two_values(own[shared], theirs[shared]) for shared in own.keys() & theirs.keys()
        )


def _are_two_values(one: _Use, other: _Use) -> bool:
    """One name straight after the other, with no start of its own, is likelier the same value said again."""
    beside = {turn + step for turn in one.turns for step in (-1, 1)}
    return (
        (bool(beside) and beside.isdisjoint(other.turns))
        or (bool(one.years and other.years) and set(one.years).isdisjoint(other.years))
        or not set(one.episodes).isdisjoint(other.episodes)
    )
