"""The headers and parts of one mail, as text."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parseaddr, parsedate_to_datetime
from typing import cast

from citegraph.core.dates import DateOrder, parse_time
from citegraph.core.errors import CitegraphError
from citegraph.core.records import Participant
from citegraph.read import limits
from citegraph.read.decoding import decode, trusted_encoding
from citegraph.read.file import storable, unix_lines
from citegraph.read.omissions import STRUCK, as_meant

_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[bq]\?[^?]*\?=(?: =\?[^?\s]+\?[bq]\?[^?]*\?=)*", re.IGNORECASE)
_ADDRESS = re.compile(r"[\w.+'=-]{1,64}@[\w.-]+\w")
# Archives spell an address out, which can be undone, or blot out its letters, which makes strangers' addresses alike.
_SPELT_OUT = re.compile(r"(?:^|(?<=<))([\w.+'=-]{1,64}) at ([\w-]+(?:\.[\w-]+)+)(?=>| \(|$)")
_GARBLED = re.compile(r"[|…]|\.\.|\w\*+[\w@]|(?<!\S)@|@[\w.-]*@|@x{3,}\b")
_NAME_IN_COMMENT = re.compile(r"([^<\[(]*@[^<\[(]*) \((.*)\)")
# Lists and services send for many people from one address, which would join them all.
_SHARED_SENDER = re.compile(r"\bvia\b|no.?reply|not.?reply|notifications?@|mailer-daemon", re.IGNORECASE)
# A comma ends a recipient only after an address, since "Lee, Ann" often comes unquoted.
_RECIPIENT = re.compile(r'(?:"[^"]*"|[^";@])*(?:@(?:\([^()]*\)|[^,;])*)?')
_GROUP_NAME = re.compile(r'^[^"<\[@:]*:')
_MAY_STRIKE = re.compile(r"<(?:s|strike|del)[\s>]|line-through", re.IGNORECASE)
_LONGEST_HEADER = 10_000


class _Policy(Compat32):
    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        """Parsing a header takes quadratic time, and with a space after "base64" a part would go undecoded."""
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_LONGEST_HEADER].strip()


def parse(data: bytes) -> Message:
    limits.refuse_lines(data.count(b"\n"))
    message = message_from_bytes(data, policy=_Policy())
    if not any(name in message for name in ("From", "Date", "Subject", "Message-ID")):
        raise CitegraphError("not really mail: it has no From, Date or Subject")
    return message


def header(message: Message, name: str) -> str:
    return next(headers(message, name), "")


def headers(message: Message, name: str) -> Iterator[str]:
    for raw in (value for key, value in message.raw_items() if key.lower() == name):
        yield " ".join((raw if raw.isascii() else decode(raw.encode("utf-8", "surrogateescape"))).split())


def words(text: str) -> str:
    """A header with its =?charset?...?= words decoded."""
    return _ENCODED_WORDS.sub(_decoded, text)


def _decoded(encoded: re.Match[str]) -> str:
    try:
        return "".join(decode(data, trusted_encoding(charset)) for data, charset in decode_header(encoded[0]))
    except HeaderParseError:
        return encoded[0]


def sender(text: str) -> tuple[str | None, dict[str, str] | None]:
    """The speaker and their identifier, from a From line as any mail program writes it."""
    text = _SPELT_OUT.sub(r"\1@\2", text)
    commented = _NAME_IN_COMMENT.fullmatch(text)
    written = commented[1] if commented else re.split(r"[<\[]", text)[-1]
    if "@" in written and _GARBLED.search(written):
        name = commented[2] if commented else text.removesuffix(written)[:-1]
        return words(name).strip("\"' ").partition(" via ")[0] or None, None
    addresses = _ADDRESS.findall(text)
    address = addresses[-1].lower().strip("'") if addresses else None
    name = re.split(r"[<\[]", text)[0] if re.search(r"[<\[]", text) or not address else parseaddr(text)[0]
    name = words(name).replace("\\", "").strip("\"'* ")
    if _SHARED_SENDER.search(f"{name} {address}"):
        return name.partition(" via ")[0].strip("'") or address, None
    return name or address, {"has_email": address} if address else None


def participants(role: str, text: str) -> list[Participant]:
    """The people of a To, Cc or From line."""
    entries = (_GROUP_NAME.sub("", entry).strip(", ") for entry in _RECIPIENT.findall(storable(text)))
    people = [(storable(name).strip(), ids) for name, ids in map(sender, filter(None, entries)) if name]
    return [Participant.model_validate({"role": role, "name": name, "ids": ids}) for name, ids in people if name]


def sent_at(text: str, order: DateOrder | None) -> datetime | None:
    """From a Date header, or from a forward's "Monday, March 2, 2026 at 9:15 PM". None if it cannot be told."""
    # The header parser would read "9:15 PM" as morning, so it goes last.
    with suppress(ValueError):
        return parse_time(re.sub(r"\(.*\)|(?<=\d),(?= (at )?\d+:)", "", text), order)
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(text)
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def parts(message: Message) -> Iterator[Message]:
    """The parts that a mail program would show or offer, with one version of each alternative."""
    kind = message.get_content_type()
    if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise CitegraphError("encrypted, or wrapped by S/MIME; save it as plain mail")
    if any(type(defect).__name__.endswith("BoundaryNotFoundDefect") for defect in message.defects):
        raise CitegraphError("truncated: the end of a part is missing")
    if not (kind.startswith("multipart/") and message.is_multipart()):
        yield message
        return
    inner = cast(list[Message], message.get_payload())
    leaves = [leaf for part in inner for leaf in parts(part)]
    if kind == "multipart/alternative":
        has_plain = any(leaf.get_content_type() == "text/plain" and payload(leaf).strip() for leaf in leaves)
        # The plain version has struck words as if they stood.
        pages = (_text(leaf) for leaf in leaves if is_body(leaf) and leaf.get_content_type() == "text/html")
        unwanted = "text/html" if has_plain and not any(map(has_struck_text, pages)) else "text/plain"
        leaves = [leaf for leaf in leaves if not (is_body(leaf) and leaf.get_content_type() == unwanted)]
    yield from leaves


def is_body(part: Message) -> bool:
    is_attached = part.get_filename() or part.get_content_disposition() == "attachment"
    return part.get_content_type() in ("text/plain", "text/html") and not is_attached


def payload(part: Message) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def body_text(part: Message, render: Callable[[str], str] = as_meant) -> str:
    text = _text(part)
    if text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
        raise CitegraphError("encrypted; save it as plain mail")
    if part.get_content_type() == "text/html":
        text = render(_marked(text))
    elif str(part.get_param("format")).lower() == "flowed":
        text = "\n".join(_unflowed(text, deletes_space=str(part.get_param("delsp")).lower() == "yes"))
    return storable(text)


def has_struck_text(html: str) -> bool:
    return bool(_MAY_STRIKE.search(html)) and STRUCK in _marked(html)


def _text(part: Message) -> str:
    return unix_lines(decode(payload(part), trusted_encoding(part.get_content_charset())))


def _marked(html: str) -> str:
    from citegraph.read.webpage import mail_text

    return mail_text(html)


def _unflowed(text: str, deletes_space: bool) -> Iterator[str]:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted to the same depth."""
    pieces, open_marks = list[str](), ""
    for line in text.split("\n"):
        words = line.lstrip(">")
        marks = line[: len(line) - len(words)]
        # A line's first space is padding. Before ">" it stays, or the line would read as quoted.
        words = words if words.startswith(" >") and not marks else words.removeprefix(" ")
        if pieces and (marks != open_marks or words in ("", "-- ")):
            yield "".join(pieces)
            pieces = []
        flows = words.endswith(" ") and words != "-- "
        pieces += "" if pieces or not marks else f"{marks} ", words[:-1] if flows and deletes_space else words
        open_marks = marks
        if not flows:
            yield "".join(pieces)
            pieces = []
    if pieces:
        yield "".join(pieces)
