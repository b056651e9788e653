"""What an agent adds disputes other sources, and overrules only its own."""

import pytest

from citegraph.deconflict.agents import new_agent_id
from tests.support import Clinic, episode, triple

CONFIG = """
[sources]
bot = { tags = { kind = "bot" } }
trusted = { authority = 1 }
lowly = { authority = 0 }
"""
AYR, BUDE = triple("Wren", "lives_in", "Ayr"), triple("Wren", "lives_in", "Bude")
CONSENT = triple("Wren", "consented_to", "surgery")
WITHDRAWAL, BLANKET = CONSENT | {"negated": True}, triple("Wren", "consented_to", "consent", negated=True)


def added(claim, source="bot"):
    return new_agent_id(), source, claim


def filed(claim, source="forms"):
    return None, source, claim


CASES = {
    "another's home": ([filed(AYR), added(BUDE)], ["disputed", "disputed"]),
    "a lowly source's": ([filed(AYR, "lowly"), added(BUDE)], ["disputed", "disputed"]),
    "another agent's": ([added(AYR, "helper"), added(BUDE)], ["disputed", "disputed"]),
    "with no source": ([filed(AYR, "default"), added(BUDE, "default")], ["disputed", "disputed"]),
    "by the source's name": ([filed(AYR), filed(BUDE, "agent")], ["disputed", "disputed"]),
    "its own": ([added(AYR), added(BUDE)], ["ended", "current"]),
    "its source's": ([filed(AYR, "bot"), added(BUDE)], ["ended", "current"]),
    "ranked": ([filed(AYR), added(BUDE, "trusted")], ["ended", "current"]),
    "overruled": ([added(AYR), filed(BUDE)], ["ended", "current"]),
    "withdrawn": ([filed(CONSENT), filed(WITHDRAWAL), added(CONSENT)], ["ended", "disputed"]),
    "all withdrawn": ([filed(CONSENT), filed(BLANKET), added(CONSENT)], ["ended", "disputed"]),
    "ranked low": ([filed(CONSENT), filed(BLANKET), added(CONSENT, "lowly")], ["ended", "disputed"]),
    "expired": (
        [filed(CONSENT | {"invalid_at": "2024-01-20"}), added(CONSENT | {"invalid_at": "2999-01-01"})],
        ["ended", "disputed"],
    ),
}


def records(said, **more):
    return [
        episode(id or f"e{month}", f"2024-0{month}-01", claim, source=source, **more)
        for month, (id, source, claim) in enumerate(said, 1)
    ]


@pytest.fixture(scope="module")
def statuses(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("agents"), CONFIG)
    clinic.build(*(record for name, (said, _) in CASES.items() for record in records(said, namespace=name)))
    return dict(clinic.sql("SELECT namespace, list(status ORDER BY valid_at) FROM facts WHERE NOT negated GROUP BY 1"))


@pytest.mark.parametrize("name", CASES)
def test_an_agent_overrules_only_its_own_source_unless_it_is_ranked(statuses, name):
    assert statuses[name] == CASES[name][1]


def test_an_agent_lapses_no_mark_until_it_is_ranked(clinic):
    clinic.travel_to("2024-03-01")
    clinic.build(*records([added(CONSENT), filed(WITHDRAWAL)]))
    clinic.erase(source="forms")
    clinic.travel_to("2024-05-01")
    clinic.build(episode(new_agent_id(), "2024-04-01", CONSENT, source="bot"))
    assert clinic.sql("SELECT status FROM facts ORDER BY valid_at") == [("ended",), ("disputed",)]
    clinic.configure("[sources.bot]\nauthority = 1")
    clinic.publish()
    assert clinic.sql("SELECT status FROM facts ORDER BY valid_at") == [("ended",), ("current",)]
