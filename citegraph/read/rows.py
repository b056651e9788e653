"""A row becomes an episode: through a mapping, or as text."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from citegraph.core.config.mapping import ReadingConfig, TableMapping, TripleMapping
from citegraph.core.config.ontology import built_in
from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode
from citegraph.read import limits
from citegraph.read.cells import NO_VALUE, Cells, Dates, columns_of
from citegraph.read.clinical import allergens, plain_name
from citegraph.read.file import UNDECODABLE, is_undecodable
from citegraph.read.table import Row, Table, column_key

# A wrong key shows early in a table, and remembering every id would take memory in step with the file.
_IDS_REMEMBERED = 500_000


def row_as_text(row: Row) -> Episode | None:
    content = _content(_lines(row))
    return Episode(content=content, place=row.place) if content else None


class RowMapper:
    def __init__(self, table: Table, mapping: TableMapping, settings: ReadingConfig, seen: dict[int, int]) -> None:
        """`seen` holds hashes of each id and its row. The sheets of a workbook share it."""
        self._mapping = mapping
        triples = mapping.triples or ()
        predicates = built_in()["predicates"]
        self._has_date_object = {
            (triple.predicate, triple.object)
            for triple in triples
            if (triple.object_type or predicates.get(triple.predicate, {}).get("object_type")) == "Date"
        }
        templates = [template for triple in triples for template in (triple.valid_at, triple.invalid_at)]
        templates += [mapping.occurred_at, *(template for _, template in self._has_date_object)]
        self._dates = Dates(table, templates, settings)
        self._content_by_id = seen

    def episode(self, row: Row) -> Episode | None:
        mapping, cells, lines = self._mapping, Cells(row), _lines(row)
        if not (whole := _content(lines)):
            return None
        content = cells.fill(mapping.content) or whole
        about_id = _identifiers(cells, mapping.about_id)
        about = cells.fill(mapping.about) or next(iter(about_id.values()), None)
        triples = [
            triple | {"quote": _quote(rule, triple["object"], lines, content)}
            for rule in mapping.triples or ()
            for triple in self._triples(rule, cells, about)
        ]
        return Episode.model_validate(
            {
                "id": self._id(cells, whole),
                "content": content,
                "occurred_at": self._dates.read(cells, mapping.occurred_at),
                "speaker": cells.fill(mapping.speaker),
                "speaker_id": _identifiers(cells, mapping.speaker_id) or None,
                "about": about,
                "about_id": about_id or None,
                "thread": cells.fill(mapping.thread),
                "tags": {key: _tag(value) for key, tag in mapping.tags.items() if (value := cells.fill(tag))} or None,
                "triples": None if mapping.triples is None else triples,
                "place": row.place,
            }
        )

    def _id(self, cells: Cells, content: str) -> str | None:
        if not (template := self._mapping.id):
            return None
        if not (key := cells.identifier(template)):
            raise CitegraphError(f"has no id: {_empty(template)}")
        if self._content_by_id.get(hash(key), hash(content)) != hash(content):
            raise CitegraphError(f'an earlier row has the same id, and would be replaced; id = "{template}" is no key')
        if len(self._content_by_id) < _IDS_REMEMBERED:
            self._content_by_id[hash(key)] = hash(content)
        return key

    def _triples(self, rule: TripleMapping, cells: Cells, about: str | None) -> Iterator[dict[str, Any]]:
        negated, ended = cells.meets(rule.negated_when), cells.meets(rule.ended_when)
        excluded = not (negated or ended or cells.meets(rule.only_when, all))
        if excluded or cells.meets(rule.skip_when) or not (objects := self._objects(rule, cells)):
            return
        if not (subject := cells.fill(rule.subject) if rule.subject else about):
            named = rule.subject or self._mapping.about or next(iter(self._mapping.about_id.values()))
            raise CitegraphError(f"does not say whom it is about: {_empty(named)}")
        valid_at, invalid_at = self._dates.read(cells, rule.valid_at), self._dates.read(cells, rule.invalid_at)
        if ended and not invalid_at:
            negated = True
        if negated and invalid_at:
            # A refusal does not lapse at the end of the period that was refused.
            invalid_at = None
        for name in objects:
            yield {
                "subject": subject,
                "subject_type": rule.subject_type,
                "predicate": rule.predicate,
                "object": name,
                "object_type": rule.object_type,
                "negated": negated,
                "valid_at": valid_at,
                "invalid_at": invalid_at,
            }

    def _objects(self, rule: TripleMapping, cells: Cells) -> list[str]:
        if (rule.predicate, rule.object) in self._has_date_object:
            time = self._dates.read(cells, rule.object)
            return [time.date().isoformat()] if time else []
        text = cells.identifier(rule.object) or ""
        names = [" ".join(name.split()) for name in (text.split(rule.split) if rule.split else [text])]
        names = [name for name in names if name not in NO_VALUE]
        return allergens(names) if rule.predicate == "allergic_to" else list(map(plain_name, names))


def _lines(row: Row) -> dict[str, str]:
    return {column_key(column): f"{_label(column)}: {value}" for column, value in row.cells.items() if value}


@lru_cache(maxsize=4096)
def _label(column: str) -> str:
    """In one spelling, so that a header saved in other letter case does not make every row a new episode."""
    return " ".join(column.replace("_", " ").lower().removesuffix(":").split())


def _content(lines: dict[str, str]) -> str:
    content = "\n".join(lines.values())
    limits.refuse_over(len(content), limits.RECORD, "the row")
    if is_undecodable(content):
        raise CitegraphError(UNDECODABLE)
    return content


def _quote(rule: TripleMapping, name: str, lines: dict[str, str], content: str) -> str | None:
    """The lines that hold the object and its status; in content of the mapping's own making, the object."""
    columns = [*columns_of(rule.object), *rule.only_when, *rule.negated_when, *rule.ended_when]
    keys = set(map(column_key, columns))
    used = [index for index, key in enumerate(lines) if key in keys]
    span = "\n".join(list(lines.values())[used[0] : used[-1] + 1]) if used else name
    return next((quote for quote in (span, name) if quote in content), None)


def _identifiers(cells: Cells, templates: dict[str, str]) -> dict[str, str]:
    return {key: value for key, template in templates.items() if (value := cells.identifier(template))}


def _tag(value: str) -> str:
    """Spreadsheets write TRUE where a policy asks for true."""
    return value.lower() if value.lower() in ("true", "false") else value


def _empty(template: str) -> str:
    return f"column {' and '.join(columns_of(template))} is empty"
