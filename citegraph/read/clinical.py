"""How health records name things, in tables and in FHIR alike."""

import re

_NO_ALLERGY = re.compile(
    r"(no|none|nil|not)[ -]known\b.*|no\b.*\ballerg.*|nk[dfe]?a|n\.k\.(d\.)?a\.?|no|nil|none( \w+)?|not asked",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r";\s*\w|allerg\w*[,.:]\s*\w|\b(but|except|apart from|other than|besides)\b", re.IGNORECASE)
_SEMANTIC_TAG = re.compile(r" \((substance|organism|product|medicinal product|disorder|finding|situation)\)$")
_ALLERGY_TO = re.compile(r"^(allergy|intolerance) to | allergy$", re.IGNORECASE)


def denies_allergy(text: str) -> bool:
    """Whether an allergen's name is really "NKDA" or the like. "No known allergies except latex" is not."""
    return bool(_NO_ALLERGY.fullmatch(text.strip())) and not _GOES_ON.search(text)


def plain_name(name: str) -> str:
    """Without the kind that SNOMED CT puts after a name, so that "Egg (substance)" is the "egg" of other sources."""
    return _SEMANTIC_TAG.sub("", name)


def allergens(names: list[str]) -> list[str]:
    return [_ALLERGY_TO.sub("", name) for name in map(plain_name, names) if not denies_allergy(name)]
