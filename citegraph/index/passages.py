"""Cutting long episodes into passages, each short enough for the embedding model to read whole."""

import re
from collections.abc import Iterator
from pathlib import Path

from citegraph.store import Session

LONGEST_PASSAGE = 800
# Best first: a paragraph's end, a sentence's, a line's, a word's.
_BREAKS = [re.compile(f"(?s).*{end}") for end in (r"\n\s*\n", r"(?:[.!?]\s|[。！？])", r"\n", r"\s")]


def define_passages(session: Session) -> None:
    """Leaves the views `passages` and `texts`."""
    long = session.db.execute("SELECT episode_id, content FROM episodes WHERE length(content) > ?", [LONGEST_PASSAGE])
    pieces = [
        {"episode_id": episode_id, "passage_start": start, "text": content[start:end]}
        for episode_id, content in long.fetchall()
        for start, end in passage_spans(content)
    ]
    session.load_rows("pieces", pieces, {"episode_id": "VARCHAR", "passage_start": "INTEGER", "text": "VARCHAR"})
    session.run(Path(__file__).with_name("passages.sql"))


def passage_spans(content: str) -> Iterator[tuple[int, int]]:
    """Spans that tile the content. Each ends at the best break in its second half."""
    start = 0
    while (limit := start + LONGEST_PASSAGE) < len(content):
        breaks = (each.match(content, start + LONGEST_PASSAGE // 2, limit) for each in _BREAKS)
        end = next((found.end() for found in breaks if found), limit)
        yield start, end
        start = end
    yield start, len(content)
