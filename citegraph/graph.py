"""`citegraph.Graph`: the graph from Python."""

import os
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal, Self

import duckdb

from citegraph import database
from citegraph.config import Config, load_config
from citegraph.dates import utc_now
from citegraph.errors import CitegraphError
from citegraph.query import listing, policy
from citegraph.query.facts import Fact
from citegraph.query.listing import FactFilter, as_tags, as_time
from citegraph.query.reader import Reader
from citegraph.store.folder import DataFolder

Time = str | date | datetime


class Graph:
    """Each call reads the latest publish, never waits for a build, and may come from any thread.

    `who` is a name, an entity id, or an identifier such as `has_mrn=17`. `namespace` may be left out while there is
    only one. A name that matches nothing, or two things, raises `CitegraphError`.
    """

    def __init__(self, data_dir: str | os.PathLike[str] | None = None) -> None:
        self.folder = DataFolder.locate(data_dir)
        self.reader = Reader(self.folder)

    @property
    def config(self) -> Config:
        """Read afresh, so that a changed policy applies without a build."""
        return load_config(self.folder.root)

    def facts(
        self,
        subject: str | None = None,
        *,
        predicate: str | None = None,
        object: str | None = None,
        namespace: str | None = None,
        status: Sequence[str] = (),
        tags: Mapping[str, Any] | None = None,
        require: Literal["any", "all"] = "any",
        at: Time | None = None,
        known_at: Time | None = None,
        limit: int | None = None,
    ) -> list[Fact]:
        """Facts with their citations. `at` keeps those that held then; `known_at` uses only what we had by then."""
        wanted = FactFilter(subject, predicate, object, namespace, status, as_tags(tags), require, as_time(at), limit)
        with self.reader.cursor() as db:
            return listing.list_facts(db, self.config, wanted, as_time(known_at) or utc_now())

    def why(self, fact_id: str, *, namespace: str | None = None) -> Fact:
        """One fact with all its evidence. The id of any of its triples finds it."""
        with self.reader.cursor() as db:
            return listing.find_fact(db, fact_id, namespace, utc_now())

    def check(
        self,
        name: str,
        subject: str,
        object: str | None = None,
        *,
        namespace: str | None = None,
        at: Time | None = None,
    ) -> policy.Answer:
        """Whether a policy of the config holds, fails or is unknown, by the clock or `at` a time."""
        with self.reader.cursor() as db:
            return policy.check(db, self.config, name, subject, object, namespace, as_time(at) or utc_now())

    def sql(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None) -> list[database.Row]:
        with self.reader.cursor() as db:
            try:
                return database.rows(db, query, parameters)
            except duckdb.Error as error:
                raise CitegraphError(str(error)) from None

    def add(self, content: str | Mapping[str, Any] | Sequence[Mapping[str, Any]], **fields: Any) -> int:
        """Hand over one episode, as text or a record, or a list of records. The next build takes them in.

        `fields` are those of an episode, for the records that lack them. Returns how many were handed over.
        """
        from citegraph.handover import hand_over

        given = {"content": content} if isinstance(content, str) else content
        return hand_over(
            self.folder, ({**fields, **each} for each in ([given] if isinstance(given, Mapping) else given))
        )

    def close(self) -> None:
        """Let go of the published file. A later call opens it again."""
        self.reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()
