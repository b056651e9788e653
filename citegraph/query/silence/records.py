"""The episodes that could be a subject's, found by their mentions and through the search index.

Mentions alone would not do: an episode from which nothing was extracted has none but its speaker's and its `about`.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from citegraph.core import database
from citegraph.core.database import Connection, Row
from citegraph.index.terms import terms
from citegraph.query.lookup import among, look_up
from citegraph.query.silence.naming import Naming

_REACH = range(-2, 6)
"""The turns around a name in which "she" or "you" may mean its bearer."""
_EXCHANGE = range(-1, 3)
"""The turns around a cue that may hold its question or its answer."""
_MOST_NAMESAKES = 20
"""A word that is in more names than this points to nobody by itself."""
_EPISODES = """SELECT episode_id, id, source, thread, occurred_at, position, speaker, speaker_role, about, content,
    file, place, sections FROM episodes"""


@dataclass(eq=False)
class Turn:
    episode_id: str
    id: str
    source: str
    thread: str | None
    occurred_at: datetime | None
    position: int
    speaker: str | None
    speaker_role: str | None
    about: str | None
    content: str
    file: str | None
    place: str | None
    sections: list[Row] | None
    names: set[str] = field(default_factory=set)
    """What its mentions of the subject call them."""
    is_about_subject: bool = False
    is_by_subject: bool = False
    mentions_namesake: bool = False


@dataclass
class Records:
    db: Connection
    namespace: str
    entity_ids: list[str]
    """The subject and its look-alikes. Empty if no entity has the name `who`."""
    who: str

    @cached_property
    def naming(self) -> Naming:
        if not self.entity_ids:
            predicate, _, value = self.who.partition("=")
            return Naming(frozenset([] if value else [predicate]), frozenset([value.strip()] if value else []), False)
        query = f"SELECT value FROM identifiers WHERE {among('entity_id', self.entity_ids)}"
        identifiers = frozenset(database.column(self.db, query))
        return Naming(frozenset(name for _, name, _ in self._mentions) - identifiers, identifiers)

    def conversations(self, hints: Iterable[str]) -> list[list[Turn]]:
        """Runs of consecutive turns. Beyond the subject's own, only those near one of the index terms `hints`."""
        numbers = self._passages({*hints})
        found = database.rows(self.db, look_up(_EPISODES, "episode_id", [*numbers, *self._names_by_episode]))
        turns = {row["episode_id"]: self._turn(row) for row in found}
        self._tell_from_namesakes(turns)
        runs: list[list[Turn]] = []
        for turn in sorted(turns.values(), key=_reading_order):
            if not runs or not _follows(turn, runs[-1][-1], numbers):
                runs.append([])
            runs[-1].append(turn)
        return [run for run in runs if any(map(self._names_subject, run))]

    def unextracted(self, predicate: str) -> list[Row]:
        """Those that no extractor has read, unless a person has dismissed them for this predicate."""
        if not database.value(self.db, "SELECT true FROM episodes WHERE extraction <> 'done' LIMIT 1"):
            return []
        names = [*self.naming.names, *self.naming.words, *self.naming.identifiers]
        given = {"namespace": self.namespace, "names": names, "mentioning": [*self._names_by_episode]}
        query = Path(__file__).with_name("unextracted.sql").read_text("utf-8")
        return database.rows(self.db, query, {**given, "predicate": predicate})

    @cached_property
    def _mentions(self) -> list[tuple[str, str, bool]]:
        query = look_up("SELECT episode_id, name, is_host FROM mentions", "entity_id", self.entity_ids)
        return self.db.execute(query).fetchall()

    @cached_property
    def _names_by_episode(self) -> dict[str, dict[str, bool]]:
        names: dict[str, dict[str, bool]] = defaultdict(dict)
        for episode_id, name, is_host in self._mentions:
            names[episode_id][name] = is_host
        return dict(names)

    def _turn(self, row: Row) -> Turn:
        names = self._names_by_episode.get(row["episode_id"], {})
        # With an about_id and no name, the host goes by its identifier.
        is_host = not row["about"] and any(is_host and name != row["speaker"] for name, is_host in names.items())
        is_about = row["about"] in names or is_host
        return Turn(**row, names={*names}, is_about_subject=is_about, is_by_subject=row["speaker"] in names)

    def _tell_from_namesakes(self, turns: dict[str, Turn]) -> None:
        """A name that identity gave to someone else is theirs. A speaker who is no mention goes by name alone."""
        naming = self.naming
        speaking = [each for each in turns.values() if not each.is_by_subject and naming.in_text(each.speaker or "")]
        named = [each for each in turns.values() if not each.names and naming.in_full(each.content)]
        if not (ids := [turn.episode_id for turn in (*speaking, *named)]):
            return
        query = f"SELECT episode_id, name FROM mentions WHERE {among('episode_id', ids)}"
        others = set(self.db.execute(query).fetchall())
        for turn in speaking:
            turn.is_by_subject = (turn.episode_id, turn.speaker) not in others
        for episode_id, name in others:
            turns[episode_id].mentions_namesake |= naming.is_name(name)

    def _names_subject(self, turn: Turn) -> bool:
        return bool(turn.names) or turn.is_by_subject or self.naming.in_text(turn.content)

    def _passages(self, hints: set[str]) -> dict[str, list[int]]:
        """For each episode that the index finds, the numbers of its passages that were found."""
        in_full, pairs = self._look_in_index(hints)
        spans = [range(min(named, cue + _EXCHANGE.start), max(named + 1, cue + _EXCHANGE.stop)) for named, cue in pairs]
        if not (wanted := in_full.union(*spans)):
            return {}
        query = """SELECT number, episode_id, opens_thread FROM search_passages
            WHERE number IN (SELECT unnest($2::VARCHAR::INTEGER[])) AND namespace = $1"""
        found = self.db.execute(query, [self.namespace, json.dumps([*wanted])]).fetchall()
        places = {number: place for number, *place in found}
        kept = set(in_full)
        for (named, cue), span in zip(pairs, spans, strict=True):
            borders = [number for number in span if number not in places or places[number][1]]
            start = max((number for number in borders if number <= cue), default=span.start)
            thread = range(start, min((number for number in borders if number > cue), default=span.stop))
            kept.update(thread if named in thread else ())
        numbers = defaultdict(list)
        for number in sorted(kept):
            numbers[places[number][0]].append(number)
        return dict(numbers)

    def _look_in_index(self, hints: set[str]) -> tuple[set[int], list[tuple[int, int]]]:
        """The passages that name the subject in full, and pairs of one that may name them and a hinted one nearby."""
        naming = self.naming
        full = [" ".join(words) for words in naming.full_names if len(words) > 1 or not self.entity_ids]
        labels = [found for each in (*full, *naming.long_identifiers) if (found := terms(each))]
        parts = (*naming.words, *naming.identifiers - naming.long_identifiers)
        words = {term for part in parts for term in terms(part)}
        sought = among("term", [*words, *hints, *(term for each in labels for term in each)])
        # A long list reaches Python sooner as text.
        query = f"SELECT term, field, numbers::VARCHAR FROM search_postings WHERE {sought} AND namespace = ?"
        postings: dict[str, set[int]] = defaultdict(set)
        for term, kind, numbers in self.db.execute(query, [self.namespace]).fetchall():
            if kind in ("passage", "person"):
                postings[term].update(json.loads(numbers))
            elif kind == "entity" and len(json.loads(numbers)) > _MOST_NAMESAKES:
                words.discard(term)
        # A document is the subject's if any passage of it names them, however far from the cue.
        in_full = set().union(*(set.intersection(*(postings[term] for term in each)) for each in labels))
        hinted = set().union(*(postings[term] for term in hints))
        named = in_full.union(*(postings[term] for term in words)) if hinted else ()
        return in_full, [(each, each + step) for each in named for step in _REACH if each + step in hinted]


def _reading_order(turn: Turn) -> tuple[str, str, float, int]:
    return turn.source, turn.thread or "", turn.occurred_at.timestamp() if turn.occurred_at else math.inf, turn.position


def _follows(turn: Turn, last: Turn, numbers: dict[str, list[int]]) -> bool:
    """True unless the index shows that other turns lie between them."""
    if not turn.thread or (turn.source, turn.thread) != (last.source, last.thread):
        return False
    own, before = numbers.get(turn.episode_id), numbers.get(last.episode_id)
    return not (own and before) or own[0] == before[-1] + 1
