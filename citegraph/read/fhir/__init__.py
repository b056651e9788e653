"""FHIR R4: a bundle, single resources, or the NDJSON of a bulk export. Each resource is an episode."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode, SuppliedTriple, predicate_name
from citegraph.read.fhir.elements import concept, status_of
from citegraph.read.fhir.entries import KIND, Address, Entry, entries
from citegraph.read.fhir.patients import PATIENT_ID, Patient, demographics, patient_of
from citegraph.read.fhir.references import Index
from citegraph.read.fhir.statements import STATEMENTS, Statement, statement_of, stopped_at
from citegraph.read.file import File, storable
from citegraph.read.guard import as_errors, each_record
from citegraph.read.interface import Reading
from citegraph.read.json_records import LINE_SUFFIXES, Record
from citegraph.read.table import flatten

_MACHINERY = ("resourceType", "id", "meta", "text", "extension", "photo", "sourceAttachment")
_READ = ("Patient", *STATEMENTS)
_LOOKED_UP = ("Medication", *_READ)
_last_export: dict[object, "_Reader"] = {}


def read_fhir(file: File) -> Iterator[Reading]:
    reader = _Reader([file], has_export=True)

    def read(record: Record) -> Iterator[Episode]:
        if record.value.address.kind in _READ:
            yield reader.episode(record.value, record.place)
        else:
            file.left_out[storable(record.value.address.kind)] += 1

    return each_record(entries(file), read, KIND)


def _export_of(file: File) -> "_Reader | None":
    """The files of lines beside it that each hold one type of resource. Read once, while none of them changes."""
    if file.attached is not None or file.path.suffix.lower() not in LINE_SUFFIXES:
        return None
    paths = [path for path in sorted(file.path.parent.glob(f"*{file.path.suffix}")) if not path.is_symlink()]
    state = tuple((path, path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file())
    if (export := _last_export.get(state)) is None:
        files = (File(path, file.settings) for path, *_ in state if not path.name.startswith("."))
        _last_export.clear()
        export = _last_export[state] = _Reader([one for one in files if _holds_one_type(one)])
    return export


def _holds_one_type(file: File) -> bool:
    kinds = set()
    for entry in _sound_entries([file]):
        kinds.add(entry.address.kind)
        if len(kinds) > 1 or entry.address.kind not in _LOOKED_UP:
            return False
    return bool(kinds)


def _sound_entries(files: Sequence[File]) -> Iterator[Entry]:
    """What fails here is reported when its own file is read."""
    for file in files:
        with suppress(CitegraphError), as_errors(KIND):
            yield from (record.value for record in entries(file) if isinstance(record, Record))


class _Reader:
    """A resource may refer to a later one, so the files are passed over again when that is first needed."""

    def __init__(self, files: Sequence[File], *, has_export: bool = False) -> None:
        self._files, self._has_export = files, has_export

    @cached_property
    def _export(self) -> "_Reader | None":
        return _export_of(self._files[0]) if self._has_export else None

    @cached_property
    def _index(self) -> Index:
        # Of other types only a bundle's entries are kept, since a reference to one of those need not show its type.
        needed = (one for one in _sound_entries(self._files) if one.url or one.address.kind in _LOOKED_UP)
        return Index(needed, lambda: self._export._index if self._export else None)

    @cached_property
    def _holding(self) -> dict[int, list[Address]]:
        """By claim, the resources whose latest version says that it holds."""
        claims: dict[Address, list[int]] = {}
        for number, entry in enumerate(_sound_entries(self._files)):
            latest = self._index.latest(entry.address)
            if entry.address.kind not in STATEMENTS or (latest and entry.is_older_than(latest)):
                continue
            key = entry.address if entry.address.id else entry.address._replace(base=str(number))
            claims[key] = []
            with suppress(CitegraphError), as_errors(KIND):
                statement = None if entry.is_deleted else self._statement(entry)
                if statement and statement.stance == "holds" and (patient := self._subject(entry)):
                    claims[key] = [_claim(patient, statement, name) for name in statement.objects]
        holding = defaultdict(list)
        for address, held in claims.items():
            for claim in held:
                holding[claim].append(address)
        return holding

    def _holds_elsewhere(self, claim: int) -> bool:
        if claim in self._holding:
            return True
        beside = self._export._holding.get(claim, ()) if self._export else ()
        return any(not self._index.latest(address) for address in beside)

    def episode(self, entry: Entry, place: str) -> Episode:
        kind, key = entry.address.kind, self._index.own_id(entry.address)
        if entry.is_deleted and not key:
            raise CitegraphError("deletes by a search, so it does not say which resource is gone")
        fields: dict[str, Any] = {"occurred_at": entry.updated_at, "tags": {}, "triples": []}
        restated = None
        if entry.is_deleted:
            patient, summary = None, f"{kind}/{key} was deleted."
        elif kind == "Patient":
            patient = patient_of(entry.resource, key)
            said = [] if entry.is_modified else [*demographics(entry.resource), *self._links(entry)]
            summary = "\n".join([f"Patient: {patient.name}", *(f"{label}: {value}" for label, _, value in said)])
            fields["triples"] = [_triple(patient, name, value, f"{label}: {value}") for label, name, value in said]
        elif patient := self._subject(entry):
            statement = self._statement(entry)
            (summary, fields), restated = self._stated(entry, patient, statement), statement.restated
        else:
            summary = f"{kind} whose subject is not a patient"
        details = flatten({name: value for name, value in entry.resource.items() if name not in _MACHINERY})
        lines = [f"{path}: {value}" for path, value in details if value and not _is_machinery(path)]
        lines = [line for line in lines if not (restated and restated.match(line.partition(":")[0]))]
        return Episode(
            id=f"{kind}/{key}" if key else None,
            content="\n".join([summary, "", *lines]).strip(),
            about=patient.name if patient else None,
            about_id=patient.identifiers or None if patient else None,
            revised_at=entry.updated_at,
            revision_number=entry.version,
            place=place,
            **fields | {"tags": {"resource": kind} | fields["tags"]},
        )

    def _links(self, entry: Entry) -> Iterator[tuple[str, str, str]]:
        """Each of the four types of link is to a record of the same person."""
        for link in entry.resource.get("link", ()):
            with suppress(CitegraphError):
                other = self._index.patient(link.get("other", {}), entry)
                if other and other.identifiers:
                    kind, value = next(iter(other.identifiers.items()))
                    written = value if kind == PATIENT_ID else f"{predicate_name(kind)}={value}"
                    yield f"Link ({link.get('type')})", "has_linked_record", written

    def _subject(self, entry: Entry) -> Patient | None:
        patient = self._index.patient(entry.resource.get("patient") or entry.resource.get("subject") or {}, entry)
        return patient.as_subject() if patient else None

    def _statement(self, entry: Entry) -> Statement:
        resource, is_modified = entry.resource, entry.is_modified
        if reference := resource.get("medicationReference"):
            drug = self._index.find("Medication", reference, entry)
            if not (drug or reference.get("display") or status_of(resource.get("status")) == "entered-in-error"):
                raise CitegraphError("refers to a medication that is not in this file or its export")
            code = drug.resource.get("code") if drug else None
            name = {"text": reference.get("display")}
            resource = resource | {"medicationCodeableConcept": code if concept(code) else name}
            is_modified |= bool(drug and drug.is_modified)
        return statement_of(resource, is_modified)

    def _stated(self, entry: Entry, patient: Patient, statement: Statement) -> tuple[str, dict[str, Any]]:
        tags = {key: value for key, value in statement.statuses.items() if value}
        quote = f"{entry.address.kind} of {patient.name}: {statement.title}"
        quote += f" ({', '.join(tags.values())})" * bool(tags)
        names = [] if statement.stance == "silent" else statement.objects
        has_stopped = statement.stance == "withdrawn" or (statement.stance == "ended" and not statement.end)
        said_at = statement.said_at or entry.updated_at
        if has_stopped:
            # A duplicate that was made inactive, or an order that was replaced, does not end the live one.
            live = [name for name in names if self._holds_elsewhere(_claim(patient, statement, name))]
            if statement.stance == "ended":
                names = [name for name in names if name not in live]
            if not live:
                said_at = stopped_at(statement, entry.updated_at)
        if has_stopped or statement.stance == "denied":
            more: dict[str, Any] = {"negated": True}
        else:
            more = {"valid_at": statement.start, "invalid_at": statement.end}
        triples = [_triple(patient, statement.predicate, name, quote, **more) for name in names]
        summary = f"Patient: {patient.name}\n\n{statement.wording}" if statement.wording else quote
        summary += f". {statement.remark}" * bool(statement.remark)
        return summary, {"occurred_at": said_at, "tags": tags, "triples": triples}


def _triple(patient: Patient, predicate: str, name: str, quote: str, **more: Any) -> SuppliedTriple:
    if predicate == "has_linked_record":
        more["object_type"] = "Identifier"
    return SuppliedTriple(
        subject=patient.name, subject_type="Person", predicate=predicate, object=name, quote=quote, **more
    )


def _claim(patient: Patient, statement: Statement, name: str) -> int:
    return hash((next(iter(patient.identifiers.values()), patient.name), statement.predicate, name.casefold()))


def _is_machinery(path: str) -> bool:
    return "extension" in path or (".coding." in path and path.endswith(".system"))
