"""Templates. Every value is escaped, and no template marks anything as safe."""

from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from citegraph.core.wording import counted, when


def link(path: str, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")})
    return f"{path}?{query}" if query else path


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"link": link, "frame": None}
_templates.filters |= {
    "when": when,
    "counted": counted,
    "shortened": shortened,
    "thousands": "{:,}".format,
    "words": lambda name: name.replace("_", " "),
    "file_name": lambda path: PurePath(path).name,
}


def render(page: str, status_code: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{page}.html").render(values), status_code)
