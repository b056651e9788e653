"""The scan can fail: it finds text wherever, and however, a file hides it."""

import gzip
import sqlite3
import zipfile
import zlib
from email.message import EmailMessage

import duckdb
import pytest
from fpdf import FPDF

from citegraph.erase.scan import find_text
from citegraph.store import DataFolder

NAME = "Zoë O'Quill"


def parquet(path):
    rows = "SELECT [{'name': 'padding padding ' || $1 || i}] AS nested FROM range(500) AS numbers(i)"
    duckdb.execute(f"COPY ({rows}) TO '{path}' (FORMAT parquet, COMPRESSION zstd)", [NAME])


def deleted_row(path):
    with duckdb.connect(path) as db:
        db.execute("CREATE TABLE t AS SELECT unnest([?, 'kept']) AS name", [NAME])
        db.execute("CHECKPOINT; DELETE FROM t WHERE name <> 'kept'")


def compressed_cell(path):
    db = sqlite3.connect(path)
    db.execute("CREATE TABLE t AS SELECT ? AS body", [zlib.compress(NAME.encode() * 20)])
    db.close()


def archive(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("inner.txt", NAME * 20)


def mail(path):
    message = EmailMessage()
    message["From"], message["Subject"] = "a@example.org", "Hello"
    message.set_content(f"About {NAME}.", cte="base64")
    path.write_bytes(bytes(message))


def quoted_history(path):
    message = EmailMessage()
    message["From"], message["Subject"] = "a@example.org", "Re: Hello"
    message.set_content("Yes.\n\n> About " + NAME.replace(" ", "\n> "), cte="base64")
    path.write_bytes(bytes(message))


def nested(path):
    archive(path)
    path.write_bytes(gzip.compress(path.read_bytes()))


def pdf(path):
    document = FPDF()
    document.add_page()
    document.set_font("Helvetica")
    document.cell(text=f"A letter about {NAME}.")
    document.output(str(path))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.parquet", parquet),
        ("a.duckdb", deleted_row),
        ("a.db", compressed_cell),
        ("a.zip", archive),
        ("a.eml", mail),
        ("reply.eml", quoted_history),
        ("a.zip.gz", nested),
        ("a.pdf", pdf),
        ("a.txt", lambda path: path.write_text(NAME.upper(), "utf-16")),
        ("a.jsonl", lambda path: path.write_text('{"a": "Zo\\u00eb\\nO\'Quill')),
        (NAME, lambda path: path.touch()),
    ],
)
def test_hidden_text_is_found(tmp_path, name, write):
    write(tmp_path / name)
    assert find_text(DataFolder(tmp_path), NAME) == [name]
    assert find_text(DataFolder(tmp_path), "Someone Else") == []


@pytest.mark.parametrize("text", ["Ida", "40417"])
def test_a_short_text_is_not_found_in_an_id_or_a_digest(tmp_path, text):
    for name, cell in {"chance": "x7IdAq0ZkLm2 9fe40417c0ab77d1 Friday", "meant": "ida_roy, ID40417."}.items():
        (tmp_path / f"{name}.txt").write_text(cell)
        duckdb.execute(f"COPY (SELECT $1 AS cell) TO '{tmp_path / name}.parquet'", [cell])
    assert find_text(DataFolder(tmp_path), text) == ["meant.parquet", "meant.txt"]
