"""From ranked numbers to hits, with their citations, tags and status, read from the published file."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import numpy as np

from citegraph import database
from citegraph.database import Connection, Row
from citegraph.query.facts import Citation, Fact, _place, select_facts
from citegraph.query.lookup import among, entities_by_id
from citegraph.search.hits import EntityHit, EpisodeHit, FactHit, StatedFact, Tag
from citegraph.search.loaded import LoadedIndex
from citegraph.search.ranking import Ranked

_MENTIONS_CITED = 3
_SURROUNDING_CHARACTERS = 80
_EPISODE_COLUMNS = "episode_id, id, source, occurred_at, speaker, thread, file, place, sections, tags, content"


def fact_hits(db: Connection, index: LoadedIndex, ranked: list[Ranked], at: datetime) -> list[FactHit]:
    rows = _numbered(db, index, "search_facts", [each.number for each in ranked])
    facts = {fact.fact_id: fact for fact in select_facts(db, _of_facts(rows.values()), {}, at)}
    return [
        FactHit(
            **vars(fact := facts[rows[each.number]["fact_id"]]),
            **_found(each, fact.fact_id, fact.statement),
            tags=_fact_tags(fact),
            weight=round(float(index.facts.weight[each.number]), 4),
            hops=each.hops,
        )
        for each in ranked
    ]


def entity_hits(db: Connection, index: LoadedIndex, ranked: list[Ranked]) -> list[EntityHit]:
    rows = _numbered(db, index, "search_entities", [each.number for each in ranked])
    ids = [row["entity_id"] for row in rows.values()]
    entities = {entity.entity_id: entity for entity in entities_by_id(db, ids)}
    tags, cited = defaultdict(list), defaultdict(list)
    for entity_id, *tag in db.execute(f"FROM entity_tags WHERE {among('entity_id', ids)} ORDER BY ALL").fetchall():
        tags[entity_id].append(Tag(*tag))
    query = f"""SELECT entity_id, list_sort(list(DISTINCT name)),
            arg_max((episode_id, name), (coalesce(occurred_at, '-infinity'), number, name), {_MENTIONS_CITED})
        FROM mentions JOIN search_passages USING (episode_id)
        WHERE {among("entity_id", ids)} AND passage_start = 0 GROUP BY entity_id"""
    mentioned = db.execute(query).fetchall()
    aliases = {entity_id: names for entity_id, names, _ in mentioned}
    episodes = _episodes(db, [episode_id for _, _, latest in mentioned for episode_id, _ in latest])
    for entity_id, _, latest in mentioned:
        cited[entity_id] = [_mention(episodes[episode_id], name) for episode_id, name in latest]
    return [
        EntityHit(
            **vars(entity := entities[rows[each.number]["entity_id"]]),
            **_found(each, entity.entity_id, entity.name),
            tags=tags[entity.entity_id],
            aliases=aliases.get(entity.entity_id, []),
            hops=each.hops,
            citations=cited[entity.entity_id],
        )
        for each in ranked
    ]


def episode_hits(db: Connection, index: LoadedIndex, ranked: list[Ranked], at: datetime) -> list[EpisodeHit]:
    passages = _numbered(db, index, "search_passages", [each.number for each in ranked])
    episodes = _episodes(db, [row["episode_id"] for row in passages.values()])
    stated = _stated_facts(db, index, list(passages), at)
    hits = []
    for each in ranked:
        passage = passages[each.number]
        episode = episodes[passage["episode_id"]]
        citation = _citation("matches", episode, passage["passage_start"], passage["passage_end"])
        statuses = {fact.status for fact in stated[each.number]}
        hits.append(
            EpisodeHit(
                **{key: episode[key] for key in ("episode_id", "source", "occurred_at", "speaker", "thread")},
                **_found(each, episode["id"], citation.quote),
                namespace=index.namespace,
                tags=[Tag(key, value, 1, 1) for key, value in citation.tags.items()],
                citations=[citation],
                facts=stated[each.number],
                status="mixed" if len(statuses) > 1 else next(iter(statuses), None),
            )
        )
    return hits


def _found(ranked: Ranked, id: str, text: str) -> dict[str, Any]:
    return {"id": id, "text": text, "score": ranked.score, "found_by": ranked.found_by}


def _numbered(db: Connection, index: LoadedIndex, table: str, numbers: list[int]) -> dict[int, Row]:
    if not numbers:
        return {}
    query = f"FROM {table} WHERE number IN ({', '.join(map(str, numbers))}) AND namespace = ?"
    return {row["number"]: row for row in database.rows(db, query, [index.namespace])}


def _of_facts(rows: Iterable[Row]) -> str:
    return among("fact_id", [row["fact_id"] for row in rows])


def _fact_tags(fact: Fact) -> list[Tag]:
    given = {(citation.episode_id, *tag) for citation in fact.citations for tag in citation.tags.items()}
    counts = Counter((key, value) for _, key, value in given)
    return [Tag(key, value, count, fact.parents) for (key, value), count in sorted(counts.items())]


def _stated_facts(db: Connection, index: LoadedIndex, passages: list[int], at: datetime) -> dict[int, list[StatedFact]]:
    links = np.isin(index.linked_passages, passages)
    pairs = sorted(set(zip(index.linked_passages[links].tolist(), index.linked_facts[links].tolist(), strict=True)))
    stated = defaultdict(list)
    if rows := _numbered(db, index, "search_facts", [fact for _, fact in pairs]):
        query = f"SELECT fact_id, statement, status FROM statuses_at(?) WHERE {_of_facts(rows.values())}"
        facts = {row["fact_id"]: StatedFact(**row) for row in database.rows(db, query, [at])}
        for passage, fact in pairs:
            stated[passage].append(facts[rows[fact]["fact_id"]])
    return stated


def _episodes(db: Connection, ids: list[str]) -> dict[str, Row]:
    rows = database.rows(db, f"SELECT {_EPISODE_COLUMNS} FROM episodes WHERE {among('episode_id', ids)}")
    return {row["episode_id"]: row for row in rows}


def _mention(episode: Row, name: str) -> Citation:
    """A speaker's name need not be in the content, whose opening is then cited."""
    if (start := episode["content"].find(name)) < 0:
        return _citation("mentions", episode, 0, min(len(episode["content"]), _SURROUNDING_CHARACTERS))
    return _citation("mentions", episode, start, start + len(name))


def _citation(role: str, episode: Row, start: int, end: int) -> Citation:
    content = episode["content"]
    return Citation(
        **{key: episode[key] for key in ("episode_id", "id", "source", "occurred_at", "speaker", "file")},
        reason=None,
        extractor=None,
        model=None,
        prompt_version=None,
        role=role,
        place=_place(episode, start),
        quote=content[start:end],
        quote_start=start,
        quote_end=end,
        before=content[max(0, start - _SURROUNDING_CHARACTERS) : start],
        after=content[end : end + _SURROUNDING_CHARACTERS],
        tags=dict(sorted((episode["tags"] or {}).items())),
    )
