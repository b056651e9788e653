"""Printing. Users' text stays text: it is never read as markup, and can't send the terminal control codes."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from datetime import date, datetime
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from citegraph.core.wording import escaped, when


def console(*, stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not screen.is_terminal:
        screen.width = 10_000  # A pipe gets whole lines.
    return screen


def one_line(text: str) -> str:
    return escaped(re.sub(r"\s+", " ", text))


def listed(*parts: str | None) -> str:
    return ", ".join(filter(None, parts))


def say(*parts: str | tuple[str, str], stderr: bool = False) -> None:
    """One line, of plain strings and (string, style) pairs."""
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    line = Text.assemble(*((escaped(re.sub(r"[\t\r\n]", " ", text)), style) for text, style in styled))
    console(stderr=stderr).print(line)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(Text(one_line(header)), overflow="fold", no_wrap=header.endswith("id"))
    for row in rows:
        table.add_row(*map(_cell, row))
    console().print(table, soft_wrap=False)


def print_rows(rows: list[dict[str, Any]], as_json: bool, if_none: str) -> None:
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        say(if_none)


def print_json(value: Any) -> None:
    click.echo(escaped(json.dumps(value, default=_jsonable, indent=1, ensure_ascii=False)))


def _cell(value: Any) -> Text:
    if isinstance(value, Text):
        return value
    return Text(when(value) if isinstance(value, datetime) else "" if value is None else one_line(str(value)))


def _jsonable(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.isoformat() if isinstance(value, date) else str(value)
