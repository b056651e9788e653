"""Writes the two reference pages from the code: `python docs/generate.py`. A test keeps them up to date."""

from collections.abc import Iterator
from pathlib import Path

import click

from citegraph.cli import cli
from citegraph.store.catalog import tables

_CLI_INTRODUCTION = """# Commands

The data folder is `--data DIR`, else `$CITEGRAPH_DATA`, else `./data`. WHO is a name, an entity id, or an identifier
such as `has_mrn=17`; a name that fits two entities is an error that lists them.

| Exit code | Meaning |
| --- | --- |
| 0 | Done. For `check`, the policy holds. |
| 1 | `check` only: the policy does not hold. |
| 2 | An error of any kind, or a build in which something could not be read or extracted. |
| 3 | `check` only: the answer is unknown. |
"""

_TABLES_INTRODUCTION = """# Tables

`graph.duckdb` is built fresh at each publish and renamed into place, so a reader never blocks a build or sees half a
graph. Open it read-only, with DuckDB 1.2 or later: `duckdb -readonly data/graph.duckdb`.

A connection keeps the file that it opened. To follow a publish within one process, connect to a new in-memory database
and run `ATTACH 'data/graph.duckdb' AS graph (READ_ONLY); USE graph`, or use `citegraph.Graph`, which does so itself.

Opaque ids are digests, keyed for each store and stable from build to build. A fact takes the id of its earliest
supporting triple, and `triple_facts` finds the fact from the id of any surviving one.

| View or macro | Rows |
| --- | --- |
| `current_facts` | `facts` that hold now, by the clock. Disputed ones are kept, and negated ones left out. |
| `facts_at(time)` | The same, at a time. |
| `statuses_at(time)` | All `facts`, each with its status at a time. |
| `summaries` | One sentence of an entity's summary, with its facts and episodes. |

Tables whose names start with `search_` are the search index, and may change between versions.
"""


def command_pages(command: click.Command, context: click.Context) -> Iterator[str]:
    if context.parent:
        yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if inner := command.get_command(context, name):
                yield from command_pages(inner, click.Context(inner, context, name))


def table_pages() -> Iterator[str]:
    for name, table in sorted(tables().items()):
        if table.published and not name.startswith("search_"):
            rows = "".join(f"| `{key}` | `{each.type}` | {each.comment} |\n" for key, each in table.columns.items())
            yield f"## {name}\n\n{table.description}\n\n| Column | Type | Meaning |\n| --- | --- | --- |\n{rows}"


def pages() -> dict[str, str]:
    root = click.Context(cli, info_name="citegraph", terminal_width=110, help_option_names=[])
    return {
        "commands.md": "\n".join([_CLI_INTRODUCTION, *command_pages(cli, root)]),
        "tables.md": "\n".join([_TABLES_INTRODUCTION, *table_pages()]),
    }


if __name__ == "__main__":
    for file_name, page in pages().items():
        Path(__file__).with_name(file_name).write_text(page, "utf-8")
