"""Erasing from the files that lie outside the tables: kept originals, `rejected/`, and what is left in the inbox."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from citegraph.erase.scan import texts_of, unescaped
from citegraph.erase.subject import Person
from citegraph.ingest.arrivals import inbox_source
from citegraph.ingest.inbox import remove_empty_folders
from citegraph.store import Session
from citegraph.store.files import write_atomically
from citegraph.store.rejected import REASON_SUFFIX, rejected_files


@dataclass(frozen=True)
class FileCut:
    """A file to delete, or lines to take out of it. It can be applied twice, as after a crash."""

    path: str
    """Within the data folder."""
    digest: str
    lines: tuple[int, ...] = ()
    source: str | None = None


def cut_of(session: Session, path: Path, source: str | None = None, lines: tuple[int, ...] = ()) -> FileCut:
    return FileCut(str(path.relative_to(session.folder.root)), _digest(session, path), lines, source)


def cuts_naming(session: Session, person: Person, source: str | None) -> tuple[list[FileCut], list[str]]:
    """The files that name a person, and those that might. Of a rejected JSON Lines file, only their lines go."""
    cuts, uncertain = [], []
    for path, of_source in _loose_files(session):
        if source and of_source != source:
            continue
        within = str(path.relative_to(session.folder.root))
        reason = path.with_name(path.name + REASON_SUFFIX)
        verdicts = {person.named_in(text) for each in (path, reason) if each.exists() for text in texts_of(each)}
        if (by_name := person.named_in(within)) != "theirs" and "theirs" not in verdicts:
            uncertain += [within] * ("either" in {by_name, *verdicts})
        elif by_name != "theirs" and path.suffix.lower() == ".jsonl" and of_source and path.exists():
            cuts.append(cut_of(session, path, of_source, _lines_naming(path, person)))
        else:
            cuts.append(cut_of(session, path, of_source))
    return cuts, uncertain


def cuts_of_source(session: Session, source: str | None, before: datetime | None) -> list[FileCut]:
    return [
        cut_of(session, file.path, file.source)
        for file in rejected_files(session.folder)
        if source in (None, file.source) and (before is None or file.rejected_at < before)
    ]


def expired_cuts(session: Session) -> list[FileCut]:
    """A rejected file has no date that we could read, so its retention runs from its rejection."""
    return [
        cut_of(session, file.path, file.source)
        for file in rejected_files(session.folder)
        if (days := session.config.source(file.source).retain_days)
        and file.rejected_at + timedelta(days) <= session.now
    ]


def cuts_holding(session: Session, file_ids: set[str]) -> list[FileCut]:
    """Whole files from the inbox that hold an erased episode. Their other episodes are in the store."""
    originals = [path for path in session.folder.originals.iterdir() if path.name.partition(".")[0] in file_ids]
    rejected = [file.path for file in rejected_files(session.folder) if file.file_id in file_ids]
    return [cut_of(session, path) for path in originals + rejected]


def cuts_by_digest(session: Session, digests: set[str]) -> list[FileCut]:
    cuts = (cut_of(session, path, source) for path, source in _loose_files(session)) if digests else ()
    return [cut for cut in cuts if cut.digest in digests]


def is_applied(session: Session, cut: FileCut) -> bool:
    path = session.folder.root / cut.path
    return not path.exists() or _digest(session, path) != cut.digest


def apply_cuts(session: Session, cuts: list[FileCut]) -> None:
    """Several requests may each want lines of one file."""
    for name in {cut.path for cut in cuts}:
        path, theirs = session.folder.root / name, [cut for cut in cuts if cut.path == name]
        reason = path.with_name(path.name + REASON_SUFFIX)
        if not is_applied(session, theirs[0]):
            lines = {number for cut in theirs for number in cut.lines}
            kept = [line for number, line in enumerate(_lines(path)) if number not in lines] if lines else []
            if kept and all(cut.lines for cut in theirs):
                reason.unlink(missing_ok=True)  # It may quote the lines.
                write_atomically(path, b"".join(kept), session.folder.scratch)
            else:
                path.unlink()
        if not path.exists():
            reason.unlink(missing_ok=True)
        if path.is_relative_to(session.folder.inbox):
            remove_empty_folders(path.parent, session.folder.inbox)


def _loose_files(session: Session) -> Iterator[tuple[Path, str | None]]:
    folder = session.folder
    yield from ((file.path, file.source) for file in rejected_files(folder))
    waiting = (path for path in sorted(folder.inbox.rglob("*")) if path.is_file() and not path.is_symlink())
    yield from ((path, inbox_source(folder, path)) for path in waiting)
    # An original may hold more than its episodes do, such as a mail's Cc line.
    yield from ((path, None) for path in sorted(folder.originals.iterdir()))


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines(keepends=True)


def _lines_naming(path: Path, person: Person) -> tuple[int, ...]:
    texts = (unescaped(line.decode(errors="replace")) for line in _lines(path))
    return tuple(number for number, text in enumerate(texts) if person.named_in(text) == "theirs")


def _digest(session: Session, path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(session.manifest.key.encode())).hexdigest()
