"""Whole commands at scale, in floors: `python -m benchmarks.scale`.

Rewrites the table and the plot of docs/measurements.md.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks import corpus
from citegraph import Graph
from citegraph.core.dates import utc_now
from citegraph.extract.run import extract
from citegraph.ingest import IngestOptions, ingest
from citegraph.store import Store

_DOCS = Path(__file__).parents[1] / "docs"
_TABLE_MARK = "<!-- written by the benchmark -->\n"
_MILLION = 333_333
"""Episodes in a million triples."""
_NAMESPACES, _TOUCHED = 1000, 10
_NIGHTS, _SOURCES, _EPISODES_A_PARTITION = 1095, 5, 6


@dataclass(frozen=True)
class Figure:
    measure: str
    value: float
    target: float
    unit: str
    detail: str = ""


class Bench:
    def __init__(self, work: Path) -> None:
        self._work = work

    def write(self, name: str, episodes: Iterable[dict[str, Any]]) -> Path:
        return corpus.write(self._work / f"{name}.jsonl", episodes)

    def folder(self, name: str, config: str = "") -> Path:
        (data := self._work / name).mkdir()
        (data / "citegraph.toml").write_text(corpus.CONFIG + config)
        return data

    def first_build(self, name: str, size: int, namespaces: int = 1) -> tuple[Path, Path, float, float]:
        episodes, data = self.write(name, corpus.episodes(range(size), size, namespaces)), self.folder(name)
        return episodes, data, *command(data, "build", episodes)


def floors_of(episodes: Path) -> Callable[[str, float, float], Figure]:
    floor = statistics.median(corpus.floor_seconds(episodes) for _ in range(3))
    return lambda measure, seconds, target: Figure(
        measure, seconds / floor, target, "floors", f"{seconds:.1f} s; a floor is {floor:.1f} s"
    )


def command(data: Path, *arguments: object) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    words = [sys.executable, "-m", "citegraph", *map(str, arguments), "--data", str(data)]
    start = time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{words} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def warm_milliseconds(calls: list[Callable[[], object]]) -> float:
    times = []
    for call in calls:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[3:]) * 1000


def at_a_million(bench: Bench) -> Iterator[Figure]:
    *_, small, _ = bench.first_build("small", _MILLION // 10)
    episodes, data, seconds, memory = bench.first_build("million", _MILLION)
    in_floors = floors_of(episodes)
    yield in_floors("First build of 1M triples", seconds, 8.9)
    yield Figure("Its peak memory", memory, 4, "GB")
    yield Figure("Its time, against 100k triples", seconds / small, 12, "times", f"100k take {small:.1f} s")
    night = bench.write("night", corpus.episodes(range(_MILLION, _MILLION * 101 // 100), _MILLION))
    yield in_floors("A night that adds 1%", command(data, "build", night)[0], 5)
    yield in_floors("A build with nothing new", command(data, "build", episodes, night)[0], 1.5)
    yield in_floors("Erasing one episode", command(data, "erase", "--episode", "e1000", "--yes")[0], 5)

    with Graph(data) as graph:
        facts = graph.sql("FROM (FROM facts WHERE predicate = 'has_mrn') USING SAMPLE 50 ROWS (reservoir, 1)")
        reads: dict[str, tuple[float, list[Callable[[], object]]]] = {
            "why": (20, [partial(graph.why, fact["fact_id"]) for fact in facts]),
            "check": (30, [partial(graph.check, "home", f"has_mrn={fact['object']}") for fact in facts]),
            "check that fails": (30, [partial(graph.check, "allergy", f"has_mrn={fact['object']}") for fact in facts]),
            "search": (150, [partial(graph.search, f"Where does {fact['subject']} live?") for fact in facts]),
        }
        for name, (target, calls) in reads.items():
            yield Figure(f"Warm {name}", warm_milliseconds(calls), target, "ms", "median")
    cold = statistics.median(command(data, "why", fact["fact_id"])[0] for fact in facts[:5])
    yield Figure("A CLI read, start to finish", cold, 1, "s", "`citegraph why`, median")


def in_many_namespaces(bench: Bench) -> Iterator[Figure]:
    episodes, data, seconds, _ = bench.first_build("many", _MILLION, _NAMESPACES)
    in_floors, where = floors_of(episodes), f"{_NAMESPACES:,} namespaces"
    yield in_floors(f"{where}: first build of 1M triples", seconds, 8.9)
    later = (number for number in count(_MILLION) if number % _NAMESPACES < _TOUCHED)
    night = bench.write("ten", corpus.episodes(islice(later, _MILLION // 100), _MILLION, _NAMESPACES))
    yield in_floors(f"{where}: a night that adds 1%, in {_TOUCHED}", command(data, "build", night)[0], 2.5)
    yield in_floors(f"{where}: erasing one episode", command(data, "erase", "--episode", "e1000", "--yes")[0], 2.5)
    with Graph(data) as writer, Graph(data) as reader:

        def remember(namespace: str) -> None:
            writer.remember("I live in Tromsø.", speaker="Ola Berg", namespace=namespace)
            assert reader.facts("Ola Berg", namespace=namespace)

        calls: list[Callable[[], object]] = [partial(remember, f"n{number}") for number in range(10)]
        yield in_floors(f"{where}: a warm remember, until another reader has it", warm_milliseconds(calls) / 1000, 0.3)


def in_a_tiny_store(bench: Bench) -> Figure:
    """With the default config, so with the parser and vectors."""
    data, times = bench.folder("tiny"), []
    (data / "citegraph.toml").unlink()
    for number, town in enumerate(("Leeds", "York", "Hull", "Bath")):
        times.append(
            command(data, "build", bench.write(town, [{"content": f"Ola Berg lives in {town}.", "id": number}]))[0]
        )
    return Figure("One sentence into a tiny store, by the command", statistics.median(times[1:]), 3.5, "s", "median")


def after_three_years(bench: Bench) -> Figure:
    """Each night is really ingested and extracted. Only the last is published, since a publish leaves no history."""
    nightly = _SOURCES * _EPISODES_A_PARTITION
    size = _NIGHTS * nightly
    sources = "".join(f"[sources.s{number}]\n" for number in range(_SOURCES))
    history, once = bench.folder("history", sources), bench.folder("once")
    episodes = (each | {"source": f"s{n % _SOURCES}"} for n, each in enumerate(corpus.episodes(range(size), size)))
    for night in range(_NIGHTS):
        store = Store(history, clock=partial(lambda ago: utc_now() - timedelta(ago), _NIGHTS - night))
        ingest(store, IngestOptions([bench.write(f"night-{night}", islice(episodes, nightly))]))
        extract(store)
    _register_partitions(Store(history))
    command(history, "build")
    command(once, "build", bench.write("all", corpus.episodes(range(size), size)))
    tonight = bench.write("tonight", corpus.episodes(range(size, size + nightly), size))
    many, one = (command(data, "build", tonight)[0] for data in (history, once))
    detail = f"{many:.1f} s against {one:.1f} s, at {size * 3:,} triples"
    return Figure(f"A night after {_NIGHTS * _SOURCES:,} partitions, against one", many / one, 2, "times", detail)


def _register_partitions(store: Store) -> None:
    from citegraph.assets.naming import Naming
    from citegraph.runner import open_instance

    with store.session() as session, open_instance(store.folder) as instance:
        partitions = session.column("SELECT DISTINCT partition FROM episodes")
        instance.add_dynamic_partitions(Naming().partitions_name, partitions)


def write_report(figures: list[Figure]) -> None:
    from matplotlib.figure import Figure as Plot

    rows = (f"| {f.measure} | {f.value:.3g} {f.unit} | {f.target:g} | {f.detail} |\n" for f in figures)
    table = "| Measure | Measured | Target | Detail |\n| --- | --- | --- | --- |\n" + "".join(rows)
    page = _DOCS / "measurements.md"
    before, _, after = page.read_text("utf-8").split(_TABLE_MARK)
    page.write_text(f"{before}{_TABLE_MARK}\n{table}\n{_TABLE_MARK}{after}", "utf-8")
    plot = Plot(figsize=(8, 0.36 * len(figures) + 0.8), layout="constrained")
    axes = plot.subplots()
    shares = [figure.value / figure.target for figure in figures]
    axes.barh([f.measure for f in figures], shares, color=["#2a7f62" if share <= 1 else "#c2410c" for share in shares])
    axes.axvline(1, color="black", linewidth=1)
    axes.invert_yaxis()
    axes.set_xlabel("Measured, as a share of the target (less is better)")
    axes.spines[["top", "right"]].set_visible(False)
    plot.savefig(_DOCS / "images" / "scale.png", dpi=110)


@click.command(help=__doc__)
@click.option("--ten-million", is_flag=True, help="Also build 10M triples, which takes minutes and 20 GB of disk.")
@click.option("--three-years", is_flag=True, help="Also replay three years of nights, which takes minutes.")
def main(ten_million: bool, three_years: bool) -> None:
    def measure(bench: Bench) -> Iterator[Figure]:
        yield in_a_tiny_store(bench)
        yield from in_many_namespaces(bench)
        yield from at_a_million(bench)
        if three_years:
            yield after_three_years(bench)
        if ten_million:
            *_, seconds, memory = bench.first_build("ten-million", _MILLION * 10)
            yield Figure("Peak memory of a first build of 10M triples", memory, 8, "GB", f"{seconds:.0f} s")

    figures = []
    with TemporaryDirectory() as work:
        for figure in measure(Bench(Path(work))):
            print(figure, flush=True)
            figures.append(figure)
    write_report(figures)


if __name__ == "__main__":
    main()
