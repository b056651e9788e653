import pytest

from citegraph.extract.interface import Passage


def turns(*texts):
    return [Passage(f"turn-{number}", text, "Sam") for number, text in enumerate(texts)]


def test_a_pronoun_is_quoted_with_the_name_it_stands_for(extract):
    [found] = extract("Ylva phoned. She lives in Hull.")
    assert (found.subject, found.quote, found.context_ids) == ("Ylva", "Ylva phoned. She lives in Hull.", ())


def test_a_pronoun_cites_the_turn_that_names_it(extract):
    [found] = extract("She takes digoxin.", speaker="Sam", context=turns("Ylva is my sister.", "Oh, nice!"))
    assert (found.subject, found.object, found.context_ids) == ("Ylva", "digoxin", ("turn-0",))


def test_context_is_not_cited_when_it_is_not_needed(extract):
    [found] = extract("Ylva takes digoxin.", speaker="Sam", context=turns("Ylva is my sister."))
    assert found.context_ids == ()


@pytest.mark.parametrize(
    "earlier", ["Ann met Maria.", "My aunt rang.", "Joss is my brother.", "Thanks, Ann!", "Ann visited my mother."]
)
def test_a_doubtful_pronoun_gives_nothing(facts, earlier):
    assert facts("She takes digoxin.", speaker="Sam", context=turns(earlier)) == ""
    assert "digoxin" not in facts(f"{earlier} She takes digoxin.", speaker="Sam")


def test_a_bare_withdrawal_is_of_every_consent_and_outlives_its_context(extract):
    [found] = extract("I withdraw my consent.", speaker="Sam", context=turns("I consent to the biopsy."))
    assert (found.object, found.negated, found.context_ids) == ("consent", True, ())


def test_people_and_firms_get_their_types(extract):
    found = extract("Ylva owns a canoe. Varn Logistics bought 40 laptops.")
    assert [one.subject_type for one in found] == ["Person", "Organization"]


@pytest.mark.parametrize(
    "text",
    [
        "My nephew is four. Allergic to eggs.",
        "Joss told us: I'm allergic to eggs.",
        "Joss said, I'm allergic to eggs.",
        "Message from Joss: I'm allergic to eggs.",
    ],
)
def test_anothers_allergy_is_not_the_speakers(facts, text):
    assert facts(text, speaker="Sam") == ""
