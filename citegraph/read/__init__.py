"""Files to episodes. Each parser is imported only when a file needs it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from citegraph.core.config.mapping import ReadingConfig
from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.decoding import decode
from citegraph.read.draft import draft_mapping
from citegraph.read.file import File
from citegraph.read.formats import BY_SUFFIX, CHAT_MEDIA, EPISODES, FHIR, format_of
from citegraph.read.guard import as_errors, guarded
from citegraph.read.interface import Problem, Reading, Skipped
from citegraph.read.lookups import is_lookup, is_part_of_export
from citegraph.read.tables import describe_tables

__all__ = [
    "Problem",
    "Reading",
    "Skipped",
    "chat_media",
    "decode",
    "describe",
    "draft_mapping",
    "holds_records",
    "is_document",
    "is_litter",
    "is_lookup",
    "is_part_of_export",
    "read_file",
]

_LOOKUP = "a side file of an export, with no messages of its own"
_LITTER_NAMES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "$recycle.bin", "_success"}
_LITTER_ENDINGS = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", ".temp", ".swp", ".lock")
_LITTER_ENDINGS_OF_SYSTEMS = ("~", ".lnk", ".crc", ":zone.identifier")


def read_file(path: Path, settings: ReadingConfig, origin: str = "") -> Iterator[Reading]:
    """The file's episodes, as a stream, among what could not be read or was left out.

    Never raises for a bad file, and never yields nothing. A Problem with no place means that the file was not read
    whole, even if episodes came before it.
    """
    is_empty, problems = True, 0
    for reading in guarded(_read(File(path, settings, origin=origin)), _kind(path)):
        is_empty = False
        is_bad_record = isinstance(reading, Problem) and reading.place is not None
        problems += is_bad_record
        if not is_bad_record or problems <= limits.PROBLEMS:
            yield reading
    if problems > limits.PROBLEMS:
        yield Problem(f"{problems - limits.PROBLEMS:,} more of its records could not be read")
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


def holds_records(path: Path, settings: ReadingConfig) -> bool:
    """Whether it is a table or a list of records, and not a document, mail or a day of chat."""
    with suppress(CitegraphError), as_errors(_kind(path)):
        format = format_of(File(path, settings))
        return format.is_table or format in (EPISODES, FHIR)
    return False


def chat_media(paths: list[Path]) -> set[Path]:
    """The pictures, recordings and contact cards among these, if they come with a chat app's export."""
    media = {path for path in paths if path.suffix.lower() in CHAT_MEDIA}
    for path in paths if media else ():
        with suppress(CitegraphError), as_errors(_kind(path)):
            if format_of(File(path, ReadingConfig())).reader.startswith(("whatsapp.", "chat_exports.", "chatgpt.")):
                return media
    return set()


def is_document(path: Path) -> bool:
    """Whether the file is one episode with no id of its own."""
    format = BY_SUFFIX.get(path.suffix.lower())
    if format and format.is_document:
        with suppress(OSError):  # For the reader to report.
            format = format_of(File(path, ReadingConfig()))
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
