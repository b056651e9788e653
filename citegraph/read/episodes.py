"""Episodes in citegraph's own format."""

from collections.abc import Iterator

from pydantic import ValidationError

from citegraph.core.records import Episode
from citegraph.core.validation import explain
from citegraph.read.file import UNDECODABLE, File, is_undecodable, storable
from citegraph.read.guard import each_record
from citegraph.read.interface import Problem, Reading
from citegraph.read.json_records import Record, is_lines, json_records


def read_episodes(file: File) -> Iterator[Reading]:
    def read_record(record: Record) -> Iterator[Reading]:
        episode = Episode.model_validate(record.value, context=file.settings.date_order)
        episode.place = episode.place or record.place
        yield episode

    return _read_lines(file) if is_lines(file) else each_record(json_records(file), read_record, "an episode")


def _read_lines(file: File) -> Iterator[Reading]:
    """The path that most data takes, so Pydantic parses each line itself."""
    order = file.settings.date_order
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        place = f"line {number}"
        try:
            episode = Episode.model_validate_json(line, context=order)
        except ValidationError as error:
            cause = UNDECODABLE if is_undecodable(line) else explain(error, Episode)
            yield Problem(cause.replace("at line 1 column", "at column"), place, storable(line.rstrip("\n")))
        else:
            episode.place = episode.place or place
            yield episode
