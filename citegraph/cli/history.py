"""Commands that tell what happened: to one entity, and in the last build."""

from typing import Any

import click

from citegraph.cli import options
from citegraph.cli.evidence import print_changes, print_history
from citegraph.cli.output import print_json

_limit_option = options.limit_option("facts to list", 200)


@options.command
@click.argument("who")
@click.option("--predicate", help="Only this relation.")
@click.option("--at", metavar="DATE", help="Stop the timeline at this time, and show what held then.")
@options.known_at_option
@_limit_option
@options.namespace_option
def history(who: str, as_json: bool, data: str | None, **scope: Any) -> None:
    """Show an entity's summary and timeline. WHO is a name, an entity id, or an identifier such as has_mrn=17."""
    found = options.graph_in(data).history(who, **scope)
    print_json(found) if as_json else print_history(found)


@options.command
@_limit_option
@options.namespace_option
def changes(as_json: bool, data: str | None, **scope: Any) -> None:
    """Show what the last build changed, and the episodes responsible."""
    found = options.graph_in(data).changes(**scope)
    print_json(found) if as_json else print_changes(found)
