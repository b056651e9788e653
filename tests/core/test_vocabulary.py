import pytest

from citegraph.core.config import Config, load_config
from citegraph.core.errors import CitegraphError

VOCABULARY = Config().vocabulary


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("PCN", "penicillin"),
        ("Penicillin V Potassium 250 MG Oral Tablet", "Penicillins"),
        ("Amoxicillin 500mg capsules", "Amoxil"),
        ("Acetaminophen 325 MG Oral Tablet [Tylenol]", "paracetamol"),
        ("sulpha drugs", "Sulfa"),
        ("groundnuts", "Peanut (substance)"),
        ("hydrocortisone 1% cream", "hydrocortisone"),
        ("strawberries", "strawberry"),
        ("tomatoes", "tomato"),
        ("TMP/SMX", "Bactrim DS"),
    ],
)
def test_synonyms(name, other):
    assert VOCABULARY.are_synonyms(name, other)
    assert VOCABULARY.synonyms(name) & VOCABULARY.synonyms(other)
    assert name.lower() in VOCABULARY.synonyms(name)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("amoxicillin", "penicillin"),
        ("Augmentin", "PCN"),
        ("Augmentin", "amoxicillin"),
        ("Keflex", "penicillin"),
        ("beta-lactams", "flucloxacillin"),
        ("an antibiotic", "doxycycline"),
        ("azlocillin", "ampicillin"),
        ("Advil", "aspirin"),
        ("NSAIDs", "naproxen sodium"),
        ("Septra", "sulfa"),
        ("Percocet", "paracetamol"),
        ("Tylenol #3", "Tylenol"),
        ("Tylenol PM", "Tylenol"),
        ("codeine", "morphine sulfate"),
        ("cashews", "tree nuts"),
        ("prawns", "lobster"),
        ("cheese", "milk"),
        ("the operation", "surgery"),
        ("oral surgery", "surgery"),
        ("appendectomy", "the operation"),
        ("penicillin and latex", "latex"),
    ],
)
def test_relatives_are_no_synonyms(name, other):
    assert VOCABULARY.are_related(name, other)
    assert VOCABULARY.are_related(other, name)
    assert VOCABULARY.related(name) & VOCABULARY.synonyms(other)
    assert not VOCABULARY.are_synonyms(name, other)
    assert not VOCABULARY.synonyms(name) & VOCABULARY.synonyms(other)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("latex", "penicillin"),
        ("erythromycin", "penicillin"),
        ("penicillamine", "penicillin"),
        ("oxycodone", "paracetamol"),
        ("morphine sulfate", "sulfa"),
        ("nystatin", "statins"),
        ("April", "lisinopril"),
        ("hydrocortisone cream", "dairy"),
        ("peanut butter", "milk"),
        ("salmon", "shrimp"),
        ("?", "!"),
    ],
)
def test_strangers(name, other):
    assert not VOCABULARY.are_related(name, other)
    assert not VOCABULARY.related(name) & VOCABULARY.synonyms(other)
    assert not VOCABULARY.related(other) & VOCABULARY.synonyms(name)


def test_kinds():
    kinds = {"Zosyn": "drug", "trandolapril": "drug", "medications": "drug", "Eggs": "food", "kiwi": "food"}
    kinds |= {"latex": None, "surgery": None, "zorbs": None, "eggs and codeine": None}
    assert {name: VOCABULARY.kind(name) for name in kinds} == kinds


def test_the_config_extends_it(tmp_path):
    (tmp_path / "citegraph.toml").write_text(
        """[vocabulary]
        synonyms = ["Ospamox = Amoxil", "newsletter = mailing list"]
        classes = { penicillins = ["Zorbex"], marketing = ["newsletter", "sales calls"] }
        ingredients = { satay = ["peanut"] }"""
    )
    vocabulary = load_config(tmp_path).vocabulary
    assert {"amoxicillin", "ospamox"} <= vocabulary.synonyms("Ospamox 250 mg")
    assert "zorbex" in vocabulary.related("ampicillin")
    assert "mailing list" in vocabulary.related("sales call")
    assert (vocabulary.kind("Zorbex"), vocabulary.kind("satay")) == ("drug", "food")
    assert VOCABULARY.synonyms("Ospamox") == {"ospamox"}


@pytest.mark.parametrize(("entry", "message"), [("a = ", "empty name"), ("*a*", "no stem")])
def test_a_bad_entry_is_named(tmp_path, entry, message):
    (tmp_path / "citegraph.toml").write_text(f'[vocabulary]\nsynonyms = ["{entry}"]')
    with pytest.raises(CitegraphError, match=f"vocabulary.synonyms.0: .*{message}"):
        load_config(tmp_path)
