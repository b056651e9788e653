import json

import pytest

from tests.support import Clinic, episode, triple

LATEX = triple("Nia Holt", "allergic_to", "latex")
HULL, YORK = (triple("Nia Holt", "lives_in", town) for town in ("Hull", "York"))
CONSENT = triple("Nia Holt", "consents_to", "surgery")


def turn(speaker, *triples, thread="t", **more):
    return {"speaker": speaker, "triples": triples, "thread": thread, **more}


# Each case's turns, and the numbers of those that are cited in support of a fact.
CASES = {
    "programs": ([turn(role, LATEX) for role in ("system", "Developer", "tool", "function", "Assistant", "AI")], []),
    "a named tool": ([turn("lookup", LATEX, tags={"role": "tool"})], []),
    "a system repeats": ([turn("Nia Holt", LATEX), turn("System", LATEX)], [1]),
    "an echo": ([turn("Nia Holt", LATEX), turn("assistant", LATEX, HULL)], [1, 2]),
    "no thread": ([turn("user", LATEX, thread=None), turn("assistant", LATEX, thread=None)], [1, 2]),
    "another thread": ([turn("user", LATEX), turn("assistant", LATEX, thread="u")], [1]),
    "another person": ([turn("user", LATEX), turn("assistant", LATEX | {"subject": "Ben Holt"})], [1]),
    "a denial": ([turn("user", LATEX), turn("assistant", LATEX | {"negated": True})], [1]),
    "an invented end": ([turn("user", LATEX), turn("assistant", LATEX | {"invalid_at": "2025-02-01"})], [1]),
    "an old home": ([turn("user", HULL), turn("user", YORK), turn("assistant", HULL)], [1, 2]),
    "taken back": ([turn("user", CONSENT), turn("user", CONSENT | {"negated": True}), turn("ai", CONSENT)], [1, 2]),
    "people": ([turn("Ai", LATEX), turn("Kit Moor", HULL, tags={"role": "developer"})], [1, 2]),
}
CHAT = [
    {"role": "developer", "name": "setup", "content": "For instance: Pat Dummy works at Madeup Ltd."},
    {"role": "user", "name": "Nia Holt", "content": "I live in Hull. Tell me a tale."},
    {"role": "function", "name": "search", "content": "Rex Tool lives in Derby."},
    {"role": "assistant", "content": "Nia Holt lives in Hull. Wanda Fable is allergic to peanuts."},
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("roles"))
    (chat := clinic.files / "chat.json").write_text(json.dumps({"conversation_id": "c", "messages": CHAT}))
    records = [
        episode(str(day), f"2025-01-0{day}", namespace=case) | each
        for case, (turns, _) in CASES.items()
        for day, each in enumerate(turns, 1)
    ]
    clinic.build(*records, paths=[chat])
    return clinic


@pytest.mark.parametrize("case", CASES)
def test_a_program_is_cited_only_where_it_repeats_its_user(built, case):
    cited = """SELECT DISTINCT id::INT FROM citations JOIN episodes USING (episode_id)
        WHERE namespace = ? AND role = 'supports' ORDER BY 1"""
    assert [number for (number,) in built.sql(cited, case)] == CASES[case][1]


@pytest.mark.parametrize("namespace", ["default", "an echo", "no thread"])
def test_an_echo_is_one_source_with_its_user(built, namespace):
    facts = built.sql("SELECT subject, parents, independent_sources FROM facts WHERE namespace = ?", namespace)
    assert facts == [("Nia Holt", 2, 1)]


def test_every_turn_is_kept_with_its_role(built):
    turns = built.sql("SELECT speaker_role, extraction FROM episodes WHERE namespace = 'default' ORDER BY position")
    assert turns == [(role, "done") for role in ("system", "user", "tool", "assistant")]
