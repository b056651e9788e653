"""Episodes in citegraph's own format."""

from collections.abc import Iterator

from pydantic import ValidationError

from citegraph.read.file import UNDECODABLE, File, is_undecodable, storable
from citegraph.read.interface import Problem, Reading
from citegraph.records import Episode
from citegraph.validation import explain


def read_episode_lines(file: File) -> Iterator[Reading]:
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
