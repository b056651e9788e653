"""From numbers in the index to hits, not yet scored, with their citations, tags and status."""

from collections import Counter, defaultdict
from datetime import datetime
from itertools import groupby, islice
from operator import itemgetter

import numpy as np

from citegraph.core import database
from citegraph.core.database import Connection, Row
from citegraph.query.facts import SURROUNDING_CHARACTERS, Citation, Fact, StatedFact, Tag, cite, select_facts
from citegraph.query.lookup import among, entities_by_id
from citegraph.query.search.hits import EntityHit, EpisodeHit, FactHit
from citegraph.query.search.loaded import LoadedIndex

_MENTIONS_CITED = 3
_MOST_STATED = 100
_EPISODE_COLUMNS = "episode_id, id, source, occurred_at, speaker, thread, file, place, sections, tags, content"


def fact_hits(db: Connection, index: LoadedIndex, numbers: list[int], at: datetime) -> dict[int, FactHit]:
    number_of, condition = _fact_ids(db, index, numbers)
    return {
        number_of[fact.fact_id]: FactHit(
            **vars(fact),
            id=fact.fact_id,
            text=fact.statement,
            tags=_fact_tags(fact),
            weight=round(float(index.facts.weight[number_of[fact.fact_id]]), 4),
        )
        for fact in select_facts(db, condition, {}, at)
    }


def entity_hits(db: Connection, index: LoadedIndex, numbers: list[int], _: datetime) -> dict[int, EntityHit]:
    number_of = {row["entity_id"]: row["number"] for row in _numbered(db, index, "search_entities", numbers)}
    of_entities, tags = among("entity_id", list(number_of)), defaultdict(list)
    for entity_id, *tag in db.execute(f"FROM entity_tags WHERE {of_entities} ORDER BY ALL").fetchall():
        tags[entity_id].append(Tag(*tag))
    query = f"""SELECT entity_id, list_sort(list(DISTINCT name)) AS aliases,
            arg_max((episode_id, name), (coalesce(occurred_at, '-infinity'), number, name), {_MENTIONS_CITED}) AS latest
        FROM mentions JOIN search_passages USING (episode_id)
        WHERE {of_entities} AND passage_start = 0 GROUP BY entity_id"""
    mentioned = {row["entity_id"]: row for row in database.rows(db, query)}
    episodes = _episodes(db, [episode_id for row in mentioned.values() for episode_id, _ in row["latest"]])
    return {
        number_of[entity.entity_id]: EntityHit(
            **vars(entity),
            id=entity.entity_id,
            text=entity.name,
            tags=tags[entity.entity_id],
            aliases=mentioned[entity.entity_id]["aliases"],
            citations=[_mention(episodes[each], name) for each, name in mentioned[entity.entity_id]["latest"]],
        )
        for entity in entities_by_id(db, list(number_of))
    }


def episode_hits(db: Connection, index: LoadedIndex, numbers: list[int], at: datetime) -> dict[int, EpisodeHit]:
    passages = _numbered(db, index, "search_passages", numbers)
    episodes = _episodes(db, [passage["episode_id"] for passage in passages])
    stated, hits = _stated_facts(db, index, numbers, at), {}
    for passage in passages:
        episode, facts = episodes[passage["episode_id"]], stated[passage["number"]]
        citation = _citation("matches", episode, passage["passage_start"], passage["passage_end"])
        statuses = {fact.status for fact in facts}
        hits[passage["number"]] = EpisodeHit(
            **{key: episode[key] for key in ("id", "episode_id", "source", "occurred_at", "speaker", "thread")},
            text=citation.quote,
            namespace=index.namespace,
            tags=[Tag(key, value, 1, 1) for key, value in citation.tags.items()],
            citations=[citation],
            facts=facts,
            status="mixed" if len(statuses) > 1 else next(iter(statuses), None),
        )
    return hits


def _numbered(db: Connection, index: LoadedIndex, table: str, numbers: list[int]) -> list[Row]:
    if not numbers:
        return []
    query = f"FROM {table} WHERE number IN ({', '.join(map(str, set(numbers)))}) AND namespace = ?"
    return database.rows(db, query, [index.namespace])


def _fact_ids(db: Connection, index: LoadedIndex, numbers: list[int]) -> tuple[dict[str, int], str]:
    """The number of each id, and a condition that finds these facts by the table's sort key."""
    number_of = {row["fact_id"]: row["number"] for row in _numbered(db, index, "search_facts", numbers)}
    subjects = [
        row["entity_id"] for row in _numbered(db, index, "search_entities", index.facts.subject[numbers].tolist())
    ]
    return number_of, f"{among('subject_id', subjects)} AND {among('fact_id', list(number_of))}"


def _fact_tags(fact: Fact) -> list[Tag]:
    given = {(citation.episode_id, *tag) for citation in fact.citations for tag in citation.tags.items()}
    counts = Counter((key, value) for _, key, value in given)
    return [Tag(key, value, count, fact.parents) for (key, value), count in sorted(counts.items())]


def _stated_facts(db: Connection, index: LoadedIndex, passages: list[int], at: datetime) -> dict[int, list[StatedFact]]:
    links = np.isin(index.linked_passages, passages)
    pairs = sorted(set(zip(index.linked_passages[links].tolist(), index.linked_facts[links].tolist(), strict=True)))
    pairs = [pair for _, of_passage in groupby(pairs, key=itemgetter(0)) for pair in islice(of_passage, _MOST_STATED)]
    number_of, condition = _fact_ids(db, index, [fact for _, fact in pairs])
    rows = database.rows(db, f"SELECT fact_id, statement, status FROM statuses_at(?) WHERE {condition}", [at])
    facts, stated = {number_of[row["fact_id"]]: StatedFact(**row) for row in rows}, defaultdict(list)
    for passage, fact in pairs:
        stated[passage].append(facts[fact])
    return stated


def _episodes(db: Connection, ids: list[str]) -> dict[str, Row]:
    rows = database.rows(db, f"SELECT {_EPISODE_COLUMNS} FROM episodes WHERE {among('episode_id', ids)}")
    return {row["episode_id"]: row for row in rows}


def _mention(episode: Row, name: str) -> Citation:
    """A speaker's name need not be in the content, whose opening is then cited."""
    if (start := episode["content"].find(name)) < 0:
        return _citation("mentions", episode, 0, min(len(episode["content"]), SURROUNDING_CHARACTERS))
    return _citation("mentions", episode, start, start + len(name))


def _citation(role: str, episode: Row, start: int, end: int) -> Citation:
    return cite(episode, role, start, end, dict(sorted((episode["tags"] or {}).items())))
