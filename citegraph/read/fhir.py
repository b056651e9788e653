"""FHIR R4: a bundle, single resources, or the NDJSON of a bulk export. Each resource is an episode."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode, SuppliedTriple
from citegraph.read.fhir_statements import STATEMENTS, Resource, Statement, concept, time_in
from citegraph.read.file import File, storable
from citegraph.read.guard import as_errors, counted, each_record
from citegraph.read.interface import Problem, Reading
from citegraph.read.json_records import Record, json_records
from citegraph.read.table import flatten

_MACHINERY = ("resourceType", "id", "meta", "text", "extension", "photo", "sourceAttachment", "_url")


@dataclass(frozen=True)
class _Patient:
    name: str
    identifiers: dict[str, str]


def read_fhir(file: File) -> Iterator[Reading]:
    reader = _Reader()
    # A resource may refer to one that comes later. What fails in these passes is reported by the last.
    for learn in (reader.learn_names, reader.learn_what_holds):
        with suppress(CitegraphError):
            for record in _resources(json_records(file)):
                with suppress(CitegraphError), as_errors("FHIR"):
                    if isinstance(record, Record):
                        learn(record.value)
    yield from each_record(_resources(json_records(file)), reader.read, "a FHIR R4 resource")
    yield from counted(reader.left_out)


def _resources(records: Iterator[Record | Problem]) -> Iterator[Record | Problem]:
    for record in records:
        bundle = record.value if isinstance(record, Record) else None
        if not isinstance(bundle, dict) or bundle.get("resourceType") != "Bundle":
            yield record
            continue
        prefix = "" if record.place == "record 1" else f"{record.place}, "
        entries = [
            Record(f"{prefix}entry {number}", _resource_in(entry))
            for number, entry in enumerate(bundle.get("entry") or (), 1)
        ]
        # A history has its newest version first, and the last one read stands.
        yield from _resources(reversed(entries) if bundle.get("type") == "history" else iter(entries))


def _resource_in(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    resource = entry.get("resource", {"resourceType": "entries with no resource"})
    return resource | {"_url": entry.get("fullUrl")} if isinstance(resource, dict) else resource


class _Reader:
    def __init__(self) -> None:
        self._patients: dict[str, _Patient] = {}
        self._medications: dict[str, str] = {}
        self._holding: set[int] = set()
        self.left_out: Counter[str] = Counter()

    def learn_names(self, resource: Resource) -> None:
        keys = [_bare(key) for key in (resource.get("id"), resource.get("_url")) if key]
        if resource["resourceType"] == "Patient":
            keys += map(_identifier_key, resource.get("identifier", ()))
            self._patients |= dict.fromkeys(keys, _patient(resource))
        elif resource["resourceType"] == "Medication" and (name := concept(resource.get("code"))):
            self._medications |= dict.fromkeys(keys, name)

    def learn_what_holds(self, resource: Resource) -> None:
        if resource["resourceType"] in STATEMENTS and (statement := self._statement(resource)).stance == "holds":
            self._holding.update(_claim(self._subject(resource), statement, name) for name in statement.objects)

    def read(self, record: Record) -> Iterator[Episode]:
        resource = record.value
        kind = resource["resourceType"]
        if kind != "Patient" and kind not in STATEMENTS:
            self.left_out[storable(kind)] += 1
            return
        details = flatten({key: value for key, value in resource.items() if key not in _MACHINERY})
        lines = [f"{path}: {value}" for path, value in details if value and not _is_machinery(path)]
        if kind == "Patient":
            patient, time, tags = _patient(resource), None, {}
            facts = list(_demographics(resource))
            summary = "\n".join([f"Patient: {patient.name}", *(f"{label}: {value}" for label, _, value in facts)])
            triples = [_triple(patient, predicate, value, f"{label}: {value}") for label, predicate, value in facts]
        else:
            patient, statement = self._subject(resource), self._statement(resource)
            time, tags = statement.said_at, {key: value for key, value in statement.statuses.items() if value}
            summary = f"{kind} of {patient.name}: {statement.title}" + (f" ({', '.join(tags.values())})" * bool(tags))
            triples = list(self._triples(patient, statement, summary))
        key = _own_id(resource)
        yield Episode(
            id=key and f"{kind}/{key}",
            content="\n".join([summary, "", *lines]).strip(),
            occurred_at=time or time_in(resource.get("meta", {}), "lastUpdated"),
            about=patient.name,
            about_id=patient.identifiers or None,
            tags={"resource": kind} | tags,
            triples=triples,
            place=record.place,
        )

    def _statement(self, resource: Resource) -> Statement:
        if reference := resource.get("medicationReference"):
            target = reference.get("reference", "")
            name = concept(_contained(resource, target).get("code")) or self._medications.get(_bare(target))
            resource = resource | {"medicationCodeableConcept": {"text": name or reference.get("display")}}
        return STATEMENTS[resource["resourceType"]](resource)

    def _subject(self, resource: Resource) -> _Patient:
        reference = resource.get("patient") or resource.get("subject") or {}
        target = reference.get("reference", "")
        if contained := _contained(resource, target):
            # The id of a contained resource means nothing outside its container.
            return _patient(contained | {"id": None})
        identifier = reference.get("identifier")
        key = _bare(target) or (_identifier_key(identifier) if identifier else "")
        if not (key or reference.get("display")):
            raise CitegraphError("does not say which patient it is about")
        identifiers = _record_number([identifier] if identifier else []) or ({"fhir_patient_id": key} if key else {})
        return self._patients.get(key) or _Patient(reference.get("display") or key, identifiers)

    def _triples(self, patient: _Patient, statement: Statement, quote: str) -> Iterator[SuppliedTriple]:
        for name in statement.objects if statement.stance != "silent" else ():
            # A duplicate that was made inactive, or an order that was replaced, does not end the live one.
            if statement.stance == "ended" and _claim(patient, statement, name) in self._holding and not statement.end:
                continue
            negated = statement.stance == "denied" or (statement.stance == "ended" and not statement.end)
            period = {} if negated else {"valid_at": statement.start, "invalid_at": statement.end}
            yield _triple(patient, statement.predicate, name, quote, negated=negated, **period)


def _triple(patient: _Patient, predicate: str, name: str, quote: str, **more: Any) -> SuppliedTriple:
    return SuppliedTriple(
        subject=patient.name, subject_type="Person", predicate=predicate, object=name, quote=quote, **more
    )


def _claim(patient: _Patient, statement: Statement, name: str) -> int:
    return hash((patient.name, *patient.identifiers.values(), statement.predicate, name.casefold()))


def _is_machinery(path: str) -> bool:
    return "extension" in path or (".coding." in path and path.endswith(".system"))


def _bare(reference: str) -> str:
    """The id in `Patient/17`, `https://host/Patient/17/_history/2` or `urn:uuid:17`."""
    if "?identifier=" in reference:
        return reference.partition("?identifier=")[2]
    return re.sub("/_history/.*", "", reference).rpartition("/")[2].removeprefix("urn:uuid:")


def _own_id(resource: Resource) -> str | None:
    return _bare(str(resource.get("id") or resource.get("_url") or "")) or None


def _identifier_key(identifier: Resource) -> str:
    return f"{identifier.get('system', '')}|{identifier.get('value')}"


def _contained(resource: Resource, target: str) -> Resource:
    return next((inner for inner in resource.get("contained", ()) if f"#{inner.get('id')}" == target), {})


def _record_number(identifiers: list[Resource]) -> dict[str, str]:
    for identifier in identifiers:
        kind = identifier.get("type", {})
        is_mrn = any(coding.get("code") == "MR" for coding in kind.get("coding", ()))
        is_mrn = is_mrn or bool(re.search(r"\bmrn\b", f"{kind.get('text')} {identifier.get('system')}", re.IGNORECASE))
        if is_mrn and identifier.get("value") and identifier.get("use") != "old":
            return {"has_mrn": str(identifier["value"])}
    return {}


def _patient(resource: Resource) -> _Patient:
    key = _own_id(resource)
    identifiers = ({"fhir_patient_id": key} if key else {}) | _record_number(resource.get("identifier", []))
    rank = {"official": 0, "usual": 1, None: 2}
    names = sorted(resource.get("name", ()), key=lambda name: rank.get(name.get("use"), len(rank)))
    written = (" ".join([*name.get("given", ()), name.get("family", "")]).strip() or name.get("text") for name in names)
    if not (name := next(filter(None, (*written, *identifiers.values())), None)):
        raise CitegraphError("the patient has neither a name nor an id")
    return _Patient(name, identifiers)


def _demographics(resource: Resource) -> Iterator[tuple[str, str, str]]:
    """Label, predicate and value. No mail address: it identifies, and a family often shares one."""
    if born := resource.get("birthDate"):
        yield "Born", "born_on", born
    for contact in _in_use(resource.get("telecom", [])):
        if contact.get("system") == "phone" and contact.get("value"):
            yield "Phone", "has_phone", contact["value"]
    for address in _in_use(resource.get("address", []))[:1]:
        if address.get("line"):
            yield "Address", "lives_at", ", ".join(address["line"])
        if address.get("city"):
            yield "City", "lives_in", address["city"]


def _in_use(entries: list[Resource]) -> list[Resource]:
    return [one for one in entries if one.get("use") not in ("old", "work") and "end" not in one.get("period", {})]
