"""Servers that were running during an erasure."""

from pathlib import Path

import pytest

from citegraph.erase.scan import find_text
from tests.model_server import ModelServer
from tests.query.search.conftest import word_vectors
from tests.serve.agent import eventually, over_stdio
from tests.serve.conftest import serving
from tests.support import episode, triple

CANARY, TOKEN = "Vexmarrow", "a-token-of-some-length"


def processes_holding(path):
    """The ids of this test's child processes that have the file open, or a file that it replaced."""
    children = [pid for each in Path("/proc/self/task").glob("*/children") for pid in each.read_text().split()]
    return {pid: link for pid in children for fd in Path(f"/proc/{pid}/fd").iterdir() if path in (link := target(fd))}


def target(descriptor):
    try:
        return str(descriptor.readlink())
    except FileNotFoundError:
        return ""


@pytest.fixture
def with_vectors(clinic):
    with ModelServer(word_vectors) as server:
        clinic.configure(f'[search]\nmodel = "words"\nbase_url = "{server.base_url}"\n')
        yield


@pytest.mark.usefixtures("with_vectors")
@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="open files are read from /proc")
def test_both_let_go_of_the_old_file_while_idle_and_never_serve_the_erased_text(clinic):
    likes = [triple("Oda Lind", "likes", each) for each in ("figs", "jam", "tea")]  # Enough for a topic.
    clinic.build(
        episode("secret", "2024-02-01", triple("Oda Lind", "owns", CANARY), triple("Oda Lind", "lives_in", "Bruges")),
        episode("kept", "2024-01-01", triple("Oda Lind", "lives_in", "Turku"), *likes),
    )
    with clinic.graph as graph:
        (doomed,), (kept,) = graph.facts(object=CANARY), graph.facts(object="Turku")
        graph.feedback(doomed.fact_id, True, by=f"{CANARY} fan")
    kinds = ("facts", "entities", "episodes")
    paths = [
        "/",
        *(f"{path}?q=Oda+owns&over={over}" for over in kinds for path in ("/", "/api/search")),
        *(f"{prefix}/facts/{fact.fact_id}" for prefix in ("", "/api") for fact in (doomed, kept)),
        *(f"{prefix}/episodes/{doomed.citations[0].episode_id}" for prefix in ("", "/api")),
        *(f"/entities/{entity_id}" for entity_id in (doomed.subject_id, doomed.object_id)),
        *(f"/api/search?q=Oda+owns&over={over}&route=vector" for over in ("facts", "episodes")),
        "/api/history?who=Oda+Lind",
        "/api/context?q=Oda",
        *("/topics", "/api/overview", "/api/appearances?who=Oda+Lind"),
    ]
    calls = [
        *(("search", {"query": "Oda owns", "over": over}) for over in kinds),
        ("why", {"fact_id": doomed.fact_id}),
        ("history", {"who": "Oda Lind"}),
        ("history", {"who": CANARY[:-1]}),
        ("neighbours", {"who": "Oda Lind"}),
        ("context", {"query": "Oda"}),
    ]
    with serving(clinic, CITEGRAPH_TOKEN=TOKEN) as web, over_stdio(clinic) as agent:
        assert web.get("/").status_code == 401
        web.auth = ("", TOKEN)

        def everything():
            pages = [web.get(path).text for path in paths]
            return pages + [agent.result(tool, **arguments).content[0].text for tool, arguments in calls]

        assert agent.call("feedback", fact_id=doomed.fact_id, useful=True)["changes"][-2]["by"] == f"{CANARY} fan"
        assert all(CANARY in text for text in everything())
        assert all(CANARY in text for text in everything()), "and now from their caches"
        assert web.get("/", params={"q": CANARY}).status_code == 200
        assert len(processes_holding(str(clinic.data / "graph.duckdb"))) == 2

        receipt = clinic.erase(episodes=["secret"])
        assert eventually(lambda: not processes_holding(str(clinic.data / "graph.duckdb")))

        assert [text for text in everything() if CANARY in text or "Bruges" in text] == []
        assert "by a source that has since been erased" in web.get(f"/facts/{kept.fact_id}").text
        assert web.get(f"/facts/{doomed.fact_id}").status_code == 404
        (hit,) = web.get("/api/search?q=Oda&over=episodes&route=vector").json()
        assert hit["id"] == "kept"
        assert f"/facts/{kept.fact_id}" in (then := web.get("/?q=Turku&status=current&at=2024-01-01").text)
        assert "Disputed by a source" not in then
        assert receipt.hash in (page := web.get("/receipts").text)
        assert "chain intact" in page
    assert web.log == ""
    assert clinic.sql("FROM feedback") == []
    vectors = clinic.sql("SELECT kind, count(*) FROM search_vectors WHERE kind <> 'fact' GROUP BY 1 ORDER BY 1")
    assert vectors == [("entity", 5), ("passage", 1)]
    assert find_text(clinic.store.folder, CANARY) == []
