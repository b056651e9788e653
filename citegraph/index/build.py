"""Building the search index."""

from itertools import chain
from pathlib import Path

from citegraph.core.cues import cue_term, key_words, plain
from citegraph.core.database import Row
from citegraph.index.passages import define_passages
from citegraph.index.terms import terms
from citegraph.store import Session
from citegraph.store.catalog import tables

_HERE = Path(__file__).parent


def build_index(session: Session) -> None:
    """It calls no model. Leaves the index's tables in the session."""
    define_passages(session)
    for step in ("numbers.sql", "weights.sql", "words.sql"):
        session.run(_HERE / step)
    words = session.column("SELECT DISTINCT word FROM word_postings")
    vocabulary = [{"word": word, "terms": terms(word)} for word in words]
    _mark_cues(session, vocabulary)
    session.load_rows("vocabulary", vocabulary, {"word": "VARCHAR", "terms": "VARCHAR[]"})
    session.run(_HERE / "postings.sql")
    # Vectors that are turned off are kept for as long as their texts are, so those need ids too.
    if session.config.search.vectors or session.manifest.rows("vectors"):
        session.run(_HERE / "texts.sql")
    else:
        session.db.execute(f"CREATE OR REPLACE TEMP VIEW search_texts AS {tables()['search_texts'].no_rows}")


def _mark_cues(session: Session, vocabulary: list[Row]) -> None:
    """A word that may be part of a cue gets a further term, by which `check` finds its passages."""
    cues = {name: tuple(rules.cues) for name, rules in session.config.predicates.items() if rules.cues}
    of_any = key_words(tuple(chain(*cues.values())))
    for entry in vocabulary:
        if of_any.search(word := plain(entry["word"])):
            entry["terms"] += [cue_term(name) for name, own in cues.items() if key_words(own).search(word)]
