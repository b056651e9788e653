"""Deleting loose files, or lines of them. Both are known by a keyed digest, so a cut can be applied twice, or late."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from citegraph.ingest.inbox import remove_empty_folders
from citegraph.read.json_records import LINE_SUFFIXES
from citegraph.read.raw_text import texts_of, unescaped
from citegraph.store import Session
from citegraph.store.files import write_atomically
from citegraph.store.rejected import REASON_SUFFIX, rejected_files

_TABLE_SUFFIXES = (".csv", ".tsv")


@dataclass(frozen=True, order=True)
class FileCut:
    path: str
    """Within the data folder."""
    digest: str
    is_line: bool = False
    source: str = ""
    """Empty for a kept original or a request."""


def cut_of(session: Session, path: Path, source: str = "") -> FileCut:
    digest = ""
    if path.exists():
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.sha256(session.manifest.key.encode())).hexdigest()
    return FileCut(str(path.relative_to(session.folder.root)), digest, source=source)


def line_cuts(session: Session, path: Path, source: str) -> dict[FileCut, str]:
    """A cut for each line, with its text, if each line is a record. A table's header is not one."""
    suffix = path.suffix.lower()
    if suffix not in LINE_SUFFIXES + _TABLE_SUFFIXES or not path.exists():
        return {}
    lines, name = _lines(path), str(path.relative_to(session.folder.root))
    if suffix in _TABLE_SUFFIXES:
        has_cell_of_several_lines = any(line.count(b'"') % 2 for line in lines)
        lines = [] if has_cell_of_several_lines else lines[1:]
    try:
        return {FileCut(name, _digest(session, line), True, source): unescaped(line.decode()) for line in lines}
    except UnicodeDecodeError:
        return {}  # A name in another encoding would be missed.


def texts_cut(session: Session, cuts: list[FileCut]) -> Iterator[tuple[FileCut, str]]:
    """What each cut would take, the file's name included."""
    for path, theirs in _by_path(session, cuts).items():
        lines = line_cuts(session, path, theirs[0].source)
        for cut in theirs:
            texts = [lines.get(cut, "")] if cut.is_line else texts_of(path) if path.exists() else []
            yield from ((cut, text) for text in (cut.path, *texts))


def unapplied(session: Session, cuts: list[FileCut]) -> list[FileCut]:
    left = []
    for path, theirs in _by_path(session, cuts).items():
        if path.exists():
            lines = _lines(path) if any(cut.is_line for cut in theirs) else []
            present = {cut_of(session, path).digest, *(_digest(session, line) for line in lines)}
            left += [cut for cut in theirs if cut.digest in present]
    return left


def apply_cuts(session: Session, cuts: list[FileCut]) -> None:
    for path, theirs in _by_path(session, unapplied(session, cuts)).items():
        if all(cut.is_line for cut in theirs):
            _take_lines_out(session, path, {cut.digest for cut in theirs})
        else:
            path.unlink()
    for path in _by_path(session, cuts):
        if not path.exists():
            path.with_name(path.name + REASON_SUFFIX).unlink(missing_ok=True)
        if path.is_relative_to(session.folder.inbox):
            remove_empty_folders(path.parent, session.folder.inbox)


def _take_lines_out(session: Session, path: Path, digests: set[str]) -> None:
    kept = [line for line in _lines(path) if _digest(session, line) not in digests]
    if not kept:
        path.unlink()
        return
    for file in rejected_files(session.folder):
        if file.path == path:
            # The reasons may quote the lines. The date stays, since retention runs from it.
            reason = {"rejected_at": file.rejected_at.isoformat(), "file_id": file.file_id}
            content = json.dumps({**reason, "reasons": ["hand it over again for the reasons, which were erased"]})
            write_atomically(file.reason_path, content.encode(), session.folder.scratch)
    write_atomically(path, b"".join(kept), session.folder.scratch)


def _by_path(session: Session, cuts: list[FileCut]) -> dict[Path, list[FileCut]]:
    grouped = defaultdict(list)
    for cut in cuts:
        grouped[session.folder.root / cut.path].append(cut)
    return grouped


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines(keepends=True)


def _digest(session: Session, line: bytes) -> str:
    return hashlib.sha256(b"line" + session.manifest.key.encode() + line.strip()).hexdigest()
