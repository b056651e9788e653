"""The config as tables, so that SQL can join it: `predicates`, `entity_types` and `sources`."""

import json

from citegraph.core.config import Config
from citegraph.core.database import Connection

_TEXT, _FLAG = "VARCHAR", "BOOLEAN"
_COLUMNS = {
    "predicates": {
        "predicate": _TEXT,
        "description": _TEXT,
        "subject_type": _TEXT,
        "object_type": _TEXT,
        "phrase": _TEXT,
        "negated_phrase": _TEXT,
        "single_valued": _FLAG,
        "opposes": "VARCHAR[]",
        "blanket_objects": "VARCHAR[]",
        "protected": _FLAG,
        "unchanging": _FLAG,
        "identifies": _FLAG,
    },
    "entity_types": {"type": _TEXT, "family": _TEXT},
    "sources": {"source": _TEXT, "authority": "INTEGER", "retain_days": "INTEGER", "tags": "MAP(VARCHAR, VARCHAR)"},
}


def define_config_tables(db: Connection, config: Config) -> None:
    """Only what is declared has a row, so join these with LEFT JOIN."""
    rows = {
        "predicates": [{"predicate": name, **entry.model_dump()} for name, entry in config.predicates.items()],
        "entity_types": [{"type": name, "family": entry.family or name} for name, entry in config.types.items()],
        "sources": [{"source": name, **entry.model_dump(mode="json")} for name, entry in config.sources.items()],
    }
    for table, columns in _COLUMNS.items():
        db.execute(
            f"CREATE TABLE {table} AS SELECT row.* FROM (SELECT unnest(from_json(?, ?)) AS row)",
            [json.dumps(rows[table]), json.dumps([columns])],
        )
