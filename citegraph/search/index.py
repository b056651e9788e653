"""The search index's two steps in a build."""

from citegraph.store import Session, Store


def embed_new_texts(store: Store) -> list[str]:
    """Runs before a build's publish, outside the lock, and never in an erasure. Returns warnings, free of user text."""
    return []


def build_index(session: Session) -> None:
    """Runs within each publish, and calls no model. Leaves the index's published tables in the session."""
