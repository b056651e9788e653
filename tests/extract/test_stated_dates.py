"""A model's date needs words in the quote."""

import pytest

from citegraph.core.dates import parse_time
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.stated_dates import with_stated_dates
from tests.extract.oracle import proposal, proposing

SAID = parse_time("2024-06-10T12:00")


def read(quote, start=None, end=None, *, content=None, said=SAID, protected=False):
    content, dates = content or quote, {"valid_at": start and parse_time(start), "invalid_at": end and parse_time(end)}
    triple = Candidate("Tove", "Person", "takes", "iron", "Thing", quote, content.index(quote), **dates)
    return with_stated_dates(triple, Passage("e", content, occurred_at=said), protected=protected)


@pytest.mark.parametrize(
    ("quote", "fitting", "invented"),
    [
        ("joined in 2019", "2019-01-01", "2020-01-01"),
        ("joined in March 2019", "2019-03-01", "2019-07-04"),
        ("since 03.11.2021", "2021-11-03", "2024-03-11"),
        ("since 11/3/21", "2021-11-03", "2022-01-01"),
        ("stopped in march", "2024-03-01", "2021-03-01"),
        ("since May", "2024-05-01", "2024-04-01"),
        ("on the 3rd", "2024-06-03", "2024-06-04"),
        ("moved yesterday", "2024-06-09", "2024-01-01"),
        ("for 3 years now", "2021-06-10", "2011-06-10"),
        ("two weeks ago", "2024-05-27", "2022-05-27"),
        ("seit gestern", "2024-06-09", "2023-06-09"),
        ("depuis février", "2024-02-01", "2024-01-01"),
        ("с марта 2020 года", "2020-03-01", "2022-03-01"),
        ("на прошлой неделе", "2024-06-03", "2020-06-03"),
        ("他2019年搬到这里", "2019-01-01", "2021-01-01"),
        ("先月引っ越した", "2024-05-01", "2021-01-01"),
        ("منذ ٢٠١٩", "2019-01-01", "2018-01-01"),
    ],
)
def test_a_start_is_kept_if_the_words_fit_it(quote, fitting, invented):
    assert (read(quote, fitting).valid_at, read(quote, invented).valid_at) == (parse_time(fitting), None)


@pytest.mark.parametrize(
    ("quote", "start"),
    [
        ("takes iron twice a day", "2024-06-08"),
        ("takes iron 2000 mg", "2000-01-01"),
        ("is 58 years old and takes iron", "2020-01-01"),
        ("may take iron", "2024-05-01"),
    ],
)
def test_a_dose_or_an_age_is_no_date(quote, start):
    assert read(quote, start).valid_at is None


@pytest.mark.parametrize(
    ("quote", "end", "is_kept", "ends_an_allergy"),
    [
        ("takes iron", "2024-01-01", False, False),
        ("takes iron", "2030-01-01", False, False),
        ("since 2019", "2019-12-31", False, False),
        ("for 3 years now", "2024-06-10", False, False),
        ("a rash last week", "2024-06-09", False, False),
        ("for 7 days", "2024-06-17", True, False),
        ("stopped in March for a rash", "2024-03-01", True, False),
        ("until 2019", "2020-01-01", True, True),
        ("from 2015 to 2019", "2019-12-31", True, True),
        ("2015–2019", "2019-01-01", True, True),
        ("from March to May", "2024-05-31", True, True),
        ("bis Ende Juli", "2024-07-31", True, True),
        ("8月まで", "2024-08-31", True, True),
    ],
)
def test_an_end_needs_words_that_end_something(quote, end, is_kept, ends_an_allergy):
    plain, allergy = (read(quote, end=end, protected=protected) for protected in (False, True))
    assert (bool(plain.invalid_at), bool(allergy.invalid_at), plain.unreadable_end) == (is_kept, ends_an_allergy, False)


def test_an_end_that_the_quote_stops_short_of_is_not_taken_for_none():
    contents = ["Tove consents until 1.7.2024.", "Until July, Tove consents.", "Open until July. Tove consents."]
    triples = [read("Tove consents", end="2024-07-01", content=content) for content in contents]
    assert [(triple.invalid_at, triple.unreadable_end) for triple in triples] == [(None, True)] * 2 + [(None, False)]


def test_an_undated_episode_gets_no_date_that_it_does_not_give():
    assert read("left in 2021, or last week", "2026-01-05", said=None).valid_at is None
    assert read("left in 2021", "2021-01-01", said=None).valid_at.year == 2021


def test_an_invented_end_closes_nothing(clinic, server):
    dates = {"valid_at": "2019-05-01", "invalid_at": "2023-02-01"}
    server.handler = proposing(
        proposal("Tove", "allergic_to", "latex", "Tove is allergic to latex", **dates),
        proposal("Tove", "takes", "iron", "takes iron", **dates),
        proposal("Tove", "works_at", "Brandt", "worked at Brandt from May 2019 to February 2023", **dates),
    )
    content = "Tove is allergic to latex and takes iron. She worked at Brandt from May 2019 to February 2023."
    clinic.build({"content": content, "occurred_at": "2024-06-10"})
    assert clinic.sql("SELECT DISTINCT object FROM triples WHERE valid_at IS NOT NULL") == [("Brandt",)]
    assert dict(clinic.sql("SELECT object, status FROM facts")) == {
        "Brandt": "ended",
        "iron": "current",
        "latex": "current",
    }
