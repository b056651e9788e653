"""Commands that open the graph to people, to agents and to other tools."""

import os
import secrets
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from citegraph.cli import options
from citegraph.cli.output import print_json, say
from citegraph.core.errors import CitegraphError
from citegraph.core.wording import counted

_MOST_LISTED = 20
_LEFT_OUT = {
    "uncertain": "Left out, since it may be a namesake's; read these episodes",
    "shortened": "Given in part, since they concern others too",
    "shared": "Given, though they may name someone else too; read these episodes' passages",
    "unread_files": "Left out, since these files have not been read; they may name the person",
}


@options.command
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--allow-host", "names", metavar="NAME", multiple=True, help="Another name to answer to. Repeatable.")
@click.option("--no-token", is_flag=True, help="Let any user of this machine read the graph. Only on loopback.")
def serve(host: str, port: int, names: tuple[str, ...], no_token: bool, data: str | None) -> None:
    """Run the explorer and the read-only JSON API. They need $CITEGRAPH_TOKEN, or else a new token that is printed."""
    from citegraph.serve.guard import TOKEN_VARIABLE, Access
    from citegraph.serve.web import run

    yours = os.environ.get(TOKEN_VARIABLE)
    access = Access(host, names, None if no_token else yours or secrets.token_urlsafe(24))

    def announce(url: str) -> None:
        # A token that lasts is kept out of a service's log.
        query = f"?token={access.token}" * (not no_token and not yours)
        note = f"it needs ${TOKEN_VARIABLE}; " * bool(yours and not no_token)
        say(f"The explorer is at {url}{query} ({note}Ctrl+C stops it)")

    run(data, access, port, announce)


@options.command
@click.option("--namespace", help="Pin it to this namespace, so that no tool reaches or reveals another.")
@click.option("--source", default="agent", show_default=True, help="The source of whatever the agent adds.")
@click.option("--build/--no-build", default=True, show_default=True, help="Take each add in at once.")
def mcp(namespace: str | None, source: str, build: bool, data: str | None) -> None:
    """Serve tools to an agent, by the Model Context Protocol on stdin and stdout."""
    from citegraph.serve.mcp_server import run

    run(data, namespace, source, build)


@options.command
@click.argument("words", metavar="[prov|markdown|graphml|subject] TARGET", nargs=-1, required=True)
@click.option("--format", "named_format", metavar="FORMAT", help="The format, if it is not the first argument.")
@click.option("--subject", metavar="WHO", help="Whose copy: a name, an entity id, or an identifier such as has_mrn=17.")
@options.namespace_option
@options.by_option
def export(
    words: tuple[str, ...], named_format: str | None, subject: str | None, as_json: bool, data: str | None, **scope: Any
) -> None:
    """Write a namespace as W3C PROV-O, Markdown pages or GraphML, or write one person's copy of their data."""
    from citegraph.export import export as write
    from citegraph.export import export_subject
    from citegraph.store import Store

    given = [*filter(None, [named_format]), *words]
    if len(given) != 2:
        raise CitegraphError("Give a format and a target: `export prov graph.ttl` or `export markdown pages`.")
    target = Path(given[1])
    if subject is None:
        done, review = write(Store(data), given[0], target, **scope), {}
    elif given[0] == "subject":
        done, left_out = export_subject(Store(data), subject, target, **scope)
        review = asdict(left_out)
    else:
        raise CitegraphError(f"--subject goes only with `export subject`; {given[0]!r} would hold everyone's data.")
    if as_json:
        print_json(asdict(done) | review)
        return
    say(f"Wrote {counted(done.facts, 'fact')} to {target}, as export {done.export_id}.")
    for kind, found in review.items():
        if found:
            more = f", and {len(found) - _MOST_LISTED:,} more (see --json)" * (len(found) > _MOST_LISTED)
            say(f"{_LEFT_OUT[kind]}: {', '.join(found[:_MOST_LISTED])}{more}")
    say("Erasure can't reach an export. The receipt of any later erasure of its sources will name it.")
