"""Open statements with the real parser, and without the encoder that it needs."""

import os

import pytest

from citegraph.extract.run import Redo, extract
from citegraph.models.encoder import ModelUnavailableError, load_default_encoder
from tests.models.test_encoder import hub  # noqa: F401 - a fixture
from tests.store.test_format import unpacked

ON = "[extraction]\nopen_statements = true\n"
POLICY = '[policies.allergy]\npredicate = "allergic_to"\nrequire = "any"\n'
TURNS = [
    {"id": "job", "speaker": "Tove Lind", "content": "I work at Brandt."},
    {"id": "hobby", "speaker": "Tove Lind", "content": "I restored an old sailing boat."},
    {"id": "other", "speaker": "Ivo Lund", "content": "I repaired a church organ."},
]
BY_GRAMMAR = [("Tove Lind works at Brandt",)]
STATEMENTS = "SELECT statement FROM facts ORDER BY ALL"


@pytest.fixture
def encoder():
    try:
        load_default_encoder()
    except ModelUnavailableError as error:
        pytest.skip(str(error))


def test_a_later_build_completes_what_was_read_without_the_encoder(clinic, encoder, tmp_path):
    clinic.configure(ON + POLICY)
    offline = pytest.MonkeyPatch.context
    with offline() as patch:
        patch.setenv("CITEGRAPH_ENCODER_DIR", str(tmp_path))
        clinic.build(*TURNS)
        report = clinic.extraction
        assert (report.done, report.gave_facts, report.awaiting_encoder, report.stopped) == (3, 1, 3, None)
        assert clinic.sql(STATEMENTS) == BY_GRAMMAR
        assert clinic.graph.check("allergy", "Tove Lind").outcome == "fails"
        report = extract(clinic.store)
        assert (report.done, report.awaiting_encoder) == (0, 3)

    clinic.build()
    assert (clinic.extraction.done, clinic.extraction.gave_facts, clinic.extraction.warning) == (3, 3, None)
    assert not any(extract(clinic.store).counts().values())

    with offline() as patch:
        patch.setenv("CITEGRAPH_ENCODER_DIR", str(tmp_path))
        report = extract(clinic.store, redo=Redo("all"))
        assert (report.done, "were left as they are" in report.warning) == (0, True)
        assert clinic.erase(episodes=["other"])
    assert clinic.sql(STATEMENTS) == [("Tove Lind restored an old sailing boat",), *BY_GRAMMAR]


def test_a_build_asks_a_hub_that_is_down_once_and_says_what_is_missing(clinic, hub, tmp_path):  # noqa: F811
    url, asked = hub
    clinic.configure(ON + "[search]\nvectors = true\n[dagster]\nextraction_steps = 2\n")
    offline = os.environ | {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(tmp_path / "empty"), "CITEGRAPH_ENCODER_DIR": ""}
    result = clinic.run("build", clinic.write(*TURNS), env=offline)
    assert (result.returncode, len([path for path in asked if "tokenizer" in path])) == (0, 1)
    assert "Open statements are missing from 3 episodes" in result.stderr
    assert "from 3 episodes, of which 1 gave facts" in result.stdout
    assert clinic.sql(STATEMENTS) == BY_GRAMMAR


def test_turned_off_they_need_no_encoder_and_await_none(clinic, monkeypatch, tmp_path):
    monkeypatch.setenv("CITEGRAPH_ENCODER_DIR", str(tmp_path))
    clinic.build(*TURNS)
    assert (clinic.extraction.warning, clinic.sql(STATEMENTS)) == (None, BY_GRAMMAR)
    clinic.configure(ON)
    assert not any(extract(clinic.store).counts().values())


def test_redo_brings_the_first_releases_episodes_up_to_date(encoder, tmp_path):
    store = unpacked(1, tmp_path).store
    assert [extract(store, redo=redo).done for redo in (None, Redo("outdated"), Redo("outdated"))] == [0, 2, 0]
    with store.session() as session:
        assert session.column("SELECT has_parser FROM extractions WHERE extractor = 'local'") == [True, True]
