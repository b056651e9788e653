"""Embedding each text once. The model runs outside the lock, so a text may be erased meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager

from citegraph.index.passages import define_passages
from citegraph.models.embedding import STORED_AS, load_model, model_id
from citegraph.models.encoder import DEFAULT_MODEL, ModelUnavailableError
from citegraph.pipeline.layers import define_derived
from citegraph.pipeline.planning import checked_freshness
from citegraph.pipeline.shards import Namespaces, fresh_session
from citegraph.pipeline.stages import INDEX
from citegraph.store import Session, Store
from citegraph.store.catalog import tables

# Each commit looks through every text's id again, so rounds grow with the work that there is.
_LEAST_ROUND, _MOST_ROUNDS = 2_000, 50
_MOST_STARTS = 5
_INCOMPLETE = "Some text has no vector yet. Search finds it by its words, and the next build tries again."
_UNEMBEDDED = "FROM search_texts ANTI JOIN (FROM vectors WHERE model = ?) USING (text_id)"
_STILL_WANTED = """
    SELECT *, $model AS model FROM embedded SEMI JOIN search_texts USING (text_id) ANTI JOIN vectors USING (text_id)"""


def embed_new_texts(store: Store, is_encoder_missing: bool = False, namespaces: Namespaces = None) -> list[str]:
    """Runs before a build's publish, outside the lock, and never in an erasure. Returns warnings, free of user text.

    If this build has already failed to fetch the default encoder, it doesn't wait for the network again.
    """
    search = store.config.search
    if not search.vectors:
        return []
    if is_encoder_missing and not search.base_url and search.model in (None, DEFAULT_MODEL):
        return [_INCOMPLETE]
    try:
        for _ in range(_MOST_STARTS):
            if not _embed_what_is_missing(store, namespaces):
                return []
    except ModelUnavailableError as error:
        return [f"{_INCOMPLETE} {error}"]
    return [f"{_INCOMPLETE} The length of the model's vectors kept changing."]


def _embed_what_is_missing(store: Store, namespaces: Namespaces) -> bool:
    """Returns whether it has to start again."""
    model = model_id(store.config.search)
    with store.session() as session:
        if checked_freshness(session).embedded_by == model:
            return False
    with _indexed(store, namespaces) as session:
        if not (missing := _missing(session, model, namespaces)):
            return False
    embed, size = load_model(store.config.search, building=True), max(_LEAST_ROUND, len(missing) // _MOST_ROUNDS)
    if model_id(store.config.search) != model:  # Its revision is known only now that it has been fetched.
        return True
    while missing:
        (ids, texts), missing = zip(*missing[:size], strict=True), missing[size:]
        vectors = [vector.tobytes() for vector in embed(texts).astype(STORED_AS)]
        with _indexed(store, namespaces) as session:
            if _keep(session, model, dict(zip(ids, vectors, strict=True))):
                return True
            # What is left of the list may by now hold erased text, which must not go to a server.
            wanted = set(session.column(f"SELECT text_id {_UNEMBEDDED}", [model]))
            missing = [(text_id, text) for text_id, text in missing if text_id in wanted]
            if not wanted and namespaces is None:
                session.manifest.freshness.embedded_by = model
    return False


@contextmanager
def _indexed(store: Store, namespaces: Namespaces) -> Iterator[Session]:
    with fresh_session(store, INDEX, namespaces) as session:
        define_derived(session, [tables()[name] for name in ("search_texts", "entities", "facts")], namespaces)
        yield session


def _missing(session: Session, model: str, namespaces: Namespaces) -> list[tuple[str, str]]:
    """The texts that have no vector, each after its id."""
    if not (lacking := session.column(f"SELECT DISTINCT namespace {_UNEMBEDDED}", [model])):
        if namespaces is None:
            session.manifest.freshness.embedded_by = model
        return []
    define_derived(session, [tables()[name] for name in ("search_texts", "entities", "facts")], lacking)
    with session.within(lacking):
        define_passages(session)
        query = f"SELECT DISTINCT text_id, text FROM texts SEMI JOIN ({_UNEMBEDDED}) USING (text_id) ORDER BY text"
        return session.db.execute(query, [model]).fetchall()


def _keep(session: Session, model: str, vectors: dict[str, bytes]) -> int:
    """Returns how many stored vectors went for having another length: a server can swap the model behind a name."""
    rows = [{"text_id": text_id, "vector": vector} for text_id, vector in vectors.items()]
    # The last model's vectors go only now that this one has worked, so a misspelt name loses nothing.
    session.delete("vectors", "model <> ?", [model])
    dropped = session.delete("vectors", "octet_length(vector) <> ?", [len(rows[0]["vector"])])
    session.load_rows("embedded", rows, {"text_id": "VARCHAR", "vector": "BLOB"})
    session.append("vectors", _STILL_WANTED, {"model": model})
    return dropped
