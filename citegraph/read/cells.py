"""Filling a mapping's templates from the cells of one row."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, lru_cache

from citegraph.core.config.mapping import PLACEHOLDER, Condition, ReadingConfig
from citegraph.core.dates import AmbiguousDateError, DateOrder, order_shown_by, parse_time
from citegraph.core.errors import CitegraphError
from citegraph.read.table import Row, Table, column_key

# What programs write for "no value". As an identifier, one of these would join everyone who lacks a number.
NO_VALUE = frozenset({"", "-", "--", "?", "\\N", "#N/A", "N/A", "n/a", "NA", "NULL", "null", "NaN", "nan", "NaT"})
NO_VALUE |= {"None", "none", "NONE", "unknown", "Unknown", "UNKNOWN"}
_SHEET_ERROR = re.compile(r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)")
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


class Cells:
    def __init__(self, row: Row) -> None:
        self._values = {column_key(column): value for column, value in row.cells.items()}

    def value(self, column: str) -> str:
        return "" if (value := self._written(column)) in NO_VALUE else value

    def _written(self, column: str) -> str:
        value = self._values.get(column_key(column), "")
        if value.startswith("#") and _SHEET_ERROR.fullmatch(value):
            raise CitegraphError(f"column {column}: holds the spreadsheet error {value}")
        return value

    def fill(self, template: str | None) -> str | None:
        """The template with the row's values, or None if all its columns are empty."""
        if template is None:
            return None
        pieces = list(_pieces(template))
        pieces[1::2] = values = [self.value(column) for column in pieces[1::2]]
        if all(values):
            return "".join(pieces)
        return re.sub(" +", " ", "".join(pieces)).strip() if any(values) else None

    def identifier(self, template: str | None) -> str | None:
        for column in columns_of(template):
            if _ROUNDED_NUMBER.fullmatch(self.value(column)):
                raise CitegraphError(f"column {column}: a spreadsheet has rounded this identifier; export it as text")
        return self.fill(template)

    def meets(self, condition: Condition, columns: Callable[[Iterable[bool]], bool] = any) -> bool:
        return columns(keyword(self._written(column)) in map(keyword, values) for column, values in condition.items())


class Dates:
    """Reads a table's dates. The order of day and month is the config's, or else the one that the table proves."""

    def __init__(self, table: Table, templates: Iterable[str | None], settings: ReadingConfig) -> None:
        self._table = table
        self._keys = {column_key(column) for template in templates for column in columns_of(template)}
        self._settings = settings

    def read(self, cells: Cells, template: str | None) -> datetime | None:
        if not (text := cells.fill(template)):
            return None
        try:
            return self._parse(text)
        except ValueError as error:
            raise CitegraphError(f"column {' and '.join(columns_of(template))}: {error}") from None

    def _parse(self, text: str) -> datetime:
        if self._settings.date_format:
            with suppress(ValueError):
                time = datetime.strptime(text, self._settings.date_format)  # noqa: DTZ007
                return time if time.tzinfo else time.replace(tzinfo=UTC)
        try:
            return parse_time(text, self._settings.date_order)
        except AmbiguousDateError:
            return parse_time(text, self._proven_order)

    @cached_property
    def _proven_order(self) -> DateOrder | None:
        """Takes a pass of its own over the table, and only if a date is ambiguous."""
        orders = {
            order_shown_by(value)
            for row in self._table.rows()
            if isinstance(row, Row)
            for column, value in row.cells.items()
            if column_key(column) in self._keys
        } - {None}
        return orders.pop() if len(orders) == 1 else None


@lru_cache(maxsize=1024)
def keyword(value: str) -> str:
    """`Entered in error.` and `ENTERED-IN-ERROR` are one status; `A+` and `A-` are two."""
    folded = unicodedata.normalize("NFKC", value).casefold().strip().removesuffix(".")
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", folded)


def columns_of(template: str | None) -> tuple[str, ...]:
    return _pieces(template)[1::2] if template else ()


@lru_cache(maxsize=1024)
def _pieces(template: str) -> tuple[str, ...]:
    """Fixed text and column names, in turn."""
    return tuple(PLACEHOLDER.split(template))
