"""A ZIP file as the folder that it holds. Its lists of contents are checked before anything is unpacked."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePath
from stat import S_ISLNK
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipFile, ZipInfo

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.guard import as_errors

_KIND = "a ZIP file"
_ADVICE = "unpack it yourself, and give the folder"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_METHODS = (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA)
_SYSTEMS_OWN = re.compile(r"__macosx|\.ds_store|\._.*|thumbs\.db|desktop\.ini", re.IGNORECASE)


def is_archive(path: PurePath) -> bool:
    """By its name: an Office file is a ZIP too, and is a document."""
    return path.suffix.lower() == ".zip"


def is_encrypted(member: ZipInfo) -> bool:
    return bool(member.flag_bits & _ENCRYPTED)


def most_unpacked(packed_bytes: int) -> int:
    return min(limits.UNPACKED_ZIP, max(limits.SMALL_ZIP, limits.ZIP_RATIO * packed_bytes))


def unpacked_size(path: Path) -> int:
    """Raises CitegraphError if it is broken, encrypted or past a limit."""
    with as_errors(_KIND), ZipFile(path) as archive:
        walk = _Walk(path)
        return sum(member.file_size for _, _, member in walk.files(archive, PurePath()))


def unpack(path: Path, folder: Path) -> list[Path]:
    """The files, in the order of their names. Raises as `unpacked_size` does, and then leaves none."""
    unpacked_size(path)
    written = []
    try:
        with as_errors(_KIND), ZipFile(path) as archive:
            for name, holder, member in _Walk(path).files(archive, PurePath()):
                written.append(_free_path(folder / name))
                with holder.open(member) as packed, written[-1].open("xb") as target:
                    shutil.copyfileobj(packed, target)
    except CitegraphError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return sorted(written)


class _Walk:
    """The limits are on a ZIP together with those in it. `zipfile` gives no more of a member than its declared size."""

    def __init__(self, path: Path) -> None:
        self._most_bytes = most_unpacked(path.stat().st_size)
        self._bytes = self._count = 0

    def files(self, archive: ZipFile, within: PurePath, depth: int = 1) -> Iterator[tuple[PurePath, ZipFile, ZipInfo]]:
        # In the order in which they are stored, since going back in an inner ZIP means unpacking it again.
        members = sorted(archive.infolist(), key=lambda member: member.header_offset)
        self._admit(members, depth)
        for member in members:
            name = _safe_name(member)
            is_file = not member.filename.endswith(("/", "\\")) and not S_ISLNK(member.external_attr >> 16)
            if not is_file or any(map(_SYSTEMS_OWN.fullmatch, name.parts)):
                continue
            if is_archive(name):
                with as_errors(f"{_KIND}: {within / name}"), archive.open(member) as packed, ZipFile(packed) as inner:
                    yield from self.files(inner, within / name, depth + 1)
            else:
                yield within / name, archive, member

    def _admit(self, members: list[ZipInfo], depth: int) -> None:
        self._count += len(members)
        self._bytes += sum(member.file_size for member in members)
        if any(map(is_encrypted, members)):
            raise CitegraphError(f"encrypted; {_ADVICE}")
        if any(member.compress_type not in _METHODS for member in members):
            raise CitegraphError(f"compressed by a method that is not read, such as Deflate64; {_ADVICE}")
        if depth > limits.ZIP_DEPTH:
            raise CitegraphError(f"ZIP within ZIP, deeper than the limit of {limits.ZIP_DEPTH} levels; {_ADVICE}")
        if self._count > limits.ZIP_ENTRIES:
            raise CitegraphError(f"over the limit of {limits.ZIP_ENTRIES:,} files and folders; {_ADVICE}")
        if self._bytes > self._most_bytes:
            most = f"{self._most_bytes // limits.MB:,} MB"
            raise CitegraphError(f"unpacked, it is over the limit of {most} for a ZIP of its size; {_ADVICE}")


def _safe_name(member: ZipInfo) -> PurePath:
    """It stays within the folder, whatever it says."""
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so.
            name = name.encode("cp437").decode()
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..") and not PurePath(part).drive]
    return PurePath(*parts or ["unnamed"])


def _free_path(wanted: Path) -> Path:
    """A ZIP may have one name twice."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    paths = (wanted if n == 1 else wanted.with_name(f"{wanted.stem}-{n}{wanted.suffix}") for n in count(1))
    return next(path for path in paths if not path.exists())
