"""Which files a build is to read, and for which source."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from citegraph.core.config import CONFIG_FILE
from citegraph.core.errors import CitegraphError
from citegraph.core.records import DEFAULT, REVIEW
from citegraph.ingest.copying import still_being_written, version
from citegraph.ingest.report import IngestReport, Notice
from citegraph.read import Problem, Skipped, is_litter, is_part_of_export
from citegraph.store import DataFolder
from citegraph.store.rejected import REASON_SUFFIX


@dataclass(frozen=True)
class IngestOptions:
    """Paths to read beside the inbox, and the fields to give those of their records that have none."""

    paths: Sequence[Path] = ()
    source: str | None = None
    namespace: str | None = None
    about: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    confirm: bool = False
    """A person vouches that the snapshots among the paths are whole. These may then lie in `rejected/`."""

    @classmethod
    def checked(
        cls, paths: Sequence[Path], tags: Mapping[str, str], confirm: bool = False, **fields: str | None
    ) -> Self:
        if empty := [name for name, value in fields.items() if value is not None and not value.strip()]:
            raise CitegraphError(f"--{empty[0]} must not be empty.")
        given = {name: value and value.strip() for name, value in fields.items()}
        if (given.get("source") or "").casefold() == REVIEW:
            raise CitegraphError(f"The source {REVIEW!r} is reserved for `citegraph settle`.")
        if not paths and (tags or confirm or any(given.values())):
            raise CitegraphError(
                "--source, --namespace, --about, --tag and --confirm apply to paths, and none was given."
            )
        return cls(paths, tags=tags, confirm=confirm, **given)


@dataclass(frozen=True)
class Arrival:
    path: Path
    label: str | None
    """The file as citations and messages name it."""
    source: str
    in_inbox: bool = False
    options: IngestOptions = field(default_factory=IngestOptions)
    in_archive: tuple[Path, Path] | None = None
    """The ZIP file that it was unpacked from, and its name there."""
    unread: Problem | Skipped | None = None
    """Why it is not to be opened."""

    @property
    def lasting_path(self) -> Path:
        """The same in every build."""
        return Path(*self.in_archive) if self.in_archive else self.path

    @property
    def given_path(self) -> Path:
        return self.in_archive[0] if self.in_archive else self.path


def find_arrivals(folder: DataFolder, options: IngestOptions, report: IngestReport) -> list[Arrival]:
    confirmed = {path: found for path in options.paths if options.confirm and (found := _set_aside(folder, path))}
    paths = [path for path in options.paths if path not in confirmed]
    given = dict.fromkeys(file for path in paths for file in _given_files(path, folder, report))
    arrivals = [Arrival(path, _printable(path), options.source or DEFAULT, options=options) for path in given]
    arrivals += confirmed.values()

    # Oldest first, so that of two revisions that waited together the later one stands.
    waiting = sorted(_walk(folder.inbox, [], report), key=lambda path: (version(path)[1], path))
    unfinished = still_being_written(waiting)
    # Read without its list of users, a day of Slack would have ids for speakers. So an export waits as a whole.
    coming = unfinished | set(inbox_files(folder)).difference(waiting)
    sources = {inbox_source(folder, path) for path in coming if is_part_of_export(path)}
    unfinished |= {path for path in waiting if is_part_of_export(path) and inbox_source(folder, path) in sources}
    for path in waiting:
        label = _printable(path.relative_to(folder.root))
        if path.is_symlink() or not path.is_file():
            report.skipped.append(Notice(label, "not a plain file, and links in the inbox are not followed"))
        elif path in unfinished:
            report.skipped.append(Notice(label, "still being written; left for the next build"))
        else:
            arrivals.append(Arrival(path, label, inbox_source(folder, path), in_inbox=True))
    return arrivals


def inbox_files(folder: DataFolder) -> list[Path]:
    return list(_walk(folder.inbox, [], IngestReport()))


def inbox_source(folder: DataFolder, path: Path) -> str:
    parts = path.relative_to(folder.inbox).parts
    return _printable(Path(parts[0])) if len(parts) > 1 else DEFAULT


def _set_aside(folder: DataFolder, given: Path) -> Arrival | None:
    """A file in `rejected/SOURCE/`, as if it were in the inbox again."""
    path = given.expanduser().resolve()
    if path.parent.parent != folder.rejected or not path.is_file() or path.name.endswith(REASON_SUFFIX):
        return None
    handed_over = folder.inbox / path.relative_to(folder.rejected)
    label = _printable(handed_over.relative_to(folder.root))
    return Arrival(path, label, inbox_source(folder, handed_over), True, IngestOptions(confirm=True))


def _given_files(given: Path, folder: DataFolder, report: IngestReport) -> Iterator[Path]:
    path = given.expanduser().resolve()
    own = [folder.inbox, folder.rejected, folder.requests, folder.store, folder.dagster, folder.graph]
    own.append(folder.root / CONFIG_FILE)
    if not path.exists():
        report.problems.append(Notice(_printable(given), "no such file or folder"))
    elif any(path.is_relative_to(part) for part in own):
        if not path.is_relative_to(folder.inbox):
            report.problems.append(Notice(_printable(given), "is part of the data folder; move it to the inbox"))
    else:
        for file in _walk(path, own, report) if path.is_dir() else [path]:
            if file.is_file():
                yield file
            else:
                report.skipped.append(Notice(_printable(file), "not a plain file"))


def _walk(top: Path, left_out: list[Path], report: IngestReport) -> Iterator[Path]:
    """The files under a folder, in the order of their names. Links to folders are yielded, not entered."""
    try:
        entries = sorted(top.iterdir()) if top.exists() else []
    except OSError as error:
        report.problems.append(Notice(_printable(top), error.strerror or "can't be listed"))
        return
    for path in entries:
        if path in left_out:
            continue
        if is_litter(path):
            report.litter.append(Notice(_printable(path), "hidden, a system's own, or an unfinished download"))
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path, left_out, report)
        else:
            yield path


def _printable(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")
