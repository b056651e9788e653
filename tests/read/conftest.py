import json
import tomllib

import pytest

from citegraph.core.config import SourceConfig
from citegraph.core.records import Episode
from citegraph.read import Problem, Skipped, read_file


class Read:
    """What came of reading one file."""

    def __init__(self, readings):
        self.episodes = [one for one in readings if isinstance(one, Episode)]
        self.problems = [one for one in readings if isinstance(one, Problem)]
        self.skipped = [one for one in readings if isinstance(one, Skipped)]
        self.said = [(episode.speaker, episode.content) for episode in self.episodes]
        self.triples = [triple for episode in self.episodes for triple in episode.triples or ()]
        self.claims = [(one.subject, one.predicate, one.object, one.negated) for one in self.triples]

    @property
    def refusal(self):
        """The cause, where the whole file was refused."""
        [problem] = self.problems
        assert problem.place is None
        assert not self.episodes
        return problem.cause

    def sections(self):
        """The one document's text, by section."""
        [episode] = self.episodes
        ends = [section.start for section in episode.sections[1:]] + [None]
        return {
            one.label: episode.content[one.start : end].strip() for one, end in zip(episode.sections, ends, strict=True)
        }


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content, ensure_ascii=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """Write a file, and read it with the TOML of a source's section."""

    def read(name, content, settings=""):
        return Read(list(read_file(write(name, content), SourceConfig.model_validate(tomllib.loads(settings)))))

    return read
