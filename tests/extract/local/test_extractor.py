import random
import re
import sys
import unicodedata

import pytest

from citegraph.core.config import Config
from citegraph.extract.interface import Passage
from citegraph.extract.local.extractor import LocalExtractor
from citegraph.extract.local.lexicon import data
from citegraph.models.errors import EpisodeError


def test_offsets_survive_emoji_line_ends_and_decomposed_accents(extract):
    name, town = (unicodedata.normalize("NFD", text) for text in ("Chloé Ångström", "Łódź"))
    [found] = extract(f"🙂🙂\r\n\r\nHello.\r\n🙂 {name} moved to {town}\r\n")
    assert (found.subject, found.object) == (name, town)


def test_a_users_predicate_is_read_by_its_phrase():
    config = Config.model_validate({"predicates": {"plays_for": {}, "coached": {"phrase": "is coached by"}}})
    found = LocalExtractor(config).extract(Passage("1", "Ann no longer plays for Varn. Ann is coached by Bo Ng."), [])
    assert [(one.predicate, one.object, one.negated) for one in found] == [
        ("plays_for", "Varn", True),
        ("coached", "Bo Ng", False),
    ]


def test_a_new_predicate_makes_earlier_readings_outdated():
    config = Config.model_validate({"predicates": {"plays_for": {}}})
    assert LocalExtractor(config).version != LocalExtractor(Config()).version


def test_the_grammar_names_only_predicates_of_the_ontology():
    slots = re.findall(r"\{\w+ [!<+]*([\w/]+)\}", "".join(data("grammar")["rules"].values()))
    assert {name for slot in slots for name in slot.split("/")} <= set(Config().predicates)


def test_jumbled_words_never_break_it(extract):
    words = re.findall(r"[a-z]+", "".join(data("grammar")["rules"].values()))
    words += 25 * [
        "Ann",
        "Varn",
        "I",
        "she",
        "my",
        "'s",
        "latex",
        "gout",
        "in May",
        "17",
        *',.:;-()"?|\n',
        "Allergies:",
    ]
    chance, triples = random.Random(7), 0
    for _ in range(600):
        text = " ".join(chance.choices(words, k=chance.randint(1, 30)))
        try:
            triples += len(extract(text, speaker="Sam", about=chance.choice([None, "Bo Ng"])))
        except EpisodeError:
            continue
    assert triples


@pytest.mark.parametrize("unit", ["Ann and ", "I love cats and ", "gout, ", "Ann lives in Hull. "])
def test_cost_is_linear_even_without_punctuation(extract, unit):
    def calls(length):
        count = 0

        def tally(*_):
            nonlocal count
            count += 1

        sys.setprofile(tally)
        try:
            extract(unit * (length // len(unit)), speaker="Sam", about="Bo Ng")
        finally:
            sys.setprofile(None)
        return count

    extract(unit, speaker="Sam", about="Bo Ng")
    assert calls(9_000) < 3.5 * calls(3_000)


def test_a_quoted_mark_is_no_object_and_costs_no_other_fact(facts):
    assert facts('I like ",". I am allergic to penicillin.', speaker="Bo") == "Bo allergic_to penicillin"
