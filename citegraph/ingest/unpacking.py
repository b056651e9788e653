"""A ZIP file arrives as its files. They lie in the scratch folder, which is emptied when the session ends."""

import os
import secrets
from dataclasses import dataclass, replace
from pathlib import Path

from citegraph.core.errors import CitegraphError
from citegraph.ingest.arrivals import Arrival
from citegraph.ingest.copying import version
from citegraph.ingest.report import IngestReport, Notice
from citegraph.read import Problem, Skipped, chat_media, is_litter
from citegraph.read.archives import is_archive, unpack

_HIDDEN = "hidden, or an unfinished download"
_MEDIA = "a chat's picture, recording or contact card"


@dataclass(frozen=True)
class Unpacked:
    arrival: Arrival
    version: tuple[int, int]
    files: list[Path]

    @property
    def is_cleared(self) -> bool:
        """Whether each of its files has been stored or set aside, and it has not been replaced meanwhile."""
        return version(self.arrival.path) == self.version and not any(path.exists() for path in self.files)


def with_archives_unpacked(
    arrivals: list[Arrival], scratch: Path, report: IngestReport
) -> tuple[list[Arrival], list[Unpacked]]:
    """One that is refused stays an arrival itself, with the cause, and none of it is read."""
    files, archives = [], []
    for arrival in arrivals:
        if not is_archive(arrival.path):
            files.append(arrival)
            continue
        # Readers take a channel's name, and a snapshot's date, from the folder.
        folder, seen = scratch / secrets.token_hex(8) / arrival.path.stem.lstrip("."), version(arrival.path)
        try:
            archive = Unpacked(arrival, seen, unpack(arrival.path, folder))
        except CitegraphError as error:
            files.append(replace(arrival, unread=Problem(str(error))))
            continue
        archives.append(archive)
        files += _members(archive, folder, report)
        if not archive.files:
            report.skipped.append(Notice(str(arrival.label), "holds no files"))
    return files, archives


def _members(archive: Unpacked, folder: Path, report: IngestReport) -> list[Arrival]:
    whole, members, media = archive.arrival, [], chat_media(archive.files)
    for path in archive.files:
        name = path.relative_to(folder)
        os.utime(path, ns=(archive.version[1],) * 2)  # A ZIP's own times have no zone, and are often made up.
        member = replace(whole, path=path, label=f"{whole.label}/{name}", in_archive=(whole.path, name))
        if not any(is_litter(Path(part)) for part in name.parts):
            members.append(replace(member, unread=Skipped(_MEDIA)) if path in media else member)
        elif whole.in_inbox:  # The ZIP will be deleted.
            members.append(replace(member, unread=Skipped(_HIDDEN)))
        else:
            report.litter.append(Notice(str(member.label), _HIDDEN))
    return members
