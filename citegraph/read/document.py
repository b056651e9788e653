"""Text and Markdown, and the one episode that any document becomes."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from citegraph.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.file import File, storable
from citegraph.read.guard import silence
from citegraph.records import Episode, Section

_LONGEST_HEADING = 120


def read_text(file: File) -> Iterator[Episode]:
    yield _document(file.text(), [])


def read_markdown(file: File) -> Iterator[Episode]:
    from markdown_it import MarkdownIt

    silence("markdown_it")
    text = file.text()
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    # Front matter ends in "---", which would make its last line a heading.
    front_matter = text.find("\n---", 3) if text.startswith("---\n") else -1
    tokens = MarkdownIt().disable("inline").parse(text)
    sections = [
        Section(start=starts[token.map[0]], label=heading(tokens[index + 1].content))
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and starts[token.map[0]] > front_matter
    ]
    yield _document(text, sections)


def heading(title: str) -> str:
    return f'heading "{" ".join(title.split())[:_LONGEST_HEADING]}"'


def join_blocks(blocks: Iterable[tuple[str | None, str]]) -> Episode:
    """A document of blocks, with an empty line between them. A block that has a label starts a section."""
    texts, sections, start = [], [], 0
    for label, text in blocks:
        if not text.strip():
            continue
        if label:
            sections.append(Section(start=start, label=storable(label)))
        texts.append(text)
        start += len(text) + 2
        limits.refuse_over(start, limits.RECORD, "its text")
    return _document("\n\n".join(texts), sections)


def _document(text: str, sections: list[Section]) -> Episode:
    if not text.strip():
        raise CitegraphError("holds no text")
    return Episode(content=storable(text), sections=sections or None)
