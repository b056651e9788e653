import pytest

from citegraph.extract.inflection import is_inflected_in
from tests.extract.oracle import asked, is_reading, proposal, verdicts


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Самара", "Я живу в Самаре"),
        ("Нижний Новгород", "переехал из Нижнего Новгорода"),
        ("Ольга Ветрова", "У Ольги Ветровой аллергия"),
        ("Павел", "письмо от Павла"),
        ("аспирин", "лечится аспирином"),
        ("Львів", "Я живу у Львові"),
        ("Київ", "Я живу в Києві"),
        ("Kraków", "Ola mieszka w Krakowie"),
        ("Warszawa", "Mieszkam w Warszawie"),
        ("Praha", "Bydlím v Praze"),
        ("Helsinki", "Asun Helsingissä"),
        ("Budapest", "Budapesten élek"),
        ("Νίκος", "το σπίτι του Νίκου"),
        ("أسبرين", "عندي حساسية من الأسبرين"),
        ("פניצילין", "אלרגית להפניצילין"),
    ],
)
def test_a_name_is_found_in_any_case(name, text):
    assert is_inflected_in(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Мария", "Марина живёт в Самаре"),
        ("Иван", "Иванов живёт в Самаре"),
        ("Самара", "Я живу в Саратове"),
        ("гипотиреоз", "лечится от гипертиреоза"),
        ("Ольга Ветрова", "Ольга и Нина Ветрова"),
        ("Paul", "Paula lives in Hull."),
        ("Ann", "Anna: latex"),
        ("Ida", "Ide takes insulin"),
        ("Mark", "Marta mieszka w Krakowie"),
        ("A-17", "Номер карты A-17а"),
    ],
)
def test_another_name_is_not(name, text):
    assert not is_inflected_in(name, text)


def test_the_forms_of_a_name_are_one_entity(clinic, server):
    def reading(request):
        text = asked(request)["text"]
        return {"triples": [proposal(text.split()[0], "lives_in", town, text) for town in ("Тула", "Тверь")]}

    server.handler = lambda request: reading(request) if is_reading(request) else verdicts(request)
    clinic.build({"content": "Ольга живёт в Туле"}, {"content": "Глеб переехал в Тулу"})
    assert clinic.sql("SELECT object, count(*), count(DISTINCT object_id) FROM facts GROUP BY ALL") == [("Тула", 2, 1)]
    assert clinic.sql("SELECT DISTINCT object FROM rejections") == [("Тверь",)]
