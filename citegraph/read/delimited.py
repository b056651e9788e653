"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.file import File
from citegraph.read.interface import Problem
from citegraph.read.table import Table, table_in

ENDS_IN_QUOTES = "a quotation mark is unclosed, and the file ends inside its cell"
_STRAY_QUOTE = "a quotation mark is unclosed or out of place"
_DELIMITERS = [",", ";", "\t", "|"]
_SAMPLE_LINES = 40
_SAMPLE_WIDTH = 2000


class _Row(NamedTuple):
    cells: list[str]
    length: int
    """In lines."""
    fault: str | None = None


def delimited_tables(file: File) -> Iterator[Table]:
    delimiter = _delimiter(file)

    def grid() -> Iterator[tuple[int, list[str]] | Problem]:
        last, has_header = 0, False
        for number, row in enumerate(_rows(file, delimiter), 1):
            first, last = last + 1, last + row.length
            if len(row.cells) > limits.COLUMNS:
                raise CitegraphError(f"row {number} is over the limit of {limits.COLUMNS:,} columns")
            if row.fault:
                lines = f"line {first}" if first == last else f"lines {first} to {last}"
                if not has_header and len(row.cells) > 1:
                    raise CitegraphError(f"in its header {_STRAY_QUOTE}, in line {first}")
                yield Problem(f"{row.fault}, in {lines}", f"row {number}")
            else:
                has_header = has_header or len(row.cells) > 1
                yield number, [cell.strip() for cell in row.cells]

    yield table_in(grid, file.settings.tables)


def row_lengths(file: File) -> Iterator[tuple[int, bool]]:
    """How many lines each row takes, and whether its quotation marks are sound."""
    return ((row.length, not row.fault) for row in _rows(file, _delimiter(file)))


def _rows(file: File, delimiter: str) -> Iterator[_Row]:
    csv.field_size_limit(limits.RECORD)
    rest = (re.sub(r'" +$', '"', line) if line.endswith(" \n") else line for line in file.lines())
    taken, again, width = list[str](), deque[str](), 0

    def lines() -> Iterator[str]:
        while (line := again.popleft() if again else next(rest, None)) is not None:
            taken.append(line)
            yield line

    # Without strict, a quote that is never closed would silently swallow the rows after it.
    reader_of = partial(csv.reader, delimiter=delimiter, skipinitialspace=True, strict=True)
    reader = reader_of(lines())
    while True:
        taken.clear()
        try:
            row = _Row(next(reader), len(taken))
        except StopIteration:
            return
        except csv.Error as error:
            cells = taken[0].split(delimiter)
            # The open quote has taken in later rows. Reading goes on at the first line that could start one.
            widths = (len(next(reader_of([line], strict=False), [])) for line in taken[1:])
            if length := next((at for at, found in enumerate(widths, 1) if found == width > 1), 0):
                again.extendleft(reversed(taken[length:]))
                row, reader = _Row(cells, length, _STRAY_QUOTE), reader_of(lines())
            else:
                row = _Row(cells, len(taken), ENDS_IN_QUOTES if "end of data" in str(error) else _STRAY_QUOTE)
        width = width if row.fault else len(row.cells) or width
        yield row


def _delimiter(file: File) -> str:
    from clevercsv import Detector

    lines = [line[:_SAMPLE_WIDTH].replace("\0", "") for line in islice(filter(str.strip, file.lines()), _SAMPLE_LINES)]
    # Offered a mark that only one line has, the detector would split a single column at it.
    offered = [each for each in _DELIMITERS if sum(each in line for line in lines) >= min(2, len(lines))]
    dialect = Detector().detect("".join(lines), delimiters=offered)
    return (dialect and dialect.delimiter) or ","
