"""Which record each arrival belongs to. Two with one id are one record only if they are the same person's.

A record's party is whom it is about, else who spoke it, as the keys that `party_keys.sql` makes. The
first party to use an id has it plain. Each other has an `id_variant`, and so a `record_id` of its own.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from citegraph.core.database import Row
from citegraph.core.names import define_name_key
from citegraph.store import Session

_STAGED = """
    CREATE OR REPLACE TEMP VIEW staged AS
    WITH placed AS (
        SELECT *, CASE WHEN is_repeat OR id_variant IS NOT NULL THEN record_id_of(namespace, source, id, id_variant)
            END AS own_id
        FROM with_keyed_threads(numbered_rows) LEFT JOIN assigned USING (sequence)
    )
    SELECT * REPLACE (
        coalesce(own_id, record_id) AS record_id,
        if(own_id IS NULL, episode_id, opaque_id(own_id || digest)) AS episode_id
    )
    FROM placed"""


def assign_records(session: Session, dated_documents: list[int]) -> None:
    """From the view `parsed`, makes `staged`: each arrival with its ids, and whether a tombstone bars it."""
    has_tombstones = session.manifest.rows("tombstones") > 0
    session.run(
        Path(__file__).with_name("record_ids.sql"), has_tombstones=has_tombstones, dated_documents=dated_documents
    )
    is_contested = session.value("SELECT EXISTS (FROM contested_ids) OR EXISTS (FROM tombstoned)")
    columns = {"sequence": "BIGINT", "id_variant": "VARCHAR", "is_barred": "BOOLEAN"}
    session.load_rows("assigned", _settle_contested(session) if is_contested else [], columns)
    session.db.execute(_STAGED)


def define_party_keys(session: Session) -> None:
    define_name_key(session.db)
    session.run(Path(__file__).with_name("party_keys.sql"))


def _settle_contested(session: Session) -> list[Row]:
    define_party_keys(session)
    session.run(Path(__file__).with_name("contested_ids.sql"))
    holders: defaultdict[str, _Holders] = defaultdict(_Holders)
    for stored in session.rows("FROM contested_holders"):
        holders[stored["plain_id"]].add(stored["id_variant"], stored["keys"])
    assigned: dict[int, Row] = {}
    for arrival in session.rows("FROM contested_arrivals"):
        is_erased_text = arrival["is_text_erased"] and _same_party(arrival["keys_of_erased_text"] or ()) is not False
        if arrival["whole_sequence"] is None:
            variant, is_erased = holders[arrival["plain_id"]].place(arrival)
        else:
            whole = assigned.get(arrival["whole_sequence"], {})
            variant, is_erased = whole.get("id_variant"), bool(whole.get("is_barred") and arrival["is_id_erased"])
            if whole.get("is_barred") and arrival["is_stored"] and not is_erased:
                variant = None  # It outlived its message, and is the record that it was.
        row = {"sequence": arrival["sequence"], "id_variant": variant, "is_barred": is_erased or is_erased_text}
        assigned[arrival["sequence"]] = row
    return list(assigned.values())


class _Holders:
    """The records that have one id, by their variants."""

    def __init__(self) -> None:
        self._keys: defaultdict[str | None, set[str]] = defaultdict(set)
        self._by_key: defaultdict[str, set[str | None]] = defaultdict(set)
        self._seen: dict[tuple[str, ...], str | None] = {}

    def add(self, variant: str | None, keys: list[str]) -> None:
        self._keys[variant].update(keys)
        self._seen.setdefault(tuple(keys), variant)
        for key in keys:
            self._by_key[key].add(variant)

    def place(self, arrival: Row) -> tuple[str | None, bool]:
        """The arrival's variant, and whether that record has been erased."""
        keys = arrival["keys"]
        if len(matches := self._matches(keys)) == 1:
            [variant] = matches
        elif arrival["is_id_erased"] and _same_party(arrival["keys_of_erased_id"] or ()) is not False:
            return arrival["own_variant"], True
        else:
            variant = arrival["own_variant"] if self._keys or arrival["is_id_erased"] else None
        self.add(variant, keys)
        return variant, False

    def _matches(self, keys: list[str]) -> list[str | None]:
        if tuple(keys) in self._seen:
            return [self._seen[tuple(keys)]]
        if len(self._keys) == 1:
            return [variant for variant, known in self._keys.items() if _same_party(known & {*keys}) is not False]
        # One doctor may have spoken all of them.
        values = [key for key in keys if "=" in key]
        values = [key for key in values if key.startswith("about")] or values
        sharing = {variant for key in values for variant in self._by_key[key]}
        return [variant for variant in sharing if _same_party(self._keys[variant] & {*keys})]


def _same_party(shared: Collection[str]) -> bool | None:
    """By the keys that two parties share. None if they have nothing that could be compared."""
    for side in ("about", "speaker"):
        kinds, identifiers, names = (_count(shared, f"{side} {part}") for part in ("kind:", "id:", "name="))
        if kinds > identifiers:  # Some identifier differs, so it takes another, and the name too.
            return identifiers > 0 and names > 0
        if identifiers or f"{side} named" in shared:
            return identifiers + names > 0
    return None


def _count(keys: Iterable[str], prefix: str) -> int:
    return sum(key.startswith(prefix) for key in keys)
