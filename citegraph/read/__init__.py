"""Files to episodes. Each parser is imported only when a file needs it."""

from collections.abc import Iterator
from pathlib import Path

from citegraph.config.mapping import ReadingConfig
from citegraph.errors import CitegraphError
from citegraph.read.decoding import decode
from citegraph.read.file import File
from citegraph.read.formats import BY_SUFFIX, format_of
from citegraph.read.guard import guarded
from citegraph.read.interface import Problem, Reading, Skipped

__all__ = [
    "Problem",
    "Reading",
    "Skipped",
    "decode",
    "describe",
    "draft_mapping",
    "is_document",
    "is_litter",
    "is_lookup",
    "read_file",
]


def read_file(path: Path, settings: ReadingConfig) -> Iterator[Reading]:
    def readings() -> Iterator[Reading]:
        file = File(path, settings)
        yield from format_of(file).read(file)

    return guarded(readings(), path.suffix)


def describe(path: Path, settings: ReadingConfig) -> str:
    known = BY_SUFFIX.get(path.suffix.lower())
    return known.name if known else "unknown format"


def is_document(path: Path) -> bool:
    known = BY_SUFFIX.get(path.suffix.lower())
    return bool(known and known.is_document)


def is_litter(path: Path) -> bool:
    return path.name.startswith((".", "~$"))


def is_lookup(path: Path) -> bool:
    return False


def draft_mapping(path: Path, source: str) -> str:
    raise CitegraphError(f"{path} is not a table.")
