"""What is refused as too large or too deep. Each limit bounds the memory or disk that reading takes."""

from citegraph.core.errors import CitegraphError

MB = 1024 * 1024

RECORD = 32 * MB
"""One line of JSON Lines, one row, one item of a JSON array, or the text of one document."""
MESSAGE = 100 * MB
"""One mail, with its attachments."""
WHOLE_JSON = 128 * MB
"""A JSON file that is one object, and so is not streamed."""
PDF = 512 * MB
PDF_PAGES = 20_000
OFFICE = 256 * MB
"""A Word, PowerPoint, OpenDocument or Excel file, as stored."""
RICH_TEXT = 64 * MB
OLD_WORKBOOK = 64 * MB
UNPACKED_WORD = 64 * MB
UNPACKED_WORKBOOK = 512 * MB
"""The XML inside such a file."""
UNPACKED_ZIP = 8192 * MB
ZIP_RATIO = 200
SMALL_ZIP = 64 * MB
"""Beyond this, a ZIP file may unpack to only `ZIP_RATIO` times its size."""
ZIP_ENTRIES = 100_000
ZIP_DEPTH = 3
NESTING = 64
"""Levels of JSON in a row."""
ATTACHED_DEPTH = 10
"""Mail attached to mail."""
FORWARDED_DEPTH = 50
"""Mail quoted in forwarded mail. What lies deeper is kept as one episode with no speaker."""
ROW_GROUP = 1024 * MB
"""One row group of a Parquet file, uncompressed."""
COLUMNS = 16_384
LINES = 2_000_000
"""Of one mail or transcript."""
PROBLEMS = 10_000
"""Bad records of one file that are reported one by one. The rest are only counted."""


def refuse_lines(count: int) -> None:
    if count > LINES:
        raise CitegraphError(f"over the limit of {LINES:,} lines; split it")


def refuse_over(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise CitegraphError(f"{what} is over the limit of {limit // MB} MB; split it")
