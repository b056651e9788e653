import pytest

from citegraph.resolve.keys import define_keys


@pytest.mark.parametrize(
    ("family", "name", "form"),
    [
        ("person", "Weiß, Dr Jutta", "jutta weiß"),
        ("person", "Ηλίας Βλάχος", "ηλίας βλάχος"),
        ("person", "Lady Søren Græme Junior", "lady soren græme jr"),
        ("organization", "The Ｔarn & Co., Ltd", "ｔarn"),
        ("location", "Straße - Süd", "straße - sud"),
    ],
)
def test_the_keys_of_decisions_are_those_of_format_1(clinic, family, name, form):
    with clinic.store.session() as session:
        define_keys(session)
        stored = session.value("SELECT opaque_id(concat_ws(chr(31), 'mention', 'r', ?, ?))", [family, form])
        assert session.value("SELECT mention_key('r', ?, ?)", [family, name]) == stored
