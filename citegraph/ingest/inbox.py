"""The inbox is a hand-over: files come in whole, and leave for the store or for `rejected/`."""

import json
import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from citegraph.ingest.copying import version
from citegraph.ingest.staging import StagedFile
from citegraph.read import Problem, is_lookup
from citegraph.store import Session
from citegraph.store.files import write_atomically
from citegraph.store.rejected import REASON_SUFFIX

_NOT_KEPT = Problem("the file also holds an erased record, so it is kept empty; mend your own copy and hand it over")


def clear_inbox(session: Session, files: list[StagedFile]) -> None:
    # One that has been replaced since it was read is a new arrival.
    handed_over = [
        file for file in files if file.arrival.in_inbox and version(file.arrival.path)[1] == file.modified_ns
    ]
    lookups = [file for file in handed_over if not file.episodes and is_lookup(file.arrival.path)]
    for file in handed_over:
        if file in lookups:
            continue
        if file.problems or not file.episodes:
            _set_aside(session, file)
        elif file.barred or file.expired:
            file.arrival.path.unlink()  # It holds records that may not be kept; the others are in the store.
        else:
            _keep(session, file)
    for lookup in lookups:
        _keep_lookup(session, lookup, handed_over)
    for file in handed_over:
        path = file.arrival.path
        if path.is_relative_to(session.folder.inbox):
            remove_empty_folders(path.parent, session.folder.inbox)
        else:  # It was confirmed where it waited.
            path.with_name(path.name + REASON_SUFFIX).unlink(missing_ok=True)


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
    if users and all(is_lookup(path) for path in folder.rglob("*.[jJ][sS][oO][nN]")):
        links = "SELECT DISTINCT $1 AS file_id, episode_id FROM file_episodes WHERE file_id IN (SELECT unnest($2))"
        session.append("file_episodes", links, [lookup.file_id, users])
        session.commit()
        _keep(session, lookup)


def _set_aside(session: Session, file: StagedFile) -> None:
    """Of JSON Lines only the bad lines are kept here, so that they can be mended and handed over again."""
    path = file.arrival.path
    folder = session.folder.rejected / file.arrival.source
    folder.mkdir(exist_ok=True)
    names = (folder / (path.name if n == 1 else f"{path.stem}-{n}{path.suffix}") for n in count(1))
    target = next(name for name in names if not name.exists())
    lines = [problem.line for problem in file.problems if problem.line is not None]
    only_lines = bool(lines) and len(lines) == len(file.problems)
    causes = [*(file.problems or file.skipped), *([_NOT_KEPT] if file.barred and not only_lines else [])]
    reason = {
        "rejected_at": session.now.isoformat(),
        "file_id": None if only_lines else file.file_id,
        "reasons": [": ".join(filter(None, (each.place, each.cause))) for each in causes] or ["it holds no record"],
    }
    reason_path = target.with_name(target.name + REASON_SUFFIX)
    write_atomically(reason_path, json.dumps(reason, indent=1, ensure_ascii=False).encode(), session.folder.scratch)
    if only_lines:
        text = "".join(line.rstrip("\r\n") + "\n" for line in lines)
        write_atomically(target, text.encode(errors="replace"), session.folder.scratch)
        path.unlink()
    elif file.barred:
        target.touch()
        path.unlink()
    else:
        shutil.move(path, target)
