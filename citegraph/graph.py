"""`citegraph.Graph`: the graph from Python."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from citegraph.core import database
from citegraph.core.config import CONFIG_FILE, Config, load_config
from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError
from citegraph.erase.receipt import Receipt, read_receipts
from citegraph.erase.requests import Request, file_request
from citegraph.query import listing
from citegraph.query.changes import KINDS, Changes, last_changes
from citegraph.query.entity import EntityAccount, explain_entity
from citegraph.query.facts import Fact
from citegraph.query.filters import Filters, as_known_time, as_tags, as_time
from citegraph.query.history import History, Summary, history_of, summarise
from citegraph.query.lookup import find_entity, find_namespace, find_predicate
from citegraph.query.overview import Overview, overview_of
from citegraph.query.reader import Reader
from citegraph.query.review import Decision, Review, awaiting_review, list_decisions
from citegraph.query.threads import Appearances, Thread, appearances_of, find_episode, thread_of
from citegraph.query.topics import Topic, TopicAccount, explain_topic, list_topics
from citegraph.query.user_sql import run_query
from citegraph.store import DataFolder, Store

if TYPE_CHECKING:
    from citegraph.erase.preview import Preview
    from citegraph.ingest.handover import Given
    from citegraph.query.policy import Answer
    from citegraph.query.search import Context, FactHit, Hit, Over, Searcher, Weight
    from citegraph.query.why import Why
    from citegraph.remember import Remembered
    from citegraph.resources import Work

Time = str | date | datetime
Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class Graph:
    """Each read sees the latest publish, never waits for a build, and may come from any thread.

    `who` is a name, an entity id, or an identifier such as `has_mrn=17`. `namespace` may be left out while there is
    only one. A name that matches nothing, or two things, raises `CitegraphError`. `at` asks what held at a time,
    and `known_at` uses only what had been ingested by a time; without `at` it gives the answer of that time.
    """

    def __init__(self, data_dir: str | os.PathLike[str] | None = None) -> None:
        self.folder = DataFolder.locate(data_dir)
        self.reader = Reader(self.folder)
        self._config: tuple[bytes, Config] | None = None
        self._known_at: datetime | None = None
        self._searcher: Searcher | None = None

    @property
    def config(self) -> Config:
        """Read afresh, so that a changed policy applies without a build."""
        path = self.folder.root / CONFIG_FILE
        saved = path.read_bytes() if path.exists() else b""
        if not self._config or self._config[0] != saved:
            self._config = saved, load_config(self.folder.root)
        return self._config[1]

    def known_at(self, time: Time) -> Self:
        """The graph as it would be built from what had been ingested by then. A date includes its whole day.

        It is built in memory on first use, at about the cost of a build, so keep it for several reads.
        """
        return self._as_known(time, searchable=True)

    def facts(
        self,
        subject: str | None = None,
        *,
        object: str | None = None,
        namespace: str | None = None,
        known_at: Time | None = None,
        limit: int | None = None,
        **filters: Any,
    ) -> list[Fact]:
        """Facts with their citations, of every status unless `at` keeps those that held then. See `Filters`."""
        graph, wanted = self._as_known(known_at), Filters.of(**filters)
        with graph.reader.cursor() as db:
            return listing.list_facts(db, self.config, subject, object, namespace, wanted, graph._clock(), limit)

    def profile(
        self, who: str, *, namespace: str | None = None, limit: int | None = None, **filters: Any
    ) -> listing.Profile:
        """The facts that an entity is in, on either side, the weightiest first, and how many `limit` left out."""
        with self.reader.cursor() as db:
            return listing.profile_of(db, self.config, who, namespace, Filters.of(**filters), self._clock(), limit)

    def why(
        self, fact_id: str, *, namespace: str | None = None, at: Time | None = None, known_at: Time | None = None
    ) -> "Why":
        """One fact with all its evidence, policies, rivals and weights. The id of any of its triples finds it."""
        from citegraph.query.why import explain_fact

        graph, relatives = self._as_known(known_at, searchable=True), []
        if graph._known_at:
            # The triple that gives the fact its id today may be one that came later.
            with Reader(self.folder).cursor() as db:
                relatives = listing.triples_of_fact(db, fact_id)
        with graph.reader.cursor() as db:
            fact = listing.find_fact(db, fact_id, namespace, graph._clock(at), relatives)
            return explain_fact(db, self.config, fact, graph._clock(at), None if graph._known_at else self.folder)

    def entity(self, who: str, *, namespace: str | None = None, known_at: Time | None = None) -> EntityAccount:
        """Why an entity is one: its mentions, the rules that joined them, its tags and its look-alikes."""
        with self._as_known(known_at).reader.cursor() as db:
            return explain_entity(db, find_entity(db, who, namespace))

    def check(
        self,
        name: str,
        subject: str,
        object: str | None = None,
        *,
        namespace: str | None = None,
        at: Time | None = None,
        known_at: Time | None = None,
    ) -> "Answer":
        """Whether a policy of the config holds, fails or is unknown, by the clock or `at` a time."""
        from citegraph.query import policy

        graph = self._as_known(known_at, searchable=True)
        folder = None if graph._known_at else self.folder
        with graph.reader.cursor() as db:
            return policy.check(db, self.config, name, subject, object, namespace, graph._clock(at), folder)

    def history(
        self,
        who: str,
        *,
        predicate: str | None = None,
        namespace: str | None = None,
        at: Time | None = None,
        known_at: Time | None = None,
        limit: int | None = None,
    ) -> History:
        """An entity's summary, and a timeline of the facts that it is in, up to `at`. `limit` keeps the latest."""
        graph = self._as_known(known_at)
        with graph.reader.cursor() as db:
            predicate = find_predicate(db, self.config, predicate, namespace)
            return history_of(db, find_entity(db, who, namespace), predicate, as_time(at), graph._clock(), limit)

    def summary(
        self, who: str, *, namespace: str | None = None, at: Time | None = None, known_at: Time | None = None
    ) -> Summary:
        """A few sentences about an entity, each with the facts and episodes that it rests on."""
        graph = self._as_known(known_at)
        with graph.reader.cursor() as db:
            return summarise(db, find_entity(db, who, namespace), graph._clock(at))

    def thread(self, episode_id: str, *, namespace: str | None = None, limit: int | None = None) -> Thread:
        """An episode's conversation in order, with the facts that each turn gave. `limit` keeps the nearest turns."""
        with self.reader.cursor() as db:
            return thread_of(db, find_episode(db, episode_id, namespace), self._clock(), limit)

    def appearances(self, who: str, *, namespace: str | None = None, limit: int | None = None) -> Appearances:
        """What someone said, and where others name them. `limit` keeps the latest of each."""
        with self.reader.cursor() as db:
            return appearances_of(db, find_entity(db, who, namespace), self._clock(), limit)

    def overview(self, *, namespace: str | None = None, limit: int = 10) -> Overview:
        """A namespace's size and activity, how much of its text gave facts, and its `limit` main topics and people."""
        people = [name for name, each in self.config.types.items() if "Person" in (name, each.family)]
        with self.reader.cursor() as db:
            return overview_of(db, find_namespace(db, namespace), people, self._clock(), limit)

    def topics(self, *, namespace: str | None = None, limit: int | None = None) -> list[Topic]:
        """Groups of entities that facts tie together, those with most facts first."""
        with self.reader.cursor() as db:
            return list_topics(db, find_namespace(db, namespace), self._clock(), limit)

    def topic(self, topic_id: str, *, namespace: str | None = None) -> TopicAccount:
        """One topic, with its entities and its main sources."""
        with self.reader.cursor() as db:
            return explain_topic(db, topic_id, namespace and find_namespace(db, namespace), self._clock())

    def changes(self, *, namespace: str | None = None, limit: int | None = None) -> Changes:
        """What the last build that learned anything changed, with the episodes responsible."""
        from citegraph.store.snapshot import read_snapshot

        if self._known_at:
            raise CitegraphError("Changes are those of the last build, so they can't be asked as known at a time.")
        with self.reader.cursor() as db:
            found = find_namespace(db, namespace)
        if not self.folder.graph.exists():
            return Changes(found, None, dict.fromkeys(KINDS, 0), [])
        return read_snapshot(self.folder, self.config, utc_now(), lambda store: last_changes(store, found, limit))

    def search(
        self,
        query: str,
        over: "Over" = "facts",
        namespace: str | None = None,
        limit: int = 10,
        *,
        known_at: Time | None = None,
        **options: Any,
    ) -> list["Hit"]:
        """The best hits first. `Searcher.search` lists the options."""
        graph = self._as_known(known_at, searchable=True)
        return graph.searcher.search(query, over, namespace, limit, **graph._timed(options))

    def neighbours(self, who: str, *, known_at: Time | None = None, **options: Any) -> list["FactHit"]:
        """The facts around an entity, nearest first. `Searcher.neighbours` lists the options."""
        graph = self._as_known(known_at, searchable=True)
        return graph.searcher.neighbours(who, **graph._timed(options))

    def context(self, query: str, budget: int = 1000, *, known_at: Time | None = None, **options: Any) -> "Context":
        """Cited facts and passages for a prompt, within `budget` tokens. `Searcher.context` lists the options."""
        graph = self._as_known(known_at, searchable=True)
        return graph.searcher.context(query, budget, **graph._timed(options))

    def feedback(
        self, fact_id: str, useful: bool, *, by: str | None = None, namespace: str | None = None
    ) -> list["Weight"]:
        """Raise or lower a fact's rank in search. Returns what now moves its rank."""
        from citegraph.review.feedback import record_feedback

        with self.reader.cursor() as db:
            fact = listing.find_fact(db, fact_id, namespace, utc_now())
        record_feedback(self.folder, fact, useful, by)
        return self.why(fact_id, namespace=namespace).weights

    @property
    def searcher(self) -> "Searcher":
        if self._searcher is None:
            from citegraph.query.search import Searcher

            self._searcher = Searcher(self.folder, self.reader)
        return self._searcher

    def sql(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None) -> list[database.Row]:
        with self.reader.cursor() as db:
            return run_query(db, query, parameters)

    def add(self, content: "Given", **fields: Any) -> int:
        """Hand over one episode, as text or a record, or a list of records. The next build takes them in.

        `fields` are those of an episode, for the records that lack them. Returns how many were handed over.
        """
        from citegraph.ingest.handover import as_episodes, as_records, hand_over

        hand_over(self.folder, episodes := as_episodes(as_records(content), fields))
        return len(episodes)

    def remember(self, content: "Given", **fields: Any) -> "Remembered":
        """Store what `add` takes, or a chat's messages, and return once any reader can recall their facts.

        It recomputes only their namespaces. An episode with no time is dated now, unless it is stored already. One with
        neither an id nor a source is from the source `agent`, which can dispute others' facts but not end them.
        """
        from citegraph.remember import remember
        from citegraph.remember.messages import episodes_to_remember

        episodes = episodes_to_remember(content, fields)
        return remember(self._store(), self.reader, episodes)

    def build(self, paths: Paths = (), **options: Any) -> "Work":
        """What `citegraph build` does, with its options: `source`, `namespace`, `about`, `tags` and `confirm`.

        A record that can't be read raises nothing. The result's `is_whole` is then false, and its reports say why.
        """
        from citegraph import runner
        from citegraph.ingest import IngestOptions
        from citegraph.resources import Work

        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        wanted = IngestOptions.checked([*map(Path, given)], tags=as_tags(options.pop("tags", None)), **options)
        return runner.build(self._store().folder.root, Work(wanted))

    def review(self, *, namespace: str | None = None, limit: int | None = None) -> Review:
        """The look-alike entities and disputed facts that await a person. `limit` bounds each list."""
        with self.reader.cursor() as db:
            return awaiting_review(db, namespace, self._clock(), limit)

    def decisions(self, *, namespace: str | None = None) -> list[Decision]:
        """The decisions that stand, oldest first."""
        with self.reader.cursor() as db:
            return list_decisions(db, namespace)

    def merge(self, who: str, other: str, *, namespace: str | None = None, by: str | None = None) -> str:
        """Record that two entities are one. Like every decision, it publishes, and returns its id for `withdraw`."""
        from citegraph.review.decisions import merge

        with self._deciding() as store:
            return merge(store, who, other, namespace=namespace, operator=by)

    def split(
        self,
        who: str,
        other: str | None = None,
        *,
        episodes: Sequence[str] = (),
        names: Sequence[str] = (),
        namespace: str | None = None,
        by: str | None = None,
    ) -> str:
        """Record that `who` is not `other`, or take out of it the mentions in these episodes and of these names."""
        from citegraph.review.decisions import split, split_off

        if other is not None and (episodes or names):
            raise CitegraphError("Name either a second entity, or what to take out of the first: --name and --episode.")
        with self._deciding() as store:
            if other is None:
                return split_off(store, who, episodes=episodes, names=names, namespace=namespace, operator=by)
            return split(store, who, other, namespace=namespace, operator=by)

    def settle(
        self, fact_id: str, *, is_right: bool = True, tags: Mapping[str, Any] | None = None, by: str | None = None
    ) -> str:
        """Record that a disputed fact is right, which closes whatever conflicts with it, or that it is wrong."""
        from citegraph.review.decisions import settle

        with self._deciding() as store:
            return settle(store, fact_id, is_right=is_right, tags=as_tags(tags), operator=by)

    def reject(self, fact_id: str, *, by: str | None = None) -> str:
        """Record that a fact's sources never said it. It leaves the graph at all dates, and their text stays."""
        from citegraph.review.decisions import reject

        with self._deciding() as store:
            return reject(store, fact_id, operator=by)

    def dismiss(self, doubt_id: str, *, by: str | None = None) -> str:
        """Record that a passage which `check` quoted is no reason for doubt."""
        from citegraph.review.decisions import dismiss

        with self._deciding() as store:
            return dismiss(store, doubt_id, operator=by)

    def withdraw(self, decision_id: str) -> None:
        """Undo a decision, and publish."""
        from citegraph.review.decisions import withdraw

        with self._deciding() as store:
            withdraw(store, decision_id)

    def preview_erasure(self, **selectors: Any) -> "Preview":
        """What `erase` would do. The selectors are the fields of `citegraph.erase.requests.Request`."""
        from citegraph.erase.plan import plan

        return plan(Store(self.folder.root), Request.by_this_user(**selectors), with_preview=True).preview

    def erase(self, **selectors: Any) -> Receipt:
        """Erase, publish and check. If a legal hold keeps everything, it raises, and the erasure waits for release."""
        from citegraph import runner

        receipt, _ = runner.erase(self.folder.root, Request.by_this_user(**selectors))
        self.close()
        if receipt is None:
            raise CitegraphError("A legal hold keeps all of it. The erasure goes ahead on release.")
        return receipt

    def request_erasure(self, **selectors: Any) -> str:
        """Queue an erasure for the sensor or the next build. Returns the id that its receipt will have."""
        return file_request(self.folder, Request.by_this_user(**selectors))

    def receipts(self) -> list[Receipt]:
        with self.reader.cursor() as db:
            return read_receipts(db)

    def close(self) -> None:
        """Let go of the published file. A later call opens it again."""
        self.reader.close()
        self._searcher = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    @contextmanager
    def _deciding(self) -> Iterator[Store]:
        from citegraph import runner

        yield self._store()
        runner.publish(self.folder.root)

    def _store(self) -> Store:
        if self._known_at:
            raise CitegraphError("A change is made on today's graph, not on one as known at a time.")
        return Store(self.folder.root, self.config)

    def _as_known(self, time: Time | None, *, searchable: bool = False) -> Self:
        if time is None:
            return self
        from citegraph.query.known import KnownReader

        graph = copy(self)
        graph._known_at = min(as_known_time(time), self._clock())
        graph.reader, graph._searcher = KnownReader(self.folder, graph._known_at, searchable=searchable), None
        return graph

    def _clock(self, at: Time | None = None) -> datetime:
        return as_time(at) or self._known_at or utc_now()

    def _timed(self, options: dict[str, Any]) -> dict[str, Any]:
        return {**options, "at": self._known_at if options.get("at") is None else options["at"]}
