"""What becomes of open statements, whichever rules read them: a stand-in extractor proposes them here."""

import re

import pytest

from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError, NotFoundError
from citegraph.erase.scan import find_text
from citegraph.extract.interface import Candidate
from citegraph.extract.local.extractor import LocalExtractor
from citegraph.pipeline.judge import judge
from citegraph.serve.picture import draw_neighbourhood
from tests.model_server import ModelServer
from tests.support import Clinic, episode, triple

POLICY = '[policies.allergy]\npredicate = "allergic_to"\nrequire = "any"\n'
SAID = {
    "murals": "Oda Finch|paint|painted|the murals",
    "murals-again": "Oda Finch|paint|has been painting|Murals",
    "boats": "Oda Finch|paint|paints|boats",
    "no-boats": "Oda Finch|paint|does not paint|boats",
    "gates": "Oda Finch|paint|painted|gates",
    "night": "Oda Finch|have|had|a great night",
    "his-night": "Bram Holt|have|had|a great night",
    "his-nights": "Bram Holt|have|had|a great nights",
    "film": "Bram Holt|watch|watched|Oda Finch",
    "newt": "Bram Holt|go_to|went to|a newt show",
    "home": "Oda Finch|lives_in|dwells in|a houseboat",
}


def propose(self, episode, context):
    subject, predicate, phrase, value = episode.content.split("|")
    return [
        Candidate(subject, "Person", predicate, value, "Value", episode.content, negated="not" in phrase, phrase=phrase)
    ]


def build(folder):
    clinic = Clinic(folder, POLICY)
    said = [
        {"id": id, "occurred_at": f"2024-01-{day:02}", "content": text}
        for day, (id, text) in enumerate(SAID.items(), 2)
    ]
    known = [triple("Oda Finch", "allergic_to", "latex"), triple("Oda Finch", "lives_in", "Leeds")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LocalExtractor, "extract", propose)
        clinic.build(*said, episode("record", "2024-01-01", *known))
    return clinic


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return build(tmp_path_factory.mktemp("open"))


def test_a_subjects_equal_values_are_one_fact_and_only_a_negation_ends_one(town):
    assert town.sql("SELECT statement, status, parents FROM facts WHERE predicate = 'paint' ORDER BY ALL") == [
        ("Oda Finch does not paint boats", "current", 1),
        ("Oda Finch painted gates", "current", 1),
        ("Oda Finch painted the murals", "current", 2),
        ("Oda Finch paints boats", "ended", 1),
    ]
    homes = town.sql("SELECT statement FROM current_facts WHERE predicate = 'lives_in' ORDER BY ALL")
    assert homes == [("Oda Finch lives in Leeds",), ("Oda Finch lives in a houseboat",)]


def test_values_join_no_one_and_fill_no_review_list(town):
    nights = town.graph.facts(object="A great night")
    assert len({fact.object_id for fact in nights}) == len(nights) == 2
    assert {hit.subject for hit in town.graph.neighbours("Bram Holt", hops=4)} == {"Bram Holt"}
    assert town.sql("FROM doubtful_pairs") == []
    assert town.sql("SELECT entities FROM build_info") == [(4,)]
    with pytest.raises(CitegraphError, match="A value belongs to its subject"):
        town.graph.merge(*(fact.object_id for fact in nights))


def test_a_values_words_name_nobody(town):
    assert town.graph.check("allergy", "Oda Finch", "latex").outcome == "holds"
    assert [hit.text for hit in town.graph.search("Oda great night", "entities", routes=["bm25"])] == ["Oda Finch"]
    with pytest.raises(NotFoundError):
        town.graph.facts("a great night")


def test_names_come_before_values_around_an_entity(town):
    assert {hit.object for hit in town.graph.neighbours("Oda Finch", limit=2)} == {"latex", "Leeds"}
    with town.graph.reader.cursor() as db:
        picture = draw_neighbourhood(db, town.graph.entity("Oda Finch").entity_id, "Oda", utc_now())
    assert {spoke.neighbour.name for spoke in picture.wide.spokes} == {"latex", "Leeds"}


def test_a_statement_is_found_by_its_own_words(town):
    for query in ("went", "newts", "go"):
        assert [hit.text for hit in town.graph.search(query, routes=["bm25"])] == ["Bram Holt went to a newt show"]


def test_a_summary_leads_with_the_ontology_and_gives_each_open_statement_a_sentence(town):
    assert [each.sentence for each in town.graph.summary("Oda Finch").sentences][:6] == [
        "Oda Finch is allergic to latex.",
        "Oda Finch lives in a houseboat and Leeds.",
        "Oda Finch painted the murals.",
        "Oda Finch had a great night.",
        "Oda Finch painted gates.",
        "Oda Finch does not paint boats.",
    ]


def test_a_markdown_export_has_no_page_for_a_value(town, tmp_path):
    assert town.cli("export", "markdown", tmp_path / "pages").exit_code == 0
    pages = {page.stem: page.read_text() for page in (tmp_path / "pages" / "entities").iterdir()}
    assert len(pages) == 4
    assert any("Bram Holt went to a newt show" in text and "[a newt show]" not in text for text in pages.values())


def test_the_judge_is_not_asked_and_erasure_takes_the_wording(tmp_path):
    clinic = build(tmp_path)
    with ModelServer(lambda request: {"rulings": []}) as server:
        clinic.configure(server.config() + "[resolution]\njudge = true\n")
        assert judge(clinic.store).calls == 0
    clinic.configure(POLICY)
    clinic.erase(episodes=["murals", "newt"])
    assert ("Oda Finch has been painting Murals",) in clinic.sql("SELECT statement FROM facts")
    assert find_text(clinic.store.folder, "painted the murals") == find_text(clinic.store.folder, "newt show") == []


def test_a_quote_within_a_listed_passage_is_not_repeated_and_open_statements_leave_room(clinic, monkeypatch):
    def each_sentence(self, episode, context):
        found = re.finditer(r"I (sowed) ([^.]+)\.", episode.content)
        return [Candidate("Oda", "Person", "sow", each[2], "Value", each[0], phrase=each[1]) for each in found]

    monkeypatch.setattr(LocalExtractor, "extract", each_sentence)
    diary = " ".join(f"I sowed beans in bed {number}." for number in range(12))
    others = [f"The beans of plot {number} are up." for number in range(5)]
    clinic.build(*({"speaker": "Oda", "content": text} for text in [diary, *others]))
    block = clinic.graph.context("sowed beans", 600)
    assert sorted(each.quote for each in block.citations) == [diary, *others]
    assert 0 < len(block.fact_ids) < 11 and block.tokens <= 600
    assert len(re.findall(r'^- "Oda sowed .* \[1]$', block.text, re.MULTILINE)) == len(block.fact_ids)


def test_one_long_turn_does_not_fill_a_page_of_facts(clinic, monkeypatch):
    def each_part(self, episode, context):
        parts = episode.content.split(": ")[1].split(", ")
        return [Candidate("Oda", "Person", "see", part, "Value", part, phrase="saw") for part in parts]

    monkeypatch.setattr(LocalExtractor, "extract", each_part)
    texts = ["By the river: a heron, two otters, the mill, a barge", "On the heron walk: a kite"]
    clinic.build(*({"speaker": "Oda", "content": text} for text in texts))
    hits = clinic.graph.search("heron", limit=2, routes=["bm25", "surroundings"])
    assert [hit.object for hit in hits] == ["a heron", "a kite"]
