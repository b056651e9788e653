"""Who a Patient resource is, and what it says of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citegraph.core.errors import CitegraphError
from citegraph.read.fhir.elements import Resource, codes

PATIENT_ID = "fhir_patient_id"
# HL7's types for the numbers of an account, a member and a subscriber, which a family may share.
_SHARED_TYPES = {"AN", "MB", "SN"}


@dataclass(frozen=True)
class Patient:
    name: str
    identifiers: dict[str, str]

    def as_subject(self) -> "Patient":
        """Without a passport's number and the like: once renewed, it would part their old records from them."""
        lasting = {kind: value for kind, value in self.identifiers.items() if kind in (PATIENT_ID, "has_mrn")}
        return Patient(self.name, lasting if PATIENT_ID in lasting else self.identifiers)


def patient_of(resource: Resource, key: str) -> Patient:
    identifiers = ({PATIENT_ID: key} if key else {}) | numbers(resource.get("identifier", []))
    rank = {"official": 0, "usual": 1, None: 2}
    names = sorted(resource.get("name", ()), key=lambda name: rank.get(name.get("use"), len(rank)))
    written = (
        " ".join(filter(None, [*name.get("given", ()), name.get("family")])).strip() or name.get("text")
        for name in names
    )
    if not (name := next(filter(None, (*written, *identifiers.values())), None)):
        raise CitegraphError("the patient has neither a name nor an id")
    return Patient(name, identifiers)


def numbers(identifiers: list[Resource]) -> dict[str, str]:
    """The record number, and each identifier under its system, by which a reference in a later file may name them."""
    found: dict[str, str] = {}
    for identifier in identifiers:
        kind, system, value = identifier.get("type", {}), identifier.get("system"), identifier.get("value")
        if not value or identifier.get("use") == "old" or _SHARED_TYPES.intersection(codes(kind)):
            continue
        if "MR" in codes(kind) or re.search(r"\bmrn\b", f"{kind.get('text')} {system}", re.IGNORECASE):
            found.setdefault("has_mrn", str(value))
        if system:
            found.setdefault(system, str(value))
    return found


def demographics(resource: Resource) -> Iterator[tuple[str, str, str]]:
    """Label, predicate and value. No mail address: it identifies, and a family often shares one."""
    if born := resource.get("birthDate"):
        yield "Born", "born_on", born
    if any(link.get("type") == "replaced-by" for link in resource.get("link", ())):
        return  # Nobody keeps its contacts up to date.
    for contact in _in_use(resource.get("telecom", [])):
        if contact.get("system") == "phone" and contact.get("value"):
            yield "Phone", "has_phone", contact["value"]
    for address in _in_use(resource.get("address", []))[:1]:
        if lines := list(filter(None, address.get("line", ()))):
            yield "Address", "lives_at", ", ".join(lines)
        if address.get("city"):
            yield "City", "lives_in", address["city"]


def _in_use(entries: list[Resource]) -> list[Resource]:
    return [one for one in entries if one.get("use") not in ("old", "work") and "end" not in one.get("period", {})]
