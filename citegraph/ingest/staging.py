"""Reading files into the view `staged`, a batch at a time, so that memory doesn't grow with a file."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic_core import to_json

from citegraph.core.config.mapping import ReadingConfig
from citegraph.core.database import Connection, cursor, literal, parquet_scan
from citegraph.core.records import DEFAULT, REVIEW, Episode
from citegraph.ingest.arrivals import Arrival
from citegraph.ingest.copying import version
from citegraph.ingest.record_ids import assign_records
from citegraph.ingest.report import IngestReport, Notice
from citegraph.read import is_document, read_file
from citegraph.read.interface import Caution, Mended, Problem, Reading, Skipped
from citegraph.store import Session

_BATCH_BYTES = 16_000_000
_BATCH_SCHEMA = {"file_number": "int64", "sequence": "int64"} | dict.fromkeys(
    ("place", "record", "participants"), "utf8"
)
_Record = tuple[int, int, str | None, str, str | None]
_NOT_IDENTIFYING = {"place", "participants"}
# DuckDB would keep all that it scans, up to its limit. Storing needs only this, and room for a few vectors of records.
_LEAST_MEMORY_BYTES, _RECORDS_IN_MEMORY = 500_000_000, 8 * 2048


@dataclass(eq=False)
class StagedFile:
    number: int
    arrival: Arrival
    file_id: str = ""
    digest: str = ""
    modified_ns: int = 0
    is_document: bool = False
    episodes: int = 0
    barred: int = 0
    expired: int = 0
    problems: list[Problem] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    last_problem: Problem | None = None
    """Set if no good record comes after it."""


class Staging:
    """A context manager. Each batch is written by a thread, while the next is being read."""

    def __init__(self, session: Session, report: IngestReport) -> None:
        self._session = session
        self._report = report
        self._read_before = {row["file_id"]: row for row in session.rows("FROM read_files")}
        self._folder = session.folder.scratch / secrets.token_hex(4)
        self._folder.mkdir()
        self._batch: list[_Record] = []
        self._batch_bytes = self._batches = self._files = self._sequence = self._largest_record = 0
        self._dated_documents: list[int] = []
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.shutdown()

    def read(self, arrival: Arrival) -> StagedFile | None:
        """Returns None for a file that was read before, or that changed while it was read."""
        label, first_seen = str(arrival.label), version(arrival.path)
        try:
            digest = self._digest(arrival)
        except OSError as error:
            self._report.problems.append(Notice(label, error.strerror or "can't be opened"))
            return None
        # An inbox reuses its names, so there a file is known by its bytes too.
        file_id = self._keyed(os.fsencode(arrival.lasting_path), digest.encode() if arrival.in_inbox else b"")[:20]
        if (before := self._read_before.get(file_id)) and before["digest"] == digest:
            self._report.files_unchanged += 1
            self._report.barred += before["barred"]
            self._report.expired += before["expired"]
            return None

        if arrival.source.casefold() == REVIEW:
            file = self.take(arrival, [Problem(f"the source {REVIEW!r} is reserved for `citegraph settle`")])
        elif arrival.unread:
            file = self.take(arrival, [arrival.unread])
        else:
            file = self.take(arrival, read_file(arrival.path, self._session.config.source(arrival.source), file_id))
        if arrival.in_inbox and version(arrival.path) != first_seen:
            self._report.skipped.append(Notice(label, "still being written; left for the next build"))
            return None
        file.file_id, file.digest, file.modified_ns = file_id, digest, first_seen[1]
        self._report.files_read += bool(file.episodes or not file.problems)
        self._report.problems += [Notice(label, problem.cause, problem.place) for problem in file.problems]
        self._report.skipped += [Notice(label, skipped.cause, skipped.place) for skipped in file.skipped]
        return file

    def take(self, arrival: Arrival, readings: Iterable[Reading]) -> StagedFile:
        self._files += 1
        file = StagedFile(self._files, arrival)
        file.is_document = is_document(arrival.path)
        document_id = _document_id(arrival) if file.is_document and not arrival.in_inbox else None
        for reading in readings:
            if isinstance(reading, Problem):
                file.problems.append(reading)
                file.last_problem = reading
            elif isinstance(reading, Caution):
                self._report.warnings.append(Notice(str(arrival.label), reading.cause, reading.place))
            elif isinstance(reading, Skipped):
                file.skipped.append(reading)
            else:
                file.episodes += 1
                file.last_problem = None
                self._add(file, reading, document_id)
        return file

    def finish(self) -> None:
        self._write_batch().result()
        scan = parquet_scan(self._folder / f"{number}.parquet" for number in range(self._batches))
        self._session.db.execute(f"CREATE OR REPLACE TEMP VIEW parsed AS FROM {scan}")
        assign_records(self._session, self._dated_documents)

    def memory_to_store(self) -> int:
        return _LEAST_MEMORY_BYTES + _RECORDS_IN_MEMORY * self._largest_record

    def _add(self, file: StagedFile, episode: Episode, document_id: str | None) -> None:
        options, sources = file.arrival.options, self._session.config.sources
        # Pydantic's own assignment costs as much as the parsing did.
        fields = episode.__dict__
        fields["id"] = episode.id or document_id
        source = fields["source"] = episode.source or file.arrival.source
        configured = sources[source].namespace if source in sources else None
        fields["namespace"] = episode.namespace or options.namespace or configured or DEFAULT
        fields["about"] = episode.about or options.about
        if options.tags or episode.tags is not None:
            fields["tags"] = dict(sorted({**options.tags, **(episode.tags or {})}.items())) or None
        # An erased document may have been stored with its struck text, and only then would its tombstone know it.
        if isinstance(episode, Mended) and self._is_erased(episode.namespace, episode.as_written["content"]):
            fields.update(episode.as_written)
        record = episode.model_dump_json(exclude_none=True, exclude=_NOT_IDENTIFYING)
        if file.arrival.in_inbox and not episode.id and file.is_document:
            fields["id"] = self._inbox_document_id(str(file.arrival.label), episode)
            record = episode.model_dump_json(exclude_none=True, exclude=_NOT_IDENTIFYING)
        self._sequence += 1
        if episode.occurred_at and not episode.place and file.is_document:
            self._dated_documents.append(self._sequence)
        participants = to_json(episode.participants).decode() if episode.participants else None
        self._batch.append((file.number, self._sequence, episode.place, record, participants))
        self._batch_bytes += len(record) + len(participants or "")
        self._largest_record = max(self._largest_record, len(record))
        if self._batch_bytes > _BATCH_BYTES:
            self._write_batch()

    def _inbox_document_id(self, label: str, episode: Episode) -> str | None:
        """Equal texts under two paths are two records. One that is stored under its bare digest keeps that id."""
        # The date follows from the path and the text, and documents were once stored without it.
        written = episode.model_copy(update=episode.as_written) if isinstance(episode, Mended) else episode
        record = written.model_dump_json(exclude_none=True, exclude={*_NOT_IDENTIFYING, "occurred_at"})
        digest = hashlib.md5(record.encode(), usedforsecurity=False).hexdigest()
        if (label, digest) in self._inbox_documents:
            return digest if episode.occurred_at or written is not episode else None
        return hashlib.sha256(f"{label}\n{record}".encode()).hexdigest()[:32]

    def _is_erased(self, namespace: str | None, content: str) -> bool:
        query = """SELECT true FROM tombstones
            WHERE digest = content_digest(?::VARCHAR, NULL::TIMESTAMPTZ, NULL::VARCHAR, ?::VARCHAR) LIMIT 1"""
        return bool(self._session.manifest.rows("tombstones") and self._session.column(query, [namespace, content]))

    @cached_property
    def _inbox_documents(self) -> set[tuple[str, str]]:
        stored = "SELECT file, id FROM stored_episodes WHERE place IS NULL AND starts_with(file, 'inbox')"
        return set(self._session.db.execute(stored).fetchall())

    def _write_batch(self) -> Future[None]:
        if self._writing:
            self._writing.result()
        target = self._folder / f"{self._batches}.parquet"
        self._writing = self._writer.submit(_parse, cursor(self._session.db), self._batch, target)
        self._batch, self._batch_bytes = [], 0
        self._batches += 1
        return self._writing

    def _digest(self, arrival: Arrival) -> str:
        """Of the file's bytes, and of every setting that could make it read differently."""
        config, options = self._session.config, arrival.options
        source = config.source(arrival.source)
        settings = [
            [arrival.source, options.namespace, options.about, sorted(options.tags.items())],
            source.model_dump(mode="json", include={*ReadingConfig.model_fields, "namespace", "mode"}),
            {name: entry.retain_days for name, entry in config.sources.items() if entry.retain_days},
        ]
        with arrival.path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").digest()
        return self._keyed(content, json.dumps(settings, sort_keys=True).encode())

    def _keyed(self, *parts: bytes) -> str:
        return hashlib.sha256(b"\0".join([self._session.manifest.key.encode(), *parts])).hexdigest()


def _parse(db: Connection, batch: list[_Record], target: Path) -> None:
    import pyarrow

    with db:
        db.register("batch", pyarrow.Table.from_struct_array(pyarrow.array(batch, pyarrow.struct(_BATCH_SCHEMA))))
        parsed = Path(__file__).with_name("parse.sql").read_text("utf-8")
        db.execute(f"COPY ({parsed}) TO {literal(target)} (FORMAT parquet, COMPRESSION lz4)")


def _document_id(arrival: Arrival) -> str:
    """An edit is then a revision, while a `notes.txt` in each patient's folder stays a record of its own."""
    folder = hashlib.sha256(os.fsencode(arrival.lasting_path.parent)).hexdigest()[:12]
    return f"{Path(str(arrival.label)).name}@{folder}"
