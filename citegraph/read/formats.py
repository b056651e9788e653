"""Which reader a file gets."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module

from citegraph.errors import CitegraphError
from citegraph.read.file import File
from citegraph.read.interface import Reading


@dataclass(frozen=True)
class Format:
    name: str
    reader: str
    is_document: bool = False

    def read(self, file: File) -> Iterator[Reading]:
        module, function = self.reader.split(".")
        yield from getattr(import_module(f"citegraph.read.{module}"), function)(file)


BY_SUFFIX = {
    ".txt": Format("text", "document.read_text", True),
    ".md": Format("Markdown", "document.read_markdown", True),
    ".pdf": Format("PDF", "pdf.read_pdf", True),
    ".jsonl": Format("episodes", "episodes.read_episode_lines"),
}


def format_of(file: File) -> Format:
    if file.path.suffix.lower() not in BY_SUFFIX:
        raise CitegraphError("unknown format")
    return BY_SUFFIX[file.path.suffix.lower()]
