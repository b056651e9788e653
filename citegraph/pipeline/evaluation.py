"""Running the configured extractor on labelled episodes, in a folder of its own, and scoring it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, ConfigDict, ValidationError

from citegraph.core.config import Config
from citegraph.core.database import Row
from citegraph.core.errors import CitegraphError
from citegraph.core.records import Name, PredicateName, Strict
from citegraph.core.validation import explain
from citegraph.extract.backlog import Method
from citegraph.extract.run import ExtractReport, current_method, extract
from citegraph.extract.scoring import Mistakes, Sample, Score, Triple, score_exactly, score_loosely, text2kg_f1
from citegraph.ingest import IngestOptions, ingest
from citegraph.store import Store

_EPISODES = """SELECT id, namespace,
    list(DISTINCT (subject, predicate, object, negated)) FILTER (subject IS NOT NULL) AS found
FROM episodes LEFT JOIN triples USING (episode_id) GROUP BY episode_id, id, namespace"""


class _LabelledTriple(Strict):
    model_config = ConfigDict(extra="ignore")

    subject: Name
    predicate: PredicateName
    object: Name
    negated: bool = False


class _Label(Strict):
    model_config = ConfigDict(extra="ignore")

    episode: Name
    namespace: Name | None = None
    triples: list[_LabelledTriple] | list[tuple[Name, Name, Name]]

    @property
    def gold(self) -> list[Triple]:
        return [Triple(**vars(each)) if isinstance(each, BaseModel) else Triple(*each) for each in self.triples]


@dataclass(frozen=True)
class Evaluation:
    method: Method
    samples: list[Sample]
    extraction: ExtractReport
    score: Score
    mistakes: list[Mistakes]
    text2kg_f1: float | None
    """Only for labels written as lists."""


def evaluate(
    config: Config, episodes: Path, gold: Path, on_progress: Callable[[int, int], None] | None = None
) -> Evaluation:
    """An episode that could not be extracted counts as having no triples. One with no label is not scored."""
    labels = _read_labels(gold)
    shapes = {type(triple) for label in labels for triple in label.triples}
    if len(shapes) != 1:
        raise CitegraphError(f"{gold} must hold triples, either all as objects or all as lists.")
    # Labelled episodes may be older than the user keeps real ones.
    sources = {name: source.model_copy(update={"retain_days": None}) for name, source in config.sources.items()}
    with TemporaryDirectory(prefix="citegraph-eval-") as folder:
        store = Store(folder, config.model_copy(update={"sources": sources}))
        if problems := ingest(store, IngestOptions([episodes])).problems:
            raise CitegraphError(str(problems[0]))
        with store.session() as session:
            if session.value("SELECT count(supplied) FROM episodes"):
                raise CitegraphError(f"{episodes} has episodes that bring their own triples, so none would be read.")
            _samples(labels, session.rows(_EPISODES))  # A label that fits no episode is found before a call is paid.
        report = extract(store, on_progress)
        with store.session() as session:
            samples = _samples(labels, session.rows(_EPISODES))
    if shapes == {tuple}:
        return Evaluation(current_method(config), samples, report, *score_exactly(samples), text2kg_f1(samples))
    return Evaluation(current_method(config), samples, report, *score_loosely(samples), None)


def _read_labels(path: Path) -> list[_Label]:
    labels = []
    for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        try:
            labels += [_Label.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            if any(detail["loc"][1:] for detail in error.errors()):
                cause = "each triple must be {subject, predicate, object, negated} or [subject, predicate, object]"
            else:
                cause = explain(error, _Label)
            raise CitegraphError(f"{path}, line {number}: {cause}") from None
    return labels


def _samples(labels: list[_Label], episodes: list[Row]) -> list[Sample]:
    by_id = defaultdict(list)
    for episode in episodes:
        by_id[episode["id"]].append(episode)
    samples = {}
    for label in labels:
        fitting = [episode for episode in by_id[label.episode] if label.namespace in (None, episode["namespace"])]
        if len(fitting) != 1:
            raise CitegraphError(f"The label for {label.episode!r} must fit one episode, and it fits {len(fitting)}.")
        key = label.episode, fitting[0]["namespace"]
        if key in samples:
            raise CitegraphError(f"The episode {label.episode!r} is labelled twice.")
        samples[key] = Sample(*key, label.gold, sorted(Triple(*triple) for triple in fitting[0]["found"] or ()))
    return list(samples.values())
