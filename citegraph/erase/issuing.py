"""Issuing receipts, only once an erasure is published and checked."""

from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from citegraph.core.errors import CitegraphError
from citegraph.erase.cuts import FileCut, apply_cuts, unapplied
from citegraph.erase.receipt import Receipt, read_receipts
from citegraph.erase.receipt_namespaces import store_namespaces
from citegraph.pipeline.invariants import INVARIANTS
from citegraph.pipeline.publish import publish
from citegraph.store import Session
from citegraph.store.catalog import kept_tables, published_tables
from citegraph.store.migration import UNDECLARED_IN_DAGSTER

_OLD_PARTITIONS = "Dagster's history of runs by 0.1.0, unless you have deleted it: it names each inbox folder"
_CHECKS = ("no_stored_row_refers_to_it", "graph_rebuilt_without_it", "no_replaced_file_remains", "loose_files_removed")


def unfinished(session: Session) -> list[dict[str, Any]]:
    """Erasures whose rows are gone. One that a hold stopped altogether has only its request file to remove."""
    drafts: list[dict[str, Any]] = session.manifest.state.setdefault("unfinished_erasures", [])
    return drafts


def cuts_of(drafts: list[dict[str, Any]]) -> list[FileCut]:
    return [FileCut(**cut) for draft in drafts for cut in draft["cuts"]]


def issue(session: Session) -> list[Receipt]:
    """Publish if need be, check, and issue a receipt for every unfinished erasure."""
    if not (drafts := unfinished(session)):
        publish(session)
        return []
    apply_cuts(session, cuts_of(drafts))
    faults: list[str] = []
    receipts: list[Receipt] = []

    def add_receipts() -> None:
        faults.extend(_faults(session, cuts_of(drafts)))
        receipts.extend(() if faults else _store_receipts(session, drafts))

    publish(session, add_receipts)
    if faults:
        raise CitegraphError(f"No receipt was issued: {'; '.join(faults)}.")
    return receipts


def _store_receipts(session: Session, drafts: list[dict[str, Any]]) -> list[Receipt]:
    checks = [*(invariant.name for invariant in INVARIANTS), *_CHECKS]
    receipts: list[Receipt] = []
    last = session.manifest.state.get("last_receipt")
    for draft in (draft for draft in drafts if "kind" in draft):
        fields = {name: value for name, value in draft.items() if name not in ("cuts", "namespace_keys")}
        fields["requested_at"] = datetime.fromisoformat(fields["requested_at"])
        number = session.manifest.rows("receipts") + len(receipts) + 1
        receipt = Receipt(number=number, issued_at=session.now, checks=checks, previous_hash=last, **fields)
        receipts.append(replace(receipt, hash=(last := receipt.digest())))
    session.append_rows("receipts", [asdict(receipt) for receipt in receipts])
    store_namespaces(session, drafts)
    session.clear("erasing")
    session.manifest.state |= {"last_receipt": last, "unfinished_erasures": []}
    return receipts


def beyond_reach(session: Session, receipt_id: str) -> list[str]:
    """Call it while the episodes in `affected` are still stored as they were."""
    theirs = "FROM stored_episodes JOIN affected USING (episode_id) WHERE receipt_id = $1"
    files = session.value(f"SELECT count(DISTINCT file) {theirs} AND NOT starts_with(file, 'inbox/')", [receipt_id])
    exports = session.rows(
        f"""SELECT export_id, format, exported_at FROM exports
        WHERE EXISTS ({theirs} AND ingested_at <= exported_at AND coalesce(exports.namespace = namespace, true))
        ORDER BY exported_at""",
        [receipt_id],
    )
    return [
        f"your own files and the systems that they came from ({files} read in place)",
        "programs that still have the old graph.duckdb open, and whatever they copied",
        *(f"export {row['export_id']} ({row['format']}, {row['exported_at']:%Y-%m-%d %H:%M} UTC)" for row in exports),
        *([_OLD_PARTITIONS] if session.manifest.state.get(UNDECLARED_IN_DAGSTER) else []),
        "backups, snapshots and freed disk blocks",
        "any model provider that the text was sent to",
        "whoever holds the data folder can test a guess at the exact record against its tombstone",
    ]


def chain_faults(session: Session) -> list[str]:
    faults, last = [], None
    for number, receipt in enumerate(read_receipts(session.db), 1):
        if receipt.hash != receipt.digest():
            faults.append(f"receipt {receipt.number} has been edited")
        elif (receipt.number, receipt.previous_hash) != (number, last):
            faults.append(f"receipt {receipt.number} does not follow the one before it")
        last = receipt.hash
    if last != session.manifest.state.get("last_receipt"):
        faults.append("the chain does not end in the last receipt that was issued")
    return faults


def _faults(session: Session, cuts: list[FileCut]) -> list[str]:
    """The graph that is about to be published has every derived row that is left."""
    named = {f"memory.main.{table.name}": table for table in kept_tables() if session.manifest.rows(table.name)}
    named |= {f"graph.{table.name}": table for table in published_tables()}
    ids = [
        f"SELECT '{name}' AS name, {f'unnest({column})' if column.endswith('s') else column} AS erased_id FROM {name}"
        for name, table in named.items()
        for column in table.episode_columns
    ]
    found = session.column(f"SELECT DISTINCT name FROM ({' UNION ALL '.join(ids)}) SEMI JOIN erasing USING (erased_id)")
    faults = [f"{name.removeprefix('memory.')} still refers to an erased episode" for name in sorted(found)]
    faults += ["a replaced file remains"] * bool(session.unnamed_files())
    return faults + ["a loose file remains"] * bool(unapplied(session, cuts))
