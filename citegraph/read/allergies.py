"""Entries in a list of allergies that say there is none."""

import re

_NO_ALLERGY = re.compile(
    r"(no|none|nil|not)[ -]known\b.*|no\b.*\ballerg.*|nk[dfe]?a|n\.k\.(d\.)?a\.?|no|nil|none( \w+)?|not asked",
    re.IGNORECASE,
)


def denies_allergy(text: str) -> bool:
    """Whether an allergen's name is really "no known allergies", "NKDA" or the like."""
    return bool(_NO_ALLERGY.fullmatch(text.strip()))
