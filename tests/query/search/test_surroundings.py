from datetime import date

import pytest

from citegraph.query.search.surroundings import named_period
from tests.support import Clinic, episode


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    turns = [
        ("ask", "spring", "2024-04-02", "Lev", "Which instrument are you learning?"),
        ("answer", "spring", "2024-04-02", "Mona", "The oboe, and it is a good deal harder than I had thought."),
        ("lev-hike", "summer", "2024-07-09", "Lev", "We hiked the ridge."),
        ("mona-hike", "winter", "2024-12-20", "Mona", "We hiked the gorge."),
        ("dated-hike", "year-end", "2025-03-01", "Noor", "We hiked it yesterday."),
    ]
    clinic = Clinic(tmp_path_factory.mktemp("chat"))
    clinic.build(
        *(
            episode(id, day, content=text, speaker=speaker, thread=thread, tags={"by": speaker})
            for id, thread, day, speaker, text in turns
        )
    )
    return lambda query, **choices: [hit.id for hit in clinic.graph.search(query, "episodes", **choices)]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("What instrument is Mona learning?", "answer"),
        ("Where did Mona hike?", "mona-hike"),
        ("Where did Lev hike?", "lev-hike"),
        ("Who hiked in July 2024?", "lev-hike"),
        ("Who hiked on 18 December 2024?", "mona-hike"),
        ("When did they hike?", "dated-hike"),
    ],
)
def test_the_turn_before_the_speaker_and_the_date_count(chat, query, best):
    assert chat(query)[0] == best


def test_a_word_finds_its_own_turn_first_and_stays_in_its_thread(chat):
    assert chat("instrument") == ["ask", "answer"]
    assert chat("instrument", routes=["bm25"]) == ["ask"]


def test_a_turn_that_is_filtered_out_lends_nothing(chat):
    assert chat("instrument", tags={"by": "Mona"}) == []


@pytest.mark.parametrize(
    ("query", "period"),
    [
        ("on 2024-02-29", (date(2024, 2, 29), date(2024, 3, 1))),
        ("March 3rd, 2021", (date(2021, 3, 3), date(2021, 3, 4))),
        ("the 3rd of Sept 2021", (date(2021, 9, 3), date(2021, 9, 4))),
        ("in december 2020", (date(2020, 12, 1), date(2021, 1, 1))),
        ("during 1999", (date(1999, 1, 1), date(2000, 1, 1))),
        ("room 2019", None),
        ("31 February 2020", None),
        ("form 2031-044", None),
    ],
)
def test_named_period(query, period):
    assert named_period(query) == period
