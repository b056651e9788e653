import json
import subprocess
import sys

import pytest
from fpdf import FPDF

from tests.support import Clinic, episode, triple

CODES = "\x9b\x7f\u202e\u2067\u200f\u061c"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("reading"))
    clinic.build(
        episode("a", "2020-01-01", triple("Wren", "lives_in", "Ayr"), content="\x1b[2J[bold]Wren is in Ayr."),
        episode("b", "2020-06-01", triple("Wren", "lives_in", "Ayr")),
        episode("c", "2022-01-01", triple("Wren", "lives_in", "Bude"), triple("Wren", "owns", "car", negated=True)),
        episode("d", "2023-01-01", triple("Oda", "likes", f"tea{CODES}pot"), source=f"chat{CODES}room"),
    )
    return clinic


def test_a_citation_gives_the_file_the_page_and_the_quote(clinic):
    pdf = FPDF()
    pdf.set_font("helvetica")
    for text in ("Discharge letter.", "Wren Ashby is allergic to codeine.", "End of letter."):
        pdf.add_page()
        pdf.cell(text=text)
    pdf.output(path := clinic.files / "letter.pdf")
    clinic.build(paths=[path])
    (fact,) = clinic.graph.facts("Wren Ashby", predicate="allergic_to")
    (citation,) = fact.citations
    assert (citation.file, citation.place) == (str(path), "page 2")
    assert "allergic to codeine" in citation.quote
    assert "letter.pdf, page 2" in clinic.cli("why", fact.fact_id).output


@pytest.mark.parametrize(("day", "held"), [("2019-12-31", []), ("2021-12-31", ["Ayr"]), ("2022-01-01", ["Bude"])])
def test_at_gives_what_held_then(built, day, held):
    assert [fact["object"] for fact in json.loads(built.cli("facts", "Wren", "--at", day, "--json").output)] == held


def test_why_finds_a_fact_by_any_of_its_triples_and_shows_text_as_text(built):
    (first,), (second,) = built.sql("SELECT triple_id FROM triples WHERE object = 'Ayr'")
    assert built.graph.why(first) == built.graph.why(second)
    shown = built.cli("why", second).output
    assert "[bold]Wren is in Ayr." in shown
    assert "\x1b" not in shown
    assert "because a later value replaces it" in shown
    assert json.loads(built.cli("why", second, "--at", "2021-01-01", "--json").output)["status"] == "current"


def test_why_explains_an_entity_too(built):
    account = json.loads(built.cli("why", "Wren", "--json").output)
    assert (account["name"], account["mentions_total"]) == ("Wren", 3)
    assert "Wren" in built.cli("why", account["entity_id"]).output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["facts", "Wrenn"], "Did you mean 'Wren'"),
        (["facts", "--predicate", "live_in"], "Did you mean 'lives_in'"),
        (["history", "Wren", "--predicate", "live_in"], "Did you mean 'lives_in'"),
        (["changes", "--namespace", "defualt"], "Did you mean 'default'"),
        (["history", "Wren", "--at", "soon"], "not a date"),
        (["facts", "--known-at", ""], "not a date"),
        (["why", "nothing"], "No fact has the id"),
        (["sql", "DELETE FROM facts"], "read-only"),
    ],
)
def test_bad_input_is_named(built, arguments, message):
    result = built.cli(*arguments)
    assert result.exit_code == 2
    assert message in result.output


@pytest.mark.parametrize(
    "query",
    [
        "COPY facts TO '{}'",
        "SELECT 'é'; /* then */ copy (FROM facts) TO '{}'",
        "WITH written AS (COPY facts TO '{}') SELECT 1",
        "COPY (PIVOT facts ON predicate) TO '{}'",
        "EXPLAIN ANALYZE COPY facts TO '{}'",
        "EXPORT DATABASE '{}'",
        "ATTACH '{}' AS other",
        "SET profiling_output = '{}'; PRAGMA enable_profiling; SELECT 1",
        "SELECT 'é' FROM \"enable_logging\"(storage = 'file', storage_path = '{}')",
        "FROM query('FROM enable_profiling(save_location = ''{}'')')",
    ],
)
def test_sql_writes_no_file(built, tmp_path, query):
    result = built.cli("sql", query.format(tmp_path / "out.csv"))
    assert (result.exit_code, "read-only" in result.stderr, [*tmp_path.iterdir()]) == (2, True, [])


@pytest.mark.parametrize(
    "query", ["PIVOT facts ON predicate", "DESCRIBE facts", "EXPLAIN ANALYZE FROM facts", "SELECT '(copy' AS copy"]
)
def test_sql_runs_any_query(built, query):
    assert built.graph.sql(query)


@pytest.mark.parametrize(
    "command",
    [["facts"], ["why", "Oda"], ["search", "tea", "--over", "episodes"], ["context", "tea"], ["sql", "FROM episodes"]],
)
def test_control_and_direction_codes_are_escaped(built, command):
    plain, as_json = built.cli(*command).output, built.cli(*command, "--json").output
    assert ("\\u202e" in plain, set(CODES) & set(plain + as_json)) == (True, set())
    assert command == ["context", "tea"] or repr(CODES)[1:-1] in repr(json.loads(as_json))


@pytest.mark.parametrize("command", [["facts"], ["changes"], ["facts", "--known-at", "2024-01-01"]])
def test_reading_before_any_build_says_what_to_do(clinic, command):
    assert "Run `citegraph build`" in clinic.cli(*command).output
    assert [path.name for path in clinic.data.iterdir()] == ["citegraph.toml"]


def test_plain_reads_import_nothing_heavy(built):
    script = f"""import sys, citegraph
graph = citegraph.Graph({str(built.data)!r})
graph.facts(), graph.history("Wren"), graph.changes()
heavy = {{"dagster", "polars", "openai", "citegraph.pipeline.stages", "citegraph.query.policy"}}
print(sorted(heavy & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
