"""`citegraph erase`, `receipts` and `verify`."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from citegraph.cli import options
from citegraph.cli.erasure_output import print_preview, print_receipt
from citegraph.cli.output import print_json, print_table, say
from citegraph.core.errors import CitegraphError, NotFoundError, unknown
from citegraph.core.wording import counted
from citegraph.erase.requests import Request
from citegraph.store import Store
from citegraph.store.manifest import Manifest

if TYPE_CHECKING:
    from citegraph.erase.plan import Plan

_SELECTOR_OPTIONS = (
    click.option("--episode", "episodes", metavar="ID", multiple=True, help="An episode, by either id. Repeatable."),
    click.option("--subject", metavar="WHO", help="A person's own records, and the passages about them in others'."),
    click.option("--fact", metavar="ID", help="The words that support a fact. The rest of each episode stays."),
    click.option("--source", help="A source's episodes."),
    click.option("--namespace", help="A namespace's episodes."),
    click.option("--file", metavar="NAME", help="The episodes first read from a file, by its name or path."),
    click.option("--before", metavar="DATE", help="Episodes that occurred, or else were read, before this time."),
    click.option("--all", is_flag=True, help="Everything."),
    click.option(
        "--expired", is_flag=True, help="All that is past its retention, which confirms what the brake keeps."
    ),
    click.option("--retract", is_flag=True, help="The source was wrong: restore what it had ended or disputed."),
    click.option("--reference", metavar="TICKET", help="Your ticket number, for the receipt."),
    options.by_option,
)


def request_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the selectors, as its argument `request`."""

    @wraps(command)
    def with_request(episodes: tuple[str, ...], **arguments: Any) -> None:
        fields = {name: arguments.pop(name) for name in Request.model_fields if name in arguments}
        command(request=Request.by_this_user(episodes=episodes or None, **fields), **arguments)

    for option in reversed(_SELECTOR_OPTIONS):
        with_request = option(with_request)
    return with_request


@options.command
@request_options
@click.option("--dry-run", is_flag=True, help="Show the preview, and erase nothing.")
@click.option("--yes", is_flag=True, help="Don't ask. Required without a terminal.")
def erase(request: Request, dry_run: bool, yes: bool, as_json: bool, data: str | None) -> None:
    """Preview an erasure, carry it out, and print its receipt. Selectors narrow each other."""
    from citegraph.erase.plan import affected_episodes, plan

    store = Store(data)
    finished = [] if dry_run else _finish_interrupted(store, as_json)
    try:
        planned = plan(store, request, with_preview=dry_run or not yes)
    except NotFoundError:
        if not finished:
            raise
        print_json(finished[-1]) if as_json else say("Nothing more matches.")
        return
    if dry_run or not yes:
        print_json(planned.preview) if as_json else print_preview(planned.preview)
    if dry_run:
        return
    if not yes:
        if not sys.stdin.isatty():
            raise CitegraphError("Nothing was erased. Without a terminal to ask at, pass --yes.")
        if not click.confirm("Erase, for good?", err=True):
            raise CitegraphError("Nothing was erased.")
        if affected_episodes(store, request) != planned.episodes:
            raise CitegraphError("Nothing was erased: what matches has changed since the preview. Run it again.")
    _erase(store, request, planned, show_preview=yes and not as_json, as_json=as_json)


def _erase(store: Store, request: Request, planned: "Plan", show_preview: bool, as_json: bool) -> None:
    from citegraph import runner
    from citegraph.cli.build import print_problems

    receipt, work = runner.erase(store.folder.root, request, print_preview if show_preview else None, planned)
    print_problems(work)
    if receipt:
        print_json(receipt) if as_json else print_receipt(receipt)
    if not receipt or receipt.counts["held"]:
        kept = counted(receipt.counts["held"], "record") if receipt else "all of it"
        raise CitegraphError(f"A legal hold keeps {kept}. The erasure goes ahead on release: see `citegraph holds`.")


def _finish_interrupted(store: Store, quietly: bool) -> list[Any]:
    store.folder.require_store()
    if not Manifest.load(store.folder.manifest).state.get("unfinished_erasures"):
        return []
    from citegraph import runner

    finished = runner.erase_what_is_due(store.folder.root).receipts
    for receipt in [] if quietly else finished:
        say("Finished an erasure that had been interrupted.")
        print_receipt(receipt)
    return finished


@options.command
@click.argument("receipt_id", required=False)
def receipts(receipt_id: str | None, as_json: bool, data: str | None) -> None:
    """List past erasures, or show one by its id, number or reference."""
    store = Store(data)
    _finish_interrupted(store, quietly=True)
    issued = options.graph_in(data).receipts()
    chosen = [each for each in issued if receipt_id in (None, each.receipt_id, str(each.number), each.reference)]
    if receipt_id and not chosen:
        raise unknown("receipt", receipt_id, (each.receipt_id for each in issued))
    if as_json:
        print_json(chosen)
    elif receipt_id:
        for receipt in chosen:
            print_receipt(receipt)
    elif chosen:
        print_table(
            ["number", "receipt_id", "issued", "kind", "outcome", "episodes", "operator", "reference"],
            (
                [r.number, r.receipt_id, r.issued_at, r.kind, r.outcome, r.counts["episodes"], r.operator, r.reference]
                for r in chosen
            ),
        )
    else:
        say("Nothing has been erased.")


@options.command
@click.option("--absent", metavar="TEXT", multiple=True, help="Decode every file and look for this. Repeatable.")
def verify(absent: tuple[str, ...], as_json: bool, data: str | None) -> None:
    """Check the invariants, the receipt chain and retention. Exits 2 if a check fails."""
    from citegraph.erase import verify as verification

    store = Store(data)
    _finish_interrupted(store, as_json)
    findings = verification.verify(store, absent)
    if as_json:
        print_json(findings)
    for finding in [] if as_json else findings:
        verdict = ("ok     ", "green") if finding.passed else ("FAILED ", "bold red")
        say(verdict, finding.check, f": {finding.detail}" if finding.detail else "")
    raise click.exceptions.Exit(0 if all(finding.passed for finding in findings) else 2)
