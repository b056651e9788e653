"""Errors that a user can act on. Their text may quote the user's data, so it never goes to Dagster."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 20


class CitegraphError(Exception):
    """A failure whose message names the cause. The CLI prints it and exits with 2."""


class NotFoundError(CitegraphError):
    """A name or id that matches nothing."""


def unknown(kind: str, given: str, valid: Iterable[str]) -> NotFoundError:
    """The error for a name that is not among `valid`, with the near names or else the valid ones."""
    names = sorted(set(valid))
    by_folded = {name.casefold(): name for name in names}
    if near := get_close_matches(given.casefold(), by_folded, n=5):
        hint = "Did you mean " + " or ".join(repr(by_folded[name]) for name in near) + "?"
    elif names:
        hint = "Known: " + ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else ".")
    else:
        hint = "There are none yet."
    return NotFoundError(f"Unknown {kind} {given!r}. {hint}")
