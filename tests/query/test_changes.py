import json

from tests.support import episode, triple

AYR, BUDE = triple("Wren", "lives_in", "Ayr"), triple("Wren", "lives_in", "Bude")
TEA, FIGS, CANOE = triple("Wren", "likes", "tea"), triple("Wren", "likes", "figs"), triple("Wren", "owns", "canoe")
RASH = triple("Wren", "allergic_to", "codeine")


def changes(clinic, **options):
    found = clinic.graph.changes(**options).changes
    return [(change.kind, change.statement, *(cause.id for cause in change.episodes)) for change in found]


def test_each_kind_of_change_names_its_episodes(clinic):
    clinic.build(episode("a", "2020-01-01", AYR, TEA, RASH, CANOE))
    assert clinic.graph.changes().since is None
    assert clinic.graph.changes().counts["added"] == 4
    clinic.build(
        episode("b", "2021-01-01", BUDE),
        episode("c", "2021-01-01", TEA, {**CANOE, "invalid_at": "2999-01-01"}),
        episode("d", "2021-01-01", {**RASH, "negated": True}),
    )
    assert changes(clinic) == [
        ("disputed", "Wren is allergic to codeine", "d"),
        ("disputed", "Wren is not allergic to codeine", "a"),
        ("ended", "Wren lives in Ayr", "b"),
        ("ending", "Wren owns canoe", "c"),
        ("added", "Wren is not allergic to codeine", "d"),
        ("added", "Wren lives in Bude", "b"),
        ("supported", "Wren likes tea", "c"),
        ("supported", "Wren owns canoe", "c"),
    ]
    assert "2 disputed, 1 ended, 1 ending, 2 added, 2 supported" in clinic.cli("changes", "--limit", 1).output
    assert len(json.loads(clinic.cli("changes", "--limit", 1, "--json").output)["changes"]) == 1


def test_a_revision_changes_only_what_it_says_differently(clinic):
    first = episode("a", "2020-01-01", AYR, TEA, CANOE)
    clinic.build(first, episode("b", "2020-01-01", TEA))
    clinic.build(episode("a", "2020-01-01", AYR, FIGS))
    assert changes(clinic) == [
        ("dropped", "Wren owns canoe", "a"),
        ("weakened", "Wren likes tea", "a"),
        ("added", "Wren likes figs", "a"),
    ]
    clinic.build(first)
    assert changes(clinic) == [
        ("dropped", "Wren likes figs", "a"),
        ("added", "Wren owns canoe", "a"),
        ("supported", "Wren likes tea", "a"),
    ]


def test_changes_outlast_a_republish_and_lose_what_is_erased(clinic):
    clinic.build(episode("a", "2020-01-01", AYR, CANOE), episode("z", "2020-01-01", TEA, namespace="south"))
    clinic.build(episode("a", "2020-01-01", AYR), episode("b", "2021-01-01", BUDE), episode("c", "2021-01-01", FIGS))
    before = changes(clinic, namespace="default")
    assert (len(before), changes(clinic, namespace="south")) == (4, [])

    clinic.configure("[sources.default]\nauthority = 2")
    clinic.build()
    assert changes(clinic, namespace="default") == before

    clinic.erase(episodes=["a", "b"])
    assert changes(clinic, namespace="default") == [("added", "Wren likes figs", "c")]


def test_nothing_has_changed_before_the_first_build(clinic):
    with clinic.store.session():
        pass
    assert clinic.graph.changes().changes == []
