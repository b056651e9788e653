"""A note in `rejected/` of each file given by path that could not be read whole, so that `check` knows of it.

The note says where the file is, and holds nothing of its content.
"""

import json

from citegraph.core.records import DEFAULT
from citegraph.ingest.staging import StagedFile
from citegraph.store import Session
from citegraph.store.files import write_atomically
from citegraph.store.rejected import REASON_SUFFIX, rejected_files


def note_given_faults(session: Session, files: list[StagedFile]) -> None:
    """A note goes once its file has been mended or is gone."""
    given = [file for file in files if not file.arrival.in_inbox]
    mended = {file.arrival.path for file in given if not file.problems}
    for note in rejected_files(session.folder):
        if note.given and (note.given.path in mended or not note.given.path.exists()):
            note.reason_path.unlink()
    for file in (file for file in given if file.problems):
        arrival = file.arrival
        folder = session.folder.rejected / (arrival.source if arrival.source.isidentifier() else DEFAULT)
        folder.mkdir(exist_ok=True)
        reason = {
            "rejected_at": session.now.isoformat(),
            "file_id": None,
            "reasons": ["it was given by path, and could not be read whole"],
            "given": [str(arrival.path), arrival.source, arrival.options.namespace, arrival.options.about],
        }
        write_atomically(folder / (file.file_id + REASON_SUFFIX), json.dumps(reason).encode(), session.folder.scratch)
