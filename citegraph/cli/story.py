"""The demo: the real pipeline on the raw files in `data/example/`. Every answer is read off the graph."""

import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from citegraph import runner
from citegraph.cli.build import print_problems, progress_bar
from citegraph.cli.erasure_output import print_preview, print_receipt
from citegraph.cli.evidence import print_answer, print_fact
from citegraph.cli.output import say
from citegraph.core.config import CONFIG_FILE
from citegraph.core.errors import CitegraphError
from citegraph.core.wording import counted
from citegraph.erase.requests import Request
from citegraph.erase.scan import find_text
from citegraph.graph import Graph
from citegraph.resources import Work
from citegraph.store import DataFolder, Store

_MARKER = ".citegraph-demo"
_PATIENT = "Maria Alvarez"
_LEAVER = "Ida Marsh"


def tell_story(folder: Path) -> None:
    graph = _build(folder)

    _heading("One fact, three sources. Any one of them is enough for a warning.")
    _show(graph, _PATIENT, "allergic_to")
    print_answer(graph.check("allergy", _PATIENT, "penicillin"))

    _heading("Consent needs every source verified, and the chat is not.")
    _show(graph, _PATIENT, "consented_to")
    print_answer(graph.check("consent", _PATIENT, "knee arthroscopy"))

    _heading("One fact rests on the chat alone.")
    _show(graph, _PATIENT, "prefers_contact")

    _heading("An ended fact is kept, with what ended it.")
    _show(graph, "Daniel", "likes")

    _heading("What the ontology has no predicate for is kept in the source's own words.")
    stated = graph.sql("SELECT DISTINCT predicate FROM facts WHERE is_open AND subject = 'Daniel' ORDER BY ALL")
    for row in stated:
        _show(graph, "Daniel", row["predicate"])
    if not stated:
        say("That needs the encoder, which could not be fetched.")

    _heading("Maria asks for the intake chat to be erased.")
    request = Request(source="chat", reference="DEMO-1", operator="demo")
    receipt, _ = runner.erase(folder, request, print_preview)
    if receipt:
        print_receipt(receipt, brief=True)
    say(f"Files that still hold “WhatsApp”, raw or decoded: {len(find_text(graph.folder, 'WhatsApp'))}")
    print_answer(graph.check("allergy", _PATIENT, "penicillin"))

    _heading(f"{_LEAVER} asks to be erased. The minutes are not hers, so only her part goes.")
    runner.erase(folder, Request(subject=_LEAVER, reference="DEMO-2", operator="demo"))
    for row in graph.sql("SELECT content FROM episodes WHERE redacted_at IS NOT NULL"):
        for line in filter(None, row["content"].splitlines()):
            say(f"  {line}")

    _heading("A form and a phone call disagree. Both are kept, and wait for a person.")
    for fact in graph.review().disputes:
        say(f"  {fact.statement}  ", (fact.status, "yellow"))

    _heading("Try next:")
    program = "citegraph" if shutil.which("citegraph") else _shortest(Path(sys.executable).with_name("citegraph"))
    for command in (f"history '{_PATIENT}'", "search 'blood pressure'", "review", "serve", "ui"):
        say(f"  {program} {command} --data {shlex.quote(str(folder))}")


def _build(folder: Path) -> Graph:
    example = _example_folder()
    _make_anew(folder, example)
    shutil.copyfile(example / CONFIG_FILE, folder / CONFIG_FILE)
    for source in example.iterdir():
        if source.is_dir() and source.name != "__pycache__":
            shutil.copytree(source, folder / "inbox" / source.name, copy_function=shutil.copyfile)
    with progress_bar() as on_progress:
        work = runner.build(folder, Work(on_progress=on_progress))
    if not print_problems(work):
        raise CitegraphError("The example could not be built.")
    graph = Graph(folder)
    read = f"{counted(work.ingestion.files_read, 'file')} of raw text, as {counted(work.ingestion.new, 'episode')}"
    say(f"Read {read}, and found {counted(len(graph.facts()), 'fact')}, with no key and no server.")
    return graph


def _make_anew(folder: Path, example: Path) -> None:
    if (folder / _MARKER).exists():
        # A file that was handed over to the inbox may be the only copy.
        data, ours = DataFolder(folder), {path.read_bytes() for path in example.glob("*/*") if path.is_file()}
        handed_over = (path for place in (data.inbox, data.rejected, data.originals) for path in place.rglob("*"))
        foreign = (path for path in handed_over if path.is_file() and path.read_bytes() not in ours)
        if yours := next(foreign, None) or _foreign_file(data, example):
            raise CitegraphError(f"{yours} is not the demo's. Remove {folder} yourself, or name another with --data.")
        shutil.rmtree(folder)
    elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise CitegraphError(f"{folder} is not empty, and is not the demo's. Name another folder with --data.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()


def _foreign_file(data: DataFolder, example: Path) -> str | None:
    """One that came through the inbox, and is now only in the store."""
    if not data.manifest.exists():
        return None
    with Store(data.root).session(rehearsal=True) as session:
        handed_over = session.column("SELECT DISTINCT file FROM stored_episodes WHERE starts_with(file, 'inbox/')")
    return next((file for file in handed_over if not (example / file.removeprefix("inbox/")).exists()), None)


def _example_folder() -> Path:
    spec = find_spec("citegraph.example")
    if spec is None or not spec.submodule_search_locations:
        raise CitegraphError("The example is missing from this installation of citegraph.")
    return Path(next(iter(spec.submodule_search_locations)))


def _show(graph: Graph, subject: str, predicate: str) -> None:
    for fact in graph.facts(subject, predicate=predicate):
        print_fact(fact, brief=True)


def _heading(text: str) -> None:
    say()
    say((text, "bold cyan"))


def _shortest(path: Path) -> str:
    return shlex.quote(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
