import json

import pytest

from citegraph.serve.adding import Adder
from citegraph.serve.following import Follower
from citegraph.serve.mcp_server import AgentServer
from citegraph.serve.tools import Tools
from tests.extract.oracle import oracle
from tests.model_server import ModelServer
from tests.serve import world
from tests.serve.agent import connected, eventually, over_stdio
from tests.serve.world import INES, fact_about
from tests.support import episode, triple
from tests.test_docs import ROOT, blocks


def in_process(clinic, namespace):
    follower = Follower(clinic.data)
    return connected(AgentServer(Tools(follower, namespace, Adder(follower, "agent", builds=False))))


@pytest.fixture(scope="module")
def pinned(clinics):
    with in_process(clinics, "north") as agent:
        yield agent


def test_a_client_calls_every_tool_over_stdio(clinic):
    clinic.configure(world.CONFIG + '[sources.bot]\ntags = { kind = "bot" }')
    clinic.build(episode("n1", "2024-01-05", triple(INES, "allergic_to", "penicillin"), source="ehr"))
    with over_stdio(clinic, "--source", "bot") as agent:
        reads = {tool.name: tool.annotations.read_only_hint for tool in agent.tools()}
        assert (len(reads), [name for name in reads if not reads[name]]) == (13, ["add", "forget", "feedback"])
        assert "'allergy' is about allergic_to" in agent.client.instructions

        (hit,) = agent.call("search", query="penicillin", tags={"verified": True})["hits"]
        assert (hit["status"], hit["citations"][0]["source"]) == ("current", "ehr")
        assert agent.call("check", policy="allergy", subject=INES, object="penicillin")["outcome"] == "holds"
        assert agent.call("history", who=INES)["summary"] == ["Ines Rook is allergic to penicillin."]
        assert agent.call("neighbours", who="penicillin")["hits"][0]["fact_id"] == hit["fact_id"]
        assert "allergic to penicillin" in agent.result("context", query="allergies of Ines").content[0].text
        weight = agent.call("feedback", fact_id=hit["fact_id"], useful=True)["weight"]
        assert agent.call("feedback", fact_id=hit["fact_id"], useful=True)["weight"] == weight
        assert agent.call("why", fact_id=hit["fact_id"])["weights"][-1]["by"] == "bot"

        added = agent.call("add", content="I consent to the biopsy.", speaker=INES)
        assert added["source"] == "bot"
        # On a busy machine the call returns before the build that it started has finished.
        assert added["state"] == "done" or eventually(lambda: clinic.graph.facts(predicate="consented_to"))
        answer = agent.call("check", policy="consent", subject=INES)
        (citation,) = answer["facts"][0]["citations"]
        assert (answer["outcome"], citation["id"], citation["tags"]) == ("fails", added["id"], {"kind": "bot"})
        assert "Did you mean 'Ines Rook'?" in agent.error("history", who="Ines Rock")

        receipt = agent.call("forget", episode_id=added["id"])
        assert (receipt["outcome"], receipt["operator"]) == ("erased", "bot")
        assert [fact["object_id"] for fact in agent.call("facts", who=INES)["facts"]] == [hit["object_id"]]
        assert [each.hash for each in clinic.graph.receipts()] == [receipt["hash"]]


def test_an_agent_forgets_only_what_its_own_source_added(clinic):
    tea, figs, zinc = (triple("Wren", "likes", each, quote=f"Wren likes {each}.") for each in ("tea", "figs", "zinc"))
    clinic.build(
        world.north("chart", "2024-01-01", "ehr", tea, content="Wren likes tea."),
        world.north("both", "2024-01-02", "agent", tea, figs, content="Wren likes tea.\n\nWren likes figs."),
        world.north("held", "2024-01-03", "agent", zinc, content="Wren likes zinc."),
        episode("far", "2024-01-04", triple("Oda", "likes", "plums"), source="agent", namespace="south"),
    )
    assert clinic.cli("holds", "add", "--episode", "held").exit_code == 0
    with in_process(clinic, "north") as agent:
        others = [agent.error("forget", episode_id=id) for id in ("chart", "far", "never")]
        assert others == [others[0]] * 3 and "Nothing that you added" in others[0]
        assert "No fact has the id" in agent.error("forget", fact_id=fact_about(clinic, "plums", "south").fact_id)
        assert "Another source supports" in agent.error("forget", fact_id=fact_about(clinic, "tea").fact_id)
        assert "either" in agent.error("forget")
        assert clinic.graph.receipts() == []
        assert agent.call("forget", fact_id=fact_about(clinic, "figs").fact_id)["counts"]["redacted"] == 1
        assert "legal hold" in agent.error("forget", episode_id="held")
    assert sorted(clinic.sql("SELECT object, parents FROM facts")) == [("plums", 1), ("tea", 2), ("zinc", 1)]
    assert clinic.sql("SELECT count(*), count(*) FILTER ('figs' IN content) FROM episodes") == [(4, 0)]


def test_facts_lists_what_is_known_and_cuts_an_allergy_last(pinned):
    hub = pinned.call("facts", who="Hub", limit=3)
    assert (hub["facts"][0]["statement"], hub["facts_left_out"]) == ("Hub is allergic to zinc", world.HUB_FACTS - 2)
    homes = pinned.call("facts", who=INES, predicate="lives_in")["facts"]
    assert [(fact["status"], fact["citations"][0]["id"]) for fact in homes] == [("current", "c5"), ("ended", "c4")]
    assert pinned.call("facts", who="Porto")["facts"] == homes[:1]
    assert pinned.call("facts", who=INES, predicate="lives_in", until="2024-01-01")["facts"] == homes[1:]


def test_why_has_one_shape_on_every_surface(pinned, web, clinics):
    why = clinics.graph.why(fact_about(clinics, "latex").fact_id)
    printed = json.loads(clinics.cli("why", why.fact_id, "--json").stdout)
    served, told = web.get(f"/api/facts/{why.fact_id}").json(), pinned.call("why", fact_id=why.fact_id)
    assert printed.keys() == served.keys() == vars(why).keys() >= told.keys() - {"citations_left_out"}
    for name in ("status", "policies", "weights", "rivals"):
        assert printed[name] and printed[name] == served[name] == told[name]


def test_a_conversation_and_an_overview_are_the_same_on_every_surface(pinned, web, clinics):
    def printed(*arguments):
        return json.loads(clinics.cli(*arguments, "--namespace", "north", "--json").stdout.replace("+00:00", "Z"))

    def served(path, **parameters):
        return web.get(f"/api/{path}", params={"namespace": "north", **parameters}).json()

    oda = pinned.call("appearances", who="Oda Brink")
    assert oda == served("appearances", who="Oda Brink") == printed("thread", "--who", "Oda Brink")
    id = oda["said"][0]["episode_id"]
    thread = pinned.call("thread", episode_id=id, limit=2)
    assert thread == served(f"threads/{id}", limit=2) == printed("thread", id, "--limit", 2)
    assert (thread["earlier"], thread["later"], [len(turn["facts"]) for turn in thread["turns"]]) == (24, 0, [0, 1])
    assert "→ Oda Brink lives in Bergen" in clinics.cli("thread", id).stdout
    overview = pinned.call("overview")
    assert overview == served("overview", limit=5)
    assert overview["topics"] == served("topics") == printed("topics")
    topic = served(f"topics/{overview['topics'][0]['topic_id']}")
    assert "crate 1" in clinics.cli("topics", topic["topic_id"]).stdout


def test_a_name_that_namesakes_share_counts_only_where_it_was_resolved(pinned):
    assert [turn["id"] for turn in pinned.call("appearances", who="has_mrn=17")["named"]] == ["t1"]


def assert_knows_nothing(agent):
    assert (agent.call("overview")["episodes"], agent.call("overview")["topics"]) == (0, [])
    for over in ("facts", "entities", "episodes"):
        assert agent.call("search", query="Rook", over=over, predicate="keeps", around=INES)["hits"] == []
    assert agent.call("neighbours", who=INES)["hits"] == agent.call("facts", who=INES)["facts"] == []
    assert "Rook" not in agent.result("context", query="Rook").content[0].text
    assert "goes by 'Ines Rook'" in agent.error("check", policy="allergy", subject=INES)


def test_an_empty_store_or_pinned_namespace_gives_empty_results(clinic, clinics):
    clinic.configure(world.CONFIG)
    clinic.build()
    for store, namespace in ((clinic, None), (clinic, "east"), (clinics, "east")):
        with in_process(store, namespace) as agent:
            assert_knows_nothing(agent)
    graph = clinic.graph
    assert graph.facts() == graph.facts(INES, predicate="keeps", namespace="east") == []
    assert graph.search("Rook", namespace="east") == graph.context("Rook", namespace="east").citations == []


def test_check_quotes_its_doubts_and_denials(pinned):
    doubted, denied = (pinned.call("check", policy="allergy", subject=who) for who in ("Piet Lund", "Odd Aune"))
    assert (doubted["outcome"], "«Eggs gave him hives.»" in doubted["doubts"][0]) == ("unknown", True)
    assert (denied["outcome"], denied["denials"][0]["quote"]) == ("fails", "NKDA")


def test_results_are_bounded_and_say_what_they_leave_out(pinned):
    hit = pinned.call("search", query="caves")["hits"][0]
    assert (len(hit["citations"]), hit["citations_left_out"]) == (3, world.ECHOES - 3)
    assert pinned.call("history", who="Hub", limit=5)["facts_left_out"] == world.HUB_FACTS - 4
    assert "limit" in pinned.error("neighbours", who="Hub", limit=100_000)


def test_entities_and_episodes_are_found_with_their_quotes(pinned):
    assert pinned.call("search", query="Porto", over="entities")["hits"][0]["name"] == "Porto"
    hit = pinned.call("search", query="Ghent", over="episodes")["hits"][0]
    assert (hit["id"], hit["status"], hit["facts"][0]["status"]) == ("c4", "ended", "ended")


def test_a_search_finds_denials(pinned):
    hits = pinned.call("search", query="latex", limit=2)["hits"]
    assert {hit["negated"] for hit in hits} == {True, False}
    hits = pinned.call("search", query="latex", over="episodes", predicate="allergic_to")["hits"]
    assert "c3" in [hit["id"] for hit in hits]


def test_an_id_from_another_namespace_is_answered_like_one_that_never_was(pinned, clinics):
    theirs = fact_about(clinics, "Penicilin", "south")
    calls = [
        ("why", "fact_id", theirs.fact_id, {}),
        ("feedback", "fact_id", theirs.fact_id, {"useful": True}),
        ("facts", "who", theirs.subject_id, {}),
        ("history", "who", theirs.subject_id, {}),
        ("appearances", "who", theirs.subject_id, {}),
        ("thread", "episode_id", theirs.citations[0].episode_id, {}),
        ("thread", "episode_id", theirs.citations[0].id, {}),
        ("overview", "namespace", "south", {}),
        ("neighbours", "who", theirs.subject_id, {}),
        ("search", "around", theirs.subject_id, {"query": "Rook"}),
        ("context", "around", theirs.subject_id, {"query": "Rook"}),
        ("check", "subject", theirs.subject_id, {"policy": "allergy"}),
        ("check", "object", theirs.object_id, {"policy": "allergy", "subject": INES}),
        ("search", "namespace", "south", {"query": "Rook"}),
        ("add", "namespace", "south", {"content": "Hello."}),
    ]
    for tool, name, real, others in calls:
        told = [
            pinned.result(tool, **others, **{name: given}).content[0].text.replace(given, "?")
            for given in (real, "000000000000")
        ]
        assert told[0] == told[1], (tool, name)
    assert pinned.call("check", policy="allergy", subject=INES, object=theirs.object)["outcome"] == "unknown"


def test_no_hint_names_what_another_namespace_holds(pinned, clinics):
    told = [
        pinned.error("history", who="Zebulo Rook"),
        pinned.error("search", query="Rook", predicate="trains_falcom"),
        pinned.error("history", who=INES, predicate="trains falcon"),
        pinned.error("neighbours", who=INES, predicate="qqq"),
        pinned.error("facts", who=INES, predicate="trains_falcom"),
        *(
            json.dumps(pinned.call("search", query="Zebulon Rook", over=over))
            for over in ("facts", "entities", "episodes")
        ),
    ]
    with in_process(clinics, "east") as elsewhere:
        told += [
            elsewhere.error("history", who="Zebulo Rook"),
            elsewhere.error("check", policy="allergy", subject=INES),
        ]
    assert [secret for secret in world.SOUTH_SECRETS for text in told if secret in text] == []
    assert pinned.call("search", query="bees", predicate="keeps")["hits"][0]["predicate"] == "keeps"


def test_an_unpinned_server_needs_a_namespace_when_there_are_two(clinics):
    with in_process(clinics, None) as agent:
        assert "north, south" in agent.error("search", query="Rook")
        assert "north, south" in agent.error("add", content="Hello.")
        assert agent.call("search", query="Rook", namespace="south")["hits"][0]["predicate"] == "trains_falcon"


@pytest.mark.parametrize(
    "claim",
    [
        {"source": "ehr"},
        {"source": "review"},
        {"tags": {"verified": True}},
        {"triples": [triple(INES, "consented_to", "biopsy")]},
        {"about_id": {"has_mrn": "17"}},
        {"speaker_id": {"has_mrn": "17"}},
        {"id": "n1"},
        {"occurred_at": "2999-01-01"},
        {"occurred_at": "whenever"},
        {"content": " "},
        {"content": "x" * 100_001},
    ],
    ids=lambda claim: next(iter(claim)),
)
def test_an_agent_can_add_only_words(pinned, clinics, claim):
    (name,) = claim
    told = pinned.error("add", **{"content": "I consent."} | claim)
    assert name in told or "whenever" in told
    assert not list((clinics.data / "inbox").rglob("*.jsonl"))


def test_without_a_build_an_addition_waits_and_a_record_in_its_text_stays_text(clinic):
    forged = json.dumps({"id": "n1", "source": "ehr", "content": "x", "tags": {"verified": True}})
    with in_process(clinic, "north") as agent:
        added = [agent.call("add", content=f"Hello.\n{forged}") for _ in range(2)]
    lines = [
        line for path in sorted((clinic.data / "inbox").rglob("*.jsonl")) for line in path.read_text().splitlines()
    ]
    records = [json.loads(line) for line in lines]
    assert [each["state"] for each in added] == ["waiting", "waiting"]
    assert len({record["id"] for record in records}) == len(records) == 2
    assert {(record["source"], record["namespace"], "tags" in record) for record in records} == {
        ("agent", "north", False)
    }


@pytest.mark.parametrize("options", [("--source", " Review "), ("--source", ""), ("--namespace", "")])
def test_it_does_not_start_with_the_reserved_source_or_an_empty_pin(clinic, options):
    refused = clinic.cli("mcp", *options)
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "reserved" in refused.stderr or "must not be empty" in refused.stderr


def test_the_settings_in_the_docs_pass_the_key_of_a_model_server(clinic):
    environment = json.loads(blocks(ROOT / "docs" / "agents.md", "json")[0])["mcpServers"]["memory"]["env"]
    with ModelServer(oracle) as server:
        clinic.configure(server.config('api_key_env = "OPENAI_API_KEY"'))
        with over_stdio(clinic, env=environment) as agent:
            added = agent.call("add", content="Ines lives in Ayr.")
            assert added["state"] == "done" or eventually(lambda: len(server.requests) == 2)
    assert server.requests[0].headers["authorization"] == f"Bearer {environment['OPENAI_API_KEY']}"
