import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citegraph.extract.spans import Text, fold


def found(text, words, **options):
    span = Text(text).find(words, **options)
    return span and text[span[0] : span[1]]


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("Joanna and Annabel", "Ann", None),
        ("Annabel met ANN today", "Ann", "ANN"),
        ("ANN met Ann", "Ann", "Ann"),
        ("Ann's cat", "Ann", "Ann"),
        ("room 170", "17", None),
        ("Rene\u0301e came", "Rene", None),
        ("Rene\u0301e came", "Ren\u00e9e", "Rene\u0301e"),
        ("Ren\u00e9e came", "Renee", None),
        ("an der Hauptstraße 5", "HAUPTSTRASSE", "Hauptstraße"),
        ("🙂 moved\r\n   to Graz", "moved to Graz", "moved\r\n   to Graz"),
        ("I’m Tove", "I'm Tove", "I’m Tove"),
        ("周明远在北京工作", "北京", "北京"),
        ("他在Nokia工作", "Nokia", "Nokia"),
        ("민수는 부산에 산다", "부산", "부산"),
        ("דנה גרה בחיפה", "חיפה", "חיפה"),
        ("Иванов пришёл", "Иван", None),
        ("anything", "  ", None),
    ],
)
def test_words_are_found_whole_and_as_written(text, words, expected):
    assert found(text, words) == expected


@pytest.mark.parametrize(("words", "is_found"), [("41-207", True), ("41", False), ("bo@x.org", False)])
def test_a_code_is_not_found_within_a_longer_one(words, is_found):
    assert bool(found("No. 41-207, jim.bo@x.org.", words, as_code=True)) == is_found


@given(st.lists(st.text("aÉñ林ß", min_size=1, max_size=4), min_size=1, max_size=6), st.data())
def test_any_run_of_words_is_found_however_it_is_respelt(words, data):
    text = unicodedata.normalize("NFD", "🙂 " + "\r\n".join(words))
    wanted = " ".join(words[data.draw(st.integers(0, len(words) - 1)) :]).upper()
    assert fold(found(text, wanted)) == fold(wanted)
