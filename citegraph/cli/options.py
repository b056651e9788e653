"""Options that several commands share."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from citegraph.graph import Graph


def graph_in(data: str | None) -> "Graph":
    """To a person, a folder with no store is far more often a mistyped --data than an empty memory."""
    from citegraph.graph import Graph

    graph = Graph(data)
    if not graph.folder.graph.exists():
        graph.folder.require_store()
    return graph


def _data_folder(context: click.Context, _: click.Parameter, given: str | None) -> str | None:
    """It may be given before the command, or before a subcommand."""
    root = context.find_root()
    root.obj = folder = given or root.obj
    return folder


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    from citegraph.query.filters import parse_tags

    return parse_tags(given)


data_option = click.option(
    "--data", metavar="DIR", callback=_data_folder, help="The data folder. Default: $CITEGRAPH_DATA, else ./data."
)
# Eager, since the default of --limit depends on it.
json_option = click.option("--json", "as_json", is_flag=True, is_eager=True, help="Print JSON.")
namespace_option = click.option("--namespace", help="The graph to use. It may be left out while there is only one.")
tag_option = click.option(
    "--tag", "tags", metavar="KEY=VALUE", multiple=True, callback=_pairs, help="A tag. Repeatable."
)
at_option = click.option("--at", metavar="DATE", help="What held at this time.")
known_at_option = click.option("--known-at", metavar="DATE", help="Use only what had been learned by this time.")
by_option = click.option("--by", "operator", metavar="NAME", help="Who is doing this. Default: your login name.")
_FILTERS = (
    click.option("--status", help="Only upcoming, current, disputed or ended, denials too. Repeatable.", multiple=True),
    click.option("--predicate", help="Only this relation."),
    tag_option,
    click.option(
        "--require", type=click.Choice(["any", "all"]), default="any", help="Which parents must carry all the tags."
    ),
    at_option,
    known_at_option,
    click.option("--since", metavar="DATE", help="Only what was said at or after this time."),
    click.option("--until", metavar="DATE", help="Only what was said before this time."),
    namespace_option,
)


class Command(click.Command):
    """It takes --data, and --json too if its function has the argument `as_json`."""

    def __init__(self, *, callback: Callable[..., Any], **settings: Any) -> None:
        super().__init__(callback=callback, **settings)
        if "as_json" in inspect.signature(callback).parameters:
            json_option(self)
        data_option(self)


class Group(Command, click.Group):
    command_class = Command


def command(function: Callable[..., None]) -> Command:
    return click.command(cls=Command)(function)


def limit_option(what: str, default: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """A program that asks for JSON gets all, where a person gets `default`."""

    def chosen(context: click.Context, _: click.Parameter, given: int | None) -> int | None:
        return given or (None if context.params["as_json"] else default)

    help = f"The most {what}. Default: {default}; all as JSON."
    return click.option("--limit", type=click.IntRange(min=1), callback=chosen, help=help)


def filter_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_FILTERS):
        function = option(function)
    return function
