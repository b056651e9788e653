"""Where an export may be written: outside the data folder, over nothing, and for its owner alone."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from citegraph.core.errors import CitegraphError
from citegraph.store.folder import DataFolder


@contextmanager
def claimed(target: Path, data: DataFolder, *, is_folder: bool) -> Iterator[Path]:
    """Create the target, empty. If the block fails, it is removed."""
    path = Path(os.path.realpath(target.expanduser()))
    if any(place.exists() and place.samefile(data.root) for place in (path, *path.parents)):
        raise CitegraphError(f"{target} is inside the data folder, which may hold nothing that erasure can't reach.")
    if not path.parent.is_dir():
        raise CitegraphError(f"There is no folder {path.parent} to export into.")
    with ExitStack() as undo:
        try:
            if is_folder:
                path.mkdir(0o700, exist_ok=path.is_dir() and not any(path.iterdir()))
                path.chmod(0o700)
                undo.callback(shutil.rmtree, path)
            else:
                path.touch(0o600, exist_ok=False)
                undo.callback(path.unlink)
        except FileExistsError:
            raise CitegraphError(
                f"{target} already exists, and an export overwrites nothing. Name a new one."
            ) from None
        yield path
        undo.pop_all()


def new_private_file(path: Path) -> TextIO:
    path.touch(0o600, exist_ok=False)
    return path.open("w", encoding="utf-8")
