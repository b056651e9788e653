"""The explorer's pages. They are rendered here and run no script, so users' text has nowhere to become code."""

from collections import defaultdict
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, Field

from citegraph.core.errors import CitegraphError, NotFoundError
from citegraph.erase.receipt import read_receipts
from citegraph.erase.receipt_namespaces import namespaces_of_receipts
from citegraph.graph import Graph
from citegraph.query.entity import explain_entity, successor_of
from citegraph.query.episodes import contents_of, explain_episode
from citegraph.query.facts import HOLDING, PARENT_ROLES, STATUSES, Citation, facts_by_id
from citegraph.query.filters import as_time, parse_tags
from citegraph.query.history import history_of
from citegraph.query.lookup import entities_by_id, list_namespaces
from citegraph.query.overview import DAYS_IN
from citegraph.query.review import awaiting_review, conflicts_among, sides_of
from citegraph.query.search import KINDS, Hit, Over
from citegraph.query.threads import appearances_of, find_episode, speaker_of, thread_of, turns_of
from citegraph.query.topics import topic_of
from citegraph.serve.api import Latest
from citegraph.serve.arguments import Text, reworded
from citegraph.serve.passages import passage
from citegraph.serve.picture import draw_neighbourhood
from citegraph.serve.rendering import Page, current_page
from citegraph.store.snapshot import read_snapshot

_QUOTES_A_ROLE = _RECEIPTS_A_PAGE = 20
_FACT_MARGIN, _EPISODE_MARGIN = 400, 10_000
_MOST_NAMED, _MOST_AT_A_GLANCE, _MOST_APPEARANCES, _MOST_TURNS, _MOST_NAMESPACES = 4, 8, 3, 21, 200

Here = Annotated[Page, Depends(current_page)]
Limit = Annotated[int, Field(ge=1, le=1000)]
Offset = Annotated[int, Field(ge=0)]

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


class SearchForm(BaseModel):
    """A browser sends a field that was left blank as an empty string."""

    q: str = ""
    over: Literal["", "facts", "entities", "episodes"] = ""
    status: Literal["", "holding", "upcoming", "current", "disputed", "ended"] = ""
    tag: Text = ""
    at: Text = ""
    around: Text = ""
    nearest: bool = False
    limit: Limit = 10

    def run(self, graph: Graph, over: Over, namespace: str) -> list[Hit]:
        """People see each fact's status, so by default they are shown ended and negated ones too."""
        any_status = [each for each in STATUSES if over == "facts" and not (self.at and each == "upcoming")]
        is_aside = over == "entities" and not self.over
        if self.over not in ("", over) or (is_aside and (self.around or not self.q.strip())):
            return []
        return graph.search(
            self.q,
            over,
            namespace,
            _MOST_NAMED if is_aside else self.limit,
            status={"": any_status, "holding": HOLDING}.get(self.status, [self.status]),
            tags=parse_tags([pair for pair in self.tag.split(",") if pair.strip()]),
            at=self.at or None,
            around=self.around or None,
            fitting=not self.nearest,
        )


@router.get("/")
def home(page: Here, graph: Latest, form: Annotated[SearchForm, Query()]) -> HTMLResponse:
    if page.namespace is None:
        return namespaces(page)
    if not any([form.q.strip(), form.over, form.status, form.tag, form.at, form.around]):
        overview = graph.overview(namespace=page.namespace, limit=_MOST_AT_A_GLANCE)
        facts = [] if overview.topics else form.run(graph, "facts", page.namespace)
        return page.render("home", form=form, overview=overview, facts=facts, days=DAYS_IN[overview.period])
    try:
        hits = {over: form.run(graph, over, page.namespace) for over in KINDS}
    except CitegraphError as error:
        return page.render("search", 400, form=form, problem=reworded(error), around=[])
    return page.render("search", form=form, problem=None, hits=hits, around=entities_by_id(page.db, [form.around]))


@router.get("/namespaces")
def namespaces(page: Here) -> HTMLResponse:
    """It also stands in for any page that needs a namespace, and leads on to that."""
    name = page.request.query_params.get("name", "")
    return page.render("namespaces", found=list_namespaces(page.db, name, _MOST_NAMESPACES), name=name)


@router.get("/topics")
def topics(page: Here, graph: Latest, limit: Limit = 30) -> HTMLResponse:
    if page.namespace is None:
        return namespaces(page)
    page.at = None
    return page.render("topics", topics=graph.topics(namespace=page.namespace, limit=limit), limit=limit)


@router.get("/topics/{topic_id}")
def topic(page: Here, graph: Latest, topic_id: Text) -> HTMLResponse:
    found = graph.topic(topic_id)
    page.namespace, page.at = found.namespace, None
    return page.render("topic", topic=found)


@router.get("/facts/{fact_id}")
def fact(
    page: Here, graph: Latest, fact_id: Text, number: Annotated[int, Query(ge=1, alias="page")] = 1
) -> HTMLResponse:
    why = graph.why(fact_id, at=page.at)
    by_role: dict[str, list[Citation]] = defaultdict(list)
    for citation in why.citations:
        by_role[citation.role].append(citation)
    pages = -(-max(map(len, by_role.values())) // _QUOTES_A_ROLE)
    first = (min(number, pages) - 1) * _QUOTES_A_ROLE
    shown = [each for cited in by_role.values() for each in cited[first : first + _QUOTES_A_ROLE]]
    contents, page.namespace = contents_of(page.db, [each.episode_id for each in shown]), why.namespace
    shown = [each for each in shown if each.episode_id in contents]  # A publish may have come in between.
    quotes = defaultdict(list)
    for each in shown:
        quotes[each.role].append(
            (each, passage(contents[each.episode_id], each.quote_start, each.quote_end, _FACT_MARGIN))
        )
    parents = list({each.episode_id: each for each in shown if each.role in PARENT_ROLES}.values())
    totals = {role: len(cited) for role, cited in by_role.items()}
    return page.render(
        "fact", quotes=quotes, parents=parents, fact=why, number=min(number, pages), pages=pages, totals=totals
    )


@router.get("/entities/{entity_id}")
def entity(page: Here, graph: Latest, entity_id: Text, limit: Limit = 30) -> Response:
    db, now = page.db, page.now
    if not (found := entities_by_id(db, [entity_id])):
        if successor := successor_of(db, graph.folder, graph.config, entity_id):
            return RedirectResponse(page.to(f"/entities/{successor}"))
        raise NotFoundError(f"No entity has the id {entity_id!r}. It may have been erased.")
    page.namespace, history = found[0].namespace, history_of(db, found[0], None, as_time(page.at), now, limit)
    rivals = facts_by_id(db, [each.rival_id for each in history.events if each.rival_id], now)
    return page.render(
        "entity",
        entity=explain_entity(db, found[0]),
        history=history,
        facts={each.fact_id: each for each in (*history.facts, *rivals)},
        picture=draw_neighbourhood(db, entity_id, found[0].name, now),
        appearances=appearances_of(db, found[0], now, _MOST_APPEARANCES),
        topic=topic_of(db, entity_id),
        limit=limit,
    )


@router.get("/entities/{entity_id}/episodes")
def appearances(page: Here, entity_id: Text, limit: Limit = 30) -> Response:
    if not (found := entities_by_id(page.db, [entity_id])):
        raise NotFoundError(f"No entity has the id {entity_id!r}. It may have been merged or erased.")
    page.namespace, shown = found[0].namespace, appearances_of(page.db, found[0], page.now, limit)
    return page.render("appearances", appearances=shown, entity_id=entity_id, limit=limit)


@router.get("/episodes/{episode_id}")
def episode(page: Here, episode_id: Text, start: Offset = 0, end: Offset = 0) -> HTMLResponse:
    found = explain_episode(page.db, episode_id, page.now)
    page.namespace, thread = found.namespace, thread_of(page.db, vars(found), page.now, _MOST_TURNS)
    text = passage(found.content, start, end, _EPISODE_MARGIN)
    return page.render("episode", episode=found, thread=thread, text=text, step=_EPISODE_MARGIN)


@router.get("/episodes/{episode_id}/speaker")
def speaker(page: Here, episode_id: Text, limit: Limit = 30) -> Response:
    spoken = find_episode(page.db, episode_id, page.namespace)
    page.namespace = spoken["namespace"]
    if isinstance(found := speaker_of(page.db, spoken, page.now, limit), str):
        return RedirectResponse(page.to(f"/entities/{found}"))
    return page.render("appearances", appearances=found, entity_id=None, limit=limit)


@router.get("/disputes")
def disputes(page: Here, limit: Limit = 30) -> HTMLResponse:
    if page.namespace is None:
        return namespaces(page)
    page.at = None  # Only what is disputed now can be settled.
    review = awaiting_review(page.db, page.namespace, page.now, limit)
    conflicts, sides = conflicts_among(page.db, review.disputes, page.now), sides_of(page.db, review.pairs)
    turns = {
        entity: turns_of(page.db, [each["episode_id"] for each in side.latest], page.now, entity.name)
        for entity, side in sides.items()
    }
    return page.render("disputes", review=review, conflicts=conflicts, sides=sides, turns=turns, limit=limit)


@router.get("/receipts")
def receipts(page: Here, graph: Latest, skip: Offset = 0, unplaced: bool = False) -> HTMLResponse:
    """`unplaced` receipts are of no namespace: it has gone, nothing matched, or an earlier version issued them."""
    if page.namespace is None:
        return namespaces(page)
    page.at, chain = None, read_receipts(page.db)
    previous = [None, *(each.hash for each in chain)]
    broken = [
        each.number
        for each, before in zip(chain, previous, strict=False)
        if (each.hash, each.previous_hash) != (each.digest(), before)
    ]
    has_store = chain and graph.folder.manifest.exists()
    placed = read_snapshot(graph.folder, graph.config, page.now, namespaces_of_receipts) if has_store else {}
    others = [each for each in chain if each.receipt_id not in placed]
    own = others if unplaced else [each for each in chain if page.namespace in placed.get(each.receipt_id, ())]
    if page.namespaces <= 1:
        own, others = chain, []
    shown = {"receipts": own[::-1][skip : skip + _RECEIPTS_A_PAGE], "total": len(own), "others": len(others)}
    return page.render("receipts", **shown, skip=skip, broken=broken, unplaced=unplaced)


@router.get("/docs")
def api_reference(page: Here) -> HTMLResponse:
    """The OpenAPI document, as a page that needs no script."""
    page.at = None
    return page.render("api", **page.request.app.openapi())
