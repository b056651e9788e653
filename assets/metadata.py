"""What the UI shows of an asset's tables."""

from typing import TYPE_CHECKING, Any

import dagster as dg

from citegraph.store.catalog import tables

if TYPE_CHECKING:
    Result = dg.MaterializeResult[None]
else:
    # Only by the bare class does Dagster know that an asset has no value for an I/O manager to store.
    Result = dg.MaterializeResult


def schema_of(table: str) -> dict[str, Any]:
    columns = [dg.TableColumn(name, column.type, column.comment) for name, column in tables()[table].columns.items()]
    return {"dagster/table_name": table, "dagster/column_schema": dg.TableSchema(columns)}
