"""Keeping a parser's failures and chatter from getting out."""

import logging
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode
from citegraph.core.validation import explain
from citegraph.read.interface import Problem, Reading, Skipped
from citegraph.read.json_records import Record


def silence(parser: str) -> None:
    """Parsers quote the file in their log lines and warnings, and Dagster would store both."""
    logging.getLogger(parser).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module=parser)


@contextmanager
def as_errors(kind: str) -> Iterator[None]:
    """Whatever goes wrong in reading something of this kind is raised as a CitegraphError."""
    try:
        yield
    except CitegraphError:
        raise
    except ValidationError as error:
        raise CitegraphError(explain(error, Episode)) from None
    except RecursionError:
        raise CitegraphError("nested too deeply") from None
    except Exception as error:  # noqa: BLE001
        # Parsers raise every kind of error on damaged input, and their messages may quote it.
        if isinstance(error, OSError) and error.strerror:
            raise CitegraphError(f"cannot be read: {error.strerror}") from None
        raise CitegraphError(f"damaged, truncated or not really {kind} ({type(error).__name__})") from None


def guarded(readings: Iterator[Reading], kind: str, place: str | None = None) -> Iterator[Reading]:
    """The readings up to a failure, which becomes a Problem at `place`."""
    try:
        with as_errors(kind):
            yield from readings
    except CitegraphError as error:
        yield Problem(str(error), place)


def each_record(
    records: Iterable[Record | Problem], read: Callable[[Record], Iterator[Reading]], kind: str
) -> Iterator[Reading]:
    """A record that fails does not stop the next. `read` must be a generator."""
    for record in records:
        if isinstance(record, Problem):
            yield record
        else:
            yield from guarded(read(record), kind, record.place)


def counted(left_out: Counter[str]) -> Iterator[Skipped]:
    """One report of all that a reader passed over, if it passed over anything."""
    if counts := [f"{what} ({count})" for what, count in sorted(left_out.items()) if count]:
        yield Skipped("left out: " + "; ".join(counts))
