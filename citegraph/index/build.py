"""Building the search index."""

from pathlib import Path

from citegraph.core.cues import cue_term, key_words, plain
from citegraph.core.database import Row
from citegraph.index.passages import define_passages
from citegraph.index.terms import terms
from citegraph.store import Session
from citegraph.store.catalog import tables

_HERE = Path(__file__).parent


def build_index(session: Session) -> None:
    """Runs within each publish, and calls no model. Leaves the index's published tables in the session."""
    define_passages(session)
    for step in ("numbers.sql", "weights.sql", "words.sql"):
        session.run(_HERE / step)
    words = session.column("SELECT DISTINCT word FROM word_postings")
    vocabulary = [{"word": word, "terms": terms(word)} for word in words]
    _mark_cues(session, vocabulary)
    session.load_rows("vocabulary", vocabulary, {"word": "VARCHAR", "terms": "VARCHAR[]"})
    session.run(_HERE / "postings.sql")
    _prune_vectors(session)
    if session.config.search.vectors and session.manifest.rows("vectors"):
        session.run(_HERE / "vectors.sql")
    else:
        session.db.execute(f"CREATE OR REPLACE TEMP VIEW search_vectors AS {tables()['search_vectors'].no_rows}")


def _mark_cues(session: Session, vocabulary: list[Row]) -> None:
    """A word that may be part of a cue gets a further term, by which `check` finds its passages."""
    cued = {name: key_words(tuple(rules.cues)) for name, rules in session.config.predicates.items() if rules.cues}
    for entry in vocabulary:
        word = plain(entry["word"])
        entry["terms"] += [cue_term(name) for name, pattern in cued.items() if pattern.search(word)]


def _prune_vectors(session: Session) -> None:
    """This is how erasure reaches a vector, so it is done even while vectors are turned off."""
    if session.manifest.rows("vectors"):
        session.db.execute("CREATE OR REPLACE TEMP TABLE text_ids AS SELECT * EXCLUDE (text) FROM texts")
        session.delete("vectors", "text_id NOT IN (SELECT text_id FROM text_ids)")
