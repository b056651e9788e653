import pytest

from citegraph.core.config import Config
from citegraph.core.dates import parse_time
from citegraph.extract.interface import Passage
from citegraph.extract.prompt import Prompt, Triples, candidates, describe
from citegraph.models.chat import response_format
from tests.extract.oracle import proposal

SAID = Passage("e", "I left in 2021.", speaker="Tove", about="Piet", occurred_at=parse_time("2024-06-10T01:00+09:00"))


def read(episode=SAID, subject="Tove", **more):
    reply = Triples.model_validate({"triples": [proposal(subject, "works_at", "Brandt", "left", **more)]})
    return candidates(reply, episode, [Passage("t1", "Hello")])[0]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"valid_at": "2021"}, ("2021-01-01", None, False)),
        ({"valid_at": "2021-02-30"}, (None, None, False)),
        ({"valid_at": "0001-01-01T00:00+09:00"}, (None, None, False)),
        ({"valid_at": "childhood", "invalid_at": "null"}, (None, None, False)),
        ({"invalid_at": "next spring"}, (None, None, True)),
        ({"valid_at": "2024-06-10"}, (None, None, False)),
        ({"negated": True, "invalid_at": "2021-03-01"}, ("2021-03-01", None, False)),
        ({"negated": True, "invalid_at": "2025-03-01"}, (None, "2025-03-01", False)),
    ],
)
def test_a_models_dates(given, expected):
    triple = read(**given)
    days = [date and str(date.date()) for date in (triple.valid_at, triple.invalid_at)]
    assert (*days, triple.unreadable_end) == expected


def test_a_reply_needs_only_a_quote_and_the_three_parts():
    given = {"quote": "left", "subject": "Tove", "predicate": "works_at", "object": "Brandt", "context": None}
    [triple] = candidates(Triples.model_validate({"triples": [given]}), SAID, [])
    assert (triple.object, triple.negated, triple.context_ids) == ("Brandt", False, ())


def test_the_date_offered_is_the_speakers_own():
    assert describe(SAID, (), (0, 5))["date"] == "Monday 2024-06-10"


def test_i_is_the_speaker_and_the_patient_is_the_about():
    assert [read(subject=name).subject for name in ("I", "The patient", "Ida")] == ["Tove", "Piet", "Ida"]


def test_only_a_turn_that_was_offered_can_be_cited():
    assert read(context=[0, 1, 7, -1]).context_ids == ("t1",)


def test_a_users_ontology_is_in_the_prompt_and_its_version():
    own = {"types": {"Vessel": {"description": "A ship"}}, "predicates": {"sails": {"description": "is master of"}}}
    prompt = Prompt(Config.model_validate(own))
    assert "Vessel (A ship)" in prompt.system
    assert "sails (is master of)" in prompt.system
    assert prompt.version != Prompt(Config()).version


def test_a_closed_ontology_is_in_the_schema_and_another_predicate_is_left_to_reflection():
    reply = Prompt(Config.model_validate({"extraction": {"coin_predicates": False}})).reply
    schema = response_format(reply)["json_schema"]
    listed = schema["schema"]["properties"]["triples"]["items"]["properties"]["predicate"]["enum"]
    assert (schema["name"], listed) == ("Triples", [*Config().predicates, "other"])
    assert (
        reply.model_validate({"triples": [proposal("Tove", "sails", "Brandt", "left")]}).triples[0].predicate == "sails"
    )


def test_a_triple_that_is_given_twice_counts_once():
    reply = Triples.model_validate({"triples": [proposal("Tove", "works_at", "Brandt", "left")] * 2})
    assert len(candidates(reply, SAID, [])) == 1
