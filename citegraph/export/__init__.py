"""Copies of a namespace in other formats. Erasure can't reach them, so each is logged for later receipts to name."""

import secrets
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from citegraph.core.errors import CitegraphError, unknown
from citegraph.core.login import login_name
from citegraph.erase.issuing import unfinished
from citegraph.erase.requests import Request
from citegraph.export.access import Review, gather
from citegraph.export.access_page import write_copy
from citegraph.export.contents import Export
from citegraph.export.graphml import write_graphml
from citegraph.export.markdown import write_markdown
from citegraph.export.prov import write_prov
from citegraph.export.target import claimed
from citegraph.query.batches import count_facts
from citegraph.query.lookup import find_namespace
from citegraph.query.reader import Reader
from citegraph.store import Session, Store

__all__ = ["Export", "Review", "export", "export_subject"]

_WRITERS = {"prov": write_prov, "markdown": write_markdown, "graphml": write_graphml}


def export(
    store: Store, format: str, target: Path, *, namespace: str | None = None, operator: str | None = None
) -> Export:
    """`target` is a new file for prov and graphml, and a new or empty folder for markdown.

    A failure while writing removes what was written. The export stays in the log, since it may have been read.
    """
    if format == "subject":
        raise CitegraphError("Say whose copy it is: give --subject, or in Python call `export_subject`.")
    if format not in _WRITERS:
        raise unknown("format", format, [*_WRITERS, "subject"])
    store.folder.require_store()
    with ExitStack() as stack:
        # Opened and logged under one lock, so an erasure is either out of this graph or will find this export.
        with store.session() as session:
            _require_no_erasure(session)
            db = stack.enter_context(Reader(store.folder).cursor())
            namespace = find_namespace(db, namespace)
            path = stack.enter_context(claimed(target, store.folder, is_folder=format == "markdown"))
            facts = count_facts(db, namespace)
            logged = _log(session, format, namespace, operator, facts)
        _WRITERS[format](db, logged, path)
    return logged


def export_subject(
    store: Store, subject: str, target: Path, *, namespace: str | None = None, operator: str | None = None
) -> tuple[Export, Review]:
    """Writes one person's copy into a new or empty folder. The log doesn't say whose it was."""
    subject = Request.of(subject=subject).subject or ""
    store.folder.require_store()
    with ExitStack() as stack:
        with store.session() as session:
            _require_no_erasure(session)
            namespace, copy, review = gather(session, subject, namespace)
            path = stack.enter_context(claimed(target, store.folder, is_folder=True))
            logged = _log(session, "subject", namespace, operator, len(copy.facts))
        write_copy(copy, logged, path)
    return logged, review


def _require_no_erasure(session: Session) -> None:
    if unfinished(session):
        raise CitegraphError("An erasure is not yet published. Run `citegraph build`, then export again.")


def _log(session: Session, format: str, namespace: str, operator: str | None, facts: int) -> Export:
    logged = Export(secrets.token_hex(6), format, namespace, operator or login_name(), session.now, facts)
    session.append_rows("exports", [asdict(logged)])
    return logged
