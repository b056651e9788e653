"""Mail: an episode for what the sender wrote, and one for each forwarded message and attachment."""

import mimetypes
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from email.message import Message
from functools import partial
from pathlib import Path
from typing import cast

from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode, Participant
from citegraph.read import limits, mime
from citegraph.read.discarded_mail import discarded_as
from citegraph.read.file import File, storable
from citegraph.read.formats import BY_SUFFIX, format_of
from citegraph.read.guard import guarded
from citegraph.read.interface import Problem, Reading, Skipped
from citegraph.read.mail_words import FORWARD, REPLY
from citegraph.read.office import COMPOUND_FILE
from citegraph.read.quoting import RECIPIENT_FIELDS, Quote, split_body

_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
# A line of prose may start with "From " too, so the time of day is required. A garbled address has spaces.
_SEPARATOR = re.compile(rb"From (\S* .{0,60}\d\d:\d\d.{0,40}|.{0,200} \w{3} \w{3} [ \d]\d [\d:]{8} \d{4}|-?)\s*")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)


def read_mail(file: File) -> Iterator[Reading]:
    return _read(mime.parse(mail_bytes(file)), "message 1", file)


def is_outlook(file: File) -> bool:
    """Other programs give the suffix .msg to ordinary mail."""
    return file.head().startswith(COMPOUND_FILE)


def mail_bytes(file: File) -> bytes:
    limits.refuse_over(file.size, limits.MESSAGE, "the mail")
    if is_outlook(file):
        from citegraph.read.outlook import as_mime

        with file.open() as stream:
            return as_mime(stream.read())
    data = bytearray()
    for line in _lines(file):
        data += line
    return bytes(data).lstrip()


def read_mailbox(file: File) -> Iterator[Reading]:
    def read_one(data: bytearray, place: str) -> Iterator[Reading]:
        limits.refuse_over(len(data), limits.MESSAGE, "the mail")
        yield from _read(mime.parse(_ESCAPED_FROM.sub(rb"\1", data)), place, file)

    for number, data in enumerate(_messages(file), 1):
        place = f"message {number}"
        yield from guarded(read_one(data, place), "mail", place)


def _lines(file: File) -> Iterator[bytes]:
    """Each part of a mail declares its own encoding, unless an editor has saved the whole again."""
    head = file.head()
    if head.startswith(b"\xef\xbb\xbf") or b"\0" in head[:4] or (b"\r" in head and b"\n" not in head):
        yield from (storable(line).encode() for line in file.lines())
        return
    with file.open() as stream:
        yield from iter(partial(stream.readline, limits.MB), b"")


def _messages(file: File) -> Iterator[bytearray]:
    """Split here, as the standard library's mailbox opens a file for writing and splits at any "From "."""
    data = None
    for line in _lines(file):
        if is_separator(line):
            if data is not None:
                yield data
            data = bytearray()
        elif data is None and line.strip():
            raise CitegraphError('not really a mailbox: it does not start with a "From " line')
        elif data is not None and len(data) <= limits.MESSAGE:
            data += line
    if data is not None:
        yield data


def _read(message: Message, place: str, file: File) -> Iterator[Reading]:
    if file.depth > limits.ATTACHED_DEPTH:
        raise CitegraphError(f"mail within mail, deeper than the limit of {limits.ATTACHED_DEPTH} levels")
    if kind := discarded_as(message, file.path):
        file.left_out[kind] += 1
        return
    parts = list(mime.parts(message))
    text = "\n\n".join(mime.body_text(part) for part in parts if mime.is_body(part))
    limits.refuse_over(len(text), limits.RECORD, "its text")
    limits.refuse_lines(text.count("\n"))
    subject = mime.words(mime.header(message, "subject"))
    body = split_body(text, subject)
    key = mime.header(message, "message-id").strip("<> ") or None
    earlier = _MESSAGE_ID.findall(mime.header(message, "references") + mime.header(message, "in-reply-to"))
    # A list's archive takes "Re:" off, and each language has its own.
    is_taken_over = subject.startswith("[") or any(subject.endswith(f": {each.subject}") for each in body.quotes)
    if earlier and is_taken_over and not FORWARD.match(subject):
        subject = f"Re: {subject}"
    speaker, speaker_id = mime.sender(mime.header(message, "from"))
    recipients = _recipients({role: ";".join(mime.headers(message, role)) for role in RECIPIENT_FIELDS})
    envelope = Episode(
        content="-",
        id=key,
        occurred_at=mime.sent_at(mime.header(message, "date"), file.settings.date_order),
        participants=recipients or None,
        thread=earlier[0] if earlier else key,
        place=place,
    )
    if content := _content(subject, body.own):
        yield envelope.model_copy(update={"content": content, "speaker": speaker, "speaker_id": speaker_id})
    file.left_out["mails with no words of their own"] += not content

    # A reply's history is dropped: kept, it would outlive the erasure of the mail that it quotes.
    is_reply = bool(REPLY.match(subject) if subject else earlier)
    # Under a changed subject, only a quotation with headers of its own may be a forward.
    may_reply = bool(earlier) and not FORWARD.match(subject)
    kept = [quote for quote in body.quotes if quote.is_forward or not (is_reply or (may_reply and not quote.subject))]
    file.left_out["quotations of earlier mail in replies"] += len(body.quotes) > len(kept)
    for number, episode in enumerate(_forwarded(kept, recipients, file), 1):
        yield _within(envelope, episode, f"forwarded {number}")

    # What is attached to a forward came with the message that it forwards.
    if (carrier := _first_sent(kept, subject)) and carrier.author:
        envelope.participants = _party_to(carrier, recipients)
    else:
        envelope.participants = _party_to(Quote(author=mime.header(message, "from")), recipients)
    for part, name, label in attached_parts(parts):
        yield from _attachment(part, name, label, envelope, replace(file, depth=file.depth + 1))


def attached_parts(parts: list[Message]) -> Iterator[tuple[Message, str, str]]:
    """Each with its file name, and its place within the mail."""
    names: Counter[str] = Counter()
    for part in parts:
        if not mime.is_body(part):
            name = _file_name(part)
            names[name] += 1
            yield part, name, f'attachment "{name}"' + (f" {names[name]}" if names[name] > 1 else "")


def is_separator(line: bytes) -> bool:
    return line.startswith(b"From ") and bool(_SEPARATOR.fullmatch(line))


def _content(subject: str, own: str) -> str:
    """A subject after "Re:" or "Fwd:" is someone else's words."""
    is_own = subject and not (REPLY.match(subject) or FORWARD.match(subject))
    return storable(f"Subject: {subject}\n\n{own}".strip() if is_own else own)


def _recipients(lines: dict[str, str]) -> list[Participant]:
    return [each for role, line in lines.items() for each in mime.participants(role, line)]


def _party_to(quote: Quote, recipients: list[Participant]) -> list[Participant] | None:
    """Its author, and those whom its own headers say it went to, else the recipients of the mail around it."""
    return mime.participants("owner", quote.author)[:1] + (_recipients(quote.recipients) or recipients) or None


def _first_sent(quotes: list[Quote], subject: str) -> Quote | None:
    """The message that a forward, or a forward of a forward, passes on."""
    found = None
    for _ in range(limits.FORWARDED_DEPTH):
        if not (quote := next((each for each in quotes if each.is_forward or FORWARD.match(subject)), None)):
            break
        found, subject = quote, quote.subject
        quotes = [] if REPLY.match(subject) else split_body(quote.text, subject).quotes
    return found


def _forwarded(quotes: list[Quote], recipients: list[Participant], file: File) -> Iterator[Episode]:
    """Each under its own author and date. It never takes the forward's date, which would make old news new."""
    waiting = [(quote, 1) for quote in reversed(quotes)]
    while waiting:
        quote, depth = waiting.pop()
        body = split_body(quote.text, quote.subject)
        speaker, speaker_id = mime.sender(quote.author)
        if depth > limits.FORWARDED_DEPTH:
            body.own, body.quotes, speaker, speaker_id = quote.text, [], None, None
        if content := _content(quote.subject, body.own).strip():
            time = mime.sent_at(quote.date, file.settings.date_order)
            party = _party_to(quote, recipients) if speaker else recipients or None
            yield Episode(content=content, speaker=speaker, speaker_id=speaker_id, participants=party, occurred_at=time)
        waiting += [(inner, depth + 1) for inner in reversed(body.quotes)]


def _file_name(part: Message) -> str:
    name = " ".join(storable(mime.words(part.get_filename() or "")).replace("\0", "").split()) or "unnamed"
    return name if Path(name).suffix else name + (mimetypes.guess_extension(part.get_content_type()) or "")


def _attachment(part: Message, name: str, label: str, envelope: Episode, file: File) -> Iterator[Reading]:
    place = f"{envelope.place}, {label}"
    if part.get_content_type() == "message/rfc822":
        yield from guarded(_read(cast(Message, part.get_payload(0)), place, file), "mail", place)
        return
    # JSON is not among these formats: a stranger's attachment must not choose its own source, tags or triples.
    if Path(name).suffix.lower() not in BY_SUFFIX:
        yield Skipped(f"an attachment of type {part.get_content_type()}", place)
        return
    attached = replace(file, path=Path(name), attached=mime.payload(part), left_out=Counter())
    format, repeats = format_of(attached), Counter[str]()
    for reading in guarded(format.read(attached), format.name) if attached.size else [Skipped("empty")]:
        if isinstance(reading, Problem | Skipped):
            yield replace(reading, place=", ".join(filter(None, (place, reading.place))))
        else:
            reading.occurred_at = reading.occurred_at or envelope.occurred_at
            reading.participants = reading.participants or envelope.participants
            # The place becomes the id, and two turns of a transcript may start within one second.
            within = ", ".join(filter(None, (label, reading.place)))
            repeats[within] += 1
            yield _within(envelope, reading, within + (f" ({repeats[within]})" if repeats[within] > 1 else ""))


def _within(envelope: Episode, episode: Episode, label: str) -> Episode:
    episode.id = episode.id or (envelope.id and f"{envelope.id}/{label}")
    episode.thread = episode.thread or envelope.thread
    episode.place = f"{envelope.place}, {label}"
    return episode
