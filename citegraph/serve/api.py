"""The read-only JSON API. Each route answers with the dataclasses of `citegraph.Graph`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from pydantic import Field

from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError
from citegraph.erase.receipt import Receipt
from citegraph.graph import Graph
from citegraph.query.entity import EntityAccount
from citegraph.query.episodes import EpisodeAccount, explain_episode
from citegraph.query.facts import Fact
from citegraph.query.filters import parse_tags
from citegraph.query.history import History
from citegraph.query.lookup import NamespaceSize, find_namespace, list_namespaces
from citegraph.query.overview import Overview
from citegraph.query.policy import Answer
from citegraph.query.review import Review, awaiting_review
from citegraph.query.search import ROUTES, Context, FactHit, Hit, Over
from citegraph.query.threads import Appearances, Thread
from citegraph.query.topics import Topic, TopicAccount
from citegraph.query.why import Why
from citegraph.serve import arguments as arg

Limit = Annotated[int, Field(ge=1, le=1000, description="The most results.")]


@dataclass
class Problem:
    error: str


def current_graph(request: Request) -> Graph:
    graph: Graph = request.app.state.follower.graph
    return graph


Latest = Annotated[Graph, Depends(current_graph)]


def _filters(
    namespace: arg.InNamespace = None,
    status: Annotated[list[arg.Status] | None, Query(description=f"{arg.STATUSES_MEAN} Repeatable.")] = None,
    predicate: arg.Predicate = None,
    tag: Annotated[list[arg.Text] | None, Query(description="KEY=VALUE, all within one parent. Repeatable.")] = None,
    require: arg.Require = "any",
    at: arg.At = None,
    since: arg.Since = None,
    until: arg.Until = None,
) -> dict[str, Any]:
    chosen = {"namespace": namespace, "status": status, "predicate": predicate, "require": require}
    return chosen | {"tags": parse_tags(tag or []), "at": at, "since": since, "until": until}


def _refuse_unknown_parameters(request: Request) -> None:
    """A misspelt filter that was ignored would give an answer to another question."""
    declared = request.app.openapi()["paths"][request.scope["route"].path_format]["get"].get("parameters", [])
    valid = [each["name"] for each in declared if each["in"] == "query"]
    if strange := [name for name in request.query_params if name not in valid]:
        raise CitegraphError(f"Unknown parameter {strange[0]!r}. This route takes: {', '.join(valid) or 'none'}.")


Filters = Annotated[Mapping[str, Any], Depends(_filters)]

router = APIRouter(
    prefix="/api",
    dependencies=[Depends(_refuse_unknown_parameters)],
    responses={"4XX": {"model": Problem, "description": "404 if a name or id matches nothing, else 400."}},
)


@router.get("/search")
def search(
    graph: Latest,
    filters: Filters,
    query: Annotated[str, Query(alias="q", description="Words or a question.")] = "",
    over: Annotated[Over, Query(description="What to search.")] = "facts",
    limit: Limit = 10,
    around: arg.Around = None,
    route: Annotated[list[str] | None, Query(description=f"Only these of: {', '.join(ROUTES)}.")] = None,
    fitting: Annotated[bool, Query(description="Only what fits the query, and not merely the nearest.")] = False,
) -> list[Hit]:
    """The best hits first, each with its citations, tags and status, and how it was found."""
    return graph.search(query, over, limit=limit, around=around, routes=route or ROUTES, fitting=fitting, **filters)


@router.get("/context")
def context(
    graph: Latest,
    filters: Filters,
    query: Annotated[str, Query(alias="q", description="Words or a question.")],
    budget: arg.Budget = 1000,
    around: arg.Around = None,
) -> Context:
    """A block of dated, cited facts and passages for a prompt, within a token budget."""
    return graph.context(query, budget, around=around, **filters)


@router.get("/facts")
def facts(
    graph: Latest,
    filters: Filters,
    subject: Annotated[arg.Text | None, Field(description="A name, an entity id or an identifier.")] = None,
    object: Annotated[arg.Text | None, Field(description="Likewise, for the object.")] = None,
    limit: Limit = 100,
) -> list[Fact]:
    """Facts with their citations. With neither status nor at, they are of every status."""
    return graph.facts(subject, object=object, limit=limit, **filters)


@router.get("/facts/{fact_id}")
def why(graph: Latest, fact_id: arg.FactId, namespace: arg.InNamespace = None, at: arg.At = None) -> Why:
    """One fact with all its evidence, the policies on its predicate, its rivals, and its weight in search."""
    return graph.why(fact_id, namespace=namespace, at=at)


@router.get("/check")
def check(
    graph: Latest,
    policy: arg.PolicyName,
    subject: arg.Who,
    object: arg.PolicyObject = None,
    namespace: arg.InNamespace = None,
    at: arg.At = None,
) -> Answer:
    """Whether a policy holds, fails or is unknown. All three come with status 200: read the outcome."""
    return graph.check(policy, subject, object, namespace=namespace, at=at)


@router.get("/entity")
def entity(graph: Latest, who: arg.Who, namespace: arg.InNamespace = None) -> EntityAccount:
    """An entity's names, identifiers and tags, the rules that merged its mentions, and its look-alikes."""
    return graph.entity(who, namespace=namespace)


@router.get("/history")
def history(
    graph: Latest,
    who: arg.Who,
    predicate: arg.Predicate = None,
    namespace: arg.InNamespace = None,
    at: arg.At = None,
    limit: Limit = 100,
) -> History:
    """An entity's summary, and a timeline of its latest facts."""
    return graph.history(who, predicate=predicate, namespace=namespace, at=at, limit=limit)


@router.get("/neighbours")
def neighbours(graph: Latest, filters: Filters, who: arg.Who, hops: arg.Hops = 1, limit: Limit = 50) -> list[FactHit]:
    """The facts around an entity, nearest first."""
    return graph.neighbours(who, hops=hops, limit=limit, **filters)


@router.get("/episodes/{episode_id}")
def episode(
    graph: Latest, episode_id: Annotated[arg.Text, Field(description="The opaque id that a citation gives.")]
) -> EpisodeAccount:
    """One source record in full, with the facts that cite it. Offsets count code points."""
    with graph.reader.cursor() as db:
        return explain_episode(db, episode_id, utc_now())


@router.get("/threads/{episode_id}")
def thread(graph: Latest, episode_id: arg.EpisodeId, namespace: arg.InNamespace = None, limit: Limit = 100) -> Thread:
    """The turns around an episode, in order, each with the facts that it gave."""
    return graph.thread(episode_id, namespace=namespace, limit=limit)


@router.get("/appearances")
def appearances(graph: Latest, who: arg.Who, namespace: arg.InNamespace = None, limit: Limit = 100) -> Appearances:
    """What someone said, and where others name them, the latest first."""
    return graph.appearances(who, namespace=namespace, limit=limit)


@router.get("/overview")
def overview(graph: Latest, namespace: arg.InNamespace = None, limit: Limit = 10) -> Overview:
    """A namespace's main topics and people, its activity over time, and how much of its text gave facts."""
    return graph.overview(namespace=namespace, limit=limit)


@router.get("/topics")
def topics(graph: Latest, namespace: arg.InNamespace = None, limit: Limit = 100) -> list[Topic]:
    """Groups of entities that facts tie together, each with a cited summary."""
    return graph.topics(namespace=namespace, limit=limit)


@router.get("/topics/{topic_id}")
def topic(graph: Latest, topic_id: arg.TopicId, namespace: arg.InNamespace = None) -> TopicAccount:
    """One topic, with its entities and its main sources."""
    return graph.topic(topic_id, namespace=namespace)


@router.get("/disputes")
def disputes(graph: Latest, namespace: arg.InNamespace = None, limit: Limit = 100) -> Review:
    """The disputed facts and look-alike entities that await a person."""
    with graph.reader.cursor() as db:
        return awaiting_review(db, find_namespace(db, namespace), utc_now(), limit)


@router.get("/receipts")
def receipts(graph: Latest) -> list[Receipt]:
    """The receipt of every erasure, oldest first."""
    return graph.receipts()


@router.get("/namespaces")
def namespaces(graph: Latest) -> list[NamespaceSize]:
    """Each independent graph, with its size."""
    with graph.reader.cursor() as db:
        return list_namespaces(db)
