import random

import pytest

from tests.support import Clinic, episode, triple

ALLERGY = triple("Ida Roy", "allergic_to", "latex")
TOWN = triple("Ida Roy", "lives_in", "Selby")
SHORT = "Ida Roy reacts to latex, so use nitrile gloves."


def prose(seed, words=400):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("aeilnorst", k=rng.randint(3, 8))) for _ in range(words))


def forwarded(text, by):
    quoted = "\n".join(f"> {line}" for line in text.splitlines())
    return f"See below, from {by}.\n\n----- Forwarded message -----\nFrom: {by}\nSubject: gloves\n\n{quoted}\n\n{by}"


def chain(text):
    texts = [text]
    for by in ("Kit", "Omar", "Sun", "Pia", "Lev"):
        texts.append(forwarded(texts[-1], by))
    return [{"content": each} for each in texts]


def turn(role, *triples, thread="t"):
    return {"triples": triples, "thread": thread, "tags": {"role": role}}


SAME_MOMENT = {"content": SHORT, "speaker": "Kit", "occurred_at": "2025-01-01T09:30:00Z"}
CASES = {
    "a short mail forwarded five times": (chain(SHORT), 1),
    "a long mail forwarded five times": (chain(prose(1)), 1),
    "forwards without their original": (chain(SHORT)[1:], 1),
    "a forward on one line": ([{"content": SHORT}, {"content": f"Fwd: {SHORT}"}], 1),
    "a long text, lightly edited": ([{"content": prose(1)}, {"content": f"As discussed. {prose(1)} Regards"}], 1),
    "two long texts": ([{"content": prose(1)}, {"content": prose(2)}], 2),
    "a long text of one word": ([{"content": "ha " * 2000}, {"content": prose(2)}], 2),
    "one form, about two people": ([{"content": prose(1), "about": name} for name in ("Ida Roy", "Ned Roy")], 2),
    "one short sentence, written twice": ([{"content": SHORT}, {"content": SHORT}], 2),
    "one turn, exported twice": ([SAME_MOMENT, SAME_MOMENT | {"source": "backup"}], 1),
    "an echo": ([turn("user", ALLERGY), turn("assistant", ALLERGY)], 1),
    "an echo of two turns": ([turn("user", TOWN), turn("user", ALLERGY), turn("assistant", TOWN, ALLERGY)], 1),
    "two users": ([turn("user", ALLERGY), turn("user", ALLERGY)], 2),
}


def episodes(records, **common):
    return [episode(f"e{day}", f"2025-01-{day:02}", ALLERGY) | each | common for day, each in enumerate(records, 1)]


def counts(clinic, namespace="default"):
    query = "SELECT parents, independent_sources FROM facts WHERE namespace = ? AND object = 'latex'"
    return clinic.sql(query, namespace)[0]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("copies"))
    clinic.build(*(each for case, (records, _) in CASES.items() for each in episodes(records, namespace=case)))
    return clinic


@pytest.mark.parametrize("case", CASES)
def test_every_copy_is_cited_and_counts_once(graph, case):
    records, independent = CASES[case]
    assert counts(graph, case) == (sum(ALLERGY in each.get("triples", [ALLERGY]) for each in records), independent)


def test_copies_stay_in_their_namespace(graph):
    crossing = """FROM copies JOIN episodes AS own USING (episode_id)
        JOIN episodes AS first ON first.episode_id = original_id WHERE own.namespace <> first.namespace"""
    assert graph.sql(crossing) == []


def test_erasing_the_original_takes_its_fingerprint_and_promotes_a_copy(clinic):
    clinic.build(*episodes(chain(prose(1))[:3]))
    clinic.erase(episodes=["e1"])
    assert counts(clinic) == (2, 1)
    assert clinic.sql("SELECT DISTINCT id FROM copies JOIN episodes ON episodes.episode_id = original_id") == [("e2",)]
    with clinic.store.session() as session:
        assert session.manifest.rows("fingerprints") == 2
