"""FHIR's data types: codes, statuses, times and modifiers."""

import re
from datetime import datetime
from typing import Any

from dateutil.relativedelta import relativedelta

from citegraph.core.dates import parse_time
from citegraph.core.errors import CitegraphError

Resource = dict[str, Any]

_ABSENT_SYSTEM = re.compile("data-absent-reason|NullFlavor|2.16.840.1.113883.5.1008", re.IGNORECASE)
# The numbers are SNOMED CT's "unknown" and "not asked"; then the International Patient Summary's codes.
_ABSENT = re.compile(
    r"261665006|1631000175102|no-\w+-info|no information.*|unk|other|masked|unable to (assess|obtain).*"
    r"|((asked|temp)[ -](but )?)?unknown|unspecified|(patient )?not[ -](asked|known|recorded|specified|applicable)",
    re.IGNORECASE,
)
_SPAN_BY_LENGTH = {4: relativedelta(years=1), 7: relativedelta(months=1), 10: relativedelta(days=1)}


def concept(value: Resource | None) -> str | None:
    """A CodeableConcept's text, else a display, else a bare code. None if it only says why there is none."""
    codings = (value or {}).get("coding", ())
    present = [one for one in codings if not _is_absent(one)]
    text = (value or {}).get("text")
    if text in (one.get("display") for one in codings if one not in present):
        text = None
    names = [text, *(one.get("display") for one in present), *(one.get("code") for one in present)]
    tidy = (" ".join(str(name).split()) for name in names if name)
    return next((name for name in tidy if name and not _ABSENT.fullmatch(name)), None)


def codes(value: Resource | None) -> list[str]:
    return [str(one.get("code")) for one in (value or {}).get("coding", ())]


def status_of(value: Resource | str | None) -> str | None:
    """The code from HL7's own system, where a hospital gives its local code too."""
    if isinstance(value, dict):
        codings = sorted(value.get("coding", ()), key=lambda one: "hl7.org" not in one.get("system", ""))
        value = next((one["code"] for one in codings if one.get("code")), None) or concept(value)
    return "-".join(value.lower().split()) if value else None


def time_in(resource: Resource, *paths: str) -> datetime | None:
    """The first of these times that the resource has."""
    for path in paths:
        if text := _text_at(resource, path):
            try:
                return parse_time(text)
            except ValueError as error:
                raise CitegraphError(f"{path}: {error}") from None
    return None


def end_in(resource: Resource, *paths: str) -> datetime | None:
    """Likewise, for an end, which includes the whole of its day, month or year."""
    for path in paths:
        if time := time_in(resource, path):
            span = _SPAN_BY_LENGTH.get(len(_text_at(resource, path)), relativedelta())
            return time + span if time.year < datetime.max.year else None  # noqa: DTZ901
    return None


def has_modifier(value: Any) -> bool:
    """Whether, at any depth, it has what could reverse its meaning. FHIR forbids reading past that."""
    if isinstance(value, dict):
        return bool(value.get("modifierExtension") or value.get("implicitRules")) or has_modifier([*value.values()])
    return isinstance(value, list) and any(map(has_modifier, value))


def _text_at(resource: Resource, path: str) -> str:
    outer, _, inner = path.partition(".")
    return (resource.get(outer, {}).get(inner) if inner else resource.get(outer)) or ""


def _is_absent(coding: Resource) -> bool:
    return bool(_ABSENT_SYSTEM.search(coding.get("system", "")) or _ABSENT.fullmatch(str(coding.get("code"))))
