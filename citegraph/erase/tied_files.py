"""The parts of kept originals and rejected files that hold given episodes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from collections.abc import Set as AbstractSet
from pathlib import Path

from citegraph.core.database import Row
from citegraph.core.records import DEFAULT, Episode
from citegraph.erase.cuts import FileCut, piece_cuts
from citegraph.erase.loose_files import LooseFile, kept_originals, rejected_loose_files
from citegraph.read import is_document, read_file
from citegraph.read.leftovers import unquoted
from citegraph.read.pieces import READ_CUES, Piece, key_of, kind_of, personal_records
from citegraph.store import Session
from citegraph.store.loose_digests import piece_digest, piece_id

_HERE = Path(__file__).parent


def cuts_holding(
    session: Session,
    erased: AbstractSet[str],
    redacted: AbstractSet[str] = frozenset(),
    *,
    takes_skipped: bool = False,
    names_them: Callable[[str], object] | None = None,
) -> tuple[set[FileCut], set[str]]:
    """The cuts, and the rejected files that are left because their part can't be cut out.

    Such an original goes whole: its other episodes are in the store. One that loses its last episode keeps the records
    that were skipped, unless `takes_skipped`. They go to `rejected/`, under a source that names no one erased.
    """
    cuts, left = set[FileCut](), set()
    for file, tied in _tied(session, erased | redacted):
        has_erased = not erased.isdisjoint(tied["episode_ids"])
        if file.is_unread_attachment and not has_erased:
            continue
        found = None if file.is_attachment else _pieces_holding(session, file, tied)
        cuts.update(found or ())
        is_emptied = tied["is_all"] and erased >= set(tied["episode_ids"])
        if (file.is_original and found is None) or (has_erased and is_document(file.path)):
            cuts.add(file.cut(session))
        elif file.is_original and is_emptied and takes_skipped:
            # Each has a cut too, whose tombstone keeps it from being set aside if the file comes again.
            digests = (piece_digest(session, each.content) for each in personal_records(file.path))
            cuts |= {file.cut(session), *(FileCut(file.name, digest, is_line=True) for digest in digests)}
        elif file.is_original and has_erased and (found or is_emptied):
            source = _handed_over_to(session, tied["episode_ids"][0])
            cuts.add(
                FileCut(file.name, "", is_line=True, rest_to=DEFAULT if names_them and names_them(source) else source)
            )
        elif found is None and file.path.stat().st_size:
            left.add(file.name)
    return cuts, left


def _handed_over_to(session: Session, episode_id: str) -> str:
    """Its source, unless a record gave one that is no name for a folder."""
    source: str = session.value("SELECT source FROM stored_episodes WHERE episode_id = ?", [episode_id])
    return source if re.fullmatch(r"\w[\w .-]{0,60}", source) else DEFAULT


def cuts_quoting(session: Session, episode_ids: AbstractSet[str]) -> tuple[set[FileCut], set[str]]:
    """Format 1 kept replies with the history that they quote. A rejected one is left, as it has an unread part."""
    cuts, left = set[FileCut](), set()
    files = [file for file in _files(session) if not file.is_attachment and kind_of(file.path) in ("mail", "mailbox")]
    if files and episode_ids:
        replies = set(session.column((_HERE / "quoting_files.sql").read_text("utf-8"), [list(episode_ids)]))
        for file, tied in _tied(session, replies - episode_ids, files):
            pieces = _pieces_holding(session, file, tied)
            pieces = piece_cuts(session, file.path, file.source) if pieces is None else pieces
            quoting = {cut for cut, piece in pieces.items() if unquoted(piece.content) != piece.content}
            if not file.source:
                cuts |= quoting
            elif quoting:
                left.add(file.name)
    return cuts, left


def files_holding(session: Session, episode_ids: AbstractSet[str]) -> set[str]:
    return {file.name for file, _ in _tied(session, episode_ids)}


def _files(session: Session) -> list[LooseFile]:
    return [file for file in kept_originals(session) + rejected_loose_files(session) if file.path.is_file()]


def _tied(
    session: Session, episode_ids: AbstractSet[str], files: list[LooseFile] | None = None
) -> Iterator[tuple[LooseFile, Row]]:
    if episode_ids and (files := files or _files(session)):
        rows = session.rows((_HERE / "tied_files.sql").read_text("utf-8"), [list(episode_ids)])
        tied = {row["file_id"]: row for row in rows}
        yield from ((file, tied[file.file_id]) for file in files if file.file_id in tied)


def _pieces_holding(session: Session, file: LooseFile, tied: Row) -> dict[FileCut, Piece] | None:
    """None if there is no telling which they are."""
    pieces, ids = piece_cuts(session, file.path, file.source), set(tied["piece_ids"] or ())
    if not pieces:
        return None
    keys = _keys_by_reading(session, file, tied["unplaced_ids"], {piece.key for piece in pieces.values()})
    if None in keys:
        return None
    keys.add(READ_CUES)
    return {
        cut: piece for cut, piece in pieces.items() if piece.key in keys or piece_id(tied["file_id"], cut.digest) in ids
    }


def _keys_by_reading(session: Session, file: LooseFile, episode_ids: list[str], known: set[str]) -> set[str | None]:
    """Format 1 did not record which piece an episode came from. None stands for one that is not found."""
    query = "SELECT content, speaker, about, source FROM stored_episodes WHERE episode_id IN (SELECT unnest(?))"
    stored, keys = session.rows(query, [episode_ids]) if episode_ids else [], defaultdict(set)
    for each in read_file(file.path, session.config.source(file.source or stored[0]["source"])) if stored else ():
        if isinstance(each, Episode):
            if (key := key_of(each.place)) not in known:
                return {None}  # The reader counts something other than the pieces.
            keys[each.content, each.speaker, each.about].add(key)
    return {key for row in stored for key in keys[row["content"], row["speaker"], row["about"]] or [None]}
