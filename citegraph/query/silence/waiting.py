"""Input that is in the data folder and not in the published graph, and that could be someone's."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.errors import CitegraphError
from citegraph.query.silence.records import Records
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import Manifest
from citegraph.store.rejected import rejected_files

_MOST_BYTES = 20_000_000
"""What one answer reads. Files beyond it are doubts unread, so that a full inbox can't stall `check`."""
_UNPUBLISHED = """
    SELECT id, source, concat_ws(' ', speaker, about, map_values(speaker_id), map_values(about_id), supplied, content)
    FROM {scan} WHERE namespace = $1
        AND position > (SELECT coalesce(max(position), 0) FROM episodes WHERE namespace = $1)"""


@dataclass(frozen=True)
class _File:
    path: Path
    label: str
    source: str
    state: str
    namespace: str | None = None
    about: str | None = None


def waiting(records: Records, folder: DataFolder, config: Config) -> list[str]:
    """Input moves from the inbox to `rejected/` or the store, so looking in that order misses none on its way."""
    doubts, left = [], _MOST_BYTES
    for file in _files(folder):
        with suppress(FileNotFoundError, NotADirectoryError):
            left -= _size(file.path)
            if left < 0:
                doubts.append("more input waits than can be looked through; `citegraph status` shows it")
                break
            if why := _could_be_theirs(records, config, file):
                doubts.append(f"{file.label} {file.state}, and {why}")
    return doubts + _unpublished(records, folder)


def _files(folder: DataFolder) -> Iterator[_File]:
    if any(path.is_file() for path in folder.inbox.rglob("*")):
        from citegraph.ingest.arrivals import inbox_files, inbox_source

        for path in inbox_files(folder):
            if path.is_file() and not path.is_symlink():
                yield _File(path, str(path.relative_to(folder.root)), inbox_source(folder, path), "waits for a build")
    for each in rejected_files(folder):
        if each.given:
            path, source, namespace, about = each.given
            yield _File(path, str(path), source, "could not be read whole", namespace, about)
        else:
            yield _File(each.path, str(each.path.relative_to(folder.root)), each.source, "was rejected")


def _size(path: Path) -> int:
    from citegraph.read.archives import is_archive, unpacked_size

    try:
        return unpacked_size(path) if is_archive(path) else path.stat().st_size
    except CitegraphError:
        return path.stat().st_size


def _could_be_theirs(records: Records, config: Config, file: _File) -> str | None:
    # The readers are loaded only if something waits.
    from citegraph.query.silence.unread_files import could_be_theirs

    settings = config.source(file.source)
    settings = settings.model_copy(update={"namespace": file.namespace or settings.namespace})
    return could_be_theirs(records, file.path, f"{file.label}\n{file.about or ''}", settings)


def _unpublished(records: Records, folder: DataFolder) -> list[str]:
    published = database.value(records.db, "SELECT episode_files FROM build_info")
    stored = Manifest.load(folder.manifest).files.get("stored_episodes", {}) if folder.manifest.exists() else {}
    if not (new := [folder.store / "stored_episodes" / name for name in stored.keys() - {*published}]):
        return []
    try:
        found = records.db.execute(_UNPUBLISHED.format(scan=database.parquet_scan(new)), [records.namespace]).fetchall()
    except duckdb.IOException:
        return ["a build is storing new episodes"]
    return [
        f"episode {id} from {source} is stored, and waits for a build to finish"
        for id, source, text in found
        if records.naming.in_text(text)
    ]
