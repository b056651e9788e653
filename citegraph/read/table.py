"""A table in any format: rows of text under named columns."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from citegraph.core.config.mapping import TableMapping
from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.interface import Problem, Skipped

TOO_MANY_CELLS = ", so a delimiter may need quoting"
UNCALCULATED = "\ufdd3"
"""Stands in the cell of a formula whose value was not saved."""
_HEADER_WITHIN = 50
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ALPHANUMERIC = re.compile(r"[^\W_]")
# A date, a long number or a UUID: what stands in a row of data and not in a header.
_DATUM = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*|\d{5,}|[0-9a-f]{8}-[0-9a-f-]{27}")
_NOT_A_FIGURE = re.compile(r"[^\W\d_]|\d{4}-\d\d-|\d/\d\d?/\d")
_TOTAL = re.compile(
    r"(?:(?:grand|sub)[ -]?)?(?:totals?|sum|summe|gesamt|totaal|totale|totalt|summa|suma|razem"
    r"|итого|всего|合计|合計|합계)"
    r"(?: \w+:| (?:général|general|rows|records|count))?[\s:]*[\d\W]*",
    re.IGNORECASE,
)


class Row(NamedTuple):
    place: str
    cells: dict[str, str]
    """Values by column, in the table's order."""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Callable[[], Iterator[Row | Problem | Skipped]]
    """Each call starts again from the top."""
    sheet: str | None = None


Grid = Callable[[], Iterator[tuple[int, list[str]] | Problem | Skipped]]
"""Numbered lines of cells, among which the header is yet to be found."""


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Patient ID`, `patient_id` and `PATIENTID` name one column."""
    return _NOT_ALPHANUMERIC.sub("", name.casefold()) or name


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, date | time):
        return value.isoformat()
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)


def flatten(value: object, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """The cells of a nested record: `address.city`, `phones.1.number`. A list of plain values is one cell."""
    if depth > limits.NESTING:
        raise CitegraphError(f"nested deeper than the limit of {limits.NESTING} levels")
    items: Iterable[tuple[object, object]]
    if isinstance(value, dict):
        items = value.items()
    elif not isinstance(value, list | tuple):
        yield path or "value", cell_text(value)
        return
    elif any(isinstance(item, dict | list | tuple) for item in value):
        items = enumerate(value, 1)
    else:
        yield path or "value", "; ".join(filter(None, map(cell_text, value)))
        return
    for key, item in items:
        yield from flatten(item, f"{path}.{key}" if path else str(key), depth + 1)


def table_in(grid: Grid, mappings: Sequence[TableMapping], sheet: str | None = None) -> Table:
    """The table under the grid's header. In a sheet, a row may stop early; in a text file that is damage."""
    lines = (line for line in grid() if isinstance(line, tuple) and _has_words(line[1]))
    top = list(islice(lines, _HEADER_WITHIN))
    start, header = _header(top, mappings) if top else (0, [])
    width = max((index for index, cell in enumerate(header, 1) if cell), default=0)
    if _is_data(header, [cells for number, cells in top if number > start]):
        start, width, header = start - 1, len(header), [""] * len(header)
    columns = _distinct(header)
    prefix = f'sheet "{sheet}", ' if sheet else ""

    def rows() -> Iterator[Row | Problem | Skipped]:
        if any(number < start for number, _ in top):
            yield Skipped("what stands above the header", f"{prefix}row {top[0][0]}")
        for line in grid():
            if not isinstance(line, tuple):
                yield line
                continue
            number, cells = line
            if number <= start or cells == header or not _has_words(cells):
                continue
            place = f"{prefix}row {number}"
            if sheet:
                named = _distinct(header + [""] * (len(cells) - len(header))) if len(cells) > len(header) else columns
                yield Row(place, dict(zip(named, cells, strict=False)))
            elif (len(cells) < width and not is_total(cells)) or any(cells[len(header) :]):
                cause = f"has {len(cells)} cells, but the header has {width}"
                yield Problem(cause if len(cells) < width else f"{cause}{TOO_MANY_CELLS}", place)
            else:
                yield Row(place, dict(zip(columns, cells, strict=False)))

    return Table(columns, rows, sheet)


def is_total(cells: Iterable[str]) -> bool:
    """Whether they are a word such as "Total" and nothing else but figures."""
    filled = filter(None, cells)
    return bool(_TOTAL.fullmatch(next(filled, ""))) and not any(_NOT_A_FIGURE.search(cell) for cell in filled)


def _has_words(cells: list[str]) -> bool:
    return any(map(_ALPHANUMERIC.search, cells))


def _header(top: list[tuple[int, list[str]]], mappings: Sequence[TableMapping]) -> tuple[int, list[str]]:
    """The first line that is about as full as the fullest, unless a later one has the columns of a mapping."""
    filled = [sum(map(bool, cells)) for _, cells in top]
    # The second fullest, so that one overlong row does not set the bar.
    full = max(sorted(filled)[-2:][0], min(2, max(filled)))
    wanted = [{column_key(column) for column in mapping.columns()} for mapping in mappings]
    for line in top:
        if any(len(keys) > 1 and keys <= set(map(column_key, line[1])) for keys in wanted):
            return line
    for line, count in zip(top, filled, strict=True):
        first = line[1][0]
        # "Exported:" stands before its value, but a header may have a colon after each name.
        is_label = first.endswith(":") and not (count > 1 and all(cell.endswith(":") for cell in line[1] if cell))
        is_remark = is_label or first.startswith("# ")
        # The column of row numbers that pandas writes has no name.
        if not is_remark and count + (not first and count > 1) > full * 2 / 3:
            return line
    return top[0]


def _is_data(header: list[str], below: list[list[str]]) -> bool:
    """Whether the table has no header: its first row would be lost, and its values written into every other."""
    pairs = zip(header, below[0], strict=False) if below else ()
    return any(_DATUM.fullmatch(first) and _DATUM.fullmatch(second) for first, second in pairs)


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, str] = {}
    for index, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {index}"
        while column_key(name) in names:
            name = f"{name} {index}"
        names[column_key(name)] = name
    return list(names.values())
