"""Embedding each text once. The model runs outside the lock, so a text may be erased meanwhile."""

from citegraph.index.passages import define_passages
from citegraph.models.embedding import STORED_AS, load_model, model_id
from citegraph.models.encoder import DEFAULT_MODEL, ModelUnavailableError
from citegraph.pipeline.stages import PROJECT, refresh
from citegraph.store import Session, Store

# Each commit digests every text again, so rounds grow with the work that there is.
_LEAST_ROUND, _MOST_ROUNDS = 2_000, 50
_MOST_STARTS = 5
_INCOMPLETE = "Some text has no vector yet. Search finds it by its words, and the next build tries again."
_UNEMBEDDED = """
    SELECT DISTINCT text_id, text FROM texts ANTI JOIN (FROM vectors WHERE model = ?) USING (text_id) ORDER BY text"""
_STILL_WANTED = """
    SELECT *, $model AS model FROM embedded SEMI JOIN texts USING (text_id) ANTI JOIN vectors USING (text_id)"""


def embed_new_texts(store: Store, is_encoder_missing: bool = False) -> list[str]:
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
            if not _embed_what_is_missing(store):
                return []
    except ModelUnavailableError as error:
        return [f"{_INCOMPLETE} {error}"]
    return [f"{_INCOMPLETE} The graph, or the length of the model's vectors, kept changing."]


def _embed_what_is_missing(store: Store) -> bool:
    """Returns whether it has to start again."""
    model = model_id(store.config.search)
    with store.session() as session:
        graph = _graph_version(session)
        if session.manifest.state.get("embedded") == [model, graph]:
            return False
        define_passages(session)
        missing = session.db.execute(_UNEMBEDDED, [model]).fetchall()
    if missing:
        embed = load_model(store.config.search, building=True)
        if model_id(store.config.search) != model:  # Its revision is known only now that it has been fetched.
            return True
        size = max(_LEAST_ROUND, len(missing) // _MOST_ROUNDS)
        for first in range(0, len(missing), size):
            ids, texts = zip(*missing[first : first + size], strict=True)
            vectors = [vector.tobytes() for vector in embed(texts).astype(STORED_AS)]
            with store.session() as session:
                changed = _graph_version(session) != graph
                # After a change, what is left of the list may hold erased text, which must not go to a server.
                if _keep(session, model, dict(zip(ids, vectors, strict=True))) or changed:
                    return True
    with store.session() as session:
        session.manifest.state["embedded"] = [model, graph]
    return False


def _graph_version(session: Session) -> str:
    refresh(session, PROJECT)
    return str(session.manifest.state["stages"][PROJECT.name]["inputs"])


def _keep(session: Session, model: str, vectors: dict[str, bytes]) -> int:
    """Returns how many stored vectors went for having another length: a server can swap the model behind a name."""
    rows = [{"text_id": text_id, "vector": vector} for text_id, vector in vectors.items()]
    # The last model's vectors go only now that this one has worked, so a misspelt name loses nothing.
    session.delete("vectors", "model <> ?", [model])
    dropped = session.delete("vectors", "octet_length(vector) <> ?", [len(rows[0]["vector"])])
    define_passages(session)
    session.load_rows("embedded", rows, {"text_id": "VARCHAR", "vector": "BLOB"})
    session.append("vectors", _STILL_WANTED, {"model": model})
    return dropped
