"""Commands that show conversations and topics."""

from typing import Any

import click

from citegraph.cli import options
from citegraph.cli.evidence import styled_status
from citegraph.cli.output import listed, one_line, print_json, say
from citegraph.core.errors import CitegraphError
from citegraph.core.wording import counted, when
from citegraph.query.threads import Turn
from citegraph.query.topics import Topic


@options.command
@click.argument("episode_id", required=False)
@click.option("--who", metavar="WHO", help="Instead, what they said and where they are named.")
@options.limit_option("turns", 100)
@options.namespace_option
def thread(episode_id: str | None, who: str | None, as_json: bool, data: str | None, **scope: Any) -> None:
    """Show an episode's conversation in order, with the facts that each turn gave."""
    graph = options.graph_in(data)
    if who is not None and episode_id is None:
        found = graph.appearances(who, **scope)
        if as_json:
            return print_json(found)
        _print_turns(f"Said by {found.name}", found.said, found.said_total)
        return _print_turns(f"Naming {found.name}", found.named, found.named_total)
    if who is not None or episode_id is None:
        raise CitegraphError("Give either an episode's id or --who.")
    talk = graph.thread(episode_id, **scope)
    total = talk.earlier + len(talk.turns) + talk.later
    return print_json(talk) if as_json else _print_turns(talk.title, talk.turns, total, talk.episode_id)


@options.command
@click.argument("topic_id", required=False)
@options.limit_option("topics", 20)
@options.namespace_option
def topics(topic_id: str | None, limit: int | None, namespace: str | None, as_json: bool, data: str | None) -> None:
    """List the groups of entities that facts tie together, or show one with its entities and sources."""
    graph = options.graph_in(data)
    if topic_id is not None:
        topic = graph.topic(topic_id, namespace=namespace)
        if as_json:
            return print_json(topic)
        _print_topic(topic)
        say("Entities: ", "; ".join(each.name for each in topic.members))
        return say("Sources: ", "; ".join(f"{each.title} (episode {each.episode_id})" for each in topic.sources))
    found = graph.topics(namespace=namespace, limit=limit)
    if as_json:
        return print_json(found)
    for each in found:
        _print_topic(each)
    if len(found) == limit:
        say("There may be more: raise --limit.")
    return None if found else say("No topics yet: there are too few facts that tie entities together.")


def _print_turns(heading: str, turns: list[Turn], total: int, chosen: str | None = None) -> None:
    shown = f", {len(turns)} shown: raise --limit for more" * (len(turns) < total)
    say((heading, "bold cyan"), (f"  {counted(total, 'episode')}{shown}", "dim"))
    for turn in turns:
        where = listed(when(turn.occurred_at), "" if chosen else turn.title, f"episode {turn.episode_id}")
        say("> " if turn.episode_id == chosen else "  ", (turn.speaker or turn.source, "bold"), (f"  {where}", "dim"))
        say("    ", one_line(turn.text))
        for fact in turn.facts:
            say("    → ", fact.statement, "  ", styled_status(fact), (f", fact {fact.fact_id}", "dim"))


def _print_topic(topic: Topic) -> None:
    size = f"{counted(topic.entities, 'entity', 'entities')}, {counted(topic.facts, 'fact')}"
    say((topic.name, "bold"), (f"  {size}, topic {topic.topic_id}", "dim"))
    for line in topic.summary:
        cited = f"  [{line.title}; fact {line.fact_id}]"
        say("  ", line.statement, "  ", styled_status(line), (cited, "dim"))
    say()
