import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from citegraph.core.config import SourceConfig
from citegraph.read import decode, describe, is_document, is_litter, limits, read_file
from citegraph.read.formats import BY_SUFFIX

SAMPLES = {
    "a.txt": "Inès paid €5.\nShe said “fine”.\n",
    "a.md": "# Inès\n\nPaid €5.\n\n## Later\n\nLeft.\n",
    "a.html": "<html><meta charset='utf-8'>\n<h1>Inès</h1>\n<p>Paid €5.</p></html>\n",
    "a.jsonl": '{"content": "Plain."}\n{"content": "Inès paid €5."}\n',
    "a.json": '[\n{"name": "Inès", "paid": "€5"}\n]\n',
    "chat.json": '{"messages": [\n{"role": "user", "content": "I am Inès."}]}\n',
    "a.csv": 'name,note\nBo,plain\nInès,"paid €5\nand left"\n',
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Inès>It was €5.\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nInès: It was €5.\n",
    "a.eml": "From: Inès <i@example.org>\nSubject: Café\n\nIt was €5.\n",
    "a.mbox": "From i@example.org Mon Mar  2 09:00:00 2026\nFrom: Inès <i@example.org>\n\nIt was €5.\n",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_as_windows_saves_it_reads_as_the_clean_one(read, name, encoding, line_end):
    clean = read(name, SAMPLES[name])
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    saved = read(name.upper(), (mark + SAMPLES[name].replace("\n", line_end)).encode(encoding))
    assert "Inès" in repr(clean.said)
    assert (saved.episodes, saved.problems) == (clean.episodes, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "€5", "Ørn", "½ tab, 5 µg", "it’s", "x" * 300_000 + "ë"], ids=len)
def test_short_text_and_a_late_accent_decode_exactly(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_another_encoding_is_a_setting(read):
    assert read("a.txt", "Привет".encode("cp1251"), 'encoding = "cp1251"').said == [(None, "Привет")]


@pytest.mark.parametrize("suffix", [*BY_SUFFIX, ".json", ".jsonl", ".xyz", ""])
def test_noise_under_any_name_is_a_problem(read, suffix):
    result = read(f"noise{suffix}", random.Random(1).randbytes(2000) + bytes(200))
    assert result.problems
    assert not result.episodes


def test_an_unread_file_names_its_cause(read, tmp_path):
    assert "unpack" in read("export.zip", b"PK\x03\x04").refusal
    assert ".csv" in read("a.xyz", "text").refusal
    assert "empty" in read("a.txt", "").refusal
    assert "no text" in read("a.txt", " \n").refusal
    [missing] = read_file(tmp_path / "gone.txt", SourceConfig())
    assert "No such file" in missing.cause


def test_a_file_without_records_says_so(read):
    assert read("a.json", "[]").skipped[0].cause == read("a.csv", "a,b\n").skipped[0].cause == "holds no records"


def test_a_bad_line_is_given_back_and_its_neighbours_are_read(read):
    lines = ['{"content": "Café"}', "", '{"content": "x", "speeker": "y"}', "{oops", '{"content": "Last"}']
    result = read("a.jsonl", "\n".join(lines).encode() + b'\n{"content": "\xff"}')
    assert [(one.place, one.content) for one in result.episodes] == [("line 1", "Café"), ("line 5", "Last")]
    assert [(one.place, one.line) for one in result.problems[:2]] == [("line 3", lines[2]), ("line 4", lines[3])]
    assert "speeker: unknown key" in result.problems[0].cause
    assert "encoding" in result.problems[2].cause


def test_episodes_follow_the_date_order(read):
    line = {"content": "x", "occurred_at": "03/04/2026"}
    assert "date_order" in read("a.jsonl", line).problems[0].cause
    assert read("a.jsonl", line, 'date_order = "day-first"').episodes[0].occurred_at.month == 4


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_an_array_of_episodes(read, name):
    result = read(name, [{"content": "One", "namespace": "n"}, {"content": "Two", "namespce": "n"}])
    assert [(one.content, one.namespace) for one in result.episodes] == [("One", "n")]
    assert [one.place for one in result.problems] == ["record 2"]


def test_a_long_array_streams_up_to_where_it_is_cut(read):
    text = json.dumps([{"content": f"{number} " + "é" * 500} for number in range(3000)])
    assert [one.content.split()[0] for one in read("a.json", text).episodes] == list(map(str, range(3000)))
    cut = read("a.json", text[:-40])
    assert len(cut.episodes) == 2999
    assert [(one.place, "truncated" in one.cause) for one in cut.problems] == [(None, True)]
    assert "truncated" in read("a.json", text[:-1]).problems[0].cause


def test_text_that_could_not_be_stored_is_a_problem(read):
    result = read("a.json", r'[{"content": "a\ud800"}, {"content": "a", "tags": {"k": "\ud800"}}, {"content": "b"}]')
    assert (len(result.problems), result.said) == (2, [(None, "b")])


def test_too_many_lines_or_columns_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "LINES", 1)
    assert "lines" in read("a.eml", SAMPLES["a.eml"]).refusal
    assert "lines" in read("a.vtt", SAMPLES["a.vtt"]).refusal
    assert "columns" in read("a.csv", "a," * 20_000).refusal


def test_deep_nesting_is_refused(read):
    assert "nested" in read("a.json", "[" * 100_000).refusal
    assert "nested" in read("a.json", '{"a":' * 100 + "1" + "}" * 100).problems[0].cause


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.csv", "a.json"])
def test_a_record_over_the_limit_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(limits, "RECORD", limits.MB)
    text = '{"content": "' + "x" * 3 * limits.MB + '"}'
    assert "limit of 1 MB" in read(name, f"[{text}]" if name == "a.json" else text).refusal


def test_litter_and_documents_are_known_by_name():
    assert all(is_litter(Path(name)) for name in [".DS_Store", "Thumbs.db", "~$a.docx", "a.csv.part", "a.txt~"])
    assert not any(is_litter(Path(name)) for name in ["parts.csv", "../a.txt", "tmp.md"])
    assert [is_document(Path(name)) for name in ["a.PDF", "a.htm", "a.eml", "a.csv"]] == [True, True, False, False]


def test_describe(write):
    assert describe(write("a.eml", SAMPLES["a.eml"]), SourceConfig()) == "mail"
    assert describe(write("a.csv", SAMPLES["a.csv"]), SourceConfig()) == "table, rows as text"
    assert describe(write("a.zip", "PK"), SourceConfig()).startswith("not read: an archive")


def test_no_parser_is_imported_until_it_is_needed():
    parsers = {"pypdf", "lxml", "openpyxl", "pyarrow", "chardet", "dateutil", "clevercsv", "pptx", "odfdo", "olefile"}
    code = f"import sys, citegraph.read; print(sorted(sys.modules.keys() & {parsers}))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_json_lines_of_another_system_are_a_table_but_a_faulty_episode_is_not(read):
    foreign = '{"id": "7", "name": "Tove", "town": "Lund"}\n'
    assert read("a.jsonl", foreign).said == [(None, "id: 7\nname: Tove\ntown: Lund")]
    for faulty in ('{"id": "7", "text": "Hi."}', foreign * 2 + '{"content": "Hi."}'):
        assert "content: Field required" in read("a.jsonl", faulty).problems[0].cause


def test_bad_records_past_a_limit_are_only_counted(read, monkeypatch):
    monkeypatch.setattr(limits, "PROBLEMS", 2)
    result = read("a.jsonl", "{broken\n" * 5 + '{"content": "Good."}')
    assert [one.place for one in result.problems] == ["line 1", "line 2", None]
    assert (result.problems[-1].cause[:6], result.said) == ("3 more", [(None, "Good.")])


def test_utf_16_with_no_mark_may_open_with_a_short_line(read):
    text = json.dumps([{"content": "Plain words, and enough of them."}], indent=1)
    assert read("a.json", text.encode("utf-16-le")).said == [(None, "Plain words, and enough of them.")]
