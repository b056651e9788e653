import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citegraph.index.terms import query_terms, terms
from tests.support import episode

_TEXTS = {
    "chinese": "周明轩搬到了白鹭村。",
    "korean": "박서윤은 통영에서 일합니다.",
    "japanese": "さくらさんはコーヒーが好きです",
    "accents": unicodedata.normalize("NFD", "🎻Renée Sørli\r\nwent to Łomża🎻"),
    "hindi": "मीरा दिल्ली में रहती है",
    "russian": "Она гордится Казанью, а работала в Тамбове.",
    "greek": "Οι δρόμοι της Πάτρας",
    "arabic": "سافرت إلى المدينة بالقطار ومعي البرتقال",
    "hebrew": "היא עובדת בנתניה ובירושלים",
    "english": "The IT desk's printers were jamming.",
}


def test_each_script_is_found_by_part_of_its_text(clinic):
    clinic.build(*(episode(name, "2024-01-01", content=text) for name, text in _TEXTS.items()))
    queries = {
        "chinese": ["周明轩", "白鹭村在哪里", "村"],
        "korean": ["박서윤", "통영", unicodedata.normalize("NFD", "통영")],
        "japanese": ["コーヒー", "ｺｰﾋｰ"],
        "accents": ["Renée", "renee", "SORLI", "lomza", "🎻", "went"],
        "hindi": ["दिल्ली"],
        "russian": ["Казань", "Тамбов", "работать"],
        "greek": ["Πάτρα", "δρόμος"],
        "arabic": ["مدينة", "قطار", "القطار", "برتقال"],
        "hebrew": ["נתניה", "ירושלים", "לירושלים"],
        "english": ["printer jams", "desk", "IT", "the"],
    }
    graph = clinic.graph
    for name, each in queries.items():
        for query in each:
            assert [(hit.id, hit.text) for hit in graph.search(query, "episodes")] == [(name, _TEXTS[name])], query


@pytest.mark.parametrize(
    ("query", "expected"),
    [("What is Ida's job?", ["ida", "job"]), ("vitamin A", ["vitamin", "a"]), ("the who", ["the", "who"])],
)
def test_function_words_go_unless_they_are_the_point(query, expected):
    assert query_terms(query) == expected


@given(st.text(), st.text())
def test_a_space_always_parts_terms(one, other):
    assert terms(f"{one} {other}") == terms(one) + terms(other)
