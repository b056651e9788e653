"""Whether a file that has not been taken in could be someone's."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from citegraph.core import database
from citegraph.core.config import SourceConfig
from citegraph.core.records import DEFAULT, Episode
from citegraph.query.silence.records import Records
from citegraph.read import Problem, is_lookup, read_file
from citegraph.read.raw_text import STATED_NAMESPACE, unescaped, unpacked_texts

_STORED = """SELECT true FROM episodes
    WHERE content = $1 AND namespace = $2 AND speaker IS NOT DISTINCT FROM $3 AND ($4::VARCHAR IS NULL OR about = $4)"""
_SAMPLE_BYTES = 65_536


def could_be_theirs(records: Records, path: Path, label: str, settings: SourceConfig) -> str | None:
    """Says why, if it could. `label` is what else is known of the file, such as its path."""
    if is_lookup(path):
        return None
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
    if is_here and not is_read and records.entity_ids and _is_binary(path):
        return "whom it is about can't be told"
    return None


def _is_news(records: Records, episode: Episode, is_named: bool) -> bool:
    """A file that is handed over again, or was rejected for one row, holds much that the graph has already."""
    people = [episode.speaker, episode.about, *(episode.speaker_id or {}).values(), *(episode.about_id or {}).values()]
    people += [triple.subject for triple in episode.triples or ()]
    if not is_named and not records.naming.in_text("\n".join([*filter(None, people), episode.content])):
        return False
    return not database.value(records.db, _STORED, [episode.content, records.namespace, episode.speaker, episode.about])


def _unread_texts(path: Path, faults: list[Problem]) -> Iterator[str]:
    """The faulty lines or rows, where they can be told apart. Otherwise the whole file."""
    rows = [re.fullmatch(r"(?:row|line) (\d+)", fault.place or "") for fault in faults]
    if faults and all(fault.line for fault in faults):
        yield from (unescaped(fault.line or "") for fault in faults)
    elif faults and all(rows) and path.suffix.lower() in (".csv", ".tsv") and (lines := _rows_as_lines(path)):
        yield from (lines.get(int(row[1]), "") for row in rows if row)
    else:
        yield from unpacked_texts(path)


def _rows_as_lines(path: Path) -> dict[int, str]:
    """Empty unless the file is UTF-8, and each row has a line to itself."""
    text = path.read_text("utf-8", "replace")
    lines = dict(enumerate(text.split("\n"), 1))
    return {} if "\ufffd" in text or any(line.count('"') % 2 for line in lines.values()) else lines


def _is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_SAMPLE_BYTES)
    return b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
