"""What is past its retention, and the brake that keeps a mistyped period or a wrong clock from erasing it.

The manifest remembers the periods and the time that retention last ran with. What would have expired by those too is
routine. The rest is sudden, and if there is much of it, it waits for a person.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from citegraph.core.database import Row
from citegraph.core.wording import counted
from citegraph.store import Session
from citegraph.store.manifest import Manifest
from citegraph.store.rejected import Rejected, rejected_files

_MOST_AT_ONCE = 5
_LONGEST_GAP = timedelta(days=180)
# So that a build which changes nothing else seldom rewrites the manifest.
_CLOCK_TOLERANCE = timedelta(hours=1)
_CUTOFF_COLUMNS = {"source": "VARCHAR", "due_until": "TIMESTAMPTZ", "routine_until": "TIMESTAMPTZ"}


@dataclass
class Due:
    episodes: dict[str, str] = field(default_factory=dict)
    """The source of each episode, by its opaque id."""
    files: list[Rejected] = field(default_factory=list)

    @property
    def sources(self) -> set[str]:
        return {*self.episodes.values(), *(file.source for file in self.files)}


class Expiry:
    """`due` is to be erased now, and `waiting` is what the brake keeps. `arriving` counts what is on its way in."""

    def __init__(self, session: Session, *, confirmed: bool = False, arriving: int = 0) -> None:
        self._session = session
        self._last = _last_run(session.manifest)
        routine, sudden = _expired(session)
        # Once it is on, it stays on for the last few too.
        most = 0 if self._last.get("waiting") else _MOST_AT_ONCE
        self.is_braked = not confirmed and max(len(sudden.episodes) + arriving, len(sudden.files)) > most
        everything = Due(routine.episodes | sudden.episodes, routine.files + sudden.files)
        self.due, self.waiting = (routine, sudden) if self.is_braked else (everything, Due())

    def summary(self) -> Row | None:
        """Counts, and a notice that names only settings."""
        if not self.is_braked:
            return None
        episodes, files = len(self.waiting.episodes), len(self.waiting.files)
        what = counted(episodes, "episode") + f" and {counted(files, 'rejected file')}" * bool(files)
        notice = (
            f"Retention's brake keeps {what} that fell due at once, since {' and '.join(self._causes())}. "
            "Put that right, or preview and confirm with `citegraph erase --expired`."
        )
        return {"episodes": episodes, "files": files, "notice": notice}

    def record(self) -> None:
        """From now on the periods and the clock are trusted, but for those that something waits on."""
        session, last, doubted = self._session, self._last, self.waiting.sources
        if not (periods := _periods(session)):
            session.manifest.state.pop("retention", None)
            return
        days = {source: last["days"].get(source) if source in doubted else days for source, days in periods.items()}
        is_same_time = "ran_at" in last and abs(session.now - _time(session, "ran_at")) < _CLOCK_TOLERANCE
        ran_at = last["ran_at"] if is_same_time else session.now.isoformat()
        trusted_at = last["trusted_at"] if self.is_braked and _has_jumped(session) else ran_at
        state = {"days": days, "ran_at": ran_at, "trusted_at": trusted_at, "waiting": self.summary()}
        session.manifest.state["retention"] = state

    def _causes(self) -> list[str]:
        causes = []
        for source in sorted(self.waiting.sources):
            if (before := self._last["days"].get(source)) != (days := _periods(self._session)[source]):
                change = f"went from {before} to {days}" if before else f"is {days}, with no earlier value on record"
                causes.append(f"sources.{source}.retain_days {change}")
        if _has_jumped(self._session):
            causes.append(f"the clock has jumped from {self._last['trusted_at'][:10]} to {self._session.now:%Y-%m-%d}")
        return causes


def waiting_at_last_run(manifest: Manifest) -> Row | None:
    """What `Expiry.summary` gave then."""
    return _last_run(manifest).get("waiting")


def spare_arrivals(session: Session) -> None:
    """Makes the table `spared`: the expired records of `chosen_files` that come in all the same, to wait."""
    session.db.execute("CREATE OR REPLACE TEMP TABLE spared (sequence BIGINT, episode_id VARCHAR)")
    # An empty store has no earlier period, so nothing has changed.
    if not session.manifest.rows("stored_episodes") and "retention" not in session.manifest.state:
        return
    if _load_cutoffs(session) and session.value(Path(__file__).with_name("spared.sql").read_text("utf-8")):
        new = session.value(
            "SELECT count(DISTINCT episode_id) FROM spared ANTI JOIN stored_episodes USING (episode_id)"
        )
        if not Expiry(session, arriving=new).is_braked:
            session.db.execute("DELETE FROM spared")


def reread_if_clock_went_back(session: Session) -> None:
    """What a clock that ran ahead left out of a file may not have expired after all."""
    if _time(session, "ran_at") > session.now + _CLOCK_TOLERANCE:
        session.delete("read_files", "expired > 0")


def _expired(session: Session) -> tuple[Due, Due]:
    """The routine and the sudden."""
    routine, sudden = Due(), Due()
    if not (cutoffs := _load_cutoffs(session)):
        return routine, sudden
    for row in session.rows(Path(__file__).with_name("expired.sql").read_text("utf-8")):
        (routine if row["is_routine"] else sudden).episodes[row["episode_id"]] = row["source"]
    # A rejected file has no date that we could read, so its days run from its rejection.
    for file in rejected_files(session.folder):
        if (cutoff := cutoffs.get(file.source)) and file.rejected_at <= cutoff["due_until"]:
            is_routine = cutoff["routine_until"] and file.rejected_at <= cutoff["routine_until"]
            (routine if is_routine else sudden).files.append(file)
    return routine, sudden


def _load_cutoffs(session: Session) -> dict[str, Row]:
    before = _last_run(session.manifest)["days"]
    trusted_now = _time(session, "trusted_at") if _has_jumped(session) else session.now
    cutoffs = {
        source: {
            "source": source,
            "due_until": session.now - timedelta(days),
            "routine_until": trusted_now - timedelta(before[source]) if before.get(source) else None,
        }
        for source, days in _periods(session).items()
    }
    if cutoffs:
        session.load_rows("cutoffs", list(cutoffs.values()), _CUTOFF_COLUMNS)
    return cutoffs


def _periods(session: Session) -> dict[str, int]:
    return {name: source.retain_days for name, source in session.config.sources.items() if source.retain_days}


def _last_run(manifest: Manifest) -> dict[str, Any]:
    """A store of format 1 recorded none, so each of its periods counts as newly set."""
    return dict(manifest.state.get("retention", {"days": {}}))


def _time(session: Session, name: str) -> datetime:
    recorded = _last_run(session.manifest).get(name)
    return datetime.fromisoformat(recorded) if recorded else session.now


def _has_jumped(session: Session) -> bool:
    return session.now - _time(session, "trusted_at") > _LONGEST_GAP
