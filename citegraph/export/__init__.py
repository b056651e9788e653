"""Copies of a namespace in other formats. Erasure can't reach them, so each is logged for later receipts to name."""

import secrets
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from citegraph.core import database
from citegraph.core.errors import CitegraphError, unknown
from citegraph.core.login import login_name
from citegraph.erase.issuing import unfinished
from citegraph.export.contents import Export
from citegraph.export.markdown import write_markdown
from citegraph.export.prov import write_prov
from citegraph.export.target import claimed
from citegraph.query.lookup import find_namespace
from citegraph.query.reader import Reader
from citegraph.store import Store

__all__ = ["Export", "export"]

_WRITERS = {"prov": write_prov, "markdown": write_markdown}


def export(
    store: Store, format: str, target: Path, *, namespace: str | None = None, operator: str | None = None
) -> Export:
    """`target` is a new file for prov, and a new or empty folder for markdown.

    A failure while writing removes what was written. The export stays in the log, since it may have been read.
    """
    if format not in _WRITERS:
        raise unknown("format", format, _WRITERS)
    store.folder.require_store()
    with ExitStack() as stack:
        # Opened and logged under one lock, so an erasure is either out of this graph or will find this export.
        with store.session() as session:
            if unfinished(session):
                raise CitegraphError("An erasure is not yet published. Run `citegraph build`, then export again.")
            db = stack.enter_context(Reader(store.folder).cursor())
            namespace = find_namespace(db, namespace)
            path = stack.enter_context(claimed(target, store.folder, is_folder=format == "markdown"))
            facts = database.value(db, "SELECT count(*) FROM facts WHERE namespace = ?", [namespace])
            logged = Export(secrets.token_hex(6), format, namespace, operator or login_name(), session.now, facts)
            session.append_rows("exports", [asdict(logged)])
        _WRITERS[format](db, logged, path)
    return logged
