"""Commands that list what needs a person, and record what they decide."""

from dataclasses import replace
from textwrap import shorten
from typing import Any

import click

from citegraph.cli import options
from citegraph.cli.evidence import print_fact, print_facts
from citegraph.cli.output import print_json, print_table, say
from citegraph.core.dates import utc_now
from citegraph.core.wording import counted
from citegraph.query.lookup import describe_entity
from citegraph.query.review import Decision, awaiting_review, conflicts_among, facts_opposed_by, sides_of

_LONGEST_QUOTE = 80


@options.command
@options.limit_option("of each", 50)
@options.namespace_option
def review(limit: int | None, namespace: str | None, as_json: bool, data: str | None) -> None:
    """List look-alike entities and disputed facts."""
    with options.graph_in(data).reader.cursor() as db:
        found = awaiting_review(db, namespace, utc_now(), limit)
        if as_json:
            print_json(found)
            return
        if not found.pairs and not found.disputes:
            say("Nothing awaits review.")
        if found.pairs:
            commands = "`merge ID ID` or `split ID ID`, after `why ID`"
            _heading(found.pairs_total, len(found.pairs), "doubtful pair", commands)
        seen = sides_of(db, found.pairs)
        for pair in found.pairs:
            for entity in (pair.entity, pair.other):
                episodes, latest = seen[entity].episodes, "{source}/{id}".format_map(seen[entity].latest[0])
                say(describe_entity(db, entity), (f"  {counted(episodes, 'episode')}, latest {latest}", "dim"))
            say((f"  {pair.reason}", "italic"))
            say()
        conflicts = conflicts_among(db, found.disputes, utc_now())
    if found.disputes:
        _heading(found.disputes_total, len(found.disputes), "disputed fact", "`settle FACT_ID [--false]`")
    for conflict in conflicts:
        for number, fact in enumerate(conflict):
            if number:
                say(("against", "italic"))
            # What disputes one side is shown as another's support.
            theirs = (c for other in conflict if other is not fact for c in other.citations)
            shown = {(c.episode_id, c.quote) for c in theirs if c.role == "supports"}
            own = [c for c in fact.citations if c.role != "disputes" or (c.episode_id, c.quote) not in shown]
            print_fact(replace(fact, citations=own))
        say()


@options.command
@click.argument("who")
@click.argument("other")
@options.by_option
@options.namespace_option
def merge(who: str, other: str, operator: str | None, namespace: str | None, data: str | None) -> None:
    """Record that two entities are one. Each is a name, an entity id, or an identifier such as has_mrn=17."""
    _confirm("Merged", options.graph_in(data).merge(who, other, namespace=namespace, by=operator))


@options.command
@click.argument("who")
@click.argument("other", required=False)
@click.option("--episode", "episodes", metavar="ID", multiple=True, help="Take out its mentions here. Repeatable.")
@click.option("--name", "names", metavar="NAME", multiple=True, help="Take out its mentions by this name. Repeatable.")
@options.by_option
@options.namespace_option
def split(who: str, other: str | None, operator: str | None, data: str | None, **details: Any) -> None:
    """Record that WHO is not OTHER, or take mentions out of WHO."""
    _confirm("Split", options.graph_in(data).split(who, other, by=operator, **details))


@options.command
@click.argument("fact_id")
@click.option("--false", "is_wrong", is_flag=True, help="The fact is wrong.")
@options.tag_option
@options.by_option
def settle(fact_id: str, is_wrong: bool, tags: dict[str, str], operator: str | None, data: str | None) -> None:
    """Record that a disputed fact is right, which closes whatever conflicts with it."""
    _confirm("Settled", options.graph_in(data).settle(fact_id, is_right=not is_wrong, tags=tags, by=operator))


@options.command
@click.argument("fact_id")
@options.by_option
def reject(fact_id: str, operator: str | None, data: str | None) -> None:
    """Record that a fact's sources never said it. It leaves the graph at all dates, and their text stays."""
    graph = options.graph_in(data)
    fact = graph.why(fact_id)
    with graph.reader.cursor() as db:
        opposed = facts_opposed_by(db, fact.fact_id)
    decision_id = graph.reject(fact_id, by=operator)
    say("Rejected: ", (fact.statement, "bold"))
    # Two periods that it had parted are one fact now.
    if freed := {each.fact_id: each for each in map(graph.why, opposed)}:
        say("It had ended or disputed these facts, which now stand so:")
        print_facts(list(freed.values()))
    say(f"To undo it: citegraph decisions withdraw {decision_id}")


@options.command
@click.argument("doubt_id")
@options.by_option
def dismiss(doubt_id: str, operator: str | None, data: str | None) -> None:
    """Record that a passage which `check` quoted is no reason for doubt."""
    _confirm("Dismissed", options.graph_in(data).dismiss(doubt_id, by=operator))


@click.group(cls=options.Group, invoke_without_command=True)
@options.namespace_option
@click.pass_context
def decisions(context: click.Context, namespace: str | None, as_json: bool, data: str | None) -> None:
    """List the decisions that stand."""
    if context.invoked_subcommand:
        return
    found = options.graph_in(data).decisions(namespace=namespace)
    if as_json:
        print_json(found)
    elif found:
        print_table(
            ["decision_id", "kind", "by", "at", "about"],
            ([each.decision_id, each.kind, each.operator, each.decided_at, _subject_matter(each)] for each in found),
        )
    else:
        say("No decision stands.")


@decisions.command()
@click.argument("decision_id")
def withdraw(decision_id: str, data: str | None) -> None:
    """Undo a decision."""
    options.graph_in(data).withdraw(decision_id)
    say(f"Withdrew {decision_id}.")


def _heading(total: int, shown: int, noun: str, command: str) -> None:
    some = f" Showing {shown}: raise --limit for more." if shown < total else ""
    say((counted(total, noun), "bold"), f". Decide with {command}.{some}")
    say()


def _confirm(done: str, decision_id: str) -> None:
    say(f"{done}. To undo it: citegraph decisions withdraw {decision_id}")


def _subject_matter(decision: Decision) -> str:
    passages = [f"{each.predicate}: {shorten(each.quote, _LONGEST_QUOTE)}" for each in decision.passages[:1]]
    return "; ".join([*(entity.name for entity in decision.entities), *passages])
