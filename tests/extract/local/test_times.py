from datetime import UTC, datetime

import pytest


def day(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("I joined Varn yesterday.", "2025-09-09", None),
        ("I joined Varn on Friday.", "2025-09-05", None),
        ("I joined Varn three weeks ago.", "2025-08-20", None),
        ("I joined Varn last week.", "2025-09-01", None),
        ("I moved to Hull last month.", "2025-08-01", None),
        ("I joined Varn ten months ago.", "2024-11-01", None),
        ("I quit Varn last year.", "2024-01-01", None),
        ("In 2017 I joined Varn.", "2017-01-01", None),
        ("I joined Varn on 14/02/2020.", "2020-02-14", None),
        ("I quit Varn in November.", "2024-11-01", None),
        ("I've worked at Varn since March.", "2025-03-01", None),
        ("I work at Varn until June.", None, "2026-06-01"),
        ("I worked at Varn from 2015 to 2019.", "2015-01-01", "2019-01-01"),
        ("I take digoxin from October to January.", "2025-10-01", "2026-01-01"),
        ("Effective Monday, I report to Ann Roe.", "2025-09-15", None),
        ("As of 1 March, I no longer work at Varn.", "2025-03-01", None),
        ("I joined Varn today.", None, None),
        ("I joined Varn last spring.", None, None),
        ("I joined Varn a few years ago.", None, None),
        ("I joined Varn on 03/04/2020.", None, None),
        ("I joined Varn on 31 February 2020.", None, None),
        ("I work at Varn on Friday.", None, None),
    ],
)
def test_dates(extract, text, start, end):
    [found] = extract(text, speaker="Sam")
    assert (found.valid_at, found.invalid_at) == (day(start), day(end))


def test_yesterday_is_reckoned_in_the_episodes_own_offset(extract):
    [found] = extract("I joined Varn yesterday.", speaker="Sam", said=datetime.fromisoformat("2019-07-02T01:00+09:00"))
    assert found.valid_at == day("2019-07-01")


def test_an_undated_episode_has_only_the_dates_that_it_spells_out(extract):
    found = extract("I joined Varn yesterday. I moved to Hull in 2017.", speaker="Sam", said=None)
    assert [one.valid_at for one in found] == [None, day("2017-01-01")]


def test_each_clause_keeps_its_own_date(extract):
    found = extract("I quit Varn in May and joined Teld in July.", speaker="Sam")
    assert [one.valid_at for one in found] == [day("2025-05-01"), day("2025-07-01")]
