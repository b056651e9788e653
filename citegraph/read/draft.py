"""A first mapping for a table, guessed from its name and columns, for a person to check."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from citegraph.core.config.mapping import ReadingConfig
from citegraph.core.dates import AmbiguousDateError, order_shown_by, parse_time
from citegraph.core.errors import CitegraphError
from citegraph.read.cells import NO_VALUE, keyword
from citegraph.read.file import File, storable
from citegraph.read.formats import EPISODES, JSON_TABLE, format_of
from citegraph.read.guard import as_errors
from citegraph.read.table import Row, Table, column_key

_ROWS_SAMPLED = 1000
_PEOPLE = ("patient", "customer", "client", "member", "employee", "person", "contact", "user", "student")
# By predicate: what a table of them is called, and what a column of them is called in any table.
_LISTS = {
    "allergic_to": ("allerg", "allergen|allergy|allergies|allergicto"),
    "takes": ("medication|prescription|drug|meds", "medications?|medicine|drug(name)?"),
    "diagnosed_with": ("condition|diagnos|problem", "diagnosis|diagnoses"),
    "consented_to": ("consent", "consent(edto|type|for)"),
    "bought": ("order|purchase|sale", "purchased?|bought"),
}
_LISTED = "description|display|substance|condition|problem|product(name)?|item|purpose|scope|procedure"
_ATTRIBUTES = {
    "born_on": "birthdate|dateofbirth|dob|birthday|born",
    "lives_at": "(street|home)?address|street",
    "lives_in": "city|town",
    "works_at": "employer|company|organi[sz]ation",
    "has_role": "jobtitle|occupation",
    "has_phone": "(tele)?phone(number)?|mobile",
}
_STATUSES = {
    "negated_when": ["refuted", "denied", "deny", "declined", "refused", "rejected", "no", "n", "false", "0"],
    "ended_when": ["inactive", "resolved", "stopped", "discontinued", "withdrawn", "revoked", "expired"],
    "skip_when": ["entered in error", "error", "cancelled", "canceled", "deleted", "draft"],
}
_AFFIRMING = ["active", "current", "confirmed", "given", "granted", "signed", "permit", "yes", "y", "true", "1"]

Setting = str | list[str] | dict[str, str] | dict[str, list[str]] | None


def draft_mapping(path: Path, source: str) -> str:
    """TOML that maps the file's tables. Drafts for several files may be joined end to end."""
    file = File(path, ReadingConfig())
    # An export's name often ends in its date.
    stem = re.sub(r"[\W\d_]+$", "", storable(path.stem)) or path.stem
    pattern = re.sub(r"[\[*?]", "?", stem) + "*" + path.suffix
    try:
        with as_errors("a table"):
            format = JSON_TABLE if format_of(file) == EPISODES else format_of(file)
            if not format.is_table:
                raise CitegraphError(f"is read as {format.name}, which needs no mapping")
            drafts = [_Draft(table, stem).toml(source, pattern) for table in format.load()(file) if table.columns]
    except CitegraphError as error:
        raise CitegraphError(f"{path}: {error}") from None
    if not drafts:
        raise CitegraphError(f"{path}: holds no table")
    return "\n".join(drafts)


class _Draft:
    def __init__(self, table: Table, stem: str) -> None:
        self._table = table
        self._name = f"{stem}/{table.sheet}".lower() if table.sheet else stem.lower()
        self._rows = [row.cells for row in islice(table.rows(), _ROWS_SAMPLED) if isinstance(row, Row)]
        self._remarks = [f"A draft: check it before you build. Columns: {', '.join(table.columns)}"]

    def toml(self, source: str, pattern: str) -> str:
        name, about_id = self._name_template(), self._identifiers()
        triples = list(self._triples()) if name or about_id else []
        key = self._column("id|uuid|(row|record|order|ticket)id") if self._rows else None
        is_key = key and len(set(self._values(key))) == len(self._rows)
        settings: dict[str, Setting] = {
            "file": pattern,
            "sheet": self._table.sheet,
            "id": f"{re.sub('[{}]', '', self._name)}/{{{key}}}" if is_key else None,
            "occurred_at": self._date("date|timestamp|(recorded|created|occurred|order|signed|visit)(at|on|date)?"),
            "about": name,
            "about_id": about_id,
        }
        if not triples:
            self._remarks.append("With no triples here, the extractor reads each row as text.")
        section = f"sources.{_key(source)}.tables"
        blocks = [_block(section, settings), *(_block(f"{section}.triples", triple) for triple in triples)]
        return "".join(f"# {''.join(filter(str.isprintable, line))}\n" for line in self._remarks) + "\n".join(blocks)

    def _column(self, pattern: str) -> str | None:
        usable = (column for column in self._table.columns if not re.search("[{}]", column))
        return next((column for column in usable if re.fullmatch(pattern, column_key(column))), None)

    def _values(self, column: str) -> list[str]:
        return [value for row in self._rows if (value := row.get(column, "")) not in NO_VALUE]

    def _holds_ids(self, column: str) -> bool:
        return all(" " not in value and re.search(r"\d", value) for value in self._values(column))

    def _kind_of_people(self) -> str | None:
        """For a table whose rows are people, what it calls them."""
        subject = self._name.rpartition("/")[2].replace("people", "person")
        is_list = any(re.search(names, subject) for names, _ in _LISTS.values())
        return None if is_list else next((kind for kind in _PEOPLE if re.search(f"{kind}s?$", subject)), None)

    def _name_template(self) -> str | None:
        first, last = self._column("first(name)?|givenname|forename"), self._column("last(name)?|familyname|surname")
        if first and last:
            return f"{{{first}}} {{{last}}}"
        people = "|".join(_PEOPLE)
        column = self._column(f"({people}|full)name") or self._column(people)
        return _template(column if column and not self._holds_ids(column) else self._column("name"))

    def _identifiers(self) -> dict[str, str]:
        found = {}
        for kind in _PEOPLE:
            column = self._column(f"{kind}(id|number|no)") or self._column(kind)
            if column and (column_key(column) != kind or self._holds_ids(column)):
                # Only the first: a second kind of person in the row is someone else.
                found[f"{kind}_id"] = column
                break
        if (own_kind := self._kind_of_people()) and (column := self._column(f"{own_kind}id") or self._column("id")):
            found = {f"{own_kind}_id": column}
        if column := self._column("(patient)?mrn|medicalrecord(number|no)"):
            found["has_mrn"] = column
        return {key: f"{{{column}}}" for key, column in found.items()}

    def _date(self, pattern: str) -> str | None:
        column = self._column(pattern)
        values = self._values(column) if column else []
        if not any(map(order_shown_by, values)) and any(map(_is_ambiguous, values)):
            self._remarks.append(f'{column}: set date_order = "day-first" or "month-first" under [sources.NAME].')
        return _template(column)

    def _triples(self) -> Iterator[dict[str, Setting]]:
        subject = self._name.rpartition("/")[2] if re.search(r"/(?!sheet\d*$)", self._name) else self._name
        is_list = False
        for predicate, (table_names, column_names) in _LISTS.items():
            is_named = re.search(table_names, subject)
            if column := self._column(column_names) or (self._column(_LISTED) if is_named else None):
                is_list = True
                yield {
                    "predicate": predicate,
                    "object": _template(column),
                    "split": self._separator(column),
                    "valid_at": self._date("start(date|ed)?|onset(date)?|validfrom|from|since"),
                    "invalid_at": self._date("(stop|end|expiry)(date)?|validto|until|expires"),
                    **self._conditions(predicate),
                }
        # In a list of orders or visits, an address may be the shop's or the clinic's.
        for predicate, column_names in _ATTRIBUTES.items():
            if (column := self._column(column_names)) and (
                predicate == "born_on" or not is_list or self._kind_of_people()
            ):
                yield {"predicate": predicate, "object": self._date(column_names) or _template(column)}

    def _separator(self, column: str) -> str | None:
        marks = ";|," if column_key(column).endswith(("ies", "ions", "ses")) else ";"
        return next((mark for mark in marks if any(mark in value for value in self._values(column))), None)

    def _conditions(self, predicate: str) -> dict[str, Setting]:
        patterns = ["(allergy|order|consent|medication)?status", "clinicalstatus", "verification(status)?", "active"]
        patterns += ["decision|consent(ed|given)?|given|granted"] if predicate == "consented_to" else []
        if not (columns := list(filter(None, map(self._column, patterns)))):
            return {}
        statuses = dict(_STATUSES)
        if predicate == "takes":
            statuses["ended_when"] = [*statuses["ended_when"], "completed", "on hold"]
        if predicate == "consented_to":
            statuses["only_when"] = _AFFIRMING
        known = {keyword(word) for words in (*statuses.values(), _AFFIRMING) for word in words}
        for column in columns:
            if any(keyword(value) not in known for value in self._values(column)):
                self._remarks.append(f"{column} has values that the lists below do not name: check what they mean.")
        return {setting: dict.fromkeys(columns, words) for setting, words in statuses.items()}


def _is_ambiguous(text: str) -> bool:
    try:
        parse_time(text)
    except ValueError as error:
        return isinstance(error, AmbiguousDateError)
    return False


def _template(column: str | None) -> str | None:
    return f"{{{column}}}" if column else None


def _block(section: str, settings: dict[str, Setting]) -> str:
    return f"[[{section}]]\n" + "".join(f"{pair}\n" for pair in _pairs(settings.items()))


def _pairs(items: Iterable[tuple[str, Setting]]) -> Iterator[str]:
    for key, value in items:
        if value and isinstance(value, dict):
            yield f"{_key(key)} = {{ {', '.join(_pairs(value.items()))} }}"
        elif value:
            yield f"{_key(key)} = {json.dumps(value, ensure_ascii=False)}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)
