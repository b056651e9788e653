from dataclasses import replace

import pytest

from citegraph.core.config import Config
from citegraph.core.dates import parse_time
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.reflection import Reflection

CONFIG = Config()
NOTE = Passage("note", "Tove works at Brandt. She has the record number 41-207.", speaker="Dr Ruiz", about="Tove Lind")
JOB = Candidate("Tove", "Person", "works_at", "Brandt", "Organization", "Tove works at Brandt")
TURNS = [Passage("t1", "Ilse rang about the glassblowing."), Passage("t2", "Ilse and Tove came.", speaker="Piet")]


def reflect(context=(), config=CONFIG, **changes):
    findings = Reflection(config, NOTE, context).on([replace(JOB, **changes)])
    return findings.triples[0] if findings.triples else findings.rejections[0].reason


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"quote": "Tove is employed by Brandt"}, "quote is not in"),
        ({"quote": "Tove is employed by Brandt", "quote_start": 0}, "quote is not in"),
        ({"quote": "Ilse rang"}, "quote is not in"),
        ({"quote": ""}, "quote is not in"),
        ({"subject": "Hakon"}, "subject is not named"),
        ({"object": "Brand"}, "object is not named"),
        ({"subject": "She"}, "pronoun"),
        ({"subject": "my aunt", "subject_type": "Patient"}, "without naming"),
        ({"object": "."}, "not a name"),
        ({"object": "tove"}, "the same"),
        ({"predicate": "has_mrn", "object": "41", "quote": "record number 41"}, "identifier"),
        ({"predicate": "has_mrn", "object": "41-207"}, "identifier"),
        ({"predicate": "has_email", "object": "tove@brandt.example"}, "object is not named"),
        ({"predicate": "is said by the doctor to be well enough to work at"}, "not a short name"),
        ({"predicate": "<b>"}, "not a short name"),
        ({"unreadable_end": True}, "its end"),
        ({"valid_at": parse_time("2020"), "invalid_at": parse_time("2019")}, "its end"),
    ],
)
def test_what_the_words_do_not_bear_out_is_rejected(changes, reason):
    assert reason in reflect(TURNS, **changes)


def test_names_and_quotes_are_stored_as_the_episode_writes_them():
    triple = reflect(subject="tove", object="BRANDT", quote=" works  at brandt")
    assert (triple.subject, triple.object, triple.quote, triple.quote_start) == ("Tove", "Brandt", "works at Brandt", 5)


def test_a_whole_identifier_within_the_quote_is_kept():
    assert reflect(predicate="has_mrn", object="41-207", quote="record number 41-207").object == "41-207"


@pytest.mark.parametrize(
    ("changes", "cited"),
    [
        ({}, ()),
        ({"subject": "Dr Ruiz"}, ()),
        ({"subject": "Tove Lind"}, ()),
        ({"subject": "Ilse"}, ("t2",)),
        ({"subject": "Piet"}, ("t2",)),
        ({"subject": "Ilse", "context_ids": ("t1",)}, ("t1",)),
        ({"context_ids": ("t1", "never offered")}, ("t1",)),
        ({"predicate": "does_glassblowing_at"}, ("t1",)),
    ],
)
def test_context_is_cited_only_where_it_was_needed(changes, cited):
    assert reflect(TURNS, **changes).context_ids == cited


@pytest.mark.parametrize(
    ("given", "name"), [("Works At", "works_at"), ("worksAt", "works_at"), ("consultsFor", "consults_for")]
)
def test_predicates_have_one_spelling(given, name):
    assert reflect(predicate=given).predicate == name


def test_a_closed_ontology_takes_no_new_predicate():
    closed = Config.model_validate({"extraction": {"coin_predicates": False}})
    assert reflect(config=closed, predicate="consults_for") == "the predicate is not in the ontology"


def test_a_type_is_never_the_models_own_words():
    triple = reflect(subject_type="person", object_type="the firm that Ilse rang")
    assert (triple.subject_type, triple.object_type) == ("Person", "Organization")


def test_an_allergy_outlives_its_unsound_dates():
    triple = reflect(predicate="allergic_to", valid_at=parse_time("2020"), invalid_at=parse_time("2019"))
    assert (triple.valid_at, triple.invalid_at) == (None, None)


def test_a_repeated_quote_is_found_in_the_piece_that_was_read():
    twice = Passage("note", "Tove works at Brandt. " * 2)
    assert Reflection(CONFIG, twice, ()).on([JOB], start=22).triples[0].quote_start == 22


def test_a_model_may_not_quote_only_a_question():
    config = Config.model_validate({"extraction": {"backend": "openai", "model": "m", "base_url": "http://localhost"}})
    quotes = ["Does Tove work at Brandt?", "Tove works at Brandt, OK?"]
    findings = Reflection(config, Passage("e", " ".join(quotes)), ()).on(replace(JOB, quote=each) for each in quotes)
    assert [each.quote for each in findings.triples] == quotes[1:]
    assert [each.reason for each in findings.rejections] == ["the quote is a question"]
