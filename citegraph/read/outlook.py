"""Outlook's .msg, written out as ordinary mail, so that it is read, kept and erased like any other."""

import hashlib
import re
from base64 import encodebytes
from collections.abc import Iterator
from email import message_from_bytes
from email.header import Header
from email.message import Message
from email.mime.base import MIMEBase
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.parser import HeaderParser
from email.utils import format_datetime
from io import BytesIO

from compressed_rtf import decompress  # type: ignore[import-untyped]
from olefile import OleFileIO  # type: ignore[import-untyped]
from oxmsg.domain import constants as tags
from oxmsg.properties import Properties
from oxmsg.storage import Storage, Stream

from citegraph.core.errors import CitegraphError
from citegraph.read import limits, mime
from citegraph.read.decoding import decode, trusted_encoding
from citegraph.read.guard import silence
from citegraph.read.omissions import STRUCK, as_meant
from citegraph.read.richtext import marked_text

# The lengths of a property, and of what precedes the first, by [MS-OXMSG] 2.4.
_PROPERTY, _OF_MESSAGE, _OF_PART = 16, 32, 8
_MAIL_CLASSES = ("ipm.note", "ipm.post", "ipm.schedule.meeting", "report.")
_UNSENT = 0x8
_EMBEDDED_MESSAGE = 5
_ROLES = {1: "To", 2: "Cc", 3: "Bcc"}
_SENT_REPRESENTING_SMTP_ADDRESS = 0x5D02
_AUTHORS = (
    (tags.PID_SENT_REPRESENTING_NAME, _SENT_REPRESENTING_SMTP_ADDRESS, tags.PID_SENT_REPRESENTING_EMAIL_ADDRESS),
    (tags.PID_SENDER_NAME, tags.PID_SENDER_SMTP_ADDRESS, tags.PID_SENDER_EMAIL_ADDRESS),
)
_RECIPIENT = (tags.PID_DISPLAY_NAME, tags.PID_SMTP_ADDRESS, tags.PID_EMAIL_ADDRESS)
_IDS = {
    "Message-ID": tags.PID_INTERNET_MESSAGE_ID,
    "In-Reply-To": tags.PID_IN_REPLY_TO_ID,
    "References": tags.PID_INTERNET_REFERENCES,
}


def as_mime(data: bytes) -> bytes:
    """The same bytes each time, since kept files are known by their digests."""
    silence("olefile")
    with OleFileIO(BytesIO(data)) as container:
        if not container.exists("__properties_version1.0"):
            raise CitegraphError("an Office file, and not really mail")
        # Streams may share their sectors, and so add up to more than the file.
        limits.refuse_over(sum(map(container.get_size, container.listdir())), limits.MESSAGE, "the mail")
        storage = Storage.from_ole(container)
        if any(len(stream.bytes_) < container.get_size(stream.path) for stream in _streams(storage)):
            raise CitegraphError("truncated: the end of a part is missing")
    kind = _text(Properties(storage, _OF_MESSAGE), tags.PID_MESSAGE_CLASS).lower()
    if kind and not kind.startswith(_MAIL_CLASSES):
        raise CitegraphError("an Outlook contact, task or appointment, and not mail; export it as .csv")
    return _message(storage, hashlib.sha256(data).hexdigest()[:32]).as_bytes()


def _streams(storage: Storage) -> Iterator[Stream]:
    yield from storage.streams
    for inner in storage.storages:
        yield from _streams(inner)


def _message(storage: Storage, boundary: str) -> Message:
    # An embedded message's preamble is shorter by half a property, though not every program makes it so.
    properties = Properties(storage, _OF_MESSAGE - len(storage.properties_stream_bytes) % _PROPERTY)
    message = MIMEMultipart(boundary=f"{boundary}-{storage.path.count('/')}-")
    for name, value in _headers(storage, properties).items():
        if value := " ".join(value.split()):
            message[name] = value if value.isascii() else Header(value, "utf-8").encode()
    for part in (*_bodies(properties), *_attachments(storage, boundary)):
        message.attach(part)
    return message


def _headers(storage: Storage, properties: Properties) -> dict[str, str]:
    """Only mail that came over the internet has headers of its own."""
    sent = properties.date_prop_value(tags.PID_CLIENT_SUBMIT_TIME) or properties.date_prop_value(
        tags.PID_MESSAGE_DELIVERY_TIME
    )
    authors = [_person(properties, *author) for author in _AUTHORS]
    recipients = [Properties(each, _OF_PART) for each in storage.iter_recipient_storages()]
    headers = {name: _text(properties, tag) for name, tag in _IDS.items()}
    headers |= {"From": _author(authors), "Date": format_datetime(sent) if sent else ""}
    for number, role in _ROLES.items():
        people = (each for each in recipients if (each.int_prop_value(tags.PID_RECIPIENT_TYPE) or 1) & 3 == number)
        headers[role] = "; ".join(_line(*_person(each, *_RECIPIENT)) for each in people)
    # Exchange puts a line of its own above them.
    received = _text(properties, tags.PID_TRANSPORT_MESSAGE_HEADERS).removeprefix(
        "Microsoft Mail Internet Headers Version 2.0"
    )
    own = HeaderParser().parsestr(received.lstrip())
    headers = {name: str(own[name] or value) for name, value in headers.items()}
    # Converters leave this flag on mail that was received.
    is_draft = (properties.int_prop_value(tags.PID_MESSAGE_FLAGS) or 0) & _UNSENT and not received
    return headers | {"Subject": _text(properties, tags.PID_SUBJECT), "X-Unsent": "1" if is_draft else ""}


def _person(properties: Properties, name: int, *addresses: int) -> tuple[str, str]:
    """Within Exchange an address is a path in its directory, which is no `has_email`."""
    found = (_text(properties, tag) for tag in addresses)
    return _text(properties, name), next((each for each in found if "@" in each and not each.startswith("/")), "")


def _author(authors: list[tuple[str, str]]) -> str:
    """On whose behalf it was sent. A delegate's address is not theirs."""
    name = next((name for name, _ in authors if name), "")
    return _line(name, next((address for each, address in authors if address and each in (name, "")), ""))


def _line(name: str, address: str) -> str:
    name = name.replace('"', "").strip("'")
    shown = f'"{name}"' if name.isascii() else Header(name, "utf-8").encode()
    return f"{shown} <{address}>" if name and address else address or (name and shown)


def _bodies(properties: Properties) -> Iterator[Message]:
    """Plain text shows no strokes, so the formatted body is taken if it has any, or stands alone."""
    plain, html = _text(properties, tags.PID_BODY), _text(properties, tags.PID_BODY_HTML)
    if data := properties.binary_prop_value(tags.PID_HTML):
        html = decode(data, trusted_encoding(properties.body_encoding))
    if html and (not plain.strip() or mime.has_struck_text(html)):
        yield MIMEText(html, "html", "utf-8")
        return
    if not html and (data := properties.binary_prop_value(tags.PID_RTF_COMPRESSED)):
        rich = marked_text(decompress(data))
        plain = as_meant(rich) if STRUCK in rich or not plain.strip() else plain
    yield MIMEText(plain, "plain", "utf-8")


def _attachments(storage: Storage, boundary: str) -> Iterator[Message]:
    for attachment in storage.iter_attachment_storages():
        properties = Properties(attachment, _OF_PART)
        if properties.int_prop_value(tags.PID_ATTACH_METHOD) == _EMBEDDED_MESSAGE:
            yield MIMEMessage(_message(attachment.storages[0], boundary))
            continue
        data = properties.binary_prop_value(tags.PID_ATTACH_DATA_BINARY) or b""
        kind = _text(properties, tags.PID_ATTACH_MIME_TAG).lower()
        if kind == "multipart/signed":  # The whole of a signed mail is kept as one attachment.
            yield message_from_bytes(data)
            continue
        is_usable = re.fullmatch(r"(?!multipart|message)\w+/[\w.+-]+", kind, re.ASCII)
        part = MIMEBase(*(kind if is_usable else "application/octet-stream").split("/"))
        name = _text(properties, tags.PID_ATTACH_LONG_FILENAME) or _text(properties, tags.PID_ATTACH_FILENAME)
        part.add_header("Content-Disposition", "attachment", filename=" ".join(name.split()))
        part["Content-Transfer-Encoding"] = "base64"
        part.set_payload(encodebytes(data).decode())
        yield part


def _text(properties: Properties, tag: int) -> str:
    try:
        return (properties.str_prop_value(tag) or "").rstrip("\0")
    except UnicodeDecodeError as error:
        # In files from before Unicode, the stated code page is often that of the mail in transit.
        return decode(error.object).rstrip("\0")
