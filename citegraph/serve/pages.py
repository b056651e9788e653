"""The explorer's pages. They are rendered here and run no script, so users' text has nowhere to become code."""

from collections import defaultdict
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError, NotFoundError
from citegraph.erase.receipt import read_receipts
from citegraph.graph import Graph
from citegraph.query.entity import explain_entity
from citegraph.query.episodes import contents_of, explain_episode
from citegraph.query.facts import HOLDING, PARENT_ROLES, STATUSES, Citation
from citegraph.query.filters import parse_tags
from citegraph.query.history import history_of
from citegraph.query.lookup import entities_by_id
from citegraph.query.overview import frame_for, identifiers_of, list_namespaces, overview_of
from citegraph.query.review import awaiting_review
from citegraph.query.search import Hit, Over
from citegraph.serve import reference
from citegraph.serve.api import Latest
from citegraph.serve.arguments import Text, reworded
from citegraph.serve.passages import passage
from citegraph.serve.picture import draw_neighbourhood
from citegraph.serve.rendering import render

_QUOTES_A_ROLE = 20
_FACT_MARGIN, _EPISODE_MARGIN = 400, 10_000
_MOST_NAMED = 4
_MOST_NAMESPACES = 200
_RECEIPTS_A_PAGE = 20

Limit = Annotated[int, Field(ge=1, le=1000)]
Offset = Annotated[int, Field(ge=0)]

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


class SearchForm(BaseModel):
    """A browser sends a field that was left blank as an empty string."""

    q: str = ""
    namespace: Text = ""
    over: Over = "facts"
    status: Literal["", "holding", "upcoming", "current", "disputed", "ended"] = ""
    tag: Text = ""
    at: Text = ""
    around: Text = ""
    limit: Limit = 20

    def run(self, graph: Graph, namespace: str) -> list[Hit]:
        """People see each fact's status, so by default they are shown ended and negated ones too."""
        any_status = STATUSES if self.over == "facts" else ()
        status = {"": any_status, "holding": HOLDING}.get(self.status, [self.status])
        tags = parse_tags([pair for pair in self.tag.split(",") if pair.strip()])
        at, around = self.at or None, self.around or None
        return graph.search(self.q, self.over, namespace, self.limit, status=status, tags=tags, at=at, around=around)


@router.get("/")
def home(graph: Latest, form: Annotated[SearchForm, Query()]) -> HTMLResponse:
    if not graph.folder.graph.exists():
        raise CitegraphError("Nothing has been built. Run `citegraph build PATH`, then load this page again.")
    with graph.reader.cursor() as db:
        frame = frame_for(db, form.namespace or None)
        if frame.namespace is None:
            return namespaces(graph, carried=form.q)
        if not form.q.strip() and not form.around:
            return render("home", frame=frame, form=form, overview=overview_of(db, frame.namespace, utc_now()))
        around = entities_by_id(db, [form.around])
    try:
        hits = form.run(graph, frame.namespace)
    except CitegraphError as error:
        return render("search", 400, frame=frame, form=form, problem=reworded(error))
    wants_names = form.over == "facts" and not (form.around or form.status or form.tag or form.at)
    named = graph.search(form.q, "entities", frame.namespace, _MOST_NAMED, routes=["bm25"]) if wants_names else []
    return render("search", frame=frame, form=form, problem=None, hits=hits, named=named, around=around)


@router.get("/namespaces")
def namespaces(graph: Latest, name: Text = "", carried: str = "") -> HTMLResponse:
    """`carried` is a query that was typed before a namespace was chosen."""
    with graph.reader.cursor() as db:
        found = list_namespaces(db, name, _MOST_NAMESPACES)
        return render("namespaces", frame=frame_for(db, None), found=found, name=name, carried=carried)


@router.get("/facts/{fact_id}")
def fact(graph: Latest, fact_id: Text, page: Annotated[int, Field(ge=1)] = 1) -> HTMLResponse:
    why = graph.why(fact_id)
    by_role: dict[str, list[Citation]] = defaultdict(list)
    for citation in why.citations:
        by_role[citation.role].append(citation)
    pages = -(-max(map(len, by_role.values())) // _QUOTES_A_ROLE)
    first = (min(page, pages) - 1) * _QUOTES_A_ROLE
    shown = [each for cited in by_role.values() for each in cited[first : first + _QUOTES_A_ROLE]]
    with graph.reader.cursor() as db:
        contents, frame = contents_of(db, [each.episode_id for each in shown]), frame_for(db, why.namespace)
    shown = [each for each in shown if each.episode_id in contents]  # An erasure may have come in between.
    quotes = defaultdict(list)
    for each in shown:
        quotes[each.role].append(
            (each, passage(contents[each.episode_id], each.quote_start, each.quote_end, _FACT_MARGIN))
        )
    parents = list({each.episode_id: each for each in shown if each.role in PARENT_ROLES}.values())
    paging = {"page": min(page, pages), "pages": pages, "totals": {role: len(cited) for role, cited in by_role.items()}}
    return render("fact", frame=frame, quotes=quotes, parents=parents, fact=why, **paging)


@router.get("/entities/{entity_id}")
def entity(graph: Latest, entity_id: Text, limit: Limit = 50) -> HTMLResponse:
    now = utc_now()
    with graph.reader.cursor() as db:
        if not (found := entities_by_id(db, [entity_id])):
            raise NotFoundError(f"No entity has the id {entity_id!r}. It may have been merged or erased.")
        history = history_of(db, found[0], None, None, now, limit)
        return render(
            "entity",
            frame=frame_for(db, found[0].namespace),
            entity=explain_entity(db, found[0]),
            history=history,
            facts={each.fact_id: each for each in history.facts},
            picture=draw_neighbourhood(db, entity_id, found[0].name, now),
            limit=limit,
            now=now,
        )


@router.get("/episodes/{episode_id}")
def episode(graph: Latest, episode_id: Text, start: Offset = 0, end: Offset = 0) -> HTMLResponse:
    with graph.reader.cursor() as db:
        found = explain_episode(db, episode_id, utc_now())
        text = passage(found.content, start, end, _EPISODE_MARGIN)
        return render("episode", frame=frame_for(db, found.namespace), episode=found, text=text, step=_EPISODE_MARGIN)


@router.get("/disputes")
def disputes(graph: Latest, namespace: Text | None = None, limit: Limit = 50) -> HTMLResponse:
    with graph.reader.cursor() as db:
        frame = frame_for(db, namespace or None)
        review = awaiting_review(db, frame.namespace, utc_now(), limit)
        paired = [entity.entity_id for pair in review.pairs for entity in (pair.entity, pair.other)]
        return render("disputes", frame=frame, review=review, identifiers=identifiers_of(db, paired), limit=limit)


@router.get("/receipts")
def receipts(graph: Latest, namespace: Text | None = None, skip: Offset = 0) -> HTMLResponse:
    with graph.reader.cursor() as db:
        frame, chain = frame_for(db, namespace or None), read_receipts(db)
    previous = [None, *(each.hash for each in chain)]
    broken = [
        each.number
        for each, before in zip(chain, previous, strict=False)
        if (each.hash, each.previous_hash) != (each.digest(), before)
    ]
    shown = chain[::-1][skip : skip + _RECEIPTS_A_PAGE]
    return render("receipts", frame=frame, receipts=shown, total=len(chain), skip=skip, broken=broken)


@router.get("/docs")
def api_reference(request: Request, graph: Latest, namespace: Text | None = None) -> HTMLResponse:
    spec = request.app.openapi()
    with graph.reader.cursor() as db:
        frame = frame_for(db, namespace or None)
    return render(
        "api", frame=frame, info=spec["info"], operations=reference.operations(spec), schemas=reference.schemas(spec)
    )
