"""What a file holds beyond its episodes, which is all that is worth keeping of it."""

from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from pathlib import Path
from typing import NamedTuple, cast

from citegraph.core.config.mapping import ReadingConfig
from citegraph.core.errors import CitegraphError
from citegraph.read import mime
from citegraph.read.file import File
from citegraph.read.formats import format_of
from citegraph.read.guard import as_errors
from citegraph.read.mail import attached_parts
from citegraph.read.mail_words import REPLY
from citegraph.read.quoting import split_body
from citegraph.read.tables import mappings_for_name

_VERBATIM = ("episodes.", "document.read_text", "captions.")
_PLAIN_TABLES = ("delimited.", "parquet.", "json_records.")


class Attachment(NamedTuple):
    name: str
    content: bytes
    place: str
    message_place: str


def has_leftovers(path: Path, settings: ReadingConfig, *, has_skipped: bool) -> bool:
    """Those of a group's chat are not worth the risk: notices, links, and previews of other people's messages."""
    file = File(path, settings)
    reader = format_of(file).reader
    if reader.startswith(_PLAIN_TABLES):
        return has_skipped or any(mapping.content for mapping in mappings_for_name(file))
    return not reader.startswith((*_VERBATIM, "slack.", "whatsapp.", "zoom.", "chat_exports."))


def attachments_of(mail: bytes, place: str) -> list[Attachment]:
    """Also those of the mail that is attached to it. Empty for a mail that can't be read."""
    with suppress(CitegraphError), as_errors("mail"):
        return list(_attachments(_parse(mail), place))
    return []


def unquoted(mail: bytes) -> bytes | None:
    """The mail without the history that it quotes. None if that leaves no words and no attachment."""
    with suppress(CitegraphError), as_errors("mail"):
        message = _parse(mail)
        parts = list(mime.parts(message))
        subject = mime.words(mime.header(message, "subject"))
        body = split_body("\n\n".join(mime.body_text(part) for part in parts if mime.is_body(part)), subject)
        is_reply = REPLY.match(subject)
        if (is_reply or body.quotes) and not body.own.strip() and all(map(mime.is_body, parts)):
            return None
        if body.quotes:
            for number, part in enumerate(filter(mime.is_body, _own_parts(message))):
                del part["Content-Type"], part["Content-Transfer-Encoding"]
                part.set_payload("" if number else body.own, "utf-8")
            if is_reply:
                message.replace_header("Subject", "Re:")
            return message.as_bytes(unixfrom=bool(message.get_unixfrom())) + b"\n"
    return mail


def _parse(mail: bytes) -> Message:
    return mime.parse(mail.removeprefix(b"\xef\xbb\xbf").lstrip())


def _own_parts(message: Message) -> Iterator[Message]:
    """With every alternative, and without the parts of an attached mail."""
    if message.get_content_maintype() != "multipart":
        yield message
        return
    for part in cast(list[Message], message.get_payload()):
        yield from _own_parts(part)


def _attachments(message: Message, place: str) -> Iterator[Attachment]:
    for part, name, label in attached_parts(list(mime.parts(message))):
        if part.get_content_type() == "message/rfc822":
            with suppress(CitegraphError):
                yield from _attachments(cast(Message, part.get_payload(0)), f"{place}, {label}")
        elif content := mime.payload(part):
            yield Attachment(name, content, f"{place}, {label}", place)
