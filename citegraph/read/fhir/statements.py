"""What a FHIR allergy, condition, medication or consent says of its patient, given its statuses."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from citegraph.read.clinical import allergens, denies_allergy, plain_name
from citegraph.read.fhir.elements import Resource, codes, concept, end_in, status_of, time_in

Stance = Literal["holds", "ended", "withdrawn", "denied", "silent"]
"""What has ended or was withdrawn held until its status changed. What is denied was denied from the start."""

_IN_ERROR = "entered-in-error"
_ENDED = ("inactive", "resolved", "remission")
# SNOMED CT's "no known allergy" and its kinds; then "no current problems".
_NOTHING_CODES = {"716186003", "409137002", "429625007", "428607008", "716184000", "160244002", "160245001"}

_NOTHING_KNOWN = re.compile(r"no[ -]known\b.*|no current problems.*", re.IGNORECASE)
# What is left of "Drug allergy" or "Allergic disposition", and SNOMED CT's codes for such.
_NO_SUBSTANCE = re.compile(
    r"((multiple|other|unknown|unspecified) )?(drug|medication|medicine|food|environmental|substance|allergen)s?"
    r"( (allergies|intolerance|hypersensitivity))?|allerg(y|ies|ic (disposition|reaction|condition))|intolerance"
    r"|propensity to adverse reactions?( to (drug|food|substance))?"
    r"|416098002|414285001|426232007|419199007|418038007|420134006|609328004",
    re.IGNORECASE,
)
_RESTATED_OF_ALLERGY = re.compile(
    r"type$|code\.(text|coding\.\d+\.display)|reaction\.\d+\.(substance|manifestation|severity|onset|exposureRoute)"
)
_LIMITS = ("actor", "action", "class", "data", "dataPeriod", "securityLabel", "provision")
_PURPOSE_OF_SCOPE = {"research": "HRESCH", "treatment": "TREAT"}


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
    remark: str = ""
    """In words, what it says that no triple does. Without them `check` would take it for silence."""
    wording: str = ""
    """A sentence that stands in place of the usual summary."""
    restated: re.Pattern[str] | None = None
    """The elements that the summary has put into words. As lines of their own, `check` would find them unread."""


def statement_of(resource: Resource, is_modified: bool) -> Statement:
    statement = STATEMENTS[resource["resourceType"]](resource)
    if is_modified:
        doubt = _DOUBTS.get(statement.predicate, "This record")
        remark = f"{doubt} has a modifier that could change its meaning."
        return Statement(statement.predicate, "not read", [], "silent", {}, statement.said_at, remark=remark)
    if _IN_ERROR in statement.statuses.values():
        statement = replace(statement, stance="silent", remark="It was entered in error.")
        if statement.predicate == "allergic_to":
            return replace(statement, wording="No allergy recorded")
    return statement


def stopped_at(statement: Statement, updated_at: datetime | None) -> datetime | None:
    """When to date an end that has no date. An undated negation disputes what others say, and ends nothing."""
    if statement.predicate == "allergic_to":
        # A later reaction must outlast it, and "inactive" is also how a duplicate of a live allergy is put away.
        return None if statement.statuses["status"] == "inactive" else statement.said_at or updated_at
    # The resource's own date is when it began. It had stopped by its last update.
    if updated_at:
        return max(updated_at, statement.said_at or updated_at)
    return statement.said_at if statement.predicate == "consented_to" else None


def _allergy(resource: Resource) -> Statement:
    clinical, verification = _statuses(resource)
    # An unconfirmed allergy still warns.
    stance, code = _stance(clinical, verification), resource.get("code")
    name = concept(code)
    is_denial = _is_coded_as_nothing(code) or denies_allergy(name or "")
    names = [name] if name and not is_denial else []
    # A reaction's substance may be narrower than the code. That the allergy is over says nothing more of it.
    if stance == "holds" or not _substances(names):
        names += filter(None, (concept(reaction.get("substance")) for reaction in resource.get("reaction", ())))
    objects, remark, wording = _substances(names), "", ""
    signs = [sign for reaction in resource.get("reaction", ()) for sign in _signs(reaction)]
    notes = ", ".join(dict.fromkeys(filter(None, [resource.get("type"), *signs])))
    if is_denial and not objects and stance == "holds" and not any(signs):
        wording = plain_name(name) if name and denies_allergy(name) and " " in name else "No known allergy"
    elif not objects:
        remark = "This allergy record does not name its substance."
    return Statement(
        "allergic_to",
        _title(names) + f" [{notes}]" * bool(notes),
        objects,
        stance,
        {"status": clinical, "verification": verification},
        time_in(resource, "recordedDate", "assertedDate"),
        time_in(resource, "onsetDateTime", "onsetPeriod.start"),
        remark=remark,
        wording=wording,
        restated=_RESTATED_OF_ALLERGY,
    )


def _signs(reaction: Resource) -> list[str | None]:
    concepts = [*reaction.get("manifestation", ()), reaction.get("exposureRoute")]
    return [*map(concept, concepts), reaction.get("severity"), reaction.get("onset")]


def _substances(names: list[str]) -> list[str]:
    found = {name.casefold(): name for name in reversed(allergens(names)) if not _NO_SUBSTANCE.fullmatch(name)}
    return sorted(found.values())


def _condition(resource: Resource) -> Statement:
    clinical, verification = _statuses(resource)
    stance = _stance(clinical, verification)
    # A condition that has come back may still carry the date on which it last abated.
    has_abated = not clinical or clinical in _ENDED
    if stance == "holds" and has_abated and any(key.startswith("abatement") for key in resource):
        stance = "ended"
    if verification in ("unconfirmed", "provisional", "differential") or _names_nothing(resource.get("code")):
        stance = "silent"
    names = list(filter(None, [concept(resource.get("code"))]))
    said_at = time_in(resource, "recordedDate", "assertedDate")
    start, end = time_in(resource, "onsetDateTime", "onsetPeriod.start"), None
    abatement = ("abatementDateTime", "abatementPeriod.end")
    if stance == "ended" and (abated_at := time_in(resource, *abatement)):
        end = _ended_by(resource, abated_at, end_in(resource, *abatement))
        # Its end was not known when it was first recorded.
        if said_at and said_at < abated_at:
            start, said_at = start or said_at, abated_at
    objects, statuses = list(map(plain_name, names)), {"status": clinical, "verification": verification}
    return Statement("diagnosed_with", _title(names), objects, stance, statuses, said_at, start, end)


def _ended_by(resource: Resource, earliest: datetime, latest: datetime | None) -> datetime | None:
    """What was marked as over in March, with only the year for its end, does not last until December."""
    updated_at = time_in(resource, "meta.lastUpdated")
    return updated_at if updated_at and latest and earliest < updated_at < latest else latest


def _medication(resource: Resource) -> Statement:
    status, code = status_of(resource.get("status")), resource.get("medicationCodeableConcept")
    stances: dict[str | None, Stance] = {"active": "holds", "not-taken": "denied"}
    stances |= {"completed": "ended", "stopped": "ended", "on-hold": "ended"}
    stance = stances.get(status, "silent")
    if resource.get("doNotPerform"):
        # A ban that has been lifted says nothing of what is taken.
        stance = "denied" if stance == "holds" else "silent"
    if resource.get("intent") in ("proposal", "option") or _names_nothing(code):
        stance = "silent"
    names = list(filter(None, [concept(code)]))
    return Statement(
        "takes",
        _title(names),
        names,
        stance,
        {"status": status},
        time_in(resource, "authoredOn", "dateAsserted"),
        time_in(resource, "effectiveDateTime", "effectivePeriod.start"),
        # For a course that was broken off, the period's end may be only what was planned.
        end_in(resource, "effectivePeriod.end") if status in ("active", "completed") else None,
    )


def _consent(resource: Resource) -> Statement:
    status, provision = status_of(resource.get("status")), resource.get("provision", {})
    scope, rules = resource.get("scope"), codes(resource.get("policyRule"))
    opts_out = any(rule.startswith("OPTOUT") for rule in rules)
    decision = status_of(provision.get("type")) or ("deny" if opts_out else "permit")
    purposes = [{"coding": [purpose]} for purpose in provision.get("purpose", ())]
    # "Privacy" says less than any other of these.
    choices = [provision.get("code", []), [] if "patient-privacy" in codes(scope) else [scope], purposes]
    choices += [resource.get("category", []), [scope]]
    chosen = next((choice for choice in choices if any(map(concept, choice))), [])
    names = list(filter(None, map(concept, chosen)))

    # Consent within limits is no answer to a plain "may we?". A purpose limits it, unless it repeats the scope.
    whole = {_PURPOSE_OF_SCOPE.get(code, "") for code in codes(scope)}
    is_limited = any(provision.get(limit) for limit in _LIMITS) or opts_out or "OPTINR" in rules
    if purposes and chosen is not purposes and not any(whole.intersection(codes(one)) for one in purposes):
        is_limited = True
    if provision.get("code") and chosen is not provision["code"]:
        is_limited = True
    if decision == "permit" and is_limited:
        decision = "partial"

    stance: Stance = "silent"
    remark = ""
    if status == "rejected" or (status in ("active", "inactive") and decision == "deny"):
        stance = "denied"
    elif status == "inactive":
        stance = "withdrawn"
    elif status == "active" and decision == "permit":
        stance = "holds"
    elif status == "active":
        remark = "This consent is partial: outside its limits, consent is refused or withdrawn."
    if stance in ("denied", "withdrawn") and not names:
        remark = "Consent is refused or withdrawn, and the record does not say to what."
    return Statement(
        "consented_to",
        _title(names),
        names,
        stance,
        {"status": status, "decision": decision},
        time_in(resource, "dateTime"),
        time_in(provision, "period.start"),
        end_in(provision, "period.end"),
        remark,
    )


def _statuses(resource: Resource) -> tuple[str | None, str | None]:
    return status_of(resource.get("clinicalStatus")), status_of(resource.get("verificationStatus"))


def _stance(clinical: str | None, verification: str | None) -> Stance:
    if verification == "refuted":
        return "withdrawn"
    return "ended" if clinical in _ENDED else "holds"


def _is_coded_as_nothing(code: Resource | None) -> bool:
    return any(one in _NOTHING_CODES or _NOTHING_KNOWN.fullmatch(one) for one in codes(code))


def _names_nothing(code: Resource | None) -> bool:
    return _is_coded_as_nothing(code) or bool(_NOTHING_KNOWN.fullmatch(concept(code) or ""))


def _title(names: list[str]) -> str:
    return ", ".join(dict.fromkeys(names)) or "nothing named"


_DOUBTS = {"allergic_to": "This allergy record", "consented_to": "This record, which may give or withdraw consent,"}
STATEMENTS: dict[str, Callable[[Resource], Statement]] = {
    "AllergyIntolerance": _allergy,
    "Condition": _condition,
    "MedicationRequest": _medication,
    "MedicationStatement": _medication,
    "Consent": _consent,
}
