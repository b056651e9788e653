"""A page and its frame. Every value is escaped, and no template marks anything as safe."""

import shlex
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from citegraph.core.database import Connection
from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError
from citegraph.core.wording import counted, when
from citegraph.query.filters import as_time
from citegraph.query.lookup import find_namespace, list_namespaces
from citegraph.query.titles import titles_of
from citegraph.serve.api import current_graph

_MOST_IN_SWITCHER = 12
_FRAME = "SELECT (SELECT count(*) FROM namespaces), published_at FROM build_info"


class Page:
    """It shows one namespace as of one date, and its links keep both."""

    def __init__(self, request: Request, db: Connection, namespace: str | None) -> None:
        self.request, self.db = request, db
        self.namespaces, self.published_at = db.execute(_FRAME).fetchall()[0]
        self.namespace = find_namespace(db, namespace) if namespace or self.namespaces <= 1 else None
        self.switcher = list_namespaces(db, limit=_MOST_IN_SWITCHER)
        self.at = request.query_params.get("at") or None
        self.data = shlex.quote(str(current_graph(request).folder.root))
        self.title_of = cache(lambda episode_id: titles_of(db, [episode_id]).get(episode_id, "an erased source"))

    @property
    def now(self) -> datetime:
        return as_time(self.at) or utc_now()

    def to(self, path: str, **parameters: object) -> str:
        return link(path, **{"namespace": self.namespace if self.namespaces > 1 else None, "at": self.at} | parameters)

    def again(self, **changes: object) -> str:
        return self.to(self.request.url.path, **dict(self.request.query_params) | changes)

    def switched(self, namespace: str | None) -> str:
        """The same page and query there, unless it is of something that only this namespace has."""
        if self.request.url.path in ("/", "/topics", "/disputes", "/receipts", "/docs"):
            return self.again(namespace=namespace, around=None, name=None, skip=None, unplaced=None)
        return self.to("/", namespace=namespace)

    def render(self, template: str, status_code: int = 200, /, **values: Any) -> HTMLResponse:
        return render(template, status_code, page=self, to=self.to, **values)


def current_page(request: Request) -> Iterator[Page]:
    if not current_graph(request).folder.graph.exists():
        raise CitegraphError("Nothing has been built. Run `citegraph build PATH`, then load this page again.")
    with current_graph(request).reader.cursor() as db:
        yield Page(request, db, request.query_params.get("namespace") or None)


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
_templates.globals |= {"link": link, "to": link, "page": None}
_templates.filters |= {
    "when": when,
    "counted": counted,
    "shortened": shortened,
    "thousands": "{:,}".format,
    "words": lambda name: name.replace("_", " "),
    "file_name": lambda path: PurePath(path).name,
}


def render(template: str, status_code: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{template}.html").render(values), status_code)
