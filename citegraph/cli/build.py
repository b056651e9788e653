"""`citegraph build`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import click

from citegraph.cli import options
from citegraph.cli.output import console, print_json, print_table, say
from citegraph.core.database import Row
from citegraph.core.wording import counted
from citegraph.status import status
from citegraph.store import Store

if TYPE_CHECKING:
    from citegraph.ingest import IngestOptions, IngestReport
    from citegraph.resources import Work

_MOST_NOTICES = 50
_SECONDS_BETWEEN_LINES = 15


@options.command
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--source", help="The source of records that name none.")
@click.option("--namespace", help="The namespace of records that name none.")
@click.option("--about", metavar="NAME", help="Whom the records are about, where they don't say.")
@options.tag_option
@click.option("--dry-run", is_flag=True, help="Show what would be read and how, skipped, and erased by retention.")
@click.option("--confirm", is_flag=True, help="Accept the given snapshots as whole, whatever they withdraw.")
def build(
    paths: tuple[Path, ...],
    dry_run: bool,
    confirm: bool,
    as_json: bool,
    data: str | None,
    tags: dict[str, str],
    **fields: str | None,
) -> None:
    """Ingest files, folders and the inbox, apply retention, and publish the graph."""
    from citegraph.ingest import IngestOptions

    wanted, store = IngestOptions.checked(paths, tags, confirm, **fields), Store(data)
    is_whole = _rehearse(store, wanted, as_json) if dry_run else _build(store, wanted, as_json)
    raise click.exceptions.Exit(0 if is_whole else 2)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A pipe gets a line now and then instead."""
    from rich.progress import Progress

    screen, said_at = console(stderr=True), monotonic()

    def say_now_and_then(step: str, done: int, total: int) -> None:
        nonlocal said_at
        if monotonic() - said_at >= _SECONDS_BETWEEN_LINES:
            said_at = monotonic()
            say(f"{step}: {done:,} of {total:,}" if total > 1 else step, stderr=True)

    if not screen.is_terminal:
        yield say_now_and_then
        return
    with Progress(console=screen, transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(task, description=step, completed=done, total=total)


def print_problems(work: "Work") -> bool:
    """Returns whether everything was read, extracted and served."""
    _print_notices(work.ingestion)
    _print_some("Failed", work.extraction.failures)
    _print_some("Refused", work.erasure.refusals)
    if work.extraction.warning:
        say(work.extraction.warning, stderr=True)
    if work.extraction.stopped:
        say(f"Extraction stopped: {work.extraction.stopped}", stderr=True)
    print_waiting(work.erasure.waiting)
    return work.is_whole


def print_waiting(waiting: Row | None) -> None:
    if waiting:
        say((waiting["notice"], "yellow"), stderr=True)


def _build(store: Store, wanted: "IngestOptions", as_json: bool) -> bool:
    from citegraph import runner
    from citegraph.resources import Work

    with progress_bar() as on_progress:
        work = Work(wanted, on_progress, on_notice=lambda text: say(text, stderr=True))
        runner.build(store.folder.root, work)
    is_whole, graph = print_problems(work), status(store.folder)
    if as_json:
        reports = {name: getattr(work, name).counts() for name in ("ingestion", "erasure", "extraction")}
        print_json(reports | {"problems": work.ingestion.problems, "receipts": work.receipts, "graph": graph})
        return is_whole
    say("Read ", _ingestion_summary(work.ingestion), ".")
    if work.extraction.done or work.extraction.failed or work.extraction.unread:
        say(work.extraction.summary, f"; {work.extraction.failed:,} failed." if work.extraction.failed else ".")
    for receipt in work.receipts:
        rest = {"redacted": receipt.counts.get("redacted"), "left": receipt.counts.get("left_uncertain")}
        done = [counted(receipt.counts["episodes"], "episode"), *(f"{verb} {n:,}" for verb, n in rest.items() if n)]
        say(f"Erased {', '.join(done)} ({receipt.kind}): receipt {receipt.receipt_id}.")
    if work.erasure.held:
        say(f"A legal hold keeps {counted(work.erasure.held, 'record')} that would have been erased.")
    sizes = [counted(graph["episodes"], "episode"), counted(graph["entities"], "entity", "entities")]
    sizes += [counted(graph["facts"], "fact"), *([f"{graph['pending']:,} pending"] if graph["pending"] else [])]
    say("Published " if work.published else "Nothing changed in ", f"{store.folder.graph}: {', '.join(sizes)}.")
    return is_whole


def _rehearse(store: Store, wanted: "IngestOptions", as_json: bool) -> bool:
    from citegraph.erase.retention import forecast
    from citegraph.ingest.dry_run import dry_run

    forecasts = []
    files, report = dry_run(store, wanted, lambda session: forecasts.append(forecast(session)))
    [(expired, waiting)] = forecasts
    _print_notices(report)
    print_waiting(waiting)
    if as_json:
        notices = {"problems": report.problems, "skipped": report.skipped, "warnings": report.warnings}
        print_json({"files": files, **report.counts(), **notices, "retention": expired})
    else:
        if files:
            print_table(list(files[0]), (list(file.values()) for file in files))
        if expired:
            erased = sum(row["episodes"] for row in expired if row["outcome"] == "erased")
            say(f"Retention would erase {counted(erased, 'episode')}. Past their retention:")
            print_table(list(expired[0]), (list(row.values()) for row in expired))
        say("Would read ", _ingestion_summary(report), ". Nothing was changed.")
    return not (report.problems or waiting)


def _ingestion_summary(report: "IngestReport") -> str:
    kinds = ("revised", "unchanged", "withdrawn", "barred", "expired")
    episodes = [
        counted(report.new, "new episode"),
        *(f"{n:,} {kind}" for kind in kinds if (n := getattr(report, kind))),
    ]
    before = f" ({report.files_unchanged:,} read before)" if report.files_unchanged else ""
    return f"{counted(report.files_read, 'file')}{before}: {', '.join(episodes)}"


def _print_notices(report: "IngestReport") -> None:
    _print_some("Skipped", [str(notice) for notice in report.skipped])
    _print_some("Warning", [str(notice) for notice in report.warnings])
    _print_some("Id clash", [str(notice) for notice in report.clashes])
    _print_some("Not read", [str(notice) for notice in report.problems])


def _print_some(heading: str, lines: list[str]) -> None:
    for line in lines[:_MOST_NOTICES]:
        say((f"{heading}: ", "dim" if heading == "Skipped" else "red"), line, stderr=True)
    if len(lines) > _MOST_NOTICES:
        say(f"{heading}: {len(lines) - _MOST_NOTICES:,} more.", stderr=True)
