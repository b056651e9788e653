import json
from string import ascii_letters

import pytest

from citegraph import CitegraphError
from citegraph.query.likeness import look_alike
from tests.model_server import ModelServer, completion
from tests.support import Clinic, episode, triple

CONFIG = """
[predicates]
has_proxy = { single_valued = true }
turned_down = { opposes = ["consented_to"] }
[sources]
forms = { tags = { verified = true } }
[policies]
allergy = { predicate = "allergic_to", require = "any" }
consent = { predicate = "consented_to", require = "all", tags = { verified = true } }
proxy = { predicate = "has_proxy", require = "all" }
"""
WREN = "Wren Ashby"
NOW = "2025-01-01T01:00"


def own(predicate, object, day="2024-01-01", source="forms", **more):
    """Said of the Wren Ashby whose number is 1."""
    claim = triple(WREN, predicate, object, **more)
    return episode(None, day, claim, source=source, about=WREN, about_id={"has_mrn": "1"})


def stray(*details, **more):
    """Said of a Wren Ashby with no number, who could be either of two."""
    return {**own(*details, **more), "about": None, "about_id": None}


def unread(content, **more):
    return {"content": content, **more}


CONSENT, LATER = own("consented_to", "gene study"), "2024-06-01"
ALLERGY = own("allergic_to", "codeine")
NAMESAKES = [episode(f"p{n}", "2019-01-01", about=WREN, about_id={"has_mrn": f"p{n}"}) for n in range(30)]

# The policy, the object, the outcome, and the episodes.
CASES = {
    "an allergy": ("allergy", "Codeine", "holds", [ALLERGY]),
    "another allergy": ("allergy", "nickel", "fails", [ALLERGY]),
    "a denial": ("allergy", None, "fails", [own("allergic_to", "codeine", negated=True)]),
    "a misspelt allergy": ("allergy", "codiene", "unknown", [ALLERGY]),
    "a narrower allergy": ("allergy", "nuts", "unknown", [own("allergic_to", "walnut")]),
    "a look-alike's allergy": ("allergy", "codeine", "unknown", [stray("allergic_to", "codeine")]),
    "a look-alike's misspelt allergy": ("allergy", "codeine", "unknown", [stray("allergic_to", "codiene")]),
    "a look-alike's other allergy": ("allergy", "nickel", "fails", [stray("allergic_to", "codeine")]),
    "a warning beside an unread note": ("allergy", None, "holds", [ALLERGY, unread("Wren Ashby came in.")]),
    "an unread note by surname": ("allergy", None, "unknown", [unread("Mrs ASHBY's rash is back.")]),
    "an unread note by number": ("allergy", None, "unknown", [unread("Patient 1 has a rash.")]),
    "an unread note on someone else": ("allergy", None, "fails", [unread("Ivo Wrench has a rash.")]),
    "an unread turn after her name": (
        "allergy",
        None,
        "unknown",
        [episode(None, LATER, content="Wren is here.", thread="t"), unread("She has a rash.", thread="t")],
    ),
    "an allergy noted in local time": ("allergy", None, "unknown", [own("allergic_to", "codeine", "2025-01-01T09:00")]),
    "a consent": ("consent", "gene study", "holds", [CONSENT]),
    "an unverified parent": ("consent", None, "fails", [CONSENT, own("consented_to", "gene study", LATER, "chat")]),
    "a consent to something like it": ("consent", "gene study 2", "unknown", [CONSENT]),
    "a consent beside an unread note": ("consent", None, "unknown", [CONSENT, unread("Wren Ashby phoned.")]),
    "a misspelt withdrawal": (
        "consent",
        None,
        "unknown",
        [CONSENT, own("consented_to", "gene stduy", LATER, negated=True)],
    ),
    "a misspelt end": (
        "consent",
        "gene study",
        "unknown",
        [CONSENT, own("consented_to", "gene stduy", LATER, invalid_at=LATER)],
    ),
    "a misspelt refusal": ("consent", "gene study", "unknown", [CONSENT, own("turned_down", "gene stduy", LATER)]),
    "a withdrawal of another type": (
        "consent",
        "gene study",
        "unknown",
        [CONSENT, own("consented_to", "gene study", LATER, negated=True, object_type="Organization")],
    ),
    "a withdrawal of something else": (
        "consent",
        None,
        "holds",
        [CONSENT, own("consented_to", "biopsy", LATER, negated=True)],
    ),
    "a like consent that ended earlier": (
        "consent",
        "gene study",
        "holds",
        [CONSENT, own("consented_to", "pilot gene study", "2019-01-01", invalid_at="2020-01-01")],
    ),
    "a withdrawal in local time": (
        "consent",
        None,
        "unknown",
        [CONSENT, own("consented_to", "gene study", "2025-01-01T09:00", negated=True)],
    ),
    "a withdrawal with a stated start": (
        "consent",
        None,
        "holds",
        [CONSENT, own("consented_to", "gene study", LATER, negated=True, valid_at="2025-01-01T09:00")],
    ),
    "a look-alike's withdrawal": (
        "consent",
        None,
        "unknown",
        [CONSENT, stray("consented_to", "gene study", LATER, negated=True)],
    ),
    "a look-alike's withdrawal of everything": (
        "consent",
        "gene study",
        "unknown",
        [CONSENT, stray("consented_to", "my consent", LATER, negated=True)],
    ),
    "a withdrawal of everything in local time": (
        "consent",
        "gene study",
        "unknown",
        [CONSENT, own("consented_to", "consent", "2025-01-01T09:00", negated=True)],
    ),
    "a consent after a withdrawal of everything": (
        "consent",
        "gene study",
        "holds",
        [CONSENT, own("consented_to", "consent", "2023-01-01", negated=True)],
    ),
    "too many strays to list": ("allergy", None, "unknown", [*NAMESAKES, *(stray("likes", n) for n in ascii_letters)]),
    "a withdrawal among many namesakes": (
        "consent",
        None,
        "unknown",
        [*NAMESAKES, CONSENT, stray("consented_to", "gene study", LATER, negated=True)],
    ),
    "one stray among many namesakes": ("consent", None, "holds", [*NAMESAKES, CONSENT, stray("likes", "tea")]),
    "a look-alike's stated end": (
        "consent",
        None,
        "unknown",
        [CONSENT, stray("consented_to", "gene study", LATER, invalid_at=LATER)],
    ),
    "a look-alike's refusal": ("consent", None, "unknown", [CONSENT, stray("turned_down", "gene study", LATER)]),
    "a look-alike's unverified consent": (
        "consent",
        None,
        "unknown",
        [CONSENT, stray("consented_to", "gene study", LATER, "chat")],
    ),
    "a look-alike's verified consent": (
        "consent",
        None,
        "holds",
        [CONSENT, stray("consented_to", "gene study", LATER)],
    ),
    "a look-alike's other value": (
        "proxy",
        "Ivo",
        "unknown",
        [own("has_proxy", "Ivo"), stray("has_proxy", "Maud", LATER)],
    ),
    "a value that was replaced": ("proxy", "Maud", "holds", [own("has_proxy", "Ivo"), own("has_proxy", "Maud", LATER)]),
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """Each case has a namespace, with two patients of one name. The model refuses whatever it is asked to read."""
    patients = [episode(n, "2020-01-01", content=f"Card {n}", about=WREN, about_id={"has_mrn": n}) for n in "12"]
    clinic = Clinic(tmp_path_factory.mktemp("policies"))
    clinic.travel_to("2025-01-01")
    with ModelServer(lambda request: completion(None, refusal="No.")) as server:
        clinic.configure(CONFIG + server.config())
        clinic.build(
            *({**each, "namespace": name} for name, (*_, episodes) in CASES.items() for each in [*patients, *episodes]),
            unread("Maud Penhale has hives.", id="note-9", source="ward", namespace="an allergy"),
        )
    return clinic


@pytest.mark.parametrize("name", CASES)
def test_the_answer(cases, name):
    policy, thing, outcome, _ = CASES[name]
    answer = cases.graph.check(policy, "has_mrn=1", thing, namespace=name, at=NOW)
    assert (answer.outcome, bool(answer.doubts)) == (outcome, outcome == "unknown"), answer.doubts


def test_a_failed_note_is_named_even_if_it_is_all_that_we_have_of_someone(cases):
    result = cases.cli("check", "allergy", "--subject", "Maud Penhale", "--namespace", "an allergy")
    assert result.exit_code == 3
    assert "episode note-9 from ward failed extraction" in result.output


@pytest.mark.parametrize(("thing", "code"), [("codeine", 0), ("nickel", 1), ("codiene", 3), (" ", 2)])
def test_the_exit_code_is_the_answer_and_every_fact_is_shown(cases, thing, code):
    result = cases.cli(
        "check", "allergy", "--subject", "has_mrn=1", "--object", thing, "--namespace", "a misspelt allergy", "--json"
    )
    assert result.exit_code == code
    if code != 2:
        assert [fact["object"] for fact in json.loads(result.output)["facts"]] == ["codeine"]


@pytest.mark.parametrize(
    ("policy", "who", "namespace", "message"),
    [
        ("alergy", "has_mrn=1", "a denial", "Did you mean 'allergy'"),
        ("allergy", "Wren Ashbee", "a denial", "Did you mean 'Wren Ashby'"),
        ("allergy", "has_mrn=1", "a denail", "Did you mean 'a denial'"),
        ("allergy", WREN, "a denial", "fits 2 entities"),
        ("allergy", "has_mrn=3", "a denial", "No entity"),
        ("allergy", "has_mrn=1", None, "name one with --namespace"),
    ],
)
def test_a_slip_is_an_error_and_never_an_empty_answer(cases, policy, who, namespace, message):
    with pytest.raises(CitegraphError, match=message):
        cases.graph.check(policy, who, namespace=namespace)


def test_an_answer_cannot_be_mistaken_for_a_boolean(cases):
    with pytest.raises(TypeError, match="outcome"):
        bool(cases.graph.check("allergy", "has_mrn=1", namespace="a denial"))


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("sulfa", "sulpha drugs", True),
        ("egg", "eggs", True),
        ("fish", "shellfish", True),
        ("花生", "花生酱", True),
        ("cats", "oats", True),
        ("soy", "rye", False),
        ("latex", "lactose", False),
        ("peanut oil", "sesame oil", False),
    ],
)
def test_names_that_look_alike(one, other, alike):
    assert look_alike(one, other) == look_alike(other, one) == alike
