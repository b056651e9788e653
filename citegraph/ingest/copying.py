"""Telling a whole file from one that is still being copied into the inbox."""

import fcntl
import signal
import sys
import time
from pathlib import Path

QUIET_SECONDS = 1.0


def still_being_written(paths: list[Path]) -> set[Path]:
    """Waits, a second at most, until the newest file has had time to change again."""
    before = {path: version(path) for path in paths}
    if paths:
        newest = max(modified for _, modified in before.values()) / 1e9
        time.sleep(min(QUIET_SECONDS, max(0.0, newest + QUIET_SECONDS - time.time())))
    return {path for path in paths if version(path) != before[path] or _is_open_for_writing(path)}


def version(path: Path) -> tuple[int, int]:
    """Size and modification time, or zeros if the file has gone."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return 0, 0
    return status.st_size, status.st_mtime_ns


def _is_open_for_writing(path: Path) -> bool:
    """A stalled copy changes nothing for a while, but Linux refuses a read lease on its file."""
    if sys.platform != "linux" or path.is_symlink() or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # The default signal for a broken lease would kill us.
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
