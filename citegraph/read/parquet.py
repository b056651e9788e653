"""Parquet files."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from citegraph.read import limits
from citegraph.read.file import File
from citegraph.read.table import Row, Table, flatten

_BATCH_ROWS = 256


def parquet_tables(file: File) -> Iterator[Table]:
    with file.open() as stream:
        reader = pq.ParquetFile(stream, buffer_size=limits.MB, pre_buffer=False)
        for index in range(reader.num_row_groups):
            limits.refuse_over(reader.metadata.row_group(index).total_byte_size, limits.ROW_GROUP, "a row group")
        schema = pa.schema(map(_in_microseconds, reader.schema_arrow))

        def rows() -> Iterator[Row]:
            batches = reader.iter_batches(_BATCH_ROWS, use_threads=False)
            records = (record for batch in batches for record in batch.cast(schema, safe=False).to_pylist())
            for number, record in enumerate(records, 1):
                yield Row(f"row {number}", dict(flatten(record)))

        yield Table([name for field in schema for name in _columns(field)], rows)


def keep_rows(path: Path, target: Path, kept: list[bool]) -> None:
    with pq.ParquetFile(path) as reader, pq.ParquetWriter(target, reader.schema_arrow) as writer:
        start = 0
        for batch in reader.iter_batches(use_threads=False):
            writer.write_batch(batch.filter(kept[start : start + len(batch)]))
            start += len(batch)


def _in_microseconds(field: pa.Field) -> pa.Field:
    """Python's times cannot hold the nanoseconds that pandas writes."""
    return field.with_type(pa.timestamp("us", field.type.tz)) if pa.types.is_timestamp(field.type) else field


def _columns(field: pa.Field) -> list[str]:
    if pa.types.is_struct(field.type):
        return [name for inner in field.flatten() for name in _columns(inner)]
    return [field.name]
