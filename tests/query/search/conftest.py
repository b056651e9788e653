import re
import zlib

import pytest

from tests.model_server import ModelServer
from tests.support import Clinic, episode, triple

_SYNONYMS = {"physician": "doctor"}


def word_vectors(request, size=512):
    """An embedding model in which texts are as alike as their words, and which knows one synonym."""
    vectors = [[0.0] * size for _ in request.inputs]
    for vector, text in zip(vectors, request.inputs, strict=True):
        for word in re.findall(r"\w+", text.lower()) or [""]:
            vector[zlib.crc32(_SYNONYMS.get(word, word).encode()) % size] += 1
    return vectors


@pytest.fixture
def server(clinic):
    """The clinic's embedding server."""
    with ModelServer(word_vectors) as running:
        running.section = f'[search]\nmodel = "words"\nbase_url = "{running.base_url}"\n'
        clinic.configure(running.section)
        yield running


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    """A graph that tests only read."""
    clinic = Clinic(tmp_path_factory.mktemp("town"))
    checked, hearsay = {"kind": "chart", "verified": True}, {"kind": "chat", "verified": False}
    pollen, sister = triple("Nia Varga", "allergic_to", "pollen"), triple("Nia Varga", "sibling_of", "Teo Varga")
    clinic.build(
        episode("old-home", "2020-01-01", triple("Nia Varga", "lives_in", "Ghent"), tags=checked),
        episode("new-home", "2023-01-01", triple("Nia Varga", "lives_in", "Porto"), tags=checked),
        episode("chart", "2021-01-01", pollen, tags={"kind": "chart", "verified": False}),
        episode(
            "chat", "2022-01-01", pollen, content="Spring makes her sneeze.", tags={"kind": "chat", "verified": True}
        ),
        episode("family", "2021-06-01", sister, tags=hearsay),
        episode("job", "2022-06-01", triple("Teo Varga", "works_at", "Brightmill"), tags=checked),
        episode("colleague", "2022-07-01", triple("Uma Pike", "works_at", "Brightmill"), tags=checked),
        episode("denial", "2022-08-01", triple("Uma Pike", "likes", "olives", negated=True)),
        episode("nuts", "2022-09-01", triple("Uma Pike", "allergic_to", "cashews")),
        episode("no-nuts", "2022-10-01", triple("Uma Pike", "allergic_to", "cashews", negated=True)),
    )
    return clinic
