"""A value ends another only if it is a real rival."""

import pytest

from citegraph.review.decisions import settle
from tests.support import Clinic, episode, triple

ENDS, BOTH_HOLD, DISPUTED = ["ended", "current"], ["current", "current"], ["disputed", "disputed"]
CONFIG = """
[predicates]
born_in = { unchanging = true, object_type = "Location" }
founded_on = { unchanging = true }
based_in = { single_valued = true }
"""
# In either order.
PAIRS = [
    *(("lives_in", town, area, BOTH_HOLD) for town, area in [
        ("Bristol", "England"), ("Hull", "the UK"), ("München", "Bavaria"), ("Austin, TX", "Texas"),
        ("Toronto", "Ontario"), ("Wales", "Britain"), ("Chelmsford", "Essex"), ("Seattle", "USA"),
    ]),
    *(("lives_in", one, other, DISPUTED) for one, other in [
        ("Quillby", "Norway"), ("Bradford", "Yorkshire"), ("Plymouth", "Devon"), ("Lyon", "Europe"),
        ("Camden Town", "London"), ("Brooklyn", "NYC"), ("Bombay", "Mumbai"), ("Quillby", "Upper Quillby"),
        ("Portland, Maine", "Portland, Oregon"), ("Oakland", "the Bay Area"), ("Quillby", "Leeds"),
        ("Quillby", "Denver"), ("Headingley", "Leeds"),
    ]),
    *(("lives_in", one, other, ENDS) for one, other in [
        ("Bristol", "France"), ("England", "Scotland"), ("Glasgow", "England"), ("York", "New York"),
        ("Quillby", "Bude"), ("Bude", "Leeds"), ("Derby", "Denver"),
        ("Quillby", "Marlstow"), ("Seattle", "Texas"), ("Spain", "Italy"),
    ]),
    ("based_in", "Turin", "Italy", BOTH_HOLD),
    ("works_at", "Orrin Mills Ltd", "Pellam Mills", ENDS),
    ("works_at", "Orrin Paper Mills", "OPM", DISPUTED),
    ("works_at", "Orrin Paper Mills", "Orrin", DISPUTED),
    ("lives_at", "4 Mill Rd", "4 Mill Road, Ayr", DISPUTED),
    ("lives_at", "4 Mill Road", "41 Mill Road", ENDS),
    ("born_in", "Ayr", "Bude", DISPUTED),
    ("born_in", "Glasgow", "Scotland", BOTH_HOLD),
    ("founded_on", "2 June 1971", "2 June 1972", DISPUTED),
    ("founded_on", "02/06/1971", "06/02/1971", DISPUTED),
    ("founded_on", "1971-06-02", "1971-02-06", DISPUTED),
    *(("founded_on", "2 June 1971", same, BOTH_HOLD) for same in ("1971-06-02", "02/06/1971", "6/2/71", "1971")),
]  # fmt: skip
# What follows a job at Orrin.
JOBS = [
    ("Wren works for Ivo Marsh.", {"object": "Ivo Marsh", "object_type": "Person"}, BOTH_HOLD),
    ("Wren works on Pellam.", {"object_type": "Project"}, DISPUTED),
    ("Wren works at Pellam.", {"object_type": "Company"}, ENDS),
    ("Wren works at Pellam.", {"invalid_at": "2024-02-10"}, ["current", "ended"]),
    ("Wren works at Pellam.", {"invalid_at": "2025-02-10"}, ["ended", "ended"]),
    ("I'm working at Pellam tonight.", {}, DISPUTED),
    ("I'm working at Pellam.", {}, DISPUTED),
    ("I work at Pellam until 6pm.", {}, DISPUTED),
    ("I'm working at Pellam right now.", {}, DISPUTED),
    ("I'm working at Pellam these days.", {}, ENDS),
    ("Wren also works at Pellam.", {}, DISPUTED),
    ("Wren is the treasurer of Pellam.", {}, DISPUTED),
    ("Wren is the new treasurer of Pellam.", {}, ENDS),
    ("Wren is employed at Pellam. She also lives in Ayr.", {}, ENDS),
    ("I joined Pellam today.", {}, ENDS),
]
# What follows a home in Glasgow.
MOVES = [("Wren moved to Quillby.", {}), ("Wren lives in Quillby now.", {}), ("Quillby", {"valid_at": "2024-02-01"})]


def in_turn(namespace, first, second, content=None):
    return [
        episode("1", "2024-01-05", first, namespace=namespace),
        episode("2", "2024-02-05", second, namespace=namespace, content=content),
    ]


@pytest.fixture(scope="module")
def statuses(tmp_path_factory):
    records = []
    for predicate, one, other, _ in PAIRS:
        for a, b in ((one, other), (other, one)):
            records += in_turn(f"{predicate} {a} {b}", triple("Wren", predicate, a), triple("Wren", predicate, b))
    for text, more, _ in JOBS:
        second = triple("Wren", "works_at", "Pellam") | more
        records += in_turn(f"{text} {more}", triple("Wren", "works_at", "Orrin"), second, text)
    for text, more in MOVES:
        homes = triple("Wren", "lives_in", "Glasgow"), triple("Wren", "lives_in", "Quillby", **more)
        records += in_turn(text, *homes, text)
    clubs = [("Ayr United B", "2020-01-01"), ("Ayr United", "2022-01-01")]
    records += in_turn("clubs", *(triple("Wren", "works_at", club, valid_at=day) for club, day in clubs))
    for record in records:
        record["about"], record["about_id"] = "Wren", {"has_mrn": "17"}
    clinic = Clinic(tmp_path_factory.mktemp("rivals"), CONFIG)
    clinic.build(*records)
    query = "SELECT namespace, list(status ORDER BY valid_at) FROM facts WHERE predicate <> 'has_mrn' GROUP BY 1"
    return dict(clinic.sql(query))


@pytest.mark.parametrize(("predicate", "one", "other", "expected"), PAIRS)
def test_a_name_that_may_cover_another_does_not_end_it(statuses, predicate, one, other, expected):
    assert statuses[f"{predicate} {one} {other}"] == statuses[f"{predicate} {other} {one}"] == expected


@pytest.mark.parametrize(("text", "more", "expected"), JOBS)
def test_only_a_lasting_value_of_the_right_kind_ends_another(statuses, text, more, expected):
    assert statuses[f"{text} {more}"] == expected


@pytest.mark.parametrize("text", [text for text, _ in MOVES])
def test_a_stated_move_to_an_unlisted_place_ends_a_city(statuses, text):
    assert statuses[text] == ENDS


def test_a_source_that_gives_alike_names_their_own_starts_means_two(statuses):
    assert statuses["clubs"] == ENDS


def test_a_settled_home_stays_undated_and_a_review_decides_a_doubt(clinic):
    homes = [episode(town, None, triple("Wren", "lives_in", town)) for town in ("Ayr", "Bude")]
    clinic.build(*homes, *in_turn(None, triple("Ivo", "works_at", "Orrin Mills"), triple("Ivo", "works_at", "OM")))
    for right in ("Bude", "Orrin Mills"):
        settle(clinic.store, clinic.graph.facts(object=right)[0].fact_id)
        clinic.publish()
    assert clinic.sql("SELECT object, status, valid_at IS NULL, held_from IS NULL FROM facts ORDER BY 1") == [
        ("Ayr", "ended", True, True),
        ("Bude", "current", True, True),
        ("OM", "ended", False, False),
        ("Orrin Mills", "current", False, False),
    ]
