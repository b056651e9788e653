from datetime import UTC, datetime

import pytest

from citegraph.core.config import Config
from citegraph.extract.interface import Passage
from citegraph.extract.local.extractor import LocalExtractor
from citegraph.extract.reflection import Reflection
from citegraph.models.encoder import ModelUnavailableError
from citegraph.models.parser import load_parser

WEDNESDAY = datetime(2025, 9, 10, 12, tzinfo=UTC)


@pytest.fixture(scope="session")
def parser():
    try:
        return load_parser()
    except ModelUnavailableError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def extract():
    """The candidates of a text, each checked to quote it exactly and to pass reflection."""
    config = Config()
    extractor = LocalExtractor(config)

    def run(content, speaker=None, about=None, said=WEDNESDAY, context=()):
        episode = Passage("now", content, speaker, about, said)
        found = extractor.extract(episode, context)
        for one in found:
            assert one.quote.strip()
            assert content[one.quote_start : one.quote_start + len(one.quote)] == one.quote
        assert Reflection(config, episode, context).on(found).rejections == []
        return found

    return run


@pytest.fixture(scope="session")
def facts(extract):
    """The triples of a text in short, such as "Bo lives_in Hull; Bo !owns kayak"."""

    def run(content, **episode):
        found = extract(content, **episode)
        return "; ".join(f"{one.subject} {'!' * one.negated}{one.predicate} {one.object}" for one in found)

    return run
