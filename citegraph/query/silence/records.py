"""The episodes that could be a subject's, found by their mentions and through the search index.

Mentions alone would not do: an episode from which nothing was extracted has none but its speaker's and its `about`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from citegraph.core import database
from citegraph.core.database import Connection, Row
from citegraph.index.terms import terms
from citegraph.query.lookup import among, look_up
from citegraph.query.silence.naming import Naming

_REACH = range(-2, 6)
"""The turns around a name in which "she" or "you" may mean its bearer."""
_EXCHANGE = range(-1, 3)
"""The turns around a cue that may hold its question or its answer."""
_EPISODES = """SELECT episode_id, id, source, occurred_at, position, speaker, speaker_role, about, content, file,
    place, sections FROM episodes"""


@dataclass(eq=False)
class Turn:
    episode_id: str
    id: str
    source: str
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
        numbers = ", ".join(map(str, self._passage_numbers({*hints}))) or "NULL"
        places = self.db.execute(
            f"""SELECT number, episode_id, opens_thread FROM search_passages
            WHERE namespace = ? AND (number IN ({numbers}) OR {among("episode_id", [*self._names_by_episode])})
            ORDER BY number""",
            [self.namespace],
        ).fetchall()
        found = database.rows(self.db, look_up(_EPISODES, "episode_id", [place[1] for place in places]))
        turns = {row["episode_id"]: self._turn(row) for row in found}
        self._claim_by_speaker(turns)
        runs: list[list[Turn]] = []
        last = None
        for number, episode_id, opens_thread in places:
            if turn := turns.pop(episode_id, None):
                if opens_thread or number - 1 != last:
                    runs.append([])
                runs[-1].append(turn)
            last = number
        return [run for run in runs if any(map(self._names_subject, run))]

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

    def _claim_by_speaker(self, turns: dict[str, Turn]) -> None:
        """A speaker with no identifier and no triple is no mention, so goes by their name alone."""
        unclaimed = (turn for turn in turns.values() if turn.speaker and not turn.is_by_subject)
        alike = [turn.episode_id for turn in unclaimed if self.naming.in_text(turn.speaker or "")]
        query = f"SELECT episode_id, name FROM mentions WHERE {among('episode_id', alike)}"
        others = set(self.db.execute(query).fetchall()) if alike else set()
        for key in alike:
            turns[key].is_by_subject = (key, turns[key].speaker) not in others

    def _names_subject(self, turn: Turn) -> bool:
        return bool(turn.names) or turn.is_by_subject or self.naming.in_text(turn.content)

    def _passage_numbers(self, hints: set[str]) -> Iterator[int]:
        full = [terms(" ".join(words)) for words in self.naming.full_names if len(words) > 1 or not self.entity_ids]
        labels = [found for each in (*full, *map(terms, self.naming.identifiers)) if (found := each)]
        words = {term for word in self.naming.words for term in terms(word)}
        postings: dict[str, set[int]] = defaultdict(set)
        query = f"""SELECT term, numbers FROM search_postings
            WHERE {among("term", [*words, *hints, *(term for each in labels for term in each)])}
                AND namespace = ? AND field IN ('passage', 'person')"""
        for term, numbers in self.db.execute(query, [self.namespace]).fetchall():
            postings[term].update(numbers)
        if not (hinted := set().union(*(postings[term] for term in hints))):
            return
        # A document is the subject's if any passage of it names them, however far from the cue.
        in_full = set().union(*(set.intersection(*(postings[term] for term in each)) for each in labels))
        yield from in_full
        for named in in_full.union(*(postings[term] for term in words)):
            for cue in hinted.intersection(range(named + _REACH.start, named + _REACH.stop)):
                yield from range(min(named, cue + _EXCHANGE.start), max(named + 1, cue + _EXCHANGE.stop))
