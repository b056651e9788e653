"""The inbox is a hand-over: files come in whole, and leave for the store or for `rejected/`."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from citegraph.ingest.rejected import set_aside
from citegraph.ingest.staging import StagedFile
from citegraph.read import is_lookup
from citegraph.store import Session


def clear_inbox(session: Session, files: list[StagedFile]) -> None:
    handed_over = [file for file in files if file.arrival.in_inbox]
    lookups = [file for file in handed_over if not file.episodes and is_lookup(file.arrival.path)]
    for file in handed_over:
        if file in lookups:
            continue
        if file.problems or not file.episodes:
            set_aside(session, file)
        elif file.barred or file.expired:
            file.arrival.path.unlink()  # It holds records that may not be kept; the others are in the store.
        else:
            _keep(session, file)
    for lookup in lookups:
        _keep_lookup(session, lookup, handed_over)
    for file in handed_over:
        remove_empty_folders(file.arrival.path.parent, session.folder.inbox)


def remove_empty_folders(folder: Path, top: Path) -> None:
    """A folder's name may be a person's. Those directly in `top` name sources, and stay."""
    while top not in (folder, folder.parent) and folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
        folder = folder.parent


def _keep(session: Session, file: StagedFile) -> None:
    shutil.move(file.arrival.path, session.folder.originals / (file.file_id + file.arrival.path.suffix.lower()))


def _keep_lookup(session: Session, lookup: StagedFile, files: Sequence[StagedFile]) -> None:
    """A look-up file has no episodes of its own, so it is tied to those that used it, and goes when one does."""
    folder = lookup.arrival.path.parent
    users = [file.file_id for file in files if file.episodes and file.arrival.path.is_relative_to(folder)]
    if users and all(is_lookup(path) for path in folder.rglob("*.json")):
        links = "SELECT DISTINCT $1 AS file_id, episode_id FROM file_episodes WHERE file_id IN (SELECT unnest($2))"
        session.append("file_episodes", links, [lookup.file_id, users])
        session.commit()
        _keep(session, lookup)
