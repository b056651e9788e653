"""Who speaks a line of a transcript: the patient, a clinician, or someone who came along."""

import re
from enum import Enum

from citegraph.extract.local.lexicon import data


class Role(Enum):
    PATIENT = "patient"
    CLINICIAN = "clinician"
    COMPANION = "companion"


_LABELS = {role: re.compile(rf"(?:{data('dialogue')['roles'][role.value]})[._ ]?\d?", re.IGNORECASE) for role in Role}


def role_of(label: str | None) -> Role | None:
    """Of a label that is a role and no name: "Doctor", "Pt", "Guest_family_2"."""
    return next((role for role, pattern in _LABELS.items() if pattern.fullmatch(label or "")), None)
