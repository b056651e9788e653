"""Commands that search, and that give feedback on what was found."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import click

from citegraph.cli import options
from citegraph.cli.evidence import STATUS_STYLES, print_fact
from citegraph.cli.output import print_json, say
from citegraph.core.wording import counted, printable, when
from citegraph.graph import Graph
from citegraph.query.facts import STATUSES, Citation
from citegraph.query.search import KINDS, ROUTES, EntityHit, EpisodeHit, FactHit, Hit, Weight

_CITATIONS_SHOWN = 3
_ELSEWHERE = " `--status` finds denials and ended facts, and `--over episodes` searches the text itself."


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(
        [
            click.option("--around", metavar="WHO", help="Only what lies near this entity."),
            click.option(
                "--status",
                type=click.Choice(STATUSES),
                multiple=True,
                help="Facts of this status, negated ones too. Repeatable. Default: those that hold.",
            ),
            click.option("--predicate", help="Only this relation."),
            options.tag_option,
            options.require_option,
            options.at_option,
            options.known_at_option,
            click.option("--since", metavar="DATE", help="Only what was said at or after this time."),
            click.option("--until", metavar="DATE", help="Only what was said before this time."),
            options.namespace_option,
            options.json_option,
            options.data_option,
        ]
    ):
        command = option(command)
    return command


@click.command()
@click.argument("query", nargs=-1)
@click.option("--over", type=click.Choice(KINDS), default="facts", show_default=True, help="What to search.")
@click.option("--limit", type=int, default=10, show_default=True, help="The most hits.")
@click.option("--route", "routes", type=click.Choice(ROUTES), multiple=True, help="Only this route. Repeatable.")
@click.option("--hops", type=int, default=2, show_default=True, help="How many facts the graph route may follow.")
@_shared_options
def search(query: tuple[str, ...], as_json: bool, data: str | None, **choices: Any) -> None:
    """Find facts, entities or episodes, with their citations."""
    hits = Graph(data).search(" ".join(query), **choices)
    if as_json:
        print_json(hits)
        return
    for hit in hits:
        _print_hit(hit)
    if not hits:
        say("Nothing matches.", _ELSEWHERE * (choices["over"] == "facts"))


@click.command()
@click.argument("query", nargs=-1)
@click.option("--budget", type=int, default=1000, show_default=True, help="The most tokens.")
@_shared_options
def context(query: tuple[str, ...], as_json: bool, data: str | None, **choices: Any) -> None:
    """Write a block of cited facts and passages for a prompt."""
    block = Graph(data).context(" ".join(query), **choices)
    print_json(block) if as_json else click.echo(block.text)


@click.command()
@click.argument("fact_id")
@click.argument("verdict", type=click.Choice(["useful", "not-useful"]))
@options.by_option
@options.namespace_option
@options.json_option
@options.data_option
def feedback(
    fact_id: str, verdict: str, operator: str | None, namespace: str | None, as_json: bool, data: str | None
) -> None:
    """Raise or lower a fact's rank in search, at once."""
    weights = Graph(data).feedback(fact_id, verdict == "useful", by=operator, namespace=namespace)
    print_json(weights) if as_json else print_weights(weights)


def print_weights(weights: Sequence[Weight]) -> None:
    say(f"Weight in search: {1 + sum(weight.change for weight in weights):.2f}")
    for weight in weights:
        say(
            f"  {weight.change:+.2f}  {weight.kind:<9}",
            printable(weight.cause),
            (f"  {when(weight.at)}".rstrip(), "dim"),
        )


def _print_hit(hit: Hit) -> None:
    if isinstance(hit, FactHit):
        _print_fact(hit)
    elif isinstance(hit, EntityHit):
        say((hit.name, "bold"), (f"  {hit.type}", "dim"))
        for citation in hit.citations:
            say(f"  {_origin(citation)}: ", printable(f"{citation.before}«{citation.quote}»{citation.after}"))
    else:
        _print_episode(hit)
    say((f"  id {hit.id}, score {hit.score:.2f}, found by {', '.join(hit.found_by)}", "dim"))
    say()


def _print_fact(hit: FactHit) -> None:
    supports = [citation for citation in hit.citations if citation.role == "supports"]
    print_fact(replace(hit, citations=supports[-_CITATIONS_SHOWN:] + hit.citations[len(supports) :]), brief=True)
    if (more := len(supports) - _CITATIONS_SHOWN) > 0:
        say((f"  and {counted(more, 'earlier quote')}, which `why` shows", "dim"))


def _print_episode(hit: EpisodeHit) -> None:
    tags = " ".join(f"{tag.key}={tag.value}" for tag in hit.tags)
    say((_origin(hit.citations[0]), "bold"), (f"  [{tags}]" if tags else "", "cyan"))
    say("  ", printable(hit.text))
    for fact in hit.facts:
        say("  supports ", fact.statement, "  ", (fact.status, STATUS_STYLES[fact.status]))


def _origin(citation: Citation) -> str:
    return ", ".join(filter(None, [citation.source, when(citation.occurred_at), citation.speaker, citation.place]))
