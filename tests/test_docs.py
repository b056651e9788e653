"""The docs are true: generated pages are current, links lead somewhere, and the examples run."""

import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pytest

from citegraph.core.config import Config
from tests.support import Clinic

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    clinic = Clinic.at(tmp_path_factory.mktemp("docs") / "data")
    clinic.data = clinic.data.with_name("citegraph-demo")
    clinic.story = clinic.cli("demo").stdout
    return clinic


def test_generated_pages_are_current():
    for name, text in runpy.run_path(ROOT / "docs" / "generate.py")["pages"]().items():
        assert (ROOT / "docs" / name).read_text() == text, "Run: python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_configs_load(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor
    config = ""
    for block in blocks(page, "toml"):
        goes_on = re.match(r"\[+sources\.\w+\.tables\.", block)
        config = config + block if goes_on else block
        Config.model_validate(tomllib.loads(config))


def test_the_readme_shows_real_output_and_queries_that_find_something(demo):
    [shown] = blocks(ROOT / "README.md", "text")
    assert [line for line in shown.splitlines() if line not in demo.story] == []
    assert [bool(demo.sql(query)) for query in blocks(ROOT / "README.md", "sql")] == [True] * 3


def test_the_tutorial_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs" / "tutorial.md"
    (tmp_path / "chat.txt").write_text(*blocks(page, "text"))
    for step in "".join(blocks(page, "console")).split("$ citegraph ")[1:]:
        command, *shown = step.splitlines()
        result = Clinic.at(tmp_path / "data").cli(*shlex.split(command))
        assert (result.exit_code, [line for line in shown if line not in result.stdout]) == (0, []), result.output


def test_the_python_example_runs(demo, monkeypatch, capsys):
    monkeypatch.chdir(demo.data.parent)
    exec(blocks(ROOT / "docs" / "python.md", "python")[0])
    assert "page 2" in capsys.readouterr().out


def test_the_memory_example_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page, made = ROOT / "docs" / "memory.md", {}
    exec(blocks(page, "python")[0], made)
    assert [capsys.readouterr().out] == blocks(page, "text")
    assert "York" in made["prompt"]
    assert [fact.status for fact in made["memory"].facts(predicate="lives_in")] == ["ended"]
