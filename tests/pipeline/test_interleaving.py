"""Whatever is done, in whatever order, every reader and every table agrees with a whole build of the same store."""

import os
import random
from contextlib import suppress

import pytest

from citegraph.core.errors import CitegraphError
from citegraph.pipeline import planning, publish
from citegraph.review import decisions
from tests.pipeline.comparing import contents, differences, in_the_file, of_a_whole_build
from tests.support import episode, triple

NAMESPACES = ["north", "south", "east", "west", "Ida's"]
PEOPLE = ["Ida Roy", "I. Roy", "Ida Roi", "Tom Finch"]
CLAIMS = [("lives_in", "Ayr"), ("lives_in", "Bude"), ("likes", "rye"), ("consented_to", "biopsy")]
CONFIGS = ["[sources.chart]\nauthority = 2", "[sources.chat]\ntags = { kind = 'chat' }"]
ACTIONS = ["remember", "remember", "remember", "remember", "build", "decide", "configure", "erase", "empty", "vote"]


class World:
    def __init__(self, clinic, seed):
        self.clinic, self.rng, self.reader, self.count = clinic, random.Random(seed), clinic.graph, 0

    def notes(self, count, namespaces):
        rng = self.rng
        for _ in range(count):
            self.count += 1
            said = triple(rng.choice(PEOPLE), *rng.choice(CLAIMS), negated=rng.random() < 0.2)
            # Some ids come again, as revisions.
            id, day = f"e{rng.randrange(self.count)}", f"2024-01-{rng.randint(1, 28):02}"
            yield episode(id, day, said, namespace=rng.choice(namespaces), source=rng.choice(["chart", "chat"]))

    def any_of(self, query):
        return self.rng.choice(self.reader.sql(f"{query} ORDER BY ALL"))

    def any_fact(self):
        return self.any_of("SELECT namespace, statement, held_from, fact_id FROM facts")["fact_id"]

    def remember(self):
        self.clinic.graph.remember(list(self.notes(2, self.rng.sample(NAMESPACES, 1))))

    def build(self):
        self.clinic.build(*self.notes(5, self.rng.sample(NAMESPACES, 2)))

    def decide(self):
        """The decision waits in the store while another namespace is published."""
        decide = self.rng.choice([decisions.reject, decisions.settle])
        with suppress(CitegraphError):
            decide(self.clinic.store, self.any_fact(), operator="Vera")
        self.remember()
        self.clinic.publish()

    def configure(self):
        self.clinic.configure(self.rng.choice(CONFIGS))
        self.remember()

    def erase(self):
        self.clinic.erase(
            episodes=[self.any_of("SELECT namespace, source, id, episode_id FROM episodes")["episode_id"]]
        )

    def empty(self):
        self.clinic.erase(namespace=self.any_of("SELECT namespace FROM namespaces")["namespace"])

    def vote(self):
        self.reader.feedback(self.any_fact(), True, by="Vera")


@pytest.mark.parametrize("seed", range(int(os.environ.get("CITEGRAPH_SEEDS", "1"))))
def test_any_order_of_changes_gives_what_a_whole_build_does(clinic, monkeypatch, seed):
    monkeypatch.setattr(publish, "SMALL_STORE", 0)
    monkeypatch.setattr(publish, "MOST_RECENT_SHARE", 0.8)
    monkeypatch.setattr(planning, "SHARD_EPISODES", 30)
    world, was_recent = World(clinic, seed), False
    clinic.build(*world.notes(50, NAMESPACES))
    for action in world.rng.sample(ACTIONS, len(ACTIONS)):
        getattr(world, action)()
        expected, is_recent = of_a_whole_build(clinic), clinic.store.folder.recent.exists()
        assert differences(contents(world.reader.sql), expected) == {}, action
        if not is_recent:
            assert differences(in_the_file(clinic), expected) == {}, action
        assert not is_recent or action in ("remember", "vote", "configure")
        was_recent |= is_recent
        for [namespace] in map(dict.values, world.reader.sql("SELECT namespace FROM namespaces")):
            found = world.reader.search("Roy Finch Roi", "episodes", namespace, 100)
            own = world.reader.sql("SELECT episode_id FROM episodes WHERE namespace = ?", [namespace])
            assert {hit.episode_id for hit in found} == {row["episode_id"] for row in own}
    assert was_recent
