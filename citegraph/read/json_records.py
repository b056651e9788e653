"""The records of a JSON or JSON Lines file, one at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.file import UNDECODABLE, File, is_undecodable, storable
from citegraph.read.interface import Problem
from citegraph.read.table import Row, Table, flatten

LINE_SUFFIXES = (".jsonl", ".ndjson")
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


class Record(NamedTuple):
    place: str
    value: Any


def json_records(file: File) -> Iterator[Record | Problem]:
    """The lines of JSON Lines, the items of an array, or the object that is the whole file."""
    if is_lines(file):
        yield from _lines(file)
        return
    with file.open_text() as stream:
        for number, (value, text) in enumerate(_Values(stream), 1):
            place = f"record {number}"
            yield Problem(UNDECODABLE, place) if is_undecodable(text) else Record(place, value)


def is_lines(file: File) -> bool:
    """By its name, unless it is a JSON array after all."""
    if file.path.suffix.lower() not in LINE_SUFFIXES:
        return False
    with file.open_text() as stream:
        start = stream.read(limits.MB)
    is_array = re.match(r"[\s\ufeff]*\[\s*\{", start)
    # Lines may be arrays too, as when each is a list of messages.
    return not is_array or bool(re.match(r".*\]\s*\n\s*[\[{]", start))


def json_tables(file: File) -> Iterator[Table]:
    def rows() -> Iterator[Row | Problem]:
        for record in _unwrapped(json_records(file)):
            try:
                yield Row(record.place, dict(flatten(record.value))) if isinstance(record, Record) else record
            except CitegraphError as error:
                yield Problem(str(error), record.place)

    # A key may be absent from any number of records, so it takes a pass to learn the columns.
    columns: dict[str, None] = {}
    for row in rows():
        # Where keys are data, there is no end to them.
        if isinstance(row, Row) and len(columns) < limits.COLUMNS:
            columns.update(dict.fromkeys(row.cells))
    yield Table(list(columns), rows)


def _unwrapped(records: Iterator[Record | Problem]) -> Iterator[Record | Problem]:
    """An API's reply, such as {"count": 2, "data": [...]}, stands for the records in its lists."""
    first, second = next(records, None), next(records, None)
    if isinstance(first, Record) and not second and (lists := wrapped_lists(first.value)):
        for key, items in lists.items():
            yield from (Record(f"{storable(key)}, record {number}", item) for number, item in enumerate(items, 1))
        return
    yield from filter(None, (first, second))
    yield from records


def wrapped_lists(value: Any) -> dict[str, list[Any]]:
    if not isinstance(value, dict):
        return {}
    lists = {key: items for key, items in value.items() if isinstance(items, list) and items}
    lists = {key: items for key, items in lists.items() if isinstance(items[0], dict)}
    # A record that holds lists, such as a patient with their allergies, must stay whole.
    is_record = any(re.search("id$|name$|mrn|patient$", key, re.IGNORECASE) for key in value.keys() - lists.keys())
    return lists if lists.keys() & {"data", "records", "results", "rows", "value"} or not is_record else {}


def _lines(file: File) -> Iterator[Record | Problem]:
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        place = f"line {number}"
        try:
            if not is_undecodable(line):
                yield Record(place, _DECODER.decode(line))
                continue
            cause = UNDECODABLE
        except json.JSONDecodeError as error:
            cause = f"not valid JSON at column {error.colno}: {error.msg}"
        except (RecursionError, ValueError):
            cause = "nested too deeply, or holds too long a number"
        yield Problem(cause, place, storable(line.rstrip("\n")))


class _Values:
    """The items of a top-level array, or else the top-level values, each with its text. Holds one at a time."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._text = ""
        self._at = 0
        self._lines_passed = 0

    def __iter__(self) -> Iterator[tuple[Any, str]]:
        while first := self._peek():
            if first != "[":
                yield self._value(limits.WHOLE_JSON, "the JSON object")
                continue
            self._at += 1
            while self._peek() != "]":
                yield self._value(limits.RECORD, "a record")
                if self._peek() == ",":
                    self._at += 1
            self._at += 1

    def _peek(self) -> str:
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._at < len(self._text) or not self._read(limits.MB):
                return self._text[self._at : self._at + 1]

    def _value(self, limit: int, what: str) -> tuple[Any, str]:
        while True:
            held = len(self._text) - self._at
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # A value that the buffer cuts off fails at the buffer's end, or in a string.
                is_cut = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                if is_cut:
                    limits.refuse_over(held, limit, what)
                if not (is_cut and self._read(min(3 * held + limits.MB, limit + 1 - held))):
                    where = f"line {self._lines_passed + error.lineno}"
                    cause = "truncated or not valid JSON" if is_cut else "not valid JSON"
                    raise CitegraphError(f"{cause} at {where}: {error.msg.removesuffix(' at')}") from None
            else:
                # A number that ends the buffer may go on.
                if end < len(self._text) or not self._read(limits.MB):
                    text, self._at = self._text[self._at : end], end
                    return value, text

    def _read(self, size: int) -> bool:
        if more := self._stream.read(size):
            self._lines_passed += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
