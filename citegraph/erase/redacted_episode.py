"""What an episode and its triples become under a set of cuts. Nothing here reads or writes the store.

A cut names a part of a record by a keyed digest, and holds no words. So the same cuts can wait for a hold's release,
and be made again in a later revision or a restored backup.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from citegraph.core.database import Row
from citegraph.core.records import DEFAULT, REDACTED
from citegraph.erase.redaction_spans import Support, located_words, merged, overlap, sentences_of
from citegraph.extract.spans import Span, Text

_PART_OF_A_MESSAGE = re.compile(r'(?=/(?:attachment "|forwarded |quoted$))')


class TextCut(NamedTuple):
    """The columns of the table `redactions` say what these are."""

    part: Literal["content", "sentence", "field", "triple"]
    digest: str
    cut_start: int = 0
    cut_end: int = 0


@dataclass
class StoredEpisode:
    row: Row
    triples: list[Row]
    store_key: str

    def digest(self, *values: object) -> str:
        text = json.dumps([self.row["record_id"], *values], sort_keys=True)
        return hashlib.sha256((self.store_key + text).encode()).hexdigest()

    def cuts_of_spans(self, spans: list[Span]) -> set[TextCut]:
        """Each span is recorded twice: in this content, and in its sentences, which an edited copy still has."""
        content, digest = self.row["content"], self.digest(self.row["content"])
        cuts = {TextCut("content", digest, *span) for span in spans}
        for start, end in ((each.start, each.end) for each in sentences_of(content)):
            cuts |= {
                TextCut("sentence", self.digest(content[start:end]), max(first, start) - start, min(last, end) - start)
                for first, last in spans
                if overlap((first, last), (start, end))
            }
        return cuts

    def cut_of_triple(self, triple: Row) -> TextCut:
        words = [triple[name] for name in ("subject", "predicate", "object", "negated")]
        dates = [triple[name] and triple[name].timestamp() for name in ("valid_at", "invalid_at")]
        return TextCut("triple", self.digest(*words, *dates))

    def cuts_of_fields(self, names_them: Callable[[str], bool]) -> set[TextCut]:
        return {TextCut("field", self.digest(name, text)) for name, text in _fields(self.row) if names_them(text)}

    def supplied(self) -> list[Row]:
        """The triples that came with it, each with the offsets of its quote."""
        content, placed = self.row["content"], []
        for triple in self.row["supplied"] or ():
            start = content.find(quote := triple["quote"] or content)
            placed.append(triple | {"quote_start": start, "quote_end": start + len(quote)})
        return placed


@dataclass
class Redaction:
    """An episode after its cuts."""

    row: Row
    triples: list[Row]
    lost_triples: list[Row] = field(default_factory=list)
    lost_words: list[str] = field(default_factory=list)
    lost_fields: list[str] = field(default_factory=list)
    rounds: list[list[Span]] = field(default_factory=list)
    """The spans that were cut, each list in the text that the one before it left."""

    @property
    def changes(self) -> bool:
        return bool(self.rounds or self.lost_triples or self.lost_fields)

    @property
    def changes_record(self) -> bool:
        """Its path is no part of what a file says."""
        return bool(self.rounds or self.lost_triples or set(self.lost_fields) - {"file", "source"})

    @property
    def leaves_nothing(self) -> bool:
        """That someone else wrote, or was written about, is theirs to keep, even with no word left."""
        is_anothers = any(self.row[name] for name in ("speaker", "speaker_id", "about", "about_id"))
        has_words = re.search(r"[^\W_]", self.row["content"].replace(REDACTED, ""))
        return bool(self.rounds) and not (is_anothers or has_words)

    def place_of(self, span: Span) -> Span | None:
        """Where a passage now stands, unless some of it was cut."""
        for spans in self.rounds:
            if any(overlap(span, each) for each in spans):
                return None
            span = _shifted(span, spans)
        return span


def redact(episode: StoredEpisode, cuts: Iterable[TextCut]) -> Redaction:
    """Cuts that fit no part of the episode do nothing, so making them twice is making them once."""
    by_part: defaultdict[tuple[str, str], list[Span]] = defaultdict(list)
    for cut in cuts:
        by_part[cut.part, cut.digest].append((cut.cut_start, cut.cut_end))

    def uncut(triples: list[Row]) -> list[Row]:
        return [each for each in triples if episode.cut_of_triple(each)[:2] not in by_part]

    redaction = Redaction(dict(episode.row), uncut(episode.triples))
    row, supplied = redaction.row, uncut(episode.supplied())
    spans = by_part.pop(("content", episode.digest(row["content"])), None) or _in_sentences(episode, by_part)
    while spans := merged(row["content"], spans):
        redaction.triples, supplied = (_kept(each, row["content"], spans) for each in (redaction.triples, supplied))
        redaction.rounds.append(spans)
        redaction.lost_words += [row["content"][start:end] for start, end in spans]
        row["sections"] = row["sections"] and [_moved(section, row["content"], spans) for section in row["sections"]]
        row["content"] = cut_out(row["content"], spans)
        spans = by_part.pop(("content", episode.digest(row["content"])), [])

    row["supplied"] = None if row["supplied"] is None else supplied
    kept = {triple["triple_id"] for triple in redaction.triples}
    redaction.lost_triples = [triple for triple in episode.triples if triple["triple_id"] not in kept]
    lost = {(name, text) for name, text in _fields(episode.row) if ("field", episode.digest(name, text)) in by_part}
    redaction.lost_fields = sorted({name for name, _ in lost})
    if len(supplied) < len(episode.row["supplied"] or ()) and not redaction.lost_triples:
        redaction.lost_fields.append("triples")
    _drop_fields(row, lost, lambda text: hashlib.sha256((episode.store_key + text).encode()).hexdigest()[:32])
    return redaction


def cut_out(content: str, spans: list[Span]) -> str:
    """The spans are sorted and apart."""
    borders = [0, *(border for span in spans for border in span), len(content)]
    return REDACTED.join(content[start:end] for start, end in zip(borders[::2], borders[1::2], strict=True))


def support_of(triple: Row, *, is_erased: bool = False, is_protected: bool = False) -> Support:
    words = triple["quote_start"], triple["quote_end"], triple["subject"], triple["object"]
    return Support(*words, is_erased, is_protected)


def _in_sentences(episode: StoredEpisode, by_part: dict[tuple[str, str], list[Span]]) -> list[Span]:
    content = episode.row["content"]
    return [
        (sentence.start + start, sentence.start + end)
        for sentence in (sentences_of(content) if any(part == "sentence" for part, _ in by_part) else ())
        for start, end in by_part.get(("sentence", episode.digest(content[sentence.start : sentence.end])), ())
    ]


def _kept(triples: list[Row], content: str, spans: list[Span]) -> list[Row]:
    """Those that still have words that say them, with their quotes as they now stand."""
    left, kept = cut_out(content, spans), []
    for triple in triples:
        words = located_words(content, support_of(triple))
        if not words or any(_still_says(content, each, spans, triple["object"]) for each in words):
            start, end = _shifted((triple["quote_start"], triple["quote_end"]), spans)
            kept.append(triple | {"quote": triple["quote"] and left[start:end], "quote_start": start, "quote_end": end})
    return kept


def _still_says(content: str, words: Span, spans: list[Span], name: str) -> bool:
    start, end = words
    within = [(max(span[0] - start, 0), span[1] - start) for span in spans if overlap(span, words)]
    if not within:
        return True
    left = cut_out(content[start:end], within).replace(REDACTED, " ")
    return bool(Text(left).find(name) if Text(content[start:end]).find(name) else re.search(r"[^\W_]", left))


def _shifted(passage: Span, spans: list[Span]) -> Span:
    """A passage that starts or ends within a cut takes in its marker."""
    start, end = passage
    start = next((first for first, last in spans if first < start < last), start)
    end = next((last for first, last in spans if first < end < last), end)
    growth = [(last, len(REDACTED) - (last - first)) for first, last in spans]
    return start + sum(by for at, by in growth if at <= start), end + sum(by for at, by in growth if at <= end)


def _moved(section: Row, content: str, spans: list[Span]) -> Row:
    label = section["label"]
    title = label.removeprefix('heading "').removesuffix('"')
    is_cut = title in content and title not in cut_out(content, spans)
    return {"start": _shifted((section["start"],) * 2, spans)[0], "label": REDACTED if is_cut else label}


def _fields(row: Row) -> Iterator[tuple[str, str]]:
    """Each value beside the content that could name someone, with its column."""
    yield from ((name, row[name]) for name in ("speaker", "about", "thread", "file", "place") if row[name])
    if not row["is_source_declared"]:  # The config knows one that is by its name.
        yield "source", row["source"]
    yield from (("id", part) for part in _PART_OF_A_MESSAGE.split(row["id"]))
    for name in ("speaker_id", "about_id", "tags"):
        yield from ((name, f"{key}={value}") for key, value in (row[name] or {}).items())
    yield from (("sections", section["label"]) for section in row["sections"] or ())
    yield from (("participants", _written(each)) for each in row["participants"] or ())


def _written(participant: Row) -> str:
    ids = (f"{key}={value}" for key, value in sorted((participant["ids"] or {}).items()))
    return "\n".join(filter(None, [participant["name"], *ids]))


def _drop_fields(row: Row, lost: set[tuple[str, str]], keyed: Callable[[str], str]) -> None:
    """Ids and threads become keyed digests, so that they still join what they joined."""
    for name in ("speaker", "about", "thread", "file", "place"):
        if (name, row[name]) in lost:
            row[name] = keyed(row[name]) if name == "thread" else None
    if ("source", row["source"]) in lost:
        row["source"] = f"source-{keyed(row['source'])[:12]}"
        row["partition"] = f"{DEFAULT}/{row['partition'].rpartition('/')[2]}"
    whole, *parts = _PART_OF_A_MESSAGE.split(row["id"])
    row["id"] = keyed(whole) if row["is_id_a_digest"] or ("id", whole) in lost else whole
    row["id"] += "".join(f'/attachment "{keyed(part)}"' if ("id", part) in lost else part for part in parts)
    for name in ("speaker_id", "about_id", "tags"):
        row[name] = {key: value for key, value in (row[name] or {}).items() if (name, f"{key}={value}") not in lost}
        row[name] = row[name] or None
    row["sections"] = row["sections"] and [
        each | {"label": REDACTED} if ("sections", each["label"]) in lost else each for each in row["sections"]
    ]
    # Their place is kept, or a mail to two people would read as one to the other alone.
    row["participants"] = row["participants"] and [
        each | {"name": REDACTED, "ids": None} if ("participants", _written(each)) in lost else each
        for each in row["participants"]
    ]
