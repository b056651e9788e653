"""Deleting loose files, or their records. Each is known by a keyed digest, so a cut can be applied twice, or late."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from citegraph.core.errors import CitegraphError
from citegraph.ingest.inbox import remove_empty_folders
from citegraph.read.pieces import Piece, kind_of, personal_records, pieces_of, rewrite
from citegraph.read.raw_text import texts_in, texts_of
from citegraph.store import Session
from citegraph.store.files import move_into_place, write_atomically
from citegraph.store.loose_digests import file_digest, piece_digest
from citegraph.store.rejected import REASON_SUFFIX, rejected_file, reserve_rejected


@dataclass(frozen=True, order=True)
class FileCut:
    path: str
    """Within the data folder."""
    digest: str
    is_line: bool = False
    """Whether it takes only one piece of the file: a line, a row, an item or a mail."""
    source: str = ""
    """Empty for a kept original or a request."""
    rest_to: str = ""
    """If set, it takes nothing: an original that has no episode left moves to this source's rejected files."""


def cut_of(session: Session, path: Path, source: str = "") -> FileCut:
    """Of a folder, it takes effect only if that is empty."""
    digest = ""
    if path.is_file():
        with path.open("rb") as file:
            digest = file_digest(session, file)
    return FileCut(str(path.relative_to(session.folder.root)), digest, source=source)


def piece_cuts(session: Session, path: Path, source: str) -> dict[FileCut, Piece]:
    """A cut for each record. Empty if the file can't be taken apart."""
    name = str(path.relative_to(session.folder.root))
    with suppress(CitegraphError):
        pieces = (piece for piece in pieces_of(path) if piece.key)
        return {FileCut(name, piece_digest(session, piece.content), True, source): piece for piece in pieces}
    return {}


def text_of(piece: Piece, kind: str | None) -> str:
    return "\n".join(texts_in(piece.content, "piece.eml")) if kind in ("mail", "mailbox") else piece.text


def texts_cut(session: Session, cuts: list[FileCut]) -> Iterator[tuple[FileCut, str]]:
    """What each cut would take, the file's name included."""
    for path, theirs in _by_path(session, cuts).items():
        pieces, kind = piece_cuts(session, path, theirs[0].source), kind_of(path)
        for cut in theirs:
            yield cut, cut.path
            if cut in pieces:
                yield cut, text_of(pieces[cut], kind)
            elif not cut.is_line and path.is_file():
                yield from ((cut, text) for text in texts_of(path))


def unapplied(session: Session, cuts: list[FileCut]) -> list[FileCut]:
    left = []
    for path, theirs in _by_path(session, cuts).items():
        if path.is_file():
            pieces = piece_cuts(session, path, "") if any(cut.is_line for cut in theirs) else {}
            present = {cut_of(session, path).digest, *(cut.digest for cut in pieces)}
            left += [cut for cut in theirs if cut.digest in present]
    return left


def apply_cuts(session: Session, cuts: list[FileCut]) -> None:
    for path, theirs in _by_path(session, unapplied(session, cuts)).items():
        if all(cut.is_line for cut in theirs):
            _take_pieces_out(session, path, {cut.digest for cut in theirs})
        else:
            path.unlink()
    for cut in cuts:
        if cut.rest_to:
            _set_rest_aside(session, session.folder.root / cut.path, cut.rest_to)
    paths = list(_by_path(session, cuts))
    for path in paths:
        if not path.exists():
            path.with_name(path.name + REASON_SUFFIX).unlink(missing_ok=True)
        if path.is_relative_to(session.folder.inbox):
            remove_empty_folders(path.parent, session.folder.inbox)
    # A folder's name may be a person's.
    for folder in {*paths, *(path.parent for path in paths if path.parent.parent == session.folder.rejected)}:
        if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
            folder.rmdir()


def _set_rest_aside(session: Session, original: Path, source: str) -> None:
    """Retention and selectors reach an original only through its episodes, so it can't stay without one."""
    if not original.exists() or session.value("SELECT true FROM file_episodes WHERE file_id = ?", [original.stem]):
        return
    if any(personal_records(original)):
        reasons = ["these records were skipped, and the rest of their file has been erased"]
        move_into_place(original, reserve_rejected(session.folder, Path(source, original.name), session.now, reasons))
    else:
        original.unlink()


def _take_pieces_out(session: Session, path: Path, digests: set[str]) -> None:
    written = session.folder.scratch / "cut"
    if not rewrite(path, written, lambda one: None if piece_digest(session, one.content) in digests else one.content):
        written.unlink()
        path.unlink()
        return
    if path.is_relative_to(session.folder.rejected):
        # The reasons may quote the records. The date stays, since retention runs from it.
        file = rejected_file(session.folder, path)
        reason = {"rejected_at": file.rejected_at.isoformat(), "file_id": file.file_id, "folders": file.folders}
        content = json.dumps({**reason, "reasons": ["hand it over again for the reasons, which were erased"]})
        write_atomically(file.reason_path, content.encode(), session.folder.scratch)
    move_into_place(written, path)


def _by_path(session: Session, cuts: list[FileCut]) -> dict[Path, list[FileCut]]:
    grouped = defaultdict(list)
    for cut in cuts:
        grouped[session.folder.root / cut.path].append(cut)
    return grouped
