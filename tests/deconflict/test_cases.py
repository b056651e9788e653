"""Each way in which a fact ends, is disputed or lives on, by example."""

import time
from datetime import UTC, datetime
from itertools import chain, permutations

import pytest

from tests.deconflict.histories import build_with_reviews
from tests.support import Clinic, episode, triple

CONFIG = """
[sources]
chart = { authority = 3 }
[policies]
allergy = { predicate = "allergic_to", require = "any" }
consent = { predicate = "consented_to", require = "all" }
"""


def said(id, day, predicate, object, source="default", **more):
    return episode(id, day, triple("Wren", predicate, object, **more), source=source)


def chat(id, day, text):
    return {"id": id, "occurred_at": day, "content": text, "speaker": "Wren"}


SUPPLIED = {
    "opposed": [
        said("1", "2024-01-05", "likes", "Kestrel boots"),
        episode("2", "2024-04-05", triple("Wren", "returned", "Kestrel boots"), triple("Wren", "dislikes", "Kestrel")),
    ],
    "narrower": [said("1", "2024-01-05", "likes", "Kestrel"), said("2", "2024-04-05", "dislikes", "Kestrel boots")],
    "compatible": [
        said("1", "2024-01-05", "works_at", "Orrin"),
        said("2", "2024-02-05", "runs", "Orrin's choir"),
        said("3", "2024-03-05", "allergic_to", "codeine"),
        said("4", "2024-04-05", "allergic_to", "nickel"),
    ],
    "sold": [said("1", "2024-01-05", "owns", "tandem"), said("2", "2024-02-05", "owns", "tandem", negated=True)],
    "moved": [
        episode("1", "2024-01-05", triple("Wren", "lives_in", "Ayr", negated=True), triple("Wren", "lives_in", "Bude"))
    ],
    "outranked": [said("1", "2024-01-05", "lives_in", "Ayr", "chart"), said("2", "2024-02-05", "lives_in", "Bude")],
    "childhood": [
        said("1", "2019-06-01", "allergic_to", "codeine", "chart", negated=True),
        said("2", "2023-06-01", "allergic_to", "codeine", "chart", valid_at="1994-01-01"),
    ],
    "corrected": [
        said("1", "2019-06-01", "allergic_to", "codeine", "chart"),
        said("2", "2023-06-01", "allergic_to", "codeine", "chart", negated=True),
    ],
    "withdrawn": [
        said("1", "2025-01-02", "consented_to", "surgery", valid_at="2025-02-20"),
        said("2", "2025-01-15", "consented_to", "surgery", negated=True),
    ],
    "renewed": [
        said("1", "2025-01-01", "takes", "digoxin", valid_at="2025-01-01", invalid_at="2025-03-31"),
        said("2", "2025-02-10", "takes", "digoxin", invalid_at="2025-06-30"),
    ],
    "resumed": [
        said("1", "2024-01-01", "takes", "digoxin", invalid_at="2024-03-31"),
        said("2", "2024-09-01", "takes", "digoxin", invalid_at="2025-06-30"),
        said("3", None, "takes", "digoxin"),
    ],
    "spellings": [
        said(str(n), day, "visited", place)
        for n, (day, place) in enumerate(
            [("2023-08-09", "Ayr"), ("2023-08-09T07:30", "Bude"), ("2023-08-09T07:30+09:00", "Cork"), (None, "Deal")]
        )
    ],
    **{
        f"denied-{first}-{second}": [
            said("1", "2024-01-05", "allergic_to", "codeine", first),
            said("2", "2024-02-05", "allergic_to", "codeine", second, negated=True),
        ]
        for first, second in [("chat", "chart"), ("chart", "chat"), ("chat", "mail"), ("default", "default")]
    },
}
WRITTEN = {
    "opposed": [
        chat("1", "2024-01-05", "I love Kestrel boots."),
        chat("2", "2024-04-05", "I returned my Kestrel boots. I am unhappy with Kestrel."),
    ],
    "compatible": [
        chat("1", "2024-01-05", "Wren works at Orrin."),
        chat("2", "2024-02-05", "Wren runs Orrin's choir."),
        chat("3", "2024-03-05", "Wren is allergic to codeine."),
        chat("4", "2024-04-05", "Wren is allergic to nickel."),
    ],
    "sold": [chat("1", "2024-01-05", "Wren owns a bicycle."), chat("2", "2024-02-05", "Wren sold her bicycle.")],
    "moved": [chat("1", "2024-01-05", "Imogen moved from Ayr to Bude.")],
}


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def build(folder, cases):
    clinic = Clinic(folder, CONFIG)
    clinic.travel_to("2025-02-15")
    clinic.build(*({**each, "namespace": name} for name, episodes in cases.items() for each in episodes))
    return clinic.graph


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build(tmp_path_factory.mktemp("supplied"), SUPPLIED)


@pytest.fixture(scope="module", params=["supplied", "written"])
def either(request, graph, tmp_path_factory):
    return graph if request.param == "supplied" else build(tmp_path_factory.mktemp("written"), WRITTEN)


def statuses(graph, namespace, **filters):
    return [(f.predicate, f.object, f.status) for f in graph.facts(namespace=namespace, **filters) if not f.negated]


def test_a_later_dislike_of_the_brand_ends_a_liking_and_says_why(either):
    assert statuses(either, "opposed") == [
        ("dislikes", "Kestrel", "current"),
        ("likes", "Kestrel boots", "ended"),
        ("returned", "Kestrel boots", "current"),
    ]
    (liking,) = either.facts(namespace="opposed", predicate="likes")
    assert [(c.role, c.id, c.reason) for c in liking.citations] == [
        ("supports", "1", None),
        ("ends", "2", "a later statement opposes it"),
    ]
    assert liking.invalid_at == utc(2024, 4, 5)


def test_a_later_dislike_of_one_product_leaves_the_brand(graph):
    assert {status for *_, status in statuses(graph, "narrower")} == {"current"}


def test_facts_that_can_hold_together_do(either):
    found = statuses(either, "compatible")
    assert {"Orrin", "codeine", "nickel"} <= {object for _, object, _ in found}
    assert {status for *_, status in found} == {"current"}


def test_a_sale_ends_ownership(either):
    assert [status for *_, status in statuses(either, "sold", predicate="owns")] == ["ended"]


def test_a_move_leaves_only_the_new_town(either):
    assert statuses(either, "moved", at="2025-01-01") == [("lives_in", "Bude", "current")]


def test_a_return_is_a_third_fact_in_every_order_of_arrival(clinic):
    stays = [said(year, f"{year}-01-01", "lives_in", town) for year, town in (("2019", "Ayr"), ("2021", "Bude"))]
    stays.append(said("2023", "2023-01-01", "lives_in", "Ayr"))
    orders = list(permutations(stays))
    for turn in range(3):
        clinic.build(*({**order[turn], "namespace": str(n)} for n, order in enumerate(orders)))
    for n in range(len(orders)):
        assert [(f.object, f.valid_at, f.invalid_at) for f in clinic.graph.facts(namespace=str(n))] == [
            ("Ayr", utc(2019, 1, 1), utc(2021, 1, 1)),
            ("Bude", utc(2021, 1, 1), utc(2023, 1, 1)),
            ("Ayr", utc(2023, 1, 1), None),
        ]


def test_a_lesser_source_disputes_and_does_not_end(graph):
    assert statuses(graph, "outranked") == [("lives_in", "Ayr", "disputed"), ("lives_in", "Bude", "disputed")]


@pytest.mark.parametrize("namespace", [*(name for name in SUPPLIED if name.startswith("denied")), "childhood"])
def test_a_denied_allergy_is_disputed_and_still_warns(graph, namespace):
    assert statuses(graph, namespace) == [("allergic_to", "codeine", "disputed")]
    assert graph.check("allergy", "Wren", "codeine", namespace=namespace).outcome == "holds"


def test_a_source_may_end_an_allergy_of_its_own(graph):
    assert graph.check("allergy", "Wren", namespace="corrected").outcome == "fails"


def test_a_review_settles_what_came_before_it_and_a_new_reaction_warns_again(clinic):
    clinic.configure(CONFIG)
    review = said("3", "2024-03-05", "allergic_to", "codeine", "review", negated=True)
    build_with_reviews(clinic, *SUPPLIED["denied-chart-chat"], review)
    answer = clinic.graph.check("allergy", "Wren")
    assert answer.outcome == "fails"
    assert [c.reason for c in answer.facts[0].citations if c.role == "ends"] == ["a person settled it"]

    then = clinic.graph.why(answer.facts[0].fact_id, at="2024-02-20")
    assert (then.status, [c.id for c in then.citations if c.role == "disputes"]) == ("disputed", ["2"])

    clinic.build(said("4", None, "allergic_to", "codeine", "mail", valid_at="1994-01-01"))
    assert clinic.graph.check("allergy", "Wren").outcome == "holds"


def test_a_consent_withdrawn_before_it_starts_never_holds(graph):
    for day in ("2025-02-15", "2025-03-15"):
        assert graph.check("consent", "Wren", "surgery", namespace="withdrawn", at=day).outcome == "fails"


def test_a_renewal_is_one_fact_that_ends_by_the_clock(graph):
    (fact,) = graph.facts(namespace="renewed")
    assert fact.parents == 2
    assert [graph.why(fact.fact_id, at=day).status for day in ("2025-05-15", "2025-07-15")] == ["current", "ended"]
    assert graph.sql("FROM current_facts WHERE namespace = 'renewed'") == []


def test_a_new_course_puts_the_end_of_the_last_behind_it(graph):
    assert [graph.why(f.fact_id, at="2025-02-15").status for f in graph.facts(namespace="resumed")] == [
        "ended",
        "current",
    ]


def test_a_time_with_no_offset_is_utc_and_an_undated_record_stays_undated(graph):
    assert {fact.object: fact.valid_at for fact in graph.facts(namespace="spellings")} == {
        "Ayr": utc(2023, 8, 9),
        "Bude": utc(2023, 8, 9, 7, 30),
        "Cork": utc(2023, 8, 8, 22, 30),
        "Deal": None,
    }


def test_yesterday_is_the_day_before_the_message_in_any_time_zone(clinic, monkeypatch):
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "Pacific/Honolulu")
            time.tzset()
            clinic.build(chat("1", "2018-07-20", "I joined Orrin yesterday."))
    finally:
        time.tzset()
    assert clinic.sql("SELECT object, valid_at FROM facts") == [("Orrin", utc(2018, 7, 19))]


def test_a_stored_verdict_pairs_triples_that_no_rule_does(clinic):
    clinic.build(said("1", "2024-01-05", "follows_diet", "vegan"), said("2", "2024-02-05", "eats", "mackerel"))
    (one, other), episode_ids = zip(*clinic.sql("SELECT triple_id, episode_id FROM triples"), strict=True)
    with clinic.store.session() as session:
        verdict = {"triple_id": one, "other_id": other, "conflicts": True, "episode_ids": episode_ids}
        session.append_rows("conflict_verdicts", [verdict])
    clinic.publish()
    assert statuses(clinic.graph, None) == [("eats", "mackerel", "current"), ("follows_diet", "vegan", "ended")]
    reasons = {c.reason for c in chain(*(fact.citations for fact in clinic.graph.facts())) if c.role == "ends"}
    assert reasons == {"a model judged that the two contradict each other"}
