"""Business records: choosing each table's mapping, and reading its rows."""

from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase

from pydantic import ValidationError

from citegraph.core.config.mapping import TableMapping
from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode
from citegraph.core.validation import explain
from citegraph.read.file import File
from citegraph.read.interface import Problem, Reading
from citegraph.read.rows import RowMapper, row_as_text
from citegraph.read.table import Row, Table, column_key

Tables = Callable[[File], Iterable[Table]]


def read_tables(file: File, tables: Tables) -> Iterator[Reading]:
    seen: dict[int, int] = {}
    for table in tables(file):
        try:
            mapping = mapping_for(file, table)
        except CitegraphError as error:
            yield Problem(str(error), table.sheet and f'sheet "{table.sheet}"')
            continue
        convert = RowMapper(table, mapping, file.settings, seen).episode if mapping else row_as_text
        for row in table.rows():
            try:
                if reading := (convert(row) if isinstance(row, Row) else row):
                    yield reading
            except CitegraphError as error:
                yield Problem(str(error), row.place)
            except ValidationError as error:
                yield Problem(explain(error, Episode), row.place)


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
