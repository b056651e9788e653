"""GraphML: entities as nodes, and one edge for each fact. It is streamed, and lxml escapes all text."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from lxml import etree

from citegraph.core.database import Connection, Row
from citegraph.export.contents import Export

_NODES = """SELECT entity_id AS id, entities.name AS label, entities.name, type, topics.name AS topic
    FROM entities LEFT JOIN topic_entities USING (entity_id) LEFT JOIN topics USING (topic_id)
    WHERE entities.namespace = $namespace ORDER BY entity_id"""
_EDGES = Path(__file__).with_name("graphml.sql").read_text("utf-8")
_KEYS = {
    "node": "label name type topic",
    "edge": """label fact_id predicate negated statement status valid_at invalid_at created_at expired_at parents
        is_open episode_ids source_ids sources""",
}
_TYPES = {"negated": "boolean", "is_open": "boolean", "parents": "int"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ROWS_A_BATCH = 10_000


def write_graphml(db: Connection, export: Export, path: Path) -> None:
    scope = {"namespace": export.namespace}
    with path.open("wb") as file, etree.xmlfile(file, encoding="utf-8") as xml:
        xml.write_declaration()
        with xml.element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns"):
            for kind, names in _KEYS.items():
                for name in names.split():
                    declared = {"for": kind, "attr.name": name, "attr.type": _TYPES.get(name, "string")}
                    xml.write(etree.Element("key", {"id": _key(kind, name)} | declared), "\n")
            with xml.element("graph", id=export.export_id, edgedefault="directed"):
                with xml.element("desc"):
                    xml.write(
                        f"citegraph export {export.export_id}. Statuses are as of {export.exported_at.isoformat()}."
                    )
                xml.write("\n")
                for row in _rows(db, _NODES, scope):
                    xml.write(_element("node", row), "\n")
                for row in _rows(db, _EDGES, scope | {"at": export.exported_at}):
                    xml.write(_element("edge", row), "\n")


def _key(kind: str, name: str) -> str:
    """Ids must differ. Neo4j looks for the edge's by the id `label`, and Gephi for either by its name."""
    return "node_label" if (kind, name) == ("node", "label") else name


def _element(kind: str, row: Row) -> etree._Element:
    element = etree.Element(kind, {key: value for key, value in row.items() if key in ("id", "source", "target")})
    for name in _KEYS[kind].split():
        if (value := row[name]) is not None:
            text = value.isoformat() if isinstance(value, datetime) else _NOT_IN_XML.sub("\ufffd", str(value))
            etree.SubElement(element, "data", key=_key(kind, name)).text = text.lower() if name in _TYPES else text
    return element


def _rows(db: Connection, query: str, values: dict[str, Any]) -> Iterator[Row]:
    names = [column[0] for column in db.execute(query, values).description]
    while batch := db.fetchmany(_ROWS_A_BATCH):
        yield from (dict(zip(names, row, strict=True)) for row in batch)
