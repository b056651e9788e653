"""What a FHIR allergy, condition, medication or consent says of its patient, given its statuses."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from citegraph.core.dates import parse_time
from citegraph.core.errors import CitegraphError
from citegraph.read.clinical import allergens, plain_name

Resource = dict[str, Any]
Stance = Literal["holds", "ended", "denied", "silent"]

_IN_ERROR = "entered-in-error"
_ENDED = ("inactive", "resolved", "remission")
# SNOMED CT's "no known allergy" and its kinds, and "not asked"; then the International Patient Summary's codes.
_NO_ALLERGY_CODES = {"716186003", "409137002", "429625007", "428607008", "716184000", "160244002", "1631000175102"}
_NOTHING_KNOWN = re.compile(r"no[ -]known\b.*|no-\w+-info|no current problems.*", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    predicate: str
    title: str
    """The thing as the resource names it."""
    objects: list[str]
    stance: Stance
    statuses: dict[str, str | None]
    said_at: datetime | None
    start: datetime | None = None
    end: datetime | None = None


def concept(value: Resource | None) -> str | None:
    """A CodeableConcept's text, else a display, else a bare code."""
    codings = (value or {}).get("coding", ())
    names = [(value or {}).get("text"), *(one.get("display") for one in codings), *(one.get("code") for one in codings)]
    return next((" ".join(str(name).split()) for name in names if name), None)


def time_in(resource: Resource, *paths: str) -> datetime | None:
    """The first of these times that the resource has."""
    for path in paths:
        outer, _, inner = path.partition(".")
        if text := (resource.get(outer, {}).get(inner) if inner else resource.get(outer)):
            try:
                return parse_time(text)
            except ValueError as error:
                raise CitegraphError(f"{path}: {error}") from None
    return None


def _allergy(resource: Resource) -> Statement:
    reactions = resource.get("reaction", ())
    names = (
        [concept(resource.get("code"))] if resource.get("code") else [concept(r.get("substance")) for r in reactions]
    )
    names_given = [name for name in dict.fromkeys(names) if name]
    clinical, verification = _status(resource.get("clinicalStatus")), _status(resource.get("verificationStatus"))
    # An unconfirmed allergy still warns.
    stance = _stance(clinical, verification)
    if _is_coded_as_nothing(resource.get("code")) or (names_given and not allergens(names_given)):
        stance = "silent"
    return Statement(
        "allergic_to",
        _title(names_given, stance, "substance"),
        allergens(names_given),
        stance,
        {"status": clinical, "verification": verification},
        time_in(resource, "recordedDate", "assertedDate"),
        time_in(resource, "onsetDateTime", "onsetPeriod.start"),
    )


def _condition(resource: Resource) -> Statement:
    clinical, verification = _status(resource.get("clinicalStatus")), _status(resource.get("verificationStatus"))
    stance = _stance(clinical, verification)
    # A condition that has come back may still carry the date on which it last abated.
    has_abated = not clinical or clinical in _ENDED
    if stance == "holds" and has_abated and any(key.startswith("abatement") for key in resource):
        stance = "ended"
    if verification in ("unconfirmed", "provisional", "differential") or _names_nothing(resource.get("code")):
        stance = "silent"
    names = list(filter(None, [concept(resource.get("code"))]))
    return Statement(
        "diagnosed_with",
        _title(names, stance, "condition"),
        list(map(plain_name, names)),
        stance,
        {"status": clinical, "verification": verification},
        time_in(resource, "recordedDate", "assertedDate"),
        time_in(resource, "onsetDateTime", "onsetPeriod.start"),
        time_in(resource, "abatementDateTime", "abatementPeriod.end") if has_abated else None,
    )


def _medication(resource: Resource) -> Statement:
    status, code = _status(resource.get("status")), resource.get("medicationCodeableConcept")
    stances: dict[str | None, Stance] = {"active": "holds", "not-taken": "denied"}
    stances |= {"completed": "ended", "stopped": "ended", "on-hold": "ended"}
    stance = stances.get(status, "silent")
    if stance == "holds" and resource.get("doNotPerform"):
        stance = "denied"
    if resource.get("intent") in ("proposal", "option") or _names_nothing(code):
        stance = "silent"
    names = list(filter(None, [concept(code)]))
    return Statement(
        "takes",
        _title(names, stance, "medication, or refers to one that is not in this file"),
        names,
        stance,
        {"status": status},
        time_in(resource, "authoredOn", "dateAsserted"),
        time_in(resource, "effectiveDateTime", "effectivePeriod.start"),
        # For a course that was broken off, the period's end may be only what was planned.
        time_in(resource, "effectivePeriod.end") if status in ("active", "completed") else None,
    )


def _consent(resource: Resource) -> Statement:
    status, provision = _status(resource.get("status")), resource.get("provision", {})
    opts_out = any(code.startswith("OPTOUT") for code in _codes(resource.get("policyRule")))
    decision = _status(provision.get("type")) or ("deny" if opts_out else "permit")
    if decision == "permit" and (opts_out or "deny" in _exceptions(provision)):
        # Consent with exceptions is no answer to a plain "may we?".
        decision = "partial"
    stance: Stance = "silent"
    if status in ("rejected", "inactive") or (status == "active" and decision == "deny"):
        stance = "denied"
    elif status == "active" and decision == "permit":
        stance = "holds"
    scope = [resource.get("scope")]
    purposes = [{"coding": [purpose]} for purpose in provision.get("purpose", ())]
    # "Privacy" says less than any other of these.
    choices = [provision.get("code", []), [] if "patient-privacy" in _codes(scope[0]) else scope, purposes]
    choices += [resource.get("category", []), scope]
    names = next(filter(None, (list(filter(None, map(concept, choice))) for choice in choices)), [])
    return Statement(
        "consented_to",
        _title(names, stance, "scope or category"),
        names,
        stance,
        {"status": status, "decision": decision},
        time_in(resource, "dateTime"),
        time_in(provision, "period.start"),
        time_in(provision, "period.end"),
    )


def _exceptions(provision: Resource) -> Iterator[str | None]:
    for inner in provision.get("provision", ()):
        # A nested rule with no type is the opposite of the rule around it.
        yield _status(inner.get("type")) or "deny"
        yield from _exceptions(inner)


def _stance(clinical: str | None, verification: str | None) -> Stance:
    if _IN_ERROR in (clinical, verification):
        return "silent"
    if verification == "refuted":
        return "denied"
    return "ended" if clinical in _ENDED else "holds"


def _status(value: Resource | str | None) -> str | None:
    """The code from HL7's own system, where a hospital gives its local code too."""
    if isinstance(value, dict):
        codings = sorted(value.get("coding", ()), key=lambda one: "hl7.org" not in one.get("system", ""))
        value = next((one["code"] for one in codings if one.get("code")), None) or concept(value)
    return "-".join(value.lower().split()) if value else None


def _codes(value: Resource | None) -> list[str]:
    return [str(one.get("code")) for one in (value or {}).get("coding", ())]


def _is_coded_as_nothing(code: Resource | None) -> bool:
    return any(one in _NO_ALLERGY_CODES or _NOTHING_KNOWN.fullmatch(one) for one in _codes(code))


def _names_nothing(code: Resource | None) -> bool:
    return _is_coded_as_nothing(code) or bool(_NOTHING_KNOWN.fullmatch(concept(code) or ""))


def _title(names: list[str], stance: Stance, missing: str) -> str:
    if not names and stance != "silent":
        raise CitegraphError(f"names no {missing}")
    return ", ".join(names) or "nothing named"


STATEMENTS: dict[str, Callable[[Resource], Statement]] = {
    "AllergyIntolerance": _allergy,
    "Condition": _condition,
    "MedicationRequest": _medication,
    "MedicationStatement": _medication,
    "Consent": _consent,
}
