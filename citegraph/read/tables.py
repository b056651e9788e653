"""Business records: choosing each table's mapping, and reading its rows."""

from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase

from pydantic import ValidationError

from citegraph.core.config.mapping import TableMapping
from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode
from citegraph.core.validation import explain
from citegraph.core.wording import counted
from citegraph.read.conversation_signs import IN_TABLE, has_message_columns
from citegraph.read.file import File
from citegraph.read.interface import Problem, Reading, Skipped
from citegraph.read.rows import RowMapper, row_as_text
from citegraph.read.table import UNCALCULATED, Row, Table, column_key, is_total

Tables = Callable[[File], Iterable[Table]]
Rows = Iterator[Row | Problem | Skipped]
_NO_VALUE = "a formula has no saved value; open the file in a spreadsheet program and save it"
_TOTALS = "a row of totals"


def read_tables(file: File, tables: Tables) -> Iterator[Reading]:
    seen: dict[int, int] = {}
    for table in tables(file):
        try:
            mapping = mapping_for(file, table)
        except CitegraphError as error:
            yield Problem(str(error), table.sheet and f'sheet "{table.sheet}"')
            continue
        if not mapping and has_message_columns(table.columns):
            yield IN_TABLE
        convert = RowMapper(table, mapping, file.settings, seen).episode if mapping else row_as_text
        rows = _calculated(table.rows(), mapping) if table.sheet else table.rows()
        for row in _without_totals(rows, len(table.columns)) if mapping else rows:
            try:
                if reading := (convert(row) if isinstance(row, Row) else row):
                    yield reading
            except CitegraphError as error:
                yield Problem(str(error), row.place)
            except ValidationError as error:
                yield Problem(explain(error, Episode), row.place)


def _calculated(rows: Rows, mapping: TableMapping | None) -> Rows:
    """A row is read without a formula's missing value, unless the mapping needs it. One problem stands for them all."""
    needed, places, columns = set(map(column_key, mapping.columns() if mapping else ())), [], dict[str, None]()
    for row in rows:
        if isinstance(row, Row) and (missing := [name for name, cell in row.cells.items() if cell == UNCALCULATED]):
            if not is_total(row.cells.values()):
                places.append(row.place)
                columns |= dict.fromkeys(missing)
                if not needed.isdisjoint(map(column_key, missing)):
                    continue
            row.cells.update(dict.fromkeys(missing, ""))
        yield row
    if places:
        more = f", here and in {counted(len(places) - 1, 'more row')}" if places[1:] else ""
        yield Problem(f"column {' and '.join(columns)}{more}: {_NO_VALUE}", places[0])


def _without_totals(rows: Rows, width: int) -> Rows:
    """A full row that has more below it is data: a company may be called Total, and a person Sum."""
    held: Row | None = None
    for row in rows:
        is_sum = isinstance(row, Row) and is_total(row.cells.values())
        if held:
            yield Skipped(_TOTALS, held.place) if is_sum or not isinstance(row, Row) else held
            held = None
        if isinstance(row, Row) and is_sum and sum(map(bool, row.cells.values())) == width:
            held = row
        else:
            yield Skipped(_TOTALS, row.place) if is_sum else row
    if held:
        yield Skipped(_TOTALS, held.place)


def describe_tables(file: File, tables: Tables) -> str:
    ways = []
    for table in tables(file):
        if not table.columns:
            continue
        mapping = mapping_for(file, table)
        way = f"by {_name(mapping)}" if mapping else "rows as text"
        ways.append(f'sheet "{table.sheet}" {way}' if table.sheet else way)
    return ", ".join(["table", *ways])


def mappings_for_name(file: File) -> list[TableMapping]:
    return [mapping for mapping in file.settings.tables if _matches(file.path.name, mapping.file)]


def mapping_for(file: File, table: Table) -> TableMapping | None:
    """The first mapping that fits. If one was plainly meant and a column is missing, that is an error.

    Reading such a table as text would lose its facts without a word, each time an export renamed a column.
    """
    candidates = [mapping for mapping in mappings_for_name(file) if _matches(table.sheet, mapping.sheet)]
    if not (candidates and table.columns):
        return None
    keys = set(map(column_key, table.columns))
    missing = [[column for column in mapping.columns() if column_key(column) not in keys] for mapping in candidates]
    if [] in missing:
        return candidates[missing.index([])]
    for mapping, absent in sorted(zip(candidates, missing, strict=True), key=lambda pair: len(pair[1])):
        is_named = mapping.sheet if table.sheet else mapping.file
        if is_named or len(absent) <= len(mapping.columns()) / 2:
            raise CitegraphError(
                f"has no column {', '.join(absent)}, which {_name(mapping)} needs ([[sources.NAME.tables]]); "
                f"its columns are {', '.join(table.columns)}"
            )
    return None


def _matches(name: str | None, pattern: str | None) -> bool:
    if name is None or pattern is None:
        return True
    return name.casefold() == pattern.casefold() or fnmatchcase(name.casefold(), pattern.casefold())


def _name(mapping: TableMapping) -> str:
    return f"the mapping for {mapping.file or mapping.sheet or 'columns ' + ', '.join(mapping.columns())}"
