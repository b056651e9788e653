"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.file import File
from citegraph.read.interface import Problem
from citegraph.read.table import Table, table_in

ENDS_IN_QUOTES = "a quotation mark is unclosed, and the file ends inside its cell"
_DELIMITERS = [",", ";", "\t", "|"]
_SAMPLE_LINES = 40
_SAMPLE_WIDTH = 2000


def delimited_tables(file: File) -> Iterator[Table]:
    delimiter = _delimiter(file)

    def grid() -> Iterator[tuple[int, list[str]] | Problem]:
        reader = _reader(file, delimiter)
        number = 0
        while True:
            number, first_line = number + 1, reader.line_num + 1
            try:
                if len(cells := next(reader)) > limits.COLUMNS:
                    raise CitegraphError(f"row {number} is over the limit of {limits.COLUMNS:,} columns")
                yield number, [cell.strip() for cell in cells]
            except StopIteration:
                return
            except csv.Error as error:
                cause = (
                    ENDS_IN_QUOTES if "end of data" in str(error) else "a quotation mark is unclosed or out of place"
                )
                yield Problem(f"{cause}, in lines {first_line} to {reader.line_num}", f"row {number}")

    yield table_in(grid, file.settings.tables)


def row_lengths(file: File) -> Iterator[tuple[int, bool]]:
    """How many lines each row takes, and whether its quotation marks are sound."""
    reader = _reader(file, _delimiter(file))
    while True:
        before, is_sound = reader.line_num, True
        try:
            next(reader)
        except StopIteration:
            return
        except csv.Error:
            is_sound = False
        yield reader.line_num - before, is_sound


def _reader(file: File, delimiter: str) -> Any:
    csv.field_size_limit(limits.RECORD)
    lines = (re.sub(r'" +$', '"', line) if line.endswith(" \n") else line for line in file.lines())
    # Without strict, a quote that is never closed would silently swallow the rows after it.
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _delimiter(file: File) -> str:
    from clevercsv import Detector

    sample = "".join(line[:_SAMPLE_WIDTH] for line in islice(filter(str.strip, file.lines()), _SAMPLE_LINES))
    if "\0" in sample.partition("\n")[0]:
        raise CitegraphError("not text, and so not really a CSV file")
    if declared := re.match(r'"?sep=(.)', sample):
        return declared[1]
    dialect = Detector().detect(sample.replace("\0", ""), delimiters=_DELIMITERS) if sample else None
    lines = sample.splitlines()
    # A header and a row must both have it. In a single column, a stray semicolon is text.
    if dialect and dialect.delimiter and sum(dialect.delimiter in line for line in lines) >= min(2, len(lines)):
        return dialect.delimiter
    return "," if file.path.suffix.lower() == ".csv" else "\t"
