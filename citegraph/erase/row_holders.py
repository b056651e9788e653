"""Whom a row of a table is about, going by the labels of its cells, where no mapping says so."""

import csv
import re
from collections.abc import Iterable
from itertools import zip_longest

from citegraph.core.records import Episode

Cells = list[tuple[str, str]]
"""Labels and values."""

_ROLE = "(?:patient|pt|client|resident|employee|candidate|applicant|student|customer|member|person|about|who)"
_NAME = re.compile(rf"(?=.){_ROLE}?(?:full)?(?:name)?")
_FIRST_NAME = re.compile(rf"{_ROLE}?(?:first|given|fore)(?:name)?")
_LAST_NAME = re.compile(rf"{_ROLE}?(?:last|family|sur)(?:name)?")
_NUMBER = re.compile(rf"{_ROLE}(?:id|no|number|ref)|{_ROLE}?(?:mrn|ssn|nhs(?:no|number)?)|has(?:mrn|ssn|\w+number)")
_SPEAKER = re.compile("speaker(?:id)?|sender|author|from")
# The JSON may be damaged. Of an object, such as `about_id`, the first value counts.
_JSON_PAIR = re.compile(r'"([\w .-]+)"\s*:\s*(?:\{\s*"has_(\w+)"\s*:\s*)?(?:"([^"]*)|(\d+))')
_VOICE = re.compile(r"<v\S*\s([^<>]+)>|^([^\W\d][^:<\n]{0,50}): ", re.MULTILINE)
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}(?:\D.*)?|\d\d?:\d\d.*")
_CODE = re.compile(r"(?=..)(?:\S*\d\S*|[\d ]+)")


def cells_of_episode(content: str) -> Cells:
    return re.findall(r"^([^:\n]+): (.+)", content, re.MULTILINE)


def cells_of_json(text: str) -> Cells:
    return [
        (kind if kind and label == "about_id" else label, string or number)
        for label, kind, string, number in _JSON_PAIR.findall(text)
    ]


def cells_of_cue(text: str) -> Cells:
    return [("speaker", voice or label) for voice, label in _VOICE.findall(text)]


def cells_of_row(header: str, row: str) -> Cells:
    delimiter = max(",;\t|", key=header.count)
    labels, values = (next(csv.reader(text.splitlines()[:1], delimiter=delimiter), []) for text in (header, row))
    return list(zip_longest(labels, values, fillvalue=""))


def holders(cells: Cells) -> tuple[list[str], dict[str, str]]:
    """The names and the identifiers."""
    firsts, lasts = _labelled(cells, _FIRST_NAME), _labelled(cells, _LAST_NAME)
    names = [value for _, value in _labelled(cells, _NAME)]
    names += [f"{first} {last}" for (_, first), (_, last) in zip(firsts, lasts, strict=False)]
    return names, {"has_" + label.removeprefix("has_"): value for label, value in _labelled(cells, _NUMBER)}


def speakers(cells: Cells) -> list[str]:
    return [value for _, value in _labelled(cells, _SPEAKER)]


def unexplained(cells: Cells) -> list[str]:
    """The values that could say whose it is, under a label that is not known. An episode's own keys are known."""
    is_episode = any(label == "content" for label, _ in cells)
    return [value.strip() for label, value in cells if not (is_episode and label in Episode.model_fields)]


def may_be_a_number(value: str) -> bool:
    """Such as a patient's. A date is not, and one digit is a count."""
    return bool(_CODE.fullmatch(value)) and not _DATE.fullmatch(value)


def _labelled(cells: Iterable[tuple[str, str]], wanted: re.Pattern[str]) -> Cells:
    keyed = (("_".join(re.findall("[a-z]+", label.lower())), value.strip()) for label, value in cells)
    return [(label, value) for label, value in keyed if value and wanted.fullmatch(label.replace("_", ""))]
