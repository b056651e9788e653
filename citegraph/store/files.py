"""Writing files so that a crash leaves the old one or the new one."""

import os
from pathlib import Path


def flush(path: Path) -> None:
    """Force a file, or a folder's list of names, to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_into_place(written: Path, target: Path) -> None:
    flush(written)
    written.replace(target)
    flush(target.parent)


def write_atomically(target: Path, content: bytes, scratch: Path) -> None:
    """`scratch` is a folder on the same file system, in which a half-written file does no harm."""
    aside = scratch / f".{os.urandom(8).hex()}.part"
    try:
        aside.write_bytes(content)
        move_into_place(aside, target)
    finally:
        aside.unlink(missing_ok=True)
