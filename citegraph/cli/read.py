"""Commands that read facts."""

from typing import Any

import click

from citegraph.cli import options
from citegraph.cli.entity import print_entity
from citegraph.cli.evidence import print_answer, print_fact, print_facts, print_weights
from citegraph.cli.output import print_json, print_rows, say
from citegraph.core.errors import NotFoundError

_EXIT_CODES = {"holds": 0, "fails": 1, "unknown": 3}


@options.command
@click.argument("who", required=False)
@click.option("--subject", metavar="WHO", help="The same as the argument.")
@click.option("--object", metavar="NAME", help="Only this object.")
@options.filter_options
@options.limit_option("to list", 200)
def facts(
    who: str | None, subject: str | None, limit: int | None, as_json: bool, data: str | None, **filters: Any
) -> None:
    """List facts. WHO is a name, an entity id, or an identifier such as has_mrn=17."""
    found = options.graph_in(data).facts(who or subject, limit=limit and limit + 1, **filters)
    if as_json:
        print_json(found[:limit])
        return
    print_facts(found[:limit]) if found else say("No fact matches.")
    if limit and len(found) > limit:
        say(f"There are more than these {limit}: raise --limit, or use --json.", stderr=True)


@options.command
@click.argument("what", metavar="FACT_ID|WHO")
@options.at_option
@options.known_at_option
@options.namespace_option
def why(what: str, at: str | None, as_json: bool, data: str | None, **scope: Any) -> None:
    """Show a fact's sources and what ended it, or an entity's mentions and what joined them."""
    graph = options.graph_in(data)
    try:
        fact = graph.why(what, at=at, **scope)
    except NotFoundError as no_fact:
        try:
            account = graph.entity(what, **scope)
        except NotFoundError as no_entity:
            errors = [no_fact, no_entity] if what.isalnum() else [no_entity]
            raise NotFoundError(" ".join(dict.fromkeys(map(str, errors)))) from None
        print_json(account) if as_json else print_entity(account)
        return
    if as_json:
        print_json(fact)
        return
    print_fact(fact)
    for rival in fact.rivals:
        say(f"In conflict with: {rival.statement} ({rival.status}, fact {rival.fact_id})")
    for answer in fact.policies:
        say(f"Policy {answer.policy}: {answer.outcome}")
    if fact.weights:
        print_weights(fact.weights)


@options.command
@click.argument("policy")
@click.option("--subject", metavar="WHO", required=True, help="A name, an entity id, or an identifier: has_mrn=17.")
@click.option("--object", metavar="NAME", help="Ask about this object only.")
@options.at_option
@options.known_at_option
@options.namespace_option
def check(policy: str, subject: str, as_json: bool, data: str | None, **scope: Any) -> None:
    """Ask whether a policy holds. Exits 0 if it does, 1 if not, 3 if that is unknown."""
    answer = options.graph_in(data).check(policy, subject, **scope)
    if as_json:
        print_json(answer)
    else:
        print_answer(answer)
        for fact in answer.facts:
            say()
            print_fact(fact)
    raise click.exceptions.Exit(_EXIT_CODES[answer.outcome])


@options.command
@click.argument("query")
def sql(query: str, as_json: bool, data: str | None) -> None:
    """Run a query on graph.duckdb, read-only."""
    print_rows(options.graph_in(data).sql(query), as_json, "No rows.")
