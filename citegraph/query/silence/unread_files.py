"""Whether a file that has not been taken in could be someone's."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from citegraph.core import database
from citegraph.core.config import SourceConfig
from citegraph.core.errors import CitegraphError
from citegraph.core.records import DEFAULT, Episode
from citegraph.query.silence.records import Records
from citegraph.read import Problem, is_litter, is_lookup, read_file
from citegraph.read.archives import is_archive, unpack
from citegraph.read.pieces import key_of, kind_of, pieces_of
from citegraph.read.raw_text import STATED_NAMESPACE, is_binary, unescaped, unpacked_texts

_UNTOLD = "whom it is about can't be told"
_STORED = """SELECT true FROM episodes
    WHERE content = $1 AND namespace = $2 AND speaker IS NOT DISTINCT FROM $3 AND ($4::VARCHAR IS NULL OR about = $4)"""


def could_be_theirs(records: Records, path: Path, label: str, settings: SourceConfig) -> str | None:
    """Says why, if it could. `label` is what else is known of the file, such as its path."""
    if is_lookup(path):
        return None
    if is_archive(path):
        return _archive_could_be_theirs(records, path, label, settings)
    is_named, faults, is_read = records.naming.in_text(label.replace("_", " ")), [], False
    for reading in read_file(path, settings):
        if isinstance(reading, Problem):
            faults.append(reading)
        elif isinstance(reading, Episode):
            is_read = True
            namespace = reading.namespace or settings.namespace or DEFAULT
            if namespace == records.namespace and _is_news(records, reading, is_named):
                return "may be about them"
    # What can't be read may have lost its namespace too.
    is_here = settings.namespace in (None, records.namespace)
    for text in _unread_texts(path, faults) if faults or not is_read else ():
        stated = STATED_NAMESPACE.findall(text)
        if (records.namespace in stated if stated else is_here) and (is_named or records.naming.in_text(text)):
            return "may be about them"
    if is_here and not is_read and records.entity_ids and is_binary(path):
        return _UNTOLD
    return None


def _archive_could_be_theirs(records: Records, path: Path, label: str, settings: SourceConfig) -> str | None:
    """Unpacked outside the data folder, which a reader may not write to."""
    with TemporaryDirectory() as folder:
        try:
            files = {each: each.relative_to(folder) for each in unpack(path, Path(folder))}
        except CitegraphError:
            return _UNTOLD if settings.namespace in (None, records.namespace) and records.entity_ids else None
        read = (each for each, name in files.items() if not any(is_litter(Path(part)) for part in name.parts))
        reasons = (could_be_theirs(records, each, f"{label}\n{files[each]}", settings) for each in read)
        return next(filter(None, reasons), None)


def _is_news(records: Records, episode: Episode, is_named: bool) -> bool:
    """A file that is handed over again, or was rejected for one row, holds much that the graph has already."""
    people = [episode.speaker, episode.about, *(episode.speaker_id or {}).values(), *(episode.about_id or {}).values()]
    people += [triple.subject for triple in episode.triples or ()]
    if not is_named and not records.naming.in_text("\n".join([*filter(None, people), episode.content])):
        return False
    return not database.value(records.db, _STORED, [episode.content, records.namespace, episode.speaker, episode.about])


def _unread_texts(path: Path, faults: list[Problem]) -> Iterator[str]:
    """The faulty lines or rows, where they can be told apart. Otherwise the whole file."""
    if faults and all(fault.line for fault in faults):
        yield from (unescaped(fault.line or "") for fault in faults)
    else:
        yield from _faulty_rows(path, {key_of(fault.place) for fault in faults}) or unpacked_texts(path)


def _faulty_rows(path: Path, keys: set[str | None]) -> list[str]:
    """Empty unless each fault is in a row that can be found."""
    with suppress(CitegraphError):
        rows = [piece for piece in pieces_of(path) if piece.key in keys] if kind_of(path) == "rows" else []
        return [row.text for row in rows] if {row.key for row in rows} == keys else []
    return []
