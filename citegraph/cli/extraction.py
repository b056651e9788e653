"""`citegraph extract` and `citegraph eval`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from citegraph.cli import options
from citegraph.cli.build import progress_bar
from citegraph.cli.output import print_json, say
from citegraph.core.errors import CitegraphError, unknown
from citegraph.core.wording import counted
from citegraph.store import Store

if TYPE_CHECKING:
    from citegraph.extract.report import ExtractReport

_MOST_FAILURES = 50
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@options.command
@click.option(
    "--redo",
    "which",
    type=click.Choice(["outdated", "all"]),
    help="Also extract again what is done: all of it, or what another model, prompt or ontology read.",
)
@click.option("--source", help="Redo only this source.")
@click.option("--estimate", "only_estimate", is_flag=True, help="Say what it would cost, and send nothing.")
def extract(
    which: Literal["outdated", "all"] | None, source: str | None, only_estimate: bool, as_json: bool, data: str | None
) -> None:
    """Extract the episodes that are pending or failed, and publish the graph."""
    from citegraph.extract import run
    from citegraph.extract.estimate import estimate

    store = Store(data)
    store.folder.require_store()
    if source is not None:
        if not which:
            raise CitegraphError("--source narrows --redo, which was not given.")
        with store.session() as session:
            sources = session.column("SELECT DISTINCT source FROM episodes")
        if source not in sources:
            raise unknown("source", source, sources)
    redo = run.Redo(which, source) if which else None
    expected = estimate(store, redo)
    if only_estimate:
        cost = str(expected or "The local extractor makes no calls and costs nothing.")
        print_json(expected) if as_json else say(cost)
        return
    if expected and expected.episodes:
        say(str(expected), stderr=True)
    with progress_bar() as on_progress:
        report = run.extract(store, partial(on_progress, "Extracting"), redo=redo)
    from citegraph import runner
    from citegraph.resources import Work

    runner.publish(data, Work(extraction=report))
    print_json(report) if as_json else say(f"{report.summary}: {_rest(report)}.")
    _exit(report)


@options.command
@click.argument("episodes", type=_FILE)
@click.argument("gold", type=_FILE)
def eval(episodes: Path, gold: Path, as_json: bool, data: str | None) -> None:
    """Score the configured extractor on labelled episodes. The data folder gives its config and is not changed."""
    from citegraph.pipeline.evaluation import evaluate

    with progress_bar() as on_progress:
        result = evaluate(Store(data).config, episodes, gold, partial(on_progress, "Extracting"))
    score, method = result.score, result.method
    if as_json:
        mistakes = [
            {"episode": m.episode, "wrong": [t._asdict() for t in m.wrong], "missed": [t._asdict() for t in m.missed]}
            for m in result.mistakes
        ]
        figures = {"episodes": len(result.samples), **asdict(score), "text2kg_f1": result.text2kg_f1}
        print_json({**method._asdict(), **figures, "extraction": result.extraction, "mistakes": mistakes})
    else:
        name = " ".join(filter(None, method[:3]))
        unread = f"; {result.extraction.unread:,} not in English" if result.extraction.unread else ""
        say(f"{name} on {counted(len(result.samples), 'labelled episode')}: {_rest(result.extraction)}{unread}.")
        say(f"Precision {score.precision:.3f}, recall {score.recall:.3f}, F1 {score.f1:.3f}.")
        if result.text2kg_f1 is not None:
            say(f"Text2KGBench F1 {result.text2kg_f1:.3f}.")
    _exit(result.extraction)


def _rest(report: "ExtractReport") -> str:
    parts = [f"{counted(report.rejected, 'triple')} rejected", f"{report.failed:,} failed, {report.pending:,} pending"]
    if report.calls:
        parts.append(f"{counted(report.calls, 'call')}, {counted(report.input_tokens + report.output_tokens, 'token')}")
    return "; ".join(parts)


def _exit(report: "ExtractReport") -> None:
    for line in report.failures[:_MOST_FAILURES]:
        say(("Failed: ", "red"), line, stderr=True)
    if report.warning:
        say(report.warning, stderr=True)
    if report.stopped:
        say(f"Extraction stopped: {report.stopped}", stderr=True)
    raise click.exceptions.Exit(2 if report.failed or report.stopped else 0)
