import pytest

from citegraph.extract.names import why_not_a_name


@pytest.mark.parametrize("words", ["SHE", "us", "Él", "ella", "她", "The patient", "My aunt", "the night nurse", "Mum"])
def test_words_that_would_join_strangers(words):
    assert why_not_a_name(words, is_person=True)


@pytest.mark.parametrize("words", ["Ella", "My Linh", "An Na", "He Jing", "Hermes", "Aunt Ida", "US"])
def test_names_that_resemble_them(words):
    assert why_not_a_name(words, is_person=True) is None


def test_a_thing_needs_no_proper_name():
    assert why_not_a_name("the night bus", is_person=False) is None
