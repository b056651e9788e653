import pytest

from citegraph.models.errors import EpisodeError


@pytest.mark.parametrize(
    "text",
    [
        "王小明对花生过敏。",
        "Je suis allergique aux noix.",
        "Ich wohne in Bonn.",
        "Vivo en Sevilla y trabajo en un banco.",
        "Мы живём в Казани.",
        "Asun Turussa ja olen allerginen pähkinöille.",
        "أنا أعمل في مستشفى كبير",
        "मैं दिल्ली में रहता हूँ",
    ],
)
def test_other_languages_are_reported(extract, text):
    with pytest.raises(EpisodeError, match="English"):
        extract(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok",
        "🙂",
        "王小明",
        "Ольга Иванова",
        "Ana de la Vega",
        "La Paz, El Alto, Los Andes",
        "17 | 4.5 | QX-9",
        "abd nt nd, bs+, rrr, ctab",
        "crème brûlée",
        "She said merci beaucoup and left.",
        "https://example.org/de/la/der",
    ],
)
def test_names_codes_and_shorthand_are_not_another_language(extract, text):
    assert extract(text) == []
