"""`citegraph holds`, `requests` and `tombstones`."""

from pathlib import Path
from typing import Any

import click

from citegraph.cli import options
from citegraph.cli.build import print_waiting
from citegraph.cli.erase import request_options
from citegraph.cli.erasure_output import print_receipt
from citegraph.cli.output import print_json, print_rows, say
from citegraph.core.database import Row
from citegraph.core.wording import counted
from citegraph.erase.receipt import Receipt
from citegraph.erase.requests import Request, cancel, file_request, queued_requests
from citegraph.store import Store


@click.group(cls=options.Group, invoke_without_command=True)
@click.pass_context
def holds(context: click.Context, as_json: bool, data: str | None) -> None:
    """List legal holds. A hold stops retention and requests until it is released."""
    if not context.invoked_subcommand:
        print_rows(_stored(data, "FROM holds ORDER BY placed_at"), as_json, "There is no hold.")


@holds.command("add")
@click.option("--episode", metavar="ID", help="Hold an episode, by either id.")
@click.option("--subject", metavar="WHO", help="Hold all of a person's episodes, those to come too.")
@click.option("--source", help="Hold all of a source's episodes, those to come too.")
@options.namespace_option
@click.option("--reference", metavar="MATTER", help="Your number for the matter.")
@options.by_option
def add_hold(as_json: bool, data: str | None, **hold: Any) -> None:
    """Place a hold. Selectors narrow each other."""
    from citegraph.erase.holds import place_hold

    hold_id, covered = place_hold(Store(data), **hold)
    placed = f"Hold {hold_id} covers {counted(covered, 'episode')} so far."
    print_json({"hold_id": hold_id, "episodes": covered}) if as_json else say(placed)


@holds.command("release")
@click.argument("hold_id")
def release(hold_id: str, data: str | None) -> None:
    """Release a hold, and erase what it had stopped."""
    from citegraph.erase.holds import release_hold

    release_hold(Store(data), hold_id)
    say(f"Hold {hold_id} is released.")
    _erase_what_is_due(data)


@click.group(cls=options.Group, invoke_without_command=True)
@click.pass_context
def requests(context: click.Context, as_json: bool, data: str | None) -> None:
    """List erasure requests that are waiting, refused or held."""
    if context.invoked_subcommand:
        return
    rows = [
        {
            "request_id": queued.request_id,
            "requested_at": queued.filed_at,
            "reference": queued.request and queued.request.reference,
            "state": f"refused: {queued.refusal}" if queued.refusal else "waiting",
            "asks_for": queued.request and queued.request.model_dump_json(include=set(queued.request.selectors)),
        }
        for queued in queued_requests(Store(data).folder)
    ]
    held = """SELECT request_id, requested_at, reference, 'held' AS state, count(*) || ' held' AS asks_for
        FROM deferred GROUP BY request_id, requested_at, reference ORDER BY requested_at"""
    print_rows(rows + _stored(data, held), as_json, "No request is waiting.")


@requests.command("add")
@request_options
def add_request(request: Request, data: str | None) -> None:
    """Queue a request, for the sensor or the next build to serve."""
    say(f"Queued. Its receipt will have the id {file_request(Store(data).folder, request)}.")


@requests.command("cancel")
@click.argument("request_id")
def cancel_request(request_id: str, data: str | None) -> None:
    """Take back a request, or the part of one that a hold keeps."""
    from citegraph.erase.holds import lift

    store = Store(data)
    store.folder.require_store()
    with store.session() as session:
        if not lift(session, "deferred", "request_id", request_id):
            cancel(store.folder, request_id)
    say(f"Request {request_id} is cancelled.")


@click.group()
def tombstones() -> None:
    """Carry erasures and holds over to a restored backup."""


@tombstones.command("export", cls=options.Command)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def export(file: Path, data: str | None) -> None:
    """Write the tombstones, cuts, marks and holds to a file. It shows digests, and no text."""
    from citegraph.erase.replay import export_tombstones

    say(f"Wrote {counted(export_tombstones(Store(data), file), 'tombstone')} to {file}.")


@tombstones.command("replay", cls=options.Command)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.by_option
def replay(file: Path, operator: str | None, data: str | None) -> None:
    """Restore the exported holds, and erase and cut again whatever the export names."""
    from citegraph.erase.replay import replay_tombstones

    say(f"Added {counted(replay_tombstones(Store(data), file, operator), 'tombstone')}.")
    # A file that lost some lines, and later went whole, is known to its tombstone only once those lines are gone.
    while any(receipt.counts["files"] for receipt in _erase_what_is_due(data)):
        replay_tombstones(Store(data), file, operator)


def _erase_what_is_due(data: str | None) -> list[Receipt]:
    from citegraph import runner

    work = runner.erase_what_is_due(data)
    for receipt in work.receipts:
        print_receipt(receipt)
    print_waiting(work.erasure.waiting)
    if work.erasure.held:
        say(f"A legal hold still keeps {counted(work.erasure.held, 'record')}.")
    return work.receipts


def _stored(data: str | None, query: str) -> list[Row]:
    store = Store(data)
    store.folder.require_store()
    with store.session() as session:
        return session.rows(query)
