"""Commands that tell what happened: to one entity, and in the last build."""

from typing import Any

import click

from citegraph.cli import options
from citegraph.cli.evidence import print_changes, print_history
from citegraph.cli.output import print_json

_DEFAULT_LIMIT = 200

_limit_option = click.option(
    "--limit", type=click.IntRange(min=1), help=f"The most facts to list. Default: {_DEFAULT_LIMIT}; all as JSON."
)


@click.command()
@click.argument("who")
@click.option("--predicate", help="Only this relation.")
@click.option("--at", metavar="DATE", help="Stop the timeline at this time, and show what held then.")
@options.known_at_option
@_limit_option
@options.namespace_option
@options.json_option
@options.data_option
def history(who: str, limit: int | None, as_json: bool, data: str | None, **scope: Any) -> None:
    """Show an entity's summary and timeline. WHO is a name, an entity id, or an identifier such as has_mrn=17."""
    if as_json:
        print_json(options.graph_in(data).history(who, limit=limit, **scope))
    else:
        print_history(options.graph_in(data).history(who, limit=limit or _DEFAULT_LIMIT, **scope))


@click.command()
@_limit_option
@options.namespace_option
@options.json_option
@options.data_option
def changes(limit: int | None, namespace: str | None, as_json: bool, data: str | None) -> None:
    """Show what the last build changed, and the episodes responsible."""
    if as_json:
        print_json(options.graph_in(data).changes(namespace=namespace, limit=limit))
    else:
        print_changes(options.graph_in(data).changes(namespace=namespace, limit=limit or _DEFAULT_LIMIT))
