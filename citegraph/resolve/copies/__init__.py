"""Episodes that repeat one another, and so count as one source. Each rule is a file of SQL."""

from pathlib import Path

from citegraph.core.disjoint_sets import find
from citegraph.core.records import REVIEW
from citegraph.store import Session

_HERE = Path(__file__).parent
_LEAST_FOR_SIMHASH = 600
"""Characters. In shorter texts one changed word moves a fingerprint too far."""
_BATCH = 2_000
_WHAT_THERE_IS = "SELECT max(strlen(content)), bool_or(speaker_role = 'assistant') FROM stored_episodes"


def mark_copies(session: Session) -> None:
    """Leaves `copies` in the session. It reads the tables that `entities.sql` left."""
    session.run(_HERE / "gists.sql", least_for_simhash=_LEAST_FOR_SIMHASH)
    session.run(_HERE / "same_text.sql", review=REVIEW)
    longest, has_assistant = session.db.execute(_WHAT_THERE_IS).fetchall()[0]
    if (longest or 0) >= _LEAST_FOR_SIMHASH:
        _fingerprint_new_episodes(session)
        session.run(_HERE / "fingerprints.sql")
    if session.run(_HERE / "forwards.sql"):
        session.run(_HERE / "forwarded.sql")
    if has_assistant:
        session.run(_HERE / "echoes.sql")
    originals: dict[int, int] = {}
    pairs = session.db.execute("FROM repeats").fetchall()
    for pair in pairs:
        earlier, later = sorted(find(originals, episode) for episode in pair)
        if earlier != later:
            originals[later] = earlier
    episodes = {episode for pair in pairs for episode in pair}
    rows = [{"episode": episode, "original": find(originals, episode)} for episode in episodes]
    session.load_rows("originals", rows, {"episode": "INTEGER", "original": "INTEGER"})
    session.db.execute(
        """CREATE OR REPLACE TEMP VIEW copies AS
        SELECT own.episode_id, first.episode_id AS original_id
        FROM originals JOIN numbered_episodes AS own USING (episode)
        JOIN numbered_episodes AS first ON first.episode = original"""
    )


def _fingerprint_new_episodes(session: Session) -> None:
    """SimHash is slow, so each fingerprint is kept."""
    rows = []
    found = session.db.execute("FROM unfingerprinted")
    while batch := found.fetchmany(_BATCH):
        rows.extend([{"episode_id": episode_id, "fingerprint": _fingerprint(gist)} for episode_id, gist in batch])
    session.append_rows("fingerprints", rows)


def _fingerprint(gist: str) -> int | None:
    from simhash import Simhash  # type: ignore[import-untyped]

    if len(gist) < _LEAST_FOR_SIMHASH:
        return None
    words = gist.split()
    # In a script without spaces, a character is about a word.
    units = words if len(words) * 20 > len(gist) else list(gist)
    # A set, since the library overflows on a feature that is repeated 256 times.
    return int(Simhash({" ".join(run) for run in zip(units, units[1:], units[2:], strict=False)}).value)
