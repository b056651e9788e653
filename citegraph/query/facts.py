"""Facts, and the evidence for them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from citegraph.core import database
from citegraph.core.database import Connection
from citegraph.query.lookup import among, look_up

STATUSES = ("upcoming", "current", "disputed", "ended")
HOLDING = ("current", "disputed")
PARENT_ROLES = ("supports", "context")
_ROLES = (*PARENT_ROLES, "ends", "disputes")
SURROUNDING_CHARACTERS = 80
_EPISODES = "SELECT episode_id, id, source, occurred_at, speaker, file, place, sections, content FROM episodes"
_MAKERS = "SELECT triple_id, extractor, model, prompt_version FROM triples"


@dataclass
class Quote:
    """Some words of an episode, and where they stand."""

    episode_id: str
    id: str
    source: str
    occurred_at: datetime | None
    speaker: str | None
    file: str | None
    place: str | None
    """The page, heading, row, line or time code at which the quote stands."""
    quote: str
    quote_start: int
    quote_end: int


@dataclass
class Citation(Quote):
    role: str
    before: str
    after: str
    """A little of the text on either side of the quote."""
    reason: str | None
    extractor: str | None
    model: str | None
    prompt_version: str | None
    tags: dict[str, str]
    """The tags that this parent gives the fact. Empty for an episode that only ends or disputes it."""


@dataclass
class Tag:
    key: str
    value: str
    parents_with: int
    parents_total: int


@dataclass
class StatedFact:
    fact_id: str
    statement: str
    status: str


@dataclass
class Fact:
    fact_id: str
    namespace: str
    subject_id: str
    subject: str
    predicate: str
    object_id: str
    object: str
    negated: bool
    statement: str
    status: str
    valid_at: datetime | None
    invalid_at: datetime | None
    created_at: datetime
    expired_at: datetime | None
    parents: int
    independent_sources: int
    marked: bool
    is_open: bool
    """True if its predicate is the source's own verb, and not in the ontology."""
    citations: list[Citation] = field(default_factory=list)

    def parents_matching(self, tags: Mapping[str, str]) -> int:
        """How many parents carry all of these tags."""
        parents = (citation for citation in self.citations if citation.role in PARENT_ROLES)
        return len({citation.episode_id for citation in parents if tags.items() <= citation.tags.items()})


_FACT_COLUMNS = ", ".join(f'"{each.name}"' for each in fields(Fact) if each.name != "citations")


def select_facts(
    db: Connection, condition: str, parameters: Mapping[str, Any], at: datetime, limit: int | None = None
) -> list[Fact]:
    """The facts that meet an SQL condition with named parameters, each with its citations and its status `at`."""
    query = f"""SELECT {_FACT_COLUMNS} FROM statuses_at($at) WHERE {condition}
        ORDER BY subject, subject_id, predicate, valid_at NULLS FIRST, object, negated LIMIT $limit"""
    facts = [Fact(**row) for row in database.rows(db, query, {**parameters, "at": at, "limit": limit})]
    _attach_citations(db, facts, at)
    return facts


def facts_by_id(db: Connection, ids: list[str], at: datetime) -> list[Fact]:
    """The id of any surviving triple finds its fact. An id that finds none is left out."""
    found = db.execute(f"SELECT fact_id, subject_id FROM triple_facts WHERE {among('triple_id', ids)}").fetchall()
    fact_ids, subject_ids = [row[0] for row in found], [row[1] for row in found]
    return select_facts(db, f"{among('subject_id', subject_ids)} AND {among('fact_id', fact_ids)}", {}, at)


def cite(episode: database.Row, role: str, start: int, end: int, tags: dict[str, str], **how: Any) -> Citation:
    """`how` has the reason, and the extractor, model and prompt, where a triple is cited."""
    content, how = episode["content"], dict.fromkeys(("reason", "extractor", "model", "prompt_version")) | how
    return Citation(
        **{key: episode[key] for key in ("episode_id", "id", "source", "occurred_at", "speaker", "file")},
        **how,
        role=role,
        place=place_in(episode, start),
        quote=content[start:end],
        quote_start=start,
        quote_end=end,
        before=content[max(0, start - SURROUNDING_CHARACTERS) : start],
        after=content[end : end + SURROUNDING_CHARACTERS],
        tags=tags,
    )


def _attach_citations(db: Connection, facts: list[Fact], at: datetime) -> None:
    """Each table is looked up by its sort key and joined here, which is far quicker than a join over whole tables."""
    if not facts:
        return
    by_id = {fact.fact_id: fact for fact in facts}
    cited = database.rows(db, look_up("FROM citations", "fact_id", [*by_id]))
    explained = {row["fact_id"] for row in cited if row["role"] == "disputes"}
    cited += _past_disputes(db, [f.fact_id for f in facts if f.status == "disputed" and f.fact_id not in explained], at)
    ids = [row["episode_id"] for row in cited]
    episodes = {row["episode_id"]: row for row in database.rows(db, look_up(_EPISODES, "episode_id", ids))}
    makers = {row.pop("triple_id"): row for row in database.rows(db, look_up(_MAKERS, "episode_id", ids))}
    tags: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for fact_id, episode_id, key, value in sorted(
        db.execute(look_up("FROM parent_tags", "fact_id", [*by_id])).fetchall()
    ):
        tags[fact_id, episode_id][key] = value

    for row in cited:
        fact_id, episode_id, role = row["fact_id"], row["episode_id"], row["role"]
        given = tags[fact_id, episode_id] if role in PARENT_ROLES else {}
        how = makers[row["triple_id"]] | {"reason": row["reason"]}
        by_id[fact_id].citations.append(
            cite(episodes[episode_id], role, row["quote_start"], row["quote_end"], given, **how)
        )
    for fact in facts:
        fact.citations.sort(key=_reading_order)


def _past_disputes(db: Connection, fact_ids: list[str], at: datetime) -> list[database.Row]:
    """A dispute that was over by the publish has no citations of its own, so those of the rival facts stand in."""
    if not fact_ids:
        return []
    query = f"""SELECT DISTINCT citations.* REPLACE (
            disputes.fact_id AS fact_id, 'disputes' AS role, 'it was in conflict at that time' AS reason)
        FROM (FROM disputes WHERE {among("fact_id", fact_ids)}) AS disputes
        JOIN citations ON citations.fact_id = rival_id AND role = 'supports' JOIN triple_facts USING (triple_id)
        WHERE coalesce(greatest(disputed_from, open_from) <= $1, true) AND coalesce($1 < disputed_until, true)"""
    return database.rows(db, query, [at])


def place_in(episode: database.Row, offset: int) -> str | None:
    sections = [section["label"] for section in episode["sections"] or () if section["start"] <= offset]
    return ", ".join(filter(None, [episode["place"], *sections[-1:]])) or None


def _reading_order(citation: Citation) -> tuple[int, float, str, str, int]:
    said = citation.occurred_at.timestamp() if citation.occurred_at else float("inf")
    return _ROLES.index(citation.role), said, citation.source, citation.id, citation.quote_start
