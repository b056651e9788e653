import random
import unicodedata

import pytest

from citegraph.core import database
from citegraph.core.names import define_name_key, name_key
from citegraph.erase.scan import find_text
from citegraph.index.terms import terms
from tests.support import Clinic, episode, triple

EQUAL = [
    ("Søren Lindqvist", "SOREN  LINDQVIST"),
    ("Jutta Weiß", "JUTTA WEISS"),
    ("Ηλίας Βλάχος", "ΗΛΙΑΣ ΒΛΑΧΟΣ"),
    ("Ｏｄａ　Ｌｕｎｄ", "oda lund"),
    ("Soﬁa Græme", "Sofia Graeme"),
    ("ｶﾞｸ ﾀﾅｶ", "ガク タナカ"),
    ("İlkay Işık", "ilkay isik"),
    ("Zoe\u0308 O’Neil", "Zoë O'Neil"),
    ("Пётр Ильин", "ПЕТР ИЛЬИН"),
    ("सुनील Gómez", "सुनील gomez"),
]
DIFFERENT = [("रमा", "राम"), ("सुनील", "सनल"), ("கலா", "கல"), ("ガク", "カク"), ("มีนา", "มนา"), ("10²", "102")]


@pytest.mark.parametrize(("name", "other"), EQUAL)
def test_spellings_of_one_name(name, other):
    assert name_key(name) == name_key(other)
    assert terms(name) == terms(other)


@pytest.mark.parametrize(("name", "other"), DIFFERENT)
def test_marks_that_tell_names_apart(name, other):
    assert name_key(name) != name_key(other)


def test_sql_and_python_agree():
    codes = [*range(1, 0x1100), *range(0x1E00, 0x3100), *range(0xFB00, 0xFFF0), *range(0x1D400, 0x1D800)]
    # DuckDB may know a later Unicode than Python does.
    characters = [chr(code) for code in codes if unicodedata.category(chr(code)) != "Cn" and code != 0x1680]
    texts = [*characters, "", *("".join(random.Random(seed).choices(characters, k=6)) for seed in range(500))]
    with database.connect() as db:
        define_name_key(db)
        keys = database.column(db, "SELECT name_key(text) FROM unnest(?) AS texts (text)", [texts])
    assert [(text, key) for text, key in zip(texts, keys, strict=True) if key != name_key(text)] == []


@pytest.fixture(scope="module")
def clinic_of_names(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("names"))
    said = [triple(name, "likes", "tea") for name, _ in EQUAL]
    clinic.build(*(episode(f"{index}", "2025-01-01", each) for index, each in enumerate(said)))
    return clinic


def test_look_up_takes_any_spelling(clinic_of_names):
    assert [clinic_of_names.graph.facts(other)[0].subject for _, other in EQUAL] == [name for name, _ in EQUAL]


@pytest.mark.parametrize(("text", "is_found"), [("ΗΛΙΑΣ ΒΛΑΧΟΣ", True), ("सनल", False)])
def test_verify_folds_alike(clinic_of_names, text, is_found):
    assert ("graph.duckdb" in find_text(clinic_of_names.store.folder, text)) == is_found
