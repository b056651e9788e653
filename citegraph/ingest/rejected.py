"""`rejected/<source>/`: what could not be read from the inbox, each file beside its reason."""

import json
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from citegraph.store import DataFolder, Session
from citegraph.store.files import write_atomically

if TYPE_CHECKING:
    from citegraph.ingest.staging import StagedFile

REASON_SUFFIX = ".reason.json"


@dataclass(frozen=True)
class Rejected:
    path: Path
    source: str
    rejected_at: datetime
    file_id: str | None
    """Set if the whole file is here, and so holds episodes that were read from it."""
    reasons: list[str]

    @property
    def reason_path(self) -> Path:
        return self.path.with_name(self.path.name + REASON_SUFFIX)


def set_aside(session: Session, file: "StagedFile") -> None:
    """Of JSON Lines only the bad lines are kept here, so that they can be mended and handed over again."""
    path = file.arrival.path
    folder = session.folder.rejected / file.arrival.source
    folder.mkdir(exist_ok=True)
    names = (folder / (path.name if n == 1 else f"{path.stem}-{n}{path.suffix}") for n in count(1))
    target = next(name for name in names if not name.exists())
    lines = [problem.line for problem in file.problems if problem.line is not None]
    only_lines = bool(lines) and len(lines) == len(file.problems)
    causes = file.problems or file.skipped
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
    else:
        shutil.move(path, target)


def rejected_files(folder: DataFolder) -> list[Rejected]:
    """Also a file whose reason has gone, and a reason whose file has: retention and erasure must reach both."""
    found = (path for path in folder.rejected.rglob("*") if path.is_file())
    rejected = []
    for path in sorted({path.with_name(path.name.removesuffix(REASON_SUFFIX)) for path in found}):
        reason = _reason(path)
        source = path.relative_to(folder.rejected).parts[0]
        at = datetime.fromisoformat(reason["rejected_at"])
        rejected.append(Rejected(path, source, at, reason["file_id"], reason["reasons"]))
    return rejected


def _reason(path: Path) -> Any:
    reason_path = path.with_name(path.name + REASON_SUFFIX)
    try:
        return json.loads(reason_path.read_bytes())
    except (FileNotFoundError, ValueError):
        modified = datetime.fromtimestamp((path if path.exists() else reason_path).stat().st_mtime, UTC)
        return {"rejected_at": modified.isoformat(), "file_id": None, "reasons": ["no reason was recorded"]}
