"""Dagster stores every error that it sees, with its causes, and any error may quote its input."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import strerror
from pathlib import Path
from traceback import extract_tb

import dagster as dg

from citegraph import core
from citegraph.core.errors import CitegraphError

_LIBRARY = Path(core.__file__).parents[1]


class ConfigError(CitegraphError):
    """A fault in citegraph.toml. The operator wrote that file, so Dagster may be told the message."""


@contextmanager
def discreetly(on_error: Callable[[BaseException], None] = lambda error: None) -> Iterator[None]:
    """Dagster is told only an error's type and the line of ours that it came from."""
    try:
        yield
    except BaseException as error:  # noqa: BLE001 - a panic in Polars is no Exception, and quotes its input too
        if _is_interruption(error):
            raise dg.DagsterExecutionInterruptedError from None
        on_error(error)
        raise dg.Failure(_account(error), allow_retries=False) from None


def _is_interruption(error: BaseException | None) -> bool:
    """DuckDB replaces an interruption with an error of its own, and whatever cleans up after one may raise too."""
    if error is None:
        return False
    return (
        isinstance(error, KeyboardInterrupt | dg.DagsterExecutionInterruptedError)
        or (isinstance(error, RuntimeError) and str(error) == "Query interrupted")
        or _is_interruption(error.__context__)
    )


def _account(error: BaseException) -> str:
    if isinstance(error, ConfigError):
        return str(error)
    frames = extract_tb(error.__traceback__)
    frame = next((each for each in reversed(frames) if Path(each.filename).is_relative_to(_LIBRARY)), frames[-1])
    cause = f" ({strerror(error.errno)})" if isinstance(error, OSError) and error.errno else ""
    return (
        f"{type(error).__name__}{cause} at {Path(frame.filename).name}:{frame.lineno}. Its message may quote your "
        "data, so it is not kept here: run `citegraph build` in a terminal to read it."
    )
