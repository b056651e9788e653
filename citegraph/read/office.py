"""Checks on the zip container of an office file, made before anything in it is unpacked."""

from zipfile import ZipFile

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.file import File

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
"""It repeats a text box or a shape for older programs."""


def check_container(file: File, most_xml: int) -> None:
    limits.refuse_over(file.size, limits.OFFICE, "the file")
    if file.head().startswith(COMPOUND_FILE):
        raise CitegraphError("encrypted, or in Office's format of before 2007; save a copy without a password")
    with file.open() as stream, ZipFile(stream) as archive:
        # zipfile never gives more of a member than its declared size.
        members = archive.infolist()
    xml = sum(member.file_size for member in members if "/media/" not in member.filename)
    limits.refuse_over(xml, most_xml, "unpacked, it")
    limits.refuse_over(sum(member.file_size for member in members), most_xml + limits.OFFICE, "unpacked, it")
