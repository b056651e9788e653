"""`rejected/<source>/`: what could not be read from the inbox, each file beside its reason."""

import json
import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from citegraph.store.files import write_atomically
from citegraph.store.folder import DataFolder

REASON_SUFFIX = ".reason.json"


class Given(NamedTuple):
    """A file outside the data folder, and the options that it was given with."""

    path: Path
    source: str
    namespace: str | None
    about: str | None


@dataclass(frozen=True)
class Rejected:
    path: Path
    source: str
    rejected_at: datetime
    file_id: str | None
    """Set if it may hold episodes that were read from it."""
    reasons: list[str]
    given: Given | None
    """Set if only a note of the file is here."""
    folders: str
    """Those that it lay in within its source's inbox, which may say whose it is."""
    is_replaced: bool
    """A later file of its name was read whole. It stays, since that may have been another day's export."""

    @property
    def reason_path(self) -> Path:
        return self.path.with_name(self.path.name + REASON_SUFFIX)


def rejected_files(folder: DataFolder) -> list[Rejected]:
    """Also a file whose reason has gone, and a reason whose file has: retention and erasure must reach both."""
    found = (path for path in folder.rejected.rglob("*") if path.is_file())
    paths = sorted({path.with_name(path.name.removesuffix(REASON_SUFFIX)) for path in found})
    return [rejected_file(folder, path) for path in paths]


def rejected_file(folder: DataFolder, path: Path) -> Rejected:
    reason = _reason(path)
    source = path.relative_to(folder.rejected).parts[0]
    at = datetime.fromisoformat(reason["rejected_at"])
    given = Given(Path(reason["given"][0]), *reason["given"][1:]) if "given" in reason else None
    folders, is_replaced = reason.get("folders", ""), reason.get("replaced", False)
    return Rejected(path, source, at, reason["file_id"], reason["reasons"], given, folders, is_replaced)


def note_replaced(folder: DataFolder, read_whole: Container[tuple[str, str, str]]) -> None:
    """`read_whole` has the source, the folders and the name of each such file."""
    for file in rejected_files(folder):
        first = file.path.with_stem(re.sub(r"-\d+$", "", file.path.stem))
        names = {file.path.name, *([first.name] if first.exists() else [])}
        if not file.is_replaced and any((file.source, file.folders, name) in read_whole for name in names):
            _write_reason(folder, file.path, _reason(file.path) | {"replaced": True})


def reserve_rejected(
    folder: DataFolder, name: Path, at: datetime, reasons: list[str], *, file_id: str | None = None, folders: str = ""
) -> Path:
    """Writes the reason for a file that is to be set aside as `SOURCE/NAME`, and returns a free path for it."""
    wanted = folder.rejected / name
    wanted.parent.mkdir(exist_ok=True)
    paths = (wanted if n == 1 else wanted.with_name(f"{wanted.stem}-{n}{wanted.suffix}") for n in count(1))
    path = next(each for each in paths if not each.exists())
    reason = {"rejected_at": at.isoformat(), "file_id": file_id, "folders": folders, "reasons": reasons}
    _write_reason(folder, path, reason)
    return path


def _write_reason(folder: DataFolder, path: Path, reason: dict[str, Any]) -> None:
    content = json.dumps(reason, indent=1, ensure_ascii=False).encode()
    write_atomically(path.with_name(path.name + REASON_SUFFIX), content, folder.scratch)


def _reason(path: Path) -> Any:
    reason_path = path.with_name(path.name + REASON_SUFFIX)
    try:
        return json.loads(reason_path.read_bytes())
    except (FileNotFoundError, ValueError):
        modified = datetime.fromtimestamp((path if path.exists() else reason_path).stat().st_mtime, UTC)
        return {"rejected_at": modified.isoformat(), "file_id": None, "reasons": ["no reason was recorded"]}
