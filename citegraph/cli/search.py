"""Commands that search, and that give feedback on what was found."""

from dataclasses import replace
from functools import partial
from typing import Any

import click

from citegraph.cli import options
from citegraph.cli.evidence import print_fact, print_weights, styled_status
from citegraph.cli.output import listed, one_line, print_json, say
from citegraph.core.wording import counted, when
from citegraph.query.facts import Citation
from citegraph.query.search import KINDS, ROUTES, EntityHit, EpisodeHit, FactHit, Hit

_CITATIONS_SHOWN = _PASSAGES_SHOWN = 3

_around_option = click.option("--around", metavar="WHO", help="Only what lies near this entity.")


@options.command
@click.argument("query", nargs=-1)
@click.option("--over", type=click.Choice(KINDS), default="facts", show_default=True, help="What to search.")
@click.option("--limit", type=int, default=10, show_default=True, help="The most hits.")
@click.option("--route", "routes", type=click.Choice(ROUTES), multiple=True, help="Only this route. Repeatable.")
@click.option("--hops", type=int, default=2, show_default=True, help="How many facts the graph route may follow.")
@_around_option
@options.filter_options
def search(query: tuple[str, ...], as_json: bool, data: str | None, **choices: Any) -> None:
    """Find facts, entities or episodes, with their citations."""
    find = partial(options.graph_in(data).search, " ".join(query), **choices)
    hits = find()
    if as_json:
        print_json(hits)
        return
    for hit in hits:
        _print_hit(hit)
    if hits and find(fitting=True, limit=1):
        return
    if choices["over"] == "facts" and (passages := find(over="episodes", fitting=True, limit=_PASSAGES_SHOWN)):
        say(("No fact fits well, but these passages do. `--over episodes` finds more.", "yellow"))
        for hit in passages:
            _print_hit(hit)
    else:
        verdict = "Nothing fits well: these are only the nearest." if hits else "Nothing matches."
        say((verdict, "yellow"), " `--status` finds denials and ended facts." * (choices["over"] == "facts"))


@options.command
@click.argument("query", nargs=-1)
@click.option("--budget", type=int, default=1000, show_default=True, help="The most tokens.")
@_around_option
@options.filter_options
def context(query: tuple[str, ...], as_json: bool, data: str | None, **choices: Any) -> None:
    """Write a block of cited facts and passages for a prompt."""
    block = options.graph_in(data).context(" ".join(query), **choices)
    print_json(block) if as_json else click.echo(block.text)


@options.command
@click.argument("fact_id")
@click.argument("verdict", type=click.Choice(["useful", "not-useful"]))
@options.by_option
@options.namespace_option
def feedback(fact_id: str, verdict: str, operator: str | None, as_json: bool, data: str | None, **scope: Any) -> None:
    """Raise or lower a fact's rank in search, at once."""
    weights = options.graph_in(data).feedback(fact_id, verdict == "useful", by=operator, **scope)
    print_json(weights) if as_json else print_weights(weights)


def _print_hit(hit: Hit) -> None:
    if isinstance(hit, FactHit):
        _print_fact(hit)
    elif isinstance(hit, EntityHit):
        say((hit.name, "bold"), (f"  {hit.type}", "dim"))
        for citation in hit.citations:
            say(f"  {_origin(citation)}: ", one_line(f"{citation.before}«{citation.quote}»{citation.after}"))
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
    say("  ", one_line(hit.text))
    for fact in hit.facts:
        say("  supports ", fact.statement, "  ", styled_status(fact))


def _origin(citation: Citation) -> str:
    return listed(citation.source, when(citation.occurred_at), citation.speaker, citation.place)
