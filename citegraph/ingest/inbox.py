"""The inbox is a hand-over. A file leaves it once its episodes are stored.

What could not be read goes to `rejected/`, and what the episodes don't hold to `store/originals/`. Each record that is
kept is tied to its own episodes, so that an erasure takes it and no other. Nothing that was erased is kept again.
"""

import re
import secrets
import shutil
from collections import defaultdict
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from citegraph.core.errors import CitegraphError
from citegraph.ingest.copying import version
from citegraph.ingest.report import IngestReport, Notice
from citegraph.ingest.staging import StagedFile
from citegraph.ingest.unpacking import Unpacked
from citegraph.read import Problem, is_document, is_lookup
from citegraph.read.archives import is_archive
from citegraph.read.leftovers import attachments_of, has_leftovers, unquoted
from citegraph.read.pieces import READ_CUES, Piece, key_of, kind_of, personal_records, pieces_of, rewrite
from citegraph.store import Session
from citegraph.store.files import flush
from citegraph.store.loose_digests import UNREAD_MARK, file_digest, piece_digest, piece_id
from citegraph.store.rejected import REASON_SUFFIX, note_replaced, reserve_rejected

_HOLDS_ERASED = (
    "it holds an erased record again, which can't be taken out without what was not read. "
    "Hand over that part alone, then run `citegraph erase --file` with this path"
)
_LONGEST_NAME = 50


class _Record(NamedTuple):
    place: str
    episode_ids: list[str]
    is_out: bool
    """Erased or expired."""


def clear_inbox(session: Session, files: list[StagedFile], archives: list[Unpacked], report: IngestReport) -> None:
    handed_over = [file for file in files if file.arrival.in_inbox and _is_as_read(file)]
    if handed_over:
        whole = (file.arrival for file in handed_over if file.episodes and not file.problems)
        note_replaced(session.folder, {(a.source, _folders_within_source(str(a.label)), a.path.name) for a in whole})
        _clear_files(session, handed_over, report)
    cleared = [archive.arrival.path for archive in archives if archive.arrival.in_inbox and archive.is_cleared]
    for path in cleared:
        path.unlink()
    for path in cleared + [file.arrival.path for file in handed_over if not file.arrival.in_archive]:
        if path.is_relative_to(session.folder.inbox):
            remove_empty_folders(path.parent, session.folder.inbox)
        else:  # It was confirmed where it waited.
            path.with_name(path.name + REASON_SUFFIX).unlink(missing_ok=True)


def _clear_files(session: Session, files: list[StagedFile], report: IngestReport) -> None:
    """A look-up file waits for its export's messages, unless it came in a ZIP file: no more will join it there."""
    used = {folder for file in files if file.episodes for folder in file.arrival.path.parents}
    lookups = {file for file in files if not file.episodes and is_lookup(file.arrival.path)}
    lookups -= {file for file in lookups if file.arrival.in_archive and file.arrival.path.parent not in used}
    _Clearing(session, report).clear([file for file in files if file not in lookups])
    for lookup in lookups:
        # What the messages needed of it is in their episodes. Kept, it would list people who have been erased.
        folder = lookup.arrival.path.parent
        if folder in used and all(is_lookup(path) for path in folder.rglob("*.[jJ][sS][oO][nN]")):
            lookup.arrival.path.unlink()


def remove_empty_folders(folder: Path, top: Path) -> None:
    """A folder's name may be a person's. Those directly in `top` name sources, and stay."""
    while top not in (folder, folder.parent) and folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
        folder = folder.parent


class _Clearing:
    """Files are written aside, and moved only once their ties are committed. Until then a crash changes nothing."""

    def __init__(self, session: Session, report: IngestReport) -> None:
        self._session, self._report = session, report
        self._erased = set(session.column("SELECT digest FROM tombstones WHERE kind = 'file'"))
        self._ties: set[tuple[str, str]] = set()
        self._originals: list[tuple[Path, str]] = []
        self._rejected: list[tuple[Path, StagedFile, list[Problem]]] = []

    def clear(self, files: list[StagedFile]) -> None:
        session, wanted = self._session, [file for file in files if self._leaves_something(file)]
        records = self._records_of(wanted)
        for file in wanted:
            self._sort(file, records[file.number])
        if self._ties:
            ties = [{"file_id": file_id, "episode_id": episode_id} for file_id, episode_id in self._ties]
            session.load_rows("ties", ties, {"file_id": "VARCHAR", "episode_id": "VARCHAR"})
            session.append("file_episodes", "FROM ties EXCEPT SELECT file_id, episode_id FROM file_episodes")
            session.commit()
        for written, name in self._originals:
            _move(written, session.folder.originals / name)
        for written, file, problems in self._rejected:
            self._set_aside(written, file, problems)
        for file in filter(_is_as_read, files):
            file.arrival.path.unlink(missing_ok=True)

    def _leaves_something(self, file: StagedFile) -> bool:
        return bool(file.problems or not file.episodes or self._has_leftovers(file))

    def _has_leftovers(self, file: StagedFile) -> bool:
        settings = self._session.config.source(file.arrival.source)
        return has_leftovers(file.arrival.path, settings, has_skipped=bool(file.skipped))

    def _records_of(self, files: list[StagedFile]) -> defaultdict[int, list[_Record]]:
        records = defaultdict(list)
        if files:
            query = Path(__file__).with_name("handed_over.sql").read_text("utf-8")
            numbers = {"files": [file.number for file in files], "refused": [f.number for f in files if not f.episodes]}
            for number, *record in self._session.db.execute(query, numbers).fetchall():
                records[number].append(_Record(*record))
        return records

    def _sort(self, file: StagedFile, records: list[_Record]) -> None:
        path, is_faulty = file.arrival.path, bool(file.problems or not file.episodes)
        kind, is_all_out = kind_of(path), bool(records) and all(record.is_out for record in records)
        is_faulty = is_faulty or (is_all_out and self._has_skipped_records(file, records))
        if ((is_faulty or not kind) and self._is_erased(path)) or (is_all_out and (is_document(path) or not is_faulty)):
            return
        if _has_only_bad_lines(file):
            self._reject_lines(file)
            if is_all_out or not (file.episodes and self._has_leftovers(file)):
                return
            is_faulty = False
        problems = file.problems
        try:
            written, dropped = self._sort_pieces(file, records, is_faulty)
            problems = [each for each in problems if key_of(each.place) not in dropped]  # A reason may quote it.
        except CitegraphError:
            written = path if is_faulty or not (file.barred or file.expired) else None
            problems = [*problems, Problem(_HOLDS_ERASED)] if file.barred else problems
        if written and is_faulty:
            self._rejected.append((written, file, problems))
        elif written:
            self._originals.append((written, file.file_id + path.suffix.lower()))

    def _has_skipped_records(self, file: StagedFile, records: list[_Record]) -> bool:
        """With no episode to tie an original to, they are set aside. Those of a file that has only expired go."""
        keys = {key_of(record.place) for record in records}
        pieces = personal_records(file.arrival.path) if file.barred and file.skipped and None not in keys else ()
        return any(
            each.key not in keys and piece_digest(self._session, each.content) not in self._erased for each in pieces
        )

    def _sort_pieces(self, file: StagedFile, records: list[_Record], is_faulty: bool) -> tuple[Path | None, set[str]]:
        """What is kept, if anything, and the pieces that are not. Raises if the file can't be taken apart."""
        path, by_piece, dropped = file.arrival.path, defaultdict(list), set()
        for record in records:
            by_piece[key_of(record.place)].append(record)
        keys = {piece.key for piece in pieces_of(path)} - {""}
        is_refused_transcript = READ_CUES in keys and not file.episodes  # Its other turns are not in the store.
        if not keys or not by_piece.keys() <= keys or is_refused_transcript:
            raise CitegraphError("there is no telling which part of it may be kept")
        faults = {key_of(problem.place) for problem in file.problems}
        unread = {key_of(problem.place) for problem in file.problems if "attachment" not in (problem.place or "")}
        is_mail = kind_of(path) in ("mail", "mailbox") and None not in unread

        def kept(piece: Piece) -> bytes | None:
            own = by_piece.get(piece.key, [])
            content: bytes | None = piece.content
            if is_mail and piece.key not in unread:
                self._keep_attachments(piece, own)
                content = None if own and piece.key not in faults else unquoted(piece.content)
            if any(record.is_out for record in own) or (piece.key in faults and not is_faulty):
                content = None
            digest = "" if content is None else piece_digest(self._session, content)
            tie = piece_id(file.file_id, "" if piece.key == READ_CUES else digest)
            self._ties.update((tie, id) for record in own for id in record.episode_ids)
            if content is None or digest in self._erased:
                dropped.add(piece.key)
                return None
            return content

        written = self._written(b"")
        return written if rewrite(path, written, kept) else None, dropped

    def _keep_attachments(self, mail: Piece, records: list[_Record]) -> None:
        for attachment in attachments_of(mail.content, f"message {mail.key}") if records else ():
            read = [each for each in records if f"{each.place},".startswith(f"{attachment.place},")]
            # What comes with a forward may be its author's.
            carrier = re.compile(rf"{re.escape(attachment.message_place)}(, forwarded \d+)?")
            owners = read or [each for each in records if carrier.fullmatch(each.place)] or records
            digest = file_digest(self._session, BytesIO(attachment.content))
            is_held_whole = read and attachment.name.lower().endswith(".txt")
            if is_held_whole or digest in self._erased or any(owner.is_out for owner in owners):
                continue
            file_id = piece_digest(self._session, f"{digest}{owners[0].episode_ids[0]}".encode())[:20]
            name = re.sub(r"[^\w.-]+", "_", attachment.name)[-_LONGEST_NAME:]
            self._originals.append((self._written(attachment.content), file_id + ("." if read else UNREAD_MARK) + name))
            self._ties.update((file_id, episode_id) for owner in owners for episode_id in owner.episode_ids)

    def _reject_lines(self, file: StagedFile) -> None:
        """Of JSON Lines only the bad lines are set aside, so that they can be mended and handed over again."""
        lines = {each: (each.line or "").rstrip("\r\n").encode(errors="replace") + b"\n" for each in file.problems}
        if kept := [each for each in lines if piece_digest(self._session, lines[each]) not in self._erased]:
            self._rejected.append((self._written(b"".join(lines[each] for each in kept)), file, kept))

    def _set_aside(self, written: Path, file: StagedFile, problems: list[Problem]) -> None:
        arrival, data = file.arrival, self._session.folder
        causes = [": ".join(filter(None, (each.place, each.cause))) for each in problems or file.skipped]
        target = reserve_rejected(
            data,
            Path(arrival.source, arrival.path.name),
            self._session.now,
            causes or ["it holds no record"],
            file_id=None if _has_only_bad_lines(file) else file.file_id,
            folders=_folders_within_source(str(arrival.label)),
        )
        _move(written, target)
        if _HOLDS_ERASED in causes:
            self._report.problems.append(Notice(str(target.relative_to(data.root)), _HOLDS_ERASED))

    def _is_erased(self, path: Path) -> bool:
        if not (self._erased and path.stat().st_size):
            return False
        with path.open("rb") as file:
            return file_digest(self._session, file) in self._erased

    def _written(self, content: bytes) -> Path:
        path = self._session.folder.scratch / secrets.token_hex(8)
        path.write_bytes(content)
        return path


def _folders_within_source(label: str) -> str:
    """A ZIP file that lies in the inbox itself is no source."""
    folders = Path(label).parts[1:-1]
    return "/".join(folders if folders and is_archive(Path(folders[0])) else folders[1:])


def _is_as_read(file: StagedFile) -> bool:
    """One that has been replaced since is a new arrival."""
    return version(file.arrival.path)[1] == file.modified_ns


def _has_only_bad_lines(file: StagedFile) -> bool:
    """With no episode there is no original, so the lines that were skipped are set aside as well."""
    is_rest_held = bool(file.episodes or not file.skipped)
    return is_rest_held and bool(file.problems) and all(problem.line is not None for problem in file.problems)


def _move(written: Path, target: Path) -> None:
    flush(written)
    shutil.move(written, target)
