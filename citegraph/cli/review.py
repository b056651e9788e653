"""Commands that list what needs a person, and record what they decide."""

from typing import Any

import click

from citegraph.cli import options
from citegraph.cli.evidence import print_fact
from citegraph.cli.output import print_json, print_table, say
from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError
from citegraph.core.wording import counted
from citegraph.graph import Graph
from citegraph.query.lookup import describe_entity
from citegraph.query.review import awaiting_review, last_seen, list_decisions
from citegraph.store import Store

_DEFAULT_LIMIT = 50


@click.command()
@click.option("--limit", type=click.IntRange(min=1), help=f"The most of each. Default: {_DEFAULT_LIMIT}; all as JSON.")
@options.namespace_option
@options.json_option
@options.data_option
def review(limit: int | None, namespace: str | None, as_json: bool, data: str | None) -> None:
    """List look-alike entities and disputed facts."""
    with Graph(data).reader.cursor() as db:
        found = awaiting_review(db, namespace, utc_now(), limit or (None if as_json else _DEFAULT_LIMIT))
        if as_json:
            print_json(found)
            return
        if not found.pairs and not found.disputes:
            say("Nothing awaits review.")
        if found.pairs:
            _heading(
                found.pairs_total, len(found.pairs), "doubtful pair", "`merge ID ID` or `split ID ID`, after `why ID`"
            )
        seen = last_seen(db, found.pairs)
        for pair in found.pairs:
            for entity in (pair.entity, pair.other):
                episodes, latest = seen[entity.entity_id]
                say(describe_entity(db, entity), (f"  {counted(episodes, 'episode')}, latest {latest}", "dim"))
            say((f"  {pair.reason}", "italic"))
            say()
    if found.disputes:
        _heading(found.disputes_total, len(found.disputes), "disputed fact", "`settle FACT_ID [--false]`")
    for fact in found.disputes:
        print_fact(fact)
        say()


@click.command()
@click.argument("who")
@click.argument("other")
@options.by_option
@options.namespace_option
@options.data_option
def merge(who: str, other: str, data: str | None, **details: Any) -> None:
    """Record that two entities are one. Each is a name, an entity id, or an identifier such as has_mrn=17."""
    from citegraph.review import decisions

    _publish(data, "Merged", decisions.merge(Store(data), who, other, **details))


@click.command()
@click.argument("who")
@click.argument("other", required=False)
@click.option("--episode", "episodes", metavar="ID", multiple=True, help="Take out its mentions here. Repeatable.")
@click.option("--name", "names", metavar="NAME", multiple=True, help="Take out its mentions by this name. Repeatable.")
@options.by_option
@options.namespace_option
@options.data_option
def split(
    who: str, other: str | None, episodes: tuple[str, ...], names: tuple[str, ...], data: str | None, **details: Any
) -> None:
    """Record that WHO is not OTHER, or take mentions out of WHO."""
    from citegraph.review import decisions

    if other is None:
        _publish(data, "Split", decisions.split_off(Store(data), who, episodes=episodes, names=names, **details))
    elif episodes or names:
        raise CitegraphError("Name either a second entity, or what to take out of the first: --name and --episode.")
    else:
        _publish(data, "Split", decisions.split(Store(data), who, other, **details))


@click.command()
@click.argument("fact_id")
@click.option("--false", "is_wrong", is_flag=True, help="The fact is wrong.")
@options.tag_option
@options.by_option
@options.data_option
def settle(fact_id: str, is_wrong: bool, data: str | None, **details: Any) -> None:
    """Record that a disputed fact is right, which closes whatever conflicts with it."""
    from citegraph.review import decisions

    _publish(data, "Settled", decisions.settle(Store(data), fact_id, is_right=not is_wrong, **details))


@click.group(invoke_without_command=True)
@options.namespace_option
@options.json_option
@options.data_option
@click.pass_context
def decisions(context: click.Context, namespace: str | None, as_json: bool, data: str | None) -> None:
    """List the merges, splits and settlements that stand."""
    if context.invoked_subcommand:
        context.find_root().obj = data
        return
    with Graph(data).reader.cursor() as db:
        found = list_decisions(db, namespace)
    if as_json:
        print_json(found)
    elif found:
        print_table(
            ["decision_id", "kind", "by", "at", "entities"],
            (
                [each.decision_id, each.kind, each.operator, each.decided_at, "; ".join(e.name for e in each.entities)]
                for each in found
            ),
        )
    else:
        say("No decision stands.")


@decisions.command()
@click.argument("decision_id")
@options.data_option
def withdraw(decision_id: str, data: str | None) -> None:
    """Undo a decision."""
    from citegraph.cli.build import publish_changes
    from citegraph.review import decisions

    decisions.withdraw(Store(data), decision_id)
    publish_changes(data)
    say(f"Withdrew {decision_id}.")


def _heading(total: int, shown: int, noun: str, command: str) -> None:
    some = f" Showing {shown}: raise --limit for more." if shown < total else ""
    say((counted(total, noun), "bold"), f". Decide with {command}.{some}")
    say()


def _publish(data: str | None, done: str, decision_id: str) -> None:
    from citegraph.cli.build import publish_changes

    publish_changes(data)
    say(f"{done}. To undo it: citegraph decisions withdraw {decision_id}")
