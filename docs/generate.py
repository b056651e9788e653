"""Writes the two reference pages from the code: `python docs/generate.py`. A test keeps them up to date."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from citegraph.cli import cli
from citegraph.store.catalog import tables

_CLI_INTRODUCTION = """# Commands

Every command takes `--data`. WHO is a name, an entity id, or an identifier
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


def contexts(command: click.Command, context: click.Context) -> Iterator[click.Context]:
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if inner := command.get_command(context, name):
                yield (own := click.Context(inner, context, name))
                yield from contexts(inner, own)


def options(context: click.Context) -> list[tuple[str, str]]:
    flags = (each for each in context.command.params if isinstance(each, click.Option))
    return [record for each in flags if (record := each.get_help_record(context))]


def listed(records: Iterable[tuple[str, str]]) -> str:
    return "".join(f"{name:<24}  {text}".rstrip() + "\n" for name, text in records)


def command_pages(root: click.Context) -> Iterator[str]:
    """An option that several commands have is explained once."""
    commands = list(contexts(root.command, root))
    uses = Counter(record for context in commands for record in options(context))
    shared = [record for record, count in uses.most_common() if count > 2]
    yield f"## Shared options\n\n```text\n{listed(shared)}```\n"
    for context in commands:
        arguments = [piece for piece in context.command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
        flags = [f"[{name.split()[0]}]" for name, text in options(context) if (name, text) in shared]
        usage = " ".join([context.command_path, *arguments, *(flag for flag in flags if flag != "[--data]")])
        own = listed(record for record in options(context) if record not in shared)
        about = " ".join((context.command.help or "").split())
        yield f"## {context.command_path.partition(' ')[2]}\n\n{about}\n\n```text\n{usage}\n{own}```\n"


def table_pages() -> Iterator[str]:
    for name, table in sorted(tables().items()):
        if table.published and not name.startswith("search_"):
            rows = "".join(f"- `{key}` {each.type}: {each.comment}\n" for key, each in table.columns.items())
            yield f"## {name}\n\n{table.description}\n\n{rows}"


def pages() -> dict[str, str]:
    root = click.Context(cli, info_name="citegraph", terminal_width=110, help_option_names=[])
    return {
        "commands.md": "\n".join([_CLI_INTRODUCTION, *command_pages(root)]),
        "tables.md": "\n".join([_TABLES_INTRODUCTION, *table_pages()]),
    }


if __name__ == "__main__":
    for file_name, page in pages().items():
        Path(__file__).with_name(file_name).write_text(page, "utf-8")
