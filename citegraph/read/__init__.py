"""Files to episodes. Each parser is imported only when a file needs it."""

from collections.abc import Iterator
from pathlib import Path

from citegraph.config.mapping import ReadingConfig
from citegraph.errors import CitegraphError
from citegraph.read.decoding import decode
from citegraph.read.draft import draft_mapping
from citegraph.read.file import File
from citegraph.read.formats import BY_SUFFIX, format_of
from citegraph.read.guard import as_errors, guarded
from citegraph.read.interface import Problem, Reading, Skipped
from citegraph.read.lookups import is_lookup
from citegraph.read.tables import describe_tables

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

_LOOKUP = "a side file of an export, with no messages of its own"
_LITTER_NAMES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "$recycle.bin", "_success"}
_LITTER_ENDINGS = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", ".temp", ".swp", ".lock")
_LITTER_ENDINGS_OF_SYSTEMS = ("~", ".lnk", ".crc", ":zone.identifier")


def read_file(path: Path, settings: ReadingConfig) -> Iterator[Reading]:
    """The file's episodes, as a stream, among what could not be read or was left out.

    Never raises for a bad file, and never yields nothing. A Problem with no place means that the file was not read
    whole, even if episodes came before it.
    """
    is_empty = True
    for reading in guarded(_read(File(path, settings)), _kind(path)):
        is_empty = False
        yield reading
    if is_empty:
        yield Skipped("holds no records")


def describe(path: Path, settings: ReadingConfig) -> str:
    """How the file would be read, in a few words."""
    if is_lookup(path):
        return _LOOKUP
    file = File(path, settings)
    try:
        with as_errors(_kind(path)):
            format = format_of(file)
            return describe_tables(file, format.load()) if format.is_table else format.name
    except CitegraphError as error:
        return f"not read: {error}"


def is_document(path: Path) -> bool:
    """Whether the file is one episode with no id of its own."""
    format = BY_SUFFIX.get(path.suffix.lower())
    return bool(format and format.is_document)


def is_litter(path: Path) -> bool:
    """Whether the file or folder is hidden, a system's own, or a download that is not yet whole."""
    name = path.name.lower()
    return (
        name in _LITTER_NAMES
        or name.startswith((".", "~$"))
        or name.endswith(_LITTER_ENDINGS + _LITTER_ENDINGS_OF_SYSTEMS)
    )


def _read(file: File) -> Iterator[Reading]:
    if not file.size:
        yield Problem("the file is empty")
    elif is_lookup(file.path):
        yield Skipped(_LOOKUP)
    else:
        yield from format_of(file).read(file)


def _kind(path: Path) -> str:
    return f"a {path.suffix.lower() or 'mailbox'} file"
