import pytest

from citegraph.core.config import Config
from citegraph.extract.interface import Passage
from citegraph.extract.local.extractor import LocalExtractor


def turns(*contents):
    """Bo's, but for those that start with "Al: "."""
    return [
        Passage(str(number), content.removeprefix("Al: "), "Al" if content.startswith("Al: ") else "Bo")
        for number, content in enumerate(contents)
    ]


@pytest.mark.parametrize(
    "correction",
    [
        "Sorry, I meant Oslo, not Cardiff.",
        "*Oslo",
        "Oslo*",
        "Correction: it's Oslo.",
        "No wait, Oslo.",
        "Oops, not Cardiff, Oslo.",
        "Not Cardiff, Oslo.",
        "I said Cardiff but I meant Oslo.",
        "No wait, I live in Oslo.",
    ],
)
def test_a_correction_denies_what_was_said_and_states_what_was_meant(extract, correction):
    found = extract(correction, speaker="Bo", context=turns("I live in Cardiff."))
    assert {(one.predicate, one.object, one.negated) for one in found} == {
        ("lives_in", "Cardiff", True),
        ("lives_in", "Oslo", False),
    }
    assert [one.context_ids for one in found if one.negated] == [("0",)]


@pytest.mark.parametrize(
    ("earlier", "content", "expected"),
    [
        (
            ["I have a cat called Mog.", "Al: Nice!"],
            "Actually the cat is called Meg, not Mog.",
            "!has_pet Mog; has_pet Meg",
        ),
        (["I have a cat called Tig."], "Sorry, Tigs.", "!has_pet Tig; has_pet Tigs"),
        (["I love my work."], "It's passion, not work.", ""),
        (["I live in Cardiff.", "*Oslo"], "*Lyon", "!lives_in Oslo; lives_in Lyon"),
        (["I bought a red bike."], "I meant blue, not red.", "!bought red bike; bought blue bike"),
        ([], "I live in Cardiff. Sorry, I meant Oslo.", "lives_in Oslo"),
        (["Al: I live in Cardiff."], "Sorry, I meant Oslo, not Cardiff.", ""),
        (["I live in Cardiff.", "Al: Are you off to Cardiff?"], "No, Oslo.", ""),
        (["I live in Cardiff."], "Actually the meeting is in Oslo, not Cardiff.", ""),
        (["I live in Cardiff."], "Sorry, Ann.", ""),
        (["I live in Cardiff."], "Sorry, I meant to call you.", ""),
        (["I live in Cardiff and I work at Varn."], "Sorry, I meant Orrin.", ""),
        (["I'm allergic to penicillin."], "Sorry, I meant amoxicillin.", "allergic_to amoxicillin"),
        (
            [],
            "I'm allergic to eggs. Sorry, I meant nuts, not eggs.",
            "allergic_to eggs; !allergic_to eggs; allergic_to nuts",
        ),
    ],
)
def test_what_is_corrected_and_what_is_left(facts, earlier, content, expected):
    assert facts(content, speaker="Bo", context=turns(*earlier)).replace("Bo ", "") == expected


def test_one_voice_of_a_transcript_does_not_correct_another(facts):
    assert facts("Ann Roe: I live in Cardiff.\nBo Ng: Sorry, I meant Oslo.") == "Ann Roe lives_in Cardiff"


def test_an_open_statement_is_corrected_in_its_own_words(parser):
    earlier, episode = turns("Ylva Roe maintains the scheduler.", "Sorry, I meant the router, not the scheduler.")
    found = LocalExtractor(Config(), parser).extract(episode, [earlier])
    assert [(one.phrase, one.object, one.negated) for one in found] == [
        ("does not maintain", "the scheduler", True),
        ("maintains", "the router", False),
    ]
