"""A person's copy as two files: a page for them to read, and the same as JSON."""

from dataclasses import asdict
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from pydantic_core import to_json

from citegraph.core.wording import counted, printable, when
from citegraph.export.access import AccessCopy
from citegraph.export.contents import Export
from citegraph.export.target import new_private_file


def write_copy(copy: AccessCopy, export: Export, folder: Path) -> None:
    values = {"export_id": export.export_id, "exported_at": export.exported_at} | asdict(copy)
    with new_private_file(folder / "data.json") as file:
        file.write(to_json(values, indent=2).decode())
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    templates.filters |= {
        "when": when,
        "counted": counted,
        "lines": lambda text: printable(text.expandtabs(), keep_lines=True),
    }
    page = templates.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    numbers = {entry["episode_id"]: number for number, entry in enumerate(copy.records + copy.passages, 1)}
    with new_private_file(folder / "index.html") as file:
        file.writelines(page.generate(values, numbers=numbers))
