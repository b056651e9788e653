"""Keeping a parser's failures and chatter from getting out."""

import logging
import warnings
from collections.abc import Iterator

from pydantic import ValidationError

from citegraph.errors import CitegraphError
from citegraph.read.interface import Problem, Reading
from citegraph.records import Episode
from citegraph.validation import explain

# These parsers quote the file in their log lines and warnings, and Dagster would store both.
for _parser in ("pypdf", "chardet", "markdown_it", "fontTools"):
    logging.getLogger(_parser).setLevel(logging.CRITICAL + 1)


def silence(parser: str) -> None:
    warnings.filterwarnings("ignore", module=parser)


def guarded(readings: Iterator[Reading], kind: str, place: str | None = None) -> Iterator[Reading]:
    """The readings, up to a failure, which becomes a Problem at `place`."""
    try:
        yield from readings
    except CitegraphError as error:
        yield Problem(str(error), place)
    except ValidationError as error:
        yield Problem(explain(error, Episode), place)
    except RecursionError:
        yield Problem("nested too deeply", place)
    except Exception as error:  # noqa: BLE001
        # Parsers raise every kind of error on damaged input, and their messages may quote it.
        if isinstance(error, OSError) and error.strerror:
            yield Problem(f"cannot be read: {error.strerror}", place)
        else:
            yield Problem(f"damaged, cut short or not really {kind} ({type(error).__name__})", place)
