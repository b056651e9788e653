"""Keeping an agent within one namespace. The library's hints, which list near names, are for an operator."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from citegraph.core import database
from citegraph.core.errors import CitegraphError, NotFoundError, unknown
from citegraph.core.records import predicate_name
from citegraph.graph import Graph


@dataclass(frozen=True)
class Pin:
    """With no namespace, it holds nothing back."""

    namespace: str | None

    def chosen(self, asked: str | None) -> str | None:
        """The refusal is the same whether or not the namespace asked for exists."""
        if self.namespace is not None and asked not in (None, self.namespace):
            raise CitegraphError(f"This server is pinned to the namespace {self.namespace!r}. Leave namespace out.")
        return self.namespace or asked

    @contextmanager
    def reading(self, graph: Graph, asked: str | None, predicate: str | None = None) -> Iterator[str | None]:
        """Gives the namespace to pass to the library, which then treats an id from any other as unknown."""
        namespace = self.chosen(asked)
        self._check(graph, predicate)
        try:
            yield namespace
        except CitegraphError:
            self._check(graph, predicate)  # A publish may have removed them since.
            raise

    def as_object(self, graph: Graph, thing: str | None) -> str | None:
        """A policy's object may be an entity's id. With a space added, one from elsewhere is only a name."""
        query = "FROM entities WHERE entity_id = ? AND namespace <> ?"
        return f"{thing} " if thing and self.namespace and graph.sql(query, [thing, self.namespace]) else thing

    def _check(self, graph: Graph, predicate: str | None) -> None:
        if self.namespace is None:
            return
        with graph.reader.cursor() as db:
            if not database.value(db, "SELECT true FROM namespaces WHERE namespace = ?", [self.namespace]):
                raise NotFoundError(f"The namespace {self.namespace!r} holds nothing yet, so nothing is known.")
            if predicate is not None and predicate_name(predicate) not in (declared := graph.config.predicates):
                used = database.column(db, "SELECT DISTINCT predicate FROM facts WHERE namespace = ?", [self.namespace])
                if predicate_name(predicate) not in used:
                    raise unknown("predicate", predicate, [*used, *declared])
