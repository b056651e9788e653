import json
import re
import stat

import networkx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rdflib import PROV, RDF, RDFS, Graph, Literal

from citegraph import CitegraphError
from citegraph.core.wording import printable
from citegraph.erase.requests import Request, file_request
from citegraph.erase.serve import serve
from citegraph.export import _WRITERS, export
from citegraph.export.markdown import inert
from citegraph.export.prov import CG
from citegraph.query import batches
from tests.support import Clinic, episode, triple

HOSTILE = '../../up [x](https://x.example) ![i](i.png) <img src=x> `a` **b** [[w]] 🙂 박\r\n# h\n- """ \\ \x1b \\"'
NORTH = {"namespace": "north"}
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("built"), "[sources.ehr]\ntags = { verified = true }")
    allergy = triple("Ines Rook", "allergic_to", "penicillin", quote="allergic to penicillin")
    odd = {"source": HOSTILE, "speaker": HOSTILE, "tags": {HOSTILE: HOSTILE}, "content": HOSTILE}
    report = clinic.build(
        episode("n1", "2024-01-05", allergy, content="🙂 She is allergic to penicillin.", source="ehr", **NORTH),
        episode("c1", "2024-02-01", allergy, content="I'm allergic to penicillin.", source="chat", **NORTH),
        episode("c2", "2023-01-01", triple("Ines Rook", "lives_in", "Ghent"), source="chat", **NORTH),
        episode("c3", "2024-04-01", triple("Ines Rook", "lives_in", "Porto"), source="chat", **NORTH),
        episode(HOSTILE, "2024-05-01", triple(HOSTILE, "likes", "www.x.example"), **odd, **NORTH),
        episode("s1", "2024-01-01", triple("Zebulon", "likes", "falcons"), namespace="south"),
    )
    assert not report.problems
    return clinic


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "_ENTITIES_A_BATCH", 2)


def logged(clinic):
    with clinic.store.session() as session:
        return session.rows("FROM exports ORDER BY exported_at")


def modes(*paths):
    return {stat.S_IMODE(path.stat().st_mode) for path in paths}


def test_prov_traces_each_fact_to_quotes_episodes_and_sources(built, tmp_path, small_batches):
    done = json.loads(built.cli("export", "prov", tmp_path / "g.ttl", "--namespace", "north", "--json").stdout)
    rdf = Graph().parse(tmp_path / "g.ttl")
    assert len(set(rdf.subjects(RDF.type, CG.Fact))) == done["facts"] == 4
    assert rdf.value(rdf.value(None, RDF.type, PROV.Bundle), CG.exportId) == Literal(done["export_id"])
    lineage = rdf.query(
        """SELECT ?source ?quote ?start WHERE {
            ?fact cg:predicate "allergic_to"; prov:wasDerivedFrom ?span .
            ?span prov:value ?quote; cg:start ?start; prov:wasQuotedFrom/prov:wasAttributedTo/rdfs:label ?source }"""
    )
    assert {tuple(value.toPython() for value in row) for row in lineage} == {
        ("ehr", "allergic to penicillin", 9),
        ("chat", "allergic to penicillin", 4),
    }
    ghent = rdf.value(None, RDFS.label, Literal("Ines Rook lives in Ghent"))
    ending = rdf.value(ghent, PROV.qualifiedInfluence)
    assert rdf.value(ending, PROV.hadRole) == CG.ends
    assert (ghent, PROV.wasDerivedFrom, rdf.value(ending, PROV.entity)) not in rdf
    assert (None, PROV.value, Literal(HOSTILE)) in rdf
    assert (None, CG.tag, Literal("verified=true")) in rdf
    assert "Zebulon" not in (tmp_path / "g.ttl").read_text()
    assert modes(tmp_path / "g.ttl") == {0o600}


def test_every_markdown_line_cites_a_source_and_every_link_is_ours(built, tmp_path, small_batches):
    folder = tmp_path / "pages"
    folder.mkdir()
    told = built.cli("export", "--format", "markdown", folder, "--namespace", "north").stdout
    export_id = logged(built)[-1]["export_id"]
    pages = list(folder.rglob("*.md"))
    assert export_id in told
    assert len(pages) == 1 + built.sql("SELECT count(*) FROM entities WHERE namespace = 'north'")[0][0]
    assert (modes(*pages), modes(folder, folder / "entities")) == ({0o600}, {0o700})
    for page in pages:
        text = page.read_text()
        assert re.fullmatch(r"index|[A-Za-z0-9]{12}", page.stem)
        assert export_id in text
        assert "Zebulon" not in text
        for line in filter(None, text.splitlines()):
            assert line.startswith("#") or export_id in line or re.search(r" \[(ehr|chat|`` \.\./).+\]$", line), line
        blocks = _MARKDOWN.parse(text)
        inline = [token for block in blocks for token in block.children or ()]
        assert sum(block.tag == "h1" for block in blocks) == 2
        assert {token.type for token in inline} <= {"text", "code_inline", "link_open", "link_close"}
        assert all((page.parent / token.attrs["href"]).is_file() for token in inline if token.type == "link_open")
    ines = next(text for page in pages if (text := page.read_text()).startswith("# Ines Rook"))
    assert re.search(r"- Ines Rook lives in Ghent \(ended, from 2023-01-01, until 2024-04-01;.*\[chat, c2\]\n", ines)
    assert re.search(r"  - ends: .*Porto.*\[chat, c3, 2024-04-01", ines)


@given(st.text("ab1 \n\t`*_~[]()<>!#-+.:/@&;\\|$=é\u2028", min_size=1, max_size=12))
@example("1. one")
@example("see www.x.example")
@example("me@x.example")
@example("https://x.example")
def test_any_text_is_read_back_as_itself(text):
    *opening, inline, _, _, _ = _MARKDOWN.parse(f"- {inert(text)} end")
    assert [block.tag for block in opening] == ["ul", "li", "p"]
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert "".join(token.content for token in inline.children).split() == [*printable(text).split(), "end"]
    assert not any(re.search(r"\w[.@]\w|://", token.content) for token in inline.children if token.type == "text")


def test_a_target_that_is_taken_or_in_the_data_folder_is_refused_and_not_logged(built, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "mine.md").write_text("mine")
    (tmp_path / "shortcut").symlink_to(built.data)
    before = logged(built)
    for format, target, cause in [
        ("prov", built.data / "g.ttl", "inside the data folder"),
        ("markdown", built.data / "inbox", "inside the data folder"),
        ("markdown", tmp_path / "shortcut" / "pages", "inside the data folder"),
        ("prov", tmp_path / "notes" / "mine.md", "already exists"),
        ("prov", tmp_path / "notes", "already exists"),
        ("markdown", tmp_path / "notes", "already exists"),
        ("markdown", tmp_path / "notes" / "mine.md", "already exists"),
        ("prov", tmp_path / "nowhere" / "g.ttl", "There is no folder"),
        ("markdwn", tmp_path / "pages", "Did you mean 'markdown'?"),
    ]:
        refused = built.cli("export", format, target, "--namespace", "north")
        assert (refused.exit_code, cause in refused.stderr) == (2, True), refused.output
    assert "2 namespaces" in built.cli("export", "prov", tmp_path / "g.ttl").stderr
    assert "a format and a target" in built.cli("export", tmp_path / "g.ttl").stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notes", "shortcut"]
    assert (tmp_path / "notes" / "mine.md").read_text() == "mine"
    assert logged(built) == before


def test_it_is_logged_before_it_is_written_and_a_failure_leaves_no_file(built, tmp_path, monkeypatch):
    def fill_the_disk(db, done, folder):
        assert logged(built)[-1]["export_id"] == done.export_id
        (folder / "half.md").write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setitem(_WRITERS, "markdown", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        export(built.store, "markdown", tmp_path / "Ines", namespace="north", operator="kim")
    assert list(tmp_path.iterdir()) == []
    entry = logged(built)[-1]
    assert (entry["format"], entry["namespace"], entry["operator"]) == ("markdown", "north", "kim")
    assert "Ines" not in str(entry)


def test_a_later_receipt_names_the_exports_that_hold_what_it_erased(clinic, tmp_path):
    clinic.build(
        episode("n1", "2024-01-01", triple("Oda", "owns", "Vexmarrow"), **NORTH),
        episode("n2", "2024-01-01", triple("Oda", "likes", "rain"), **NORTH),
        episode("s1", "2024-01-01", triple("Zebulon", "likes", "falcons"), namespace="south"),
    )
    north = export(clinic.store, "prov", tmp_path / "north.ttl", **NORTH)
    south = export(clinic.store, "markdown", tmp_path / "south", namespace="south")

    file_request(clinic.store.folder, Request.of(episodes=["n1"], **NORTH))
    serve(clinic.store)
    with pytest.raises(CitegraphError, match="An erasure is not yet published"):
        export(clinic.store, "prov", tmp_path / "meanwhile.ttl", **NORTH)
    (receipt,) = clinic.publish()

    beyond_reach = " ".join(receipt.beyond_reach)
    assert (north.export_id in beyond_reach, south.export_id in beyond_reach) == (True, False)
    export(clinic.store, "prov", tmp_path / "after.ttl", **NORTH)
    assert "Vexmarrow" in (tmp_path / "north.ttl").read_text()
    assert "Vexmarrow" not in (tmp_path / "after.ttl").read_text()


def test_graphml_has_an_edge_for_each_fact_and_keeps_text_as_text(built, tmp_path):
    assert built.cli("export", "graphml", tmp_path / "g.graphml", "--namespace", "north").exit_code == 0
    graph, facts = networkx.read_graphml(tmp_path / "g.graphml", force_multigraph=True), built.graph.facts(**NORTH)
    assert sorted(graph.edges) == sorted((fact.subject_id, fact.object_id, fact.fact_id) for fact in facts)
    edges = {graph.nodes[target]["label"]: data for _, target, data in graph.edges(data=True)}
    ghent, odd = edges["Ghent"], edges["www.x.example"]
    assert (ghent["label"], ghent["status"], ghent["negated"], ghent["parents"]) == ("lives_in", "ended", False, 1)
    assert (ghent["valid_at"], ghent["invalid_at"]) == ("2023-01-01T00:00:00+00:00", "2024-04-01T00:00:00+00:00")
    assert [json.loads(edges["penicillin"][key]) for key in ("sources", "source_ids")] == [
        ["chat", "ehr"],
        ["c1", "n1"],
    ]
    assert (json.loads(odd["source_ids"]), "<img src=x>" in odd["statement"]) == ([HOSTILE], True)
    assert logged(built)[-1]["export_id"] in (tmp_path / "g.graphml").read_text()


def test_graphml_names_topics_and_never_shows_a_denial_as_its_opposite(clinic, tmp_path):
    likes = [triple("Ines Rook", "likes", f"tune {number}", negated=not number) for number in range(6)]
    clinic.build(episode("e", None, *likes))
    export(clinic.store, "graphml", tmp_path / "g.graphml")
    graph = networkx.read_graphml(tmp_path / "g.graphml")
    found = {(label, graph.nodes[target].get("topic")) for _, target, label in graph.edges(data="label")}
    assert found == {("not_likes", None), ("likes", "Ines Rook · tune 1 · tune 2")}
