"""Which reader a file gets: by its suffix and, for JSON, by the shape of its records."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module
from itertools import islice
from typing import Any

from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode
from citegraph.read.decoding import decode
from citegraph.read.file import File, unix_lines
from citegraph.read.guard import counted
from citegraph.read.interface import Reading
from citegraph.read.json_records import LINE_SUFFIXES, Record, json_records
from citegraph.read.table import column_key, flatten
from citegraph.read.tables import mappings_for_name, read_tables
from citegraph.read.whatsapp import is_whatsapp
from citegraph.read.zoom import is_zoom

_RECORDS_SAMPLED = 5
# Many a table has a column of participants, so that key alone makes no episode.
_FIELDS = Episode.model_fields.keys() - {"participants"}
_OWN_KEYS = {"namespace", "occurred_at"}
_ROLES = ("user", "assistant", "system", "developer", "tool", "function", "human", "ai")
_MAILBOX_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*From .*\d\d:\d\d:\d\d.*\n(?:[\w-]+:.*\n(?:[ \t].*\n)*){2}")


@dataclass(frozen=True)
class Format:
    name: str
    reader: str
    """A function of this package, by name, so that its parser is imported only when needed."""
    is_document: bool = False
    is_table: bool = False
    """If so, the function gives tables and not readings."""
    pieces: str | None = None
    """How `pieces` takes such a file apart, if it can."""

    def load(self) -> Callable[[File], Iterator[Any]]:
        module, function = self.reader.split(".")
        reader: Callable[[File], Iterator[Any]] = getattr(import_module(f"citegraph.read.{module}"), function)
        return reader

    def read(self, file: File) -> Iterator[Reading]:
        yield from read_tables(file, self.load()) if self.is_table else self.load()(file)
        yield from counted(file.left_out)


BY_SUFFIX = {
    suffix: format
    for suffixes, format in {
        ".txt .text": Format("text", "document.read_text", is_document=True),
        ".md .markdown": Format("Markdown", "document.read_markdown", is_document=True),
        ".pdf": Format("PDF", "pdf.read_pdf", is_document=True),
        ".docx": Format("Word", "word.read_word", is_document=True),
        ".pptx": Format("PowerPoint", "slides.read_slides", is_document=True),
        ".odt": Format("OpenDocument text", "opendocument.read_opendocument", is_document=True),
        ".rtf": Format("RTF", "richtext.read_richtext", is_document=True),
        ".html .htm .xhtml": Format("HTML", "webpage.read_webpage", is_document=True),
        ".eml .msg": Format("mail", "mail.read_mail", pieces="mail"),
        ".mbox .mbx": Format("mailbox", "mail.read_mailbox", pieces="mailbox"),
        ".vtt": Format("WebVTT transcript", "captions.read_captions", pieces="cues"),
        ".srt": Format("SRT transcript", "captions.read_captions", pieces="cues"),
        ".csv .tsv": Format("CSV", "delimited.delimited_tables", is_table=True, pieces="rows"),
        ".xlsx .xlsm .xls": Format("Excel", "workbook.workbook_tables", is_table=True, pieces="workbook"),
        ".parquet": Format("Parquet", "parquet.parquet_tables", is_table=True, pieces="parquet"),
    }.items()
    for suffix in suffixes.split()
}
_JSON_SUFFIXES = (".json", *LINE_SUFFIXES)
JSON_TABLE = Format("JSON", "json_records.json_tables", is_table=True)
EPISODES = Format("episodes", "episodes.read_episodes")
FHIR = Format("FHIR", "fhir.read_fhir")
_CHATGPT = Format("ChatGPT export", "chatgpt.read_chatgpt")
_SLACK = Format("Slack export", "slack.read_slack")
_CONVERSATIONS = Format("chat", "chat.read_conversations")
CHAT_EXPORT = "chat_exports.read_chat_export"
_MESSAGES = Format("chat", "chat.read_messages")

_PICTURES, _RECORDINGS = ".png .jpg .jpeg .gif .tif .tiff .heic .webp .bmp", ".mp3 .m4a .wav .mp4 .mov .opus .ogg .aac"
CHAT_MEDIA = f"{_PICTURES} {_RECORDINGS} .vcf".split()
_ADVICE = {
    ".zip .gz .tgz .tar .bz2 .xz .zst .7z .rar": "an archive; unpack it first",
    _PICTURES: "a picture; if it is a scan, run OCR on it first",
    _RECORDINGS: "a recording; give its transcript, as .vtt or .srt",
    ".doc .pages": "not a format that is read; save it as .docx",
    ".ppt .odp .key": "not a format that is read; save it as .pptx",
    ".ods .xlsb .numbers": "not a format that is read; save it as .xlsx",
    ".pst .ost": "a whole Outlook mailbox; export its mail as .msg, .eml or .mbox",
}


def format_of(file: File) -> Format:
    # Mail programs name a mailbox "mbox", or after its folder.
    suffix = file.path.suffix.lower() or (".mbox" if file.head().startswith(b"From ") else "")
    if suffix in _JSON_SUFFIXES:
        return _json_format(file)
    if suffix in (".txt", ".text"):
        return _text_format(file)
    if suffix in BY_SUFFIX:
        return BY_SUFFIX[suffix]
    advice = next((advice for suffixes, advice in _ADVICE.items() if suffix in suffixes.split()), None)
    raise CitegraphError(advice or f"unknown format; these are read: {' '.join(sorted([*BY_SUFFIX, *_JSON_SUFFIXES]))}")


def _text_format(file: File) -> Format:
    """Mailman publishes each month's mailbox as a text file, and WhatsApp and Zoom export their chats as one."""
    if _MAILBOX_START.match(head := file.head()):
        return BY_SUFFIX[".mbox"]
    lines = unix_lines(decode(head, file.settings.encoding)).lstrip("\ufeff \n").split("\n")
    if is_zoom(lines):
        return Format("Zoom chat or captions", "zoom.read_zoom")
    if is_whatsapp(lines, file.path.name):
        return Format("WhatsApp export", "whatsapp.read_whatsapp")
    return BY_SUFFIX[".txt"]


def _json_format(file: File) -> Format:
    """The shape that most of the first records have, so that one bad record does not decide."""
    is_lines = file.path.suffix.lower() in LINE_SUFFIXES
    shapes: Counter[Format] = Counter()
    # Damage is for the reader to report, after the records before it.
    with suppress(CitegraphError):
        for record in islice(json_records(file), _RECORDS_SAMPLED):
            if isinstance(record, Record) and (shape := _shape(record.value, file)):
                shapes[shape] += 1
    # Among records of a known kind, one that looks foreign is a bad one.
    if len(shapes) > 1 and not mappings_for_name(file):
        del shapes[JSON_TABLE]
    return shapes.most_common(1)[0][0] if shapes else EPISODES if is_lines else JSON_TABLE


def _shape(value: Any, file: File) -> Format | None:
    if isinstance(value, list):
        return _CONVERSATIONS if value and _is_message(value[0]) else None
    if not isinstance(value, dict):
        return None
    if "resourceType" in value:
        return FHIR
    if isinstance(nodes := value.get("mapping"), dict) and any(_has(node, "message") for node in nodes.values()):
        return _CHATGPT
    if value.get("type") == "message" and "ts" in value:
        return _SLACK
    if isinstance(messages := value.get("messages"), list) and any(_has(one, "role") for one in messages):
        return (file.settings.chats and _exported_chat(value, file)) or _CONVERSATIONS
    if "content" in value and value.keys() <= (Episode.model_fields.keys() if _has_roles(value) else _FIELDS):
        return JSON_TABLE if any(one.file for one in mappings_for_name(file)) else EPISODES
    if _is_mapped(value, file):
        return JSON_TABLE
    if _is_message(value):
        return _MESSAGES
    if _is_faulty_episode(value):
        return EPISODES
    if chat := _exported_chat(value, file):
        return chat
    return JSON_TABLE if _is_foreign(value) else None


def _exported_chat(record: dict[str, Any], file: File) -> Format | None:
    if not any(isinstance(value, dict | list) for value in record.values()):
        return None
    from citegraph.read.chat_exports import mapping_of

    return Format(mapping.name, CHAT_EXPORT) if (mapping := mapping_of(record, file)) else None


def _has(value: Any, key: str) -> bool:
    return isinstance(value, dict) and key in value


def _has_roles(record: dict[str, Any]) -> bool:
    people = record.get("participants") or []
    return isinstance(people, list) and all(_has(one, "role") for one in people)


def _is_message(value: Any) -> bool:
    return _has(value, "content") and str(value.get("role")).lower() in _ROLES


def _is_mapped(record: dict[str, Any], file: File) -> bool:
    keys = {column_key(column) for column, _ in flatten(record)} if file.settings.tables else set()
    return any(one.file or keys & set(map(column_key, one.columns())) for one in mappings_for_name(file))


def _is_faulty_episode(record: dict[str, Any]) -> bool:
    """Read as a row of text, an episode with a misspelt key would lose its namespace and triples without a word."""
    if record.keys() & {"triples", "about_id", "speaker_id"}:
        return True
    return "content" in record and (bool(record.keys() & _OWN_KEYS) or all(map(_is_like_a_field, record)))


def _is_foreign(record: dict[str, Any]) -> bool:
    """Another system's record, and not an episode whose content is missing or misnamed."""
    unlike = sum(not _is_like_a_field(key) for key in record)
    return unlike > 1 and not record.keys() & {"content", *_OWN_KEYS}


def _is_like_a_field(key: str) -> bool:
    return bool(get_close_matches(key.lower(), _FIELDS, 1, 0.8))
