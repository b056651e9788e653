"""Which of the files outside the tables an erasure reaches: kept originals, `rejected/`, the inbox and the queue."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path

from citegraph.core.records import DEFAULT
from citegraph.erase.cuts import FileCut, cut_of, line_cuts
from citegraph.erase.recognition import strongest
from citegraph.erase.requests import Request, queued_requests, reason_path
from citegraph.erase.subject import Person
from citegraph.ingest.arrivals import inbox_files, inbox_source
from citegraph.read import is_lookup
from citegraph.read.raw_text import MAIL_SUFFIXES, STATED_NAMESPACE, texts_of, unpacked_texts
from citegraph.store import Session
from citegraph.store.rejected import REASON_SUFFIX, rejected_files


@dataclass(frozen=True)
class LooseFile:
    path: Path
    name: str
    """Its path within the data folder."""
    source: str = ""
    file_id: str | None = None
    rejected_at: datetime | None = None

    def cut(self, session: Session) -> FileCut:
        return cut_of(session, self.path, self.source)

    def texts(self) -> Iterable[str]:
        reason = self.path.with_name(self.path.name + REASON_SUFFIX)
        return chain([self.name], *(texts_of(each) for each in (self.path, reason) if each.exists()))


class _Namespaces:
    """Which namespace an unread record was meant for: the one that it states, else its source's."""

    def __init__(self, session: Session) -> None:
        self._config = session.config
        stored = session.column("SELECT DISTINCT namespace FROM stored_episodes")
        self._otherwise = stored[0] if len(stored) == 1 else DEFAULT if DEFAULT in stored or not stored else None

    def of(self, file: LooseFile, texts: Iterable[str]) -> str | None:
        """None if there is no telling."""
        if stated := {name for text in texts for name in STATED_NAMESPACE.findall(text)}:
            return str(stated.pop()) if len(stated) == 1 else None
        return self._config.source(file.source).namespace or self._otherwise


def cuts_naming(session: Session, person: Person, source: str | None) -> tuple[list[FileCut], list[str]]:
    """The cuts that take what names a person, and the files that are left although they might."""
    cuts, uncertain, namespaces = [], set(), _Namespaces(session)
    # What came in since the inbox was read, or is still being written, may be others' only copy too.
    arriving = set() if session.rehearsal else {path for path in inbox_files(session.folder) if not is_lookup(path)}
    unread = [file for file in _rejected(session) + _waiting(session) if source in (None, file.source)]
    for file in unread + ([] if source else _refused(session)):
        if not (verdict := strongest(map(person.named_in, file.texts()))):
            continue
        lines = {} if person.named_in(file.name) == "theirs" else line_cuts(session, file.path, file.source)
        parts = [(cut, person.named_in(text), namespaces.of(file, [text])) for cut, text in lines.items()]
        if not any(of_line == verdict for _, of_line, _ in parts):
            parts = [(file.cut(session), verdict, namespaces.of(file, file.texts()))]
        for cut, of_part, namespace in parts:
            if of_part == "theirs" and namespace == person.namespace and file.path not in arriving:
                cuts.append(cut)
                if file.path.parent == session.folder.requests and (reason := reason_path(file.path)).exists():
                    cuts.append(cut_of(session, reason))
            elif of_part and namespace in (person.namespace, None):
                uncertain.add(file.name)
    for file in _originals_of_others(session, person, source):
        if (verdict := strongest(map(person.named_in, unpacked_texts(file.path)))) == "theirs":
            cuts.append(file.cut(session))
        elif verdict:
            uncertain.add(file.name)
    return cuts, sorted(uncertain)


def cuts_selected(session: Session, request: Request) -> list[FileCut]:
    """For a request that names no person and no episode. A rejected file is dated by its rejection."""
    cuts, namespaces = [], _Namespaces(session)
    for file in _rejected(session) + [file for file in _waiting(session) if is_lookup(file.path)]:
        is_named = not request.file or request.file == file.name or Path(request.file).resolve() == file.path
        is_old = not request.before or (file.rejected_at and file.rejected_at < request.before)
        if not (is_named and is_old and request.source in (None, file.source)):
            continue
        if not request.namespace:
            cuts.append(file.cut(session))
        elif lines := line_cuts(session, file.path, file.source):
            cuts += [cut for cut, text in lines.items() if namespaces.of(file, [text]) == request.namespace]
        elif namespaces.of(file, file.texts()) == request.namespace:
            cuts.append(file.cut(session))
    return cuts


def files_holding(session: Session, episode_ids: set[str]) -> list[LooseFile]:
    """Whole files from the inbox, kept or rejected, that these episodes were read from."""
    query = "SELECT DISTINCT file_id FROM file_episodes WHERE episode_id IN (SELECT unnest(?::VARCHAR[]))"
    return _among(session, _originals(session) + _rejected(session), query, episode_ids)


def mail_quoting(session: Session, episode_ids: set[str]) -> list[LooseFile]:
    """A reply's episode leaves out the history that it quotes, but its file has it."""
    mail = [
        file for file in _originals(session) + _rejected(session) if file.path.suffix.lower() in (*MAIL_SUFFIXES, "")
    ]
    return _among(session, mail, Path(__file__).with_name("quoting_files.sql").read_text("utf-8"), episode_ids)


def cuts_by_digest(session: Session, digests: set[str]) -> list[FileCut]:
    files = _rejected(session) + _waiting(session) + _originals(session) if digests else []
    lines = (line_cuts(session, file.path, file.source) for file in files if file.source)
    return [cut for cut in chain((file.cut(session) for file in files), *lines) if cut.digest in digests]


def _among(session: Session, files: list[LooseFile], query: str, episode_ids: set[str]) -> list[LooseFile]:
    file_ids = set(session.column(query, [list(episode_ids)])) if files and episode_ids else set()
    return [file for file in files if file.file_id in file_ids]


def _originals_of_others(session: Session, person: Person, source: str | None) -> list[LooseFile]:
    """One may hold more than its episodes do, such as a mail's Cc line. Those of their own episodes go unread."""
    query = """SELECT file_id FROM file_episodes JOIN stored_episodes USING (episode_id)
        WHERE namespace = $1 AND source = coalesce($2, source)
        GROUP BY file_id HAVING NOT bool_or(episode_id IN (SELECT unnest($3::VARCHAR[])))"""
    file_ids = set(session.column(query, [person.namespace, source, list(person.findings.theirs)]))
    return [file for file in _originals(session) if file.file_id in file_ids]


def _originals(session: Session) -> list[LooseFile]:
    folder = session.folder.originals
    within = folder.relative_to(session.folder.root)
    return [LooseFile(path, f"{within}/{path.name}", file_id=path.name.partition(".")[0]) for path in folder.iterdir()]


def _rejected(session: Session) -> list[LooseFile]:
    return [
        LooseFile(file.path, _name(session, file.path), file.source, file.file_id, file.rejected_at)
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
