"""Which of the files outside the tables an erasure reaches: kept originals, `rejected/`, the inbox and the queue."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from pathlib import Path

from citegraph.core.records import DEFAULT
from citegraph.erase.cuts import FileCut, cut_of, piece_cuts, text_of
from citegraph.erase.ownership import first_other_name, named_in, owner_of
from citegraph.erase.recognition import Verdict, strongest
from citegraph.erase.requests import Request, queued_requests, reason_path
from citegraph.erase.row_holders import cells_of_cue, cells_of_json, cells_of_row
from citegraph.erase.subject import Person
from citegraph.ingest.arrivals import inbox_files, inbox_source
from citegraph.read import is_lookup
from citegraph.read.archives import is_archive
from citegraph.read.pieces import READ_CUES, kind_of
from citegraph.read.raw_text import STATED_NAMESPACE, is_searchable, texts_of, unpacked_texts
from citegraph.store import Session
from citegraph.store.loose_digests import UNREAD_MARK
from citegraph.store.rejected import REASON_SUFFIX, rejected_files

_LISTS = (".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".ods", ".parquet", ".json", ".vtt", ".srt")


@dataclass(frozen=True)
class LooseFile:
    path: Path
    name: str
    """Its path within the data folder."""
    source: str = ""
    file_id: str | None = None
    rejected_at: datetime | None = None
    folders: str = ""
    is_original: bool = False

    @property
    def is_attachment(self) -> bool:
        return self.is_original and self.path.name.count(".") > 1

    @property
    def is_unread_attachment(self) -> bool:
        return self.path.name.startswith(f"{self.file_id}{UNREAD_MARK}")

    def came_in(self, archive: Path) -> bool:
        """By the ZIP file's name, or its path in the inbox."""
        labels = (f"/inbox/{self.source}/{self.folders}/", f"/inbox/{self.folders}/")
        return is_archive(archive) and any(f"/{archive}/" in label for label in labels)

    def cut(self, session: Session) -> FileCut:
        return cut_of(session, self.path, self.source)

    def texts(self) -> Iterable[str]:
        if self.is_original and not self.is_unread_attachment:
            return unpacked_texts(self.path)
        reason = self.path.with_name(self.path.name + REASON_SUFFIX)
        return chain(*(texts_of(each) for each in (self.path, reason) if each.exists()))


@dataclass
class FileFindings:
    cuts: list[FileCut] = field(default_factory=list)
    uncertain: list[str] = field(default_factory=list)
    """Files that are left although they name the person, or might."""
    unsearched: list[str] = field(default_factory=list)


class _Namespaces:
    """Which namespace an unread record was meant for: the one that it states, else its source's."""

    def __init__(self, session: Session, of_originals: str | None = None) -> None:
        self._config, self._of_originals = session.config, of_originals
        stored = session.column("SELECT DISTINCT namespace FROM stored_episodes")
        self._otherwise = stored[0] if len(stored) == 1 else DEFAULT if DEFAULT in stored or not stored else None

    def of(self, file: LooseFile, texts: Iterable[str]) -> str | None:
        """None if there is no telling."""
        if stated := {name for text in texts for name in STATED_NAMESPACE.findall(text)}:
            return str(stated.pop()) if len(stated) == 1 else None
        if file.is_original:
            return self._of_originals
        return self._config.source(file.source).namespace or self._otherwise


def cuts_naming(session: Session, person: Person, source: str | None) -> FileFindings:
    found, namespaces = FileFindings(), _Namespaces(session, person.namespace)
    # What came in since the inbox was read, or is still being written, may be others' only copy too.
    arriving = set() if session.rehearsal else {path for path in inbox_files(session.folder) if not is_lookup(path)}
    unread = [file for file in rejected_loose_files(session) + _waiting(session) if source in (None, file.source)]
    for file in unread + ([] if source else _refused(session)) + _originals_within(session, person.namespace, source):
        is_uncertain = goes_whole = False
        for cut, verdict, texts in _parts_naming(session, file, person):
            namespace = namespaces.of(file, texts)
            if verdict == "theirs" and namespace == person.namespace and file.path not in arriving:
                found.cuts.append(cut)
                goes_whole |= not cut.is_line
                if file.path.parent == session.folder.requests and (reason := reason_path(file.path)).exists():
                    found.cuts.append(cut_of(session, reason))
            elif verdict and namespace in (person.namespace, None):
                is_uncertain = True
        if is_uncertain:
            found.uncertain.append(file.name)
        elif not goes_whole and namespaces.of(file, []) in (person.namespace, None) and _is_unsearched(file):
            found.unsearched.append(file.name)
    folders = (each for top in (session.folder.inbox, session.folder.rejected) for each in top.rglob("*/"))
    named = (each for each in folders if each.is_dir() and person.named_in(each.name) == "theirs")
    found.cuts += [cut_of(session, folder) for folder in named if not any(folder.iterdir())]
    return found


def _parts_naming(session: Session, file: LooseFile, person: Person) -> list[tuple[FileCut, Verdict, Iterable[str]]]:
    """Each with its texts. What the store doesn't hold goes only if it is theirs; any other copy, if it names them."""
    by_path = person.named_in(f"{file.name}\n{file.folders}")
    if not (verdict := strongest([by_path, *(named_in(person, text) for text in file.texts())])):
        return []
    whole, kind = file.cut(session), kind_of(file.path)
    is_only_copy = file.is_unread_attachment or bool(file.source and not is_lookup(file.path))
    is_only_copy &= not (session.rehearsal and file.path.is_relative_to(session.folder.inbox))  # It will be taken in.
    pieces = piece_cuts(session, file.path, file.source) if file.source or file.is_original else {}
    texts = {cut: text_of(piece, kind) for cut, piece in pieces.items()}
    parts: list[tuple[FileCut, Verdict, Iterable[str]]] = []
    headers: dict[str, str] = {}
    for cut, text in texts.items():
        header = headers.setdefault(pieces[cut].key.rpartition("/")[0], text)  # One for each sheet.
        is_stored = pieces[cut].key == READ_CUES and file.file_id
        if (owner := named_in(person, text)) and is_only_copy and not is_stored:
            cells = cells_of_cue(text) if kind == "cues" else cells_of_json(text)
            cells = cells_of_row(header, text) if kind in ("rows", "workbook") else cells
            owner = owner_of(person, text, cells, is_one_record=pieces[cut].is_sound)
        if owner:
            parts.append((cut, owner, [text]))
    if by_path == "theirs":
        theirs = {cut for cut, owner, _ in parts if owner == "theirs"}
        others = (text for cut, text in texts.items() if cut not in theirs and kind != "mail")
        has_others = any(first_other_name(person, text) is not None for text in others)
        parts.append((whole, "either" if has_others else "theirs", file.texts()))
    elif not parts:
        if is_only_copy and verdict == "theirs" and file.path.exists():
            is_list = bool(pieces) or file.path.suffix.lower() in _LISTS
            if is_list or any(first_other_name(person, text) is not None for text in texts_of(file.path)):
                verdict = "either"
        parts.append((whole, verdict, file.texts()))
    return parts


def _is_unsearched(file: LooseFile) -> bool:
    return (bool(file.source) or file.is_unread_attachment) and file.path.is_file() and not is_searchable(file.path)


def cuts_selected(session: Session, request: Request) -> list[FileCut]:
    """For a request that names no person and no episode. A rejected file is dated by its rejection."""
    cuts, namespaces = [], _Namespaces(session)
    lookups = [file for file in _waiting(session) if is_lookup(file.path)]
    for file in rejected_loose_files(session) + lookups + (kept_originals(session) if request.file else []):
        is_named = not request.file or request.file == file.name or Path(request.file).resolve() == file.path
        is_named = is_named or file.came_in(Path(str(request.file)))
        is_old = not request.before or (file.rejected_at and file.rejected_at < request.before)
        if not (is_named and is_old and request.source in (None, file.source)):
            continue
        if not request.namespace:
            cuts.append(file.cut(session))
        elif kind_of(file.path) == "lines" and (lines := piece_cuts(session, file.path, file.source)):
            texts = {cut: text_of(line, "lines") for cut, line in lines.items()}
            cuts += [cut for cut, text in texts.items() if namespaces.of(file, [text]) == request.namespace]
        elif namespaces.of(file, file.texts()) == request.namespace:
            cuts.append(file.cut(session))
    return cuts


def cuts_by_digest(session: Session, digests: set[str]) -> list[FileCut]:
    files = (
        rejected_loose_files(session) + _waiting(session) + kept_originals(session) + _refused(session)
        if digests
        else []
    )
    pieces = (piece_cuts(session, file.path, file.source) for file in files)
    return [cut for cut in chain((file.cut(session) for file in files), *pieces) if cut.digest in digests]


def kept_originals(session: Session) -> list[LooseFile]:
    return [
        LooseFile(path, _name(session, path), file_id=path.name.partition(".")[0], is_original=True)
        for path in sorted(session.folder.originals.iterdir())
    ]


def _originals_within(session: Session, namespace: str, source: str | None) -> list[LooseFile]:
    query = """SELECT DISTINCT file_id FROM file_episodes JOIN stored_episodes USING (episode_id)
        WHERE namespace = $1 AND source = coalesce($2, source) AND '/' NOT IN file_id"""
    file_ids = set(session.column(query, [namespace, source]))
    return [file for file in kept_originals(session) if file.file_id in file_ids]


def rejected_loose_files(session: Session) -> list[LooseFile]:
    return [
        LooseFile(file.path, _name(session, file.path), file.source, file.file_id, file.rejected_at, file.folders)
        for file in rejected_files(session.folder)
    ]


def _waiting(session: Session) -> list[LooseFile]:
    paths = (path for path in session.folder.inbox.rglob("*") if path.is_file() and not path.is_symlink())
    return [LooseFile(path, _name(session, path), inbox_source(session.folder, path)) for path in paths]


def _refused(session: Session) -> list[LooseFile]:
    """Requests that were never served name people too."""
    queue = queued_requests(session.folder)
    return [LooseFile(queued.path, _name(session, queued.path)) for queued in queue if not queued.is_to_be_tried]


def _name(session: Session, path: Path) -> str:
    return str(path.relative_to(session.folder.root))
