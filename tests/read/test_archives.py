"""What a ZIP file unpacks to, and what is refused before a byte is written."""

import zipfile
from io import BytesIO

import pytest

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.archives import unpack
from citegraph.read.raw_text import is_searchable, unpacked_texts


def zipped(*members, method=zipfile.ZIP_DEFLATED):
    stream = BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return stream.getvalue()


def with_header_byte(content, offset, value):
    """In the first entry of the list of contents."""
    at = content.index(b"PK\x01\x02") + offset
    return content[:at] + bytes([value]) + content[at + 1 :]


def encrypted(content):
    return with_header_byte(content, 8, 1)


def nested(depth):
    return zipped(("in.zip", nested(depth - 1))) if depth > 1 else zipped(("a.txt", "Deep."))


def unpacked(tmp_path, content):
    (tmp_path / "x.zip").write_bytes(content)
    files = unpack(tmp_path / "x.zip", tmp_path / "out")
    return {str(path.relative_to(tmp_path / "out")): path.read_text() for path in files}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_every_file_lands_within_the_folder_under_a_name_of_its_own(tmp_path):
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = 0o120777 << 16
    members = [("../up.txt", "1"), ("/root.txt", "2"), ("a\\b.txt", "3"), ("twice.txt", "4"), ("twice.txt", "5")]
    members += [("empty/", ""), ("__MACOSX/._in.zip", "x"), ("a/.DS_Store", "x"), (link, "../x"), ("in.zip", nested(2))]
    content = zipped(*members, ("Zo__.txt", "6")).replace(b"Zo__", "Zoë".encode())
    assert unpacked(tmp_path, content) == {
        **{"up.txt": "1", "root.txt": "2", "a/b.txt": "3", "twice.txt": "4", "twice-2.txt": "5", "Zoë.txt": "6"},
        "in.zip/in.zip/a.txt": "Deep.",
    }


SOUND = zipped(("a.txt", "Sound."), ("b.txt", "Spoilt."), method=zipfile.ZIP_STORED)
REFUSED = {
    "truncated": SOUND[:-30],
    "damaged": SOUND.replace(b"Spoilt", b"Spoilz"),
    "really a ZIP file: in.zip": zipped(("a.txt", "Sound."), ("in.zip", "PK")),
    "encrypted": encrypted(SOUND),
    "Deflate64": with_header_byte(SOUND, 10, 9),
    "3 levels": nested(4),
    "20 files": zipped(*((f"{n}.zip", zipped(*((f"{m}.txt", "x") for m in range(8)))) for n in range(3))),
    "limit of 1 MB": zipped(("a.txt", bytes(3 * limits.MB))),
}


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(limits, "ZIP_ENTRIES", 20)
    monkeypatch.setattr(limits, "SMALL_ZIP", limits.MB)


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause_and_leaves_no_file(tmp_path, low_limits, cause):
    with pytest.raises(CitegraphError, match=cause):
        unpacked(tmp_path, REFUSED[cause])
    assert not (tmp_path / "out").exists()


def test_a_refused_zip_is_searched_as_far_as_it_can_be(tmp_path, low_limits):
    bomb = zipped(*((f"{n}.txt", " " * 3 * limits.MB) for n in range(4)), ("z.txt", "quince " * 9))
    for content in (bomb, encrypted(zipped(("a.txt", "x"), ("z.txt", "quince " * 9)))):
        (path := tmp_path / "x.zip").write_bytes(content)
        texts = list(unpacked_texts(path))
        assert "quince " * 9 in texts and "3.txt" not in texts and not is_searchable(path)
