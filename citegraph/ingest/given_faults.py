"""A note in `rejected/` of each file given by path that could not be read whole, so that `check` knows of it.

The note says where the file is, and holds nothing of its content.
"""

import json

from citegraph.core.records import DEFAULT
from citegraph.ingest.staging import StagedFile
from citegraph.ingest.unpacking import Unpacked
from citegraph.store import Session
from citegraph.store.files import write_atomically
from citegraph.store.rejected import REASON_SUFFIX, rejected_files


def note_given_faults(session: Session, files: list[StagedFile], archives: list[Unpacked]) -> None:
    """A note goes once its file has been mended or is gone. A ZIP file has one note for all that it holds."""
    given = [file for file in files if not file.arrival.in_inbox]
    read = {file.arrival.given_path for file in given} | {archive.arrival.path for archive in archives}
    faulty = {file.arrival.given_path: file for file in given if file.problems}
    current = {file.file_id for file in faulty.values()}
    for note in rejected_files(session.folder):
        if note.given and note.path.name not in current and (note.given.path in read or not note.given.path.exists()):
            note.reason_path.unlink()
    for file in faulty.values():
        arrival = file.arrival
        folder = session.folder.rejected / (arrival.source if arrival.source.isidentifier() else DEFAULT)
        folder.mkdir(exist_ok=True)
        reason = {
            "rejected_at": session.now.isoformat(),
            "file_id": None,
            "reasons": ["it was given by path, and could not be read whole"],
            "given": [str(arrival.given_path), arrival.source, arrival.options.namespace, arrival.options.about],
        }
        write_atomically(folder / (file.file_id + REASON_SUFFIX), json.dumps(reason).encode(), session.folder.scratch)
