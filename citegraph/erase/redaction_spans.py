"""Which words of an episode a redaction cuts. It reads text and offsets, and knows no store."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from citegraph.erase.own_records import HOLDER
from citegraph.erase.usage import may_be_a_name
from citegraph.extract.local.layout import Segment, segments
from citegraph.extract.spans import Span, Text

_WORDED_LINE = re.compile(r"\S.*(?<=\S)")
_UNSPACED_SENTENCE = re.compile(r"\S[^。！？]*[。！？]*")
_WORD = re.compile(r"[^\W_][\w'’.-]*")
_ASIDE = r"\([^()]*\)|<[^<>]*>"
_LIST_ITEM = re.compile(rf"(?=\S)(?:{_ASIDE}|[^,;&、])+(?<=\S)")
_LIST_JOINT = re.compile(r"\s(?:and|or)(?=\s)")
_NOT_OF_A_NAME = re.compile(rf"{_ASIDE}|\S*@\S+|\b(?:van|von|der|den|de|del|du|da|di|la|le|bin|al)\b")
_IS_HOLDER = re.compile(rf"{HOLDER}(?: #?\d+)?", re.IGNORECASE).fullmatch
_MOST_WORDS_IN_A_NAME = 4


@dataclass(frozen=True)
class Support:
    """A triple of the episode, and where its quote stands."""

    start: int
    end: int
    subject: str
    object: str
    is_erased: bool
    """It is about the person who is being erased, or is the fact that is."""
    is_protected: bool = False


def spans_about_person(content: str, names: Sequence[Span], supports: Sequence[Support]) -> list[Span]:
    """The passages about a person in another's episode, which names them at `names`. Sorted, and apart.

    Each sentence that names them or supports a fact about them goes, with what follows it in its paragraph, but for
    sentences that support only others' facts. Of a list of people only their entry goes, and of a sentence that
    supports another's protected fact only their own words.
    """
    located = [(each, span) for each in supports for span in located_words(content, each)]
    unlocated = [each for each in supports if not located_words(content, each)]
    spans, lead = list(names), None
    for sentence in sentences_of(content):
        here = sentence.start, sentence.end
        named = [name for name in names if overlap(name, here)]
        resting = [each for each, span in located if overlap(span, here)]
        if not (resting or named) and all(each.is_erased or each.is_protected for each in unlocated):
            resting = unlocated
        theirs, others = ([each for each in resting if each.is_erased == erased] for erased in (True, False))
        if others:  # A quote that reaches back to a name takes in sentences that say nothing of them.
            theirs = [each for each in theirs if not _passes_over(content, each, here)]
        if lead and not _follows_on(content, lead, sentence):
            lead = None
        if entries := _entries_in_list(content, sentence, named):
            spans += entries
        elif any(each.is_protected for each in others):
            spans += [span for each in theirs for span in _own_words(content, here, each, others)]
        elif named or theirs:
            spans.append(here)
            lead = lead or sentence
        elif lead and not others:
            spans.append(here)
    return merged(content, spans)


def spans_of_fact(content: str, supports: Sequence[Support]) -> list[Span]:
    """The quotes of the erased triples. Of one that other facts rest on too, only the words that are its own."""
    kept = [(each, span) for each in supports if not each.is_erased for span in _words(content, each)]
    spans = []
    for erased in (each for each in supports if each.is_erased):
        for span in _words(content, erased):
            others = [each for each, theirs in kept if overlap(span, theirs)]
            spans += _own_words(content, span, erased, others) if others else [span]
    return merged(content, spans)


def located_words(content: str, support: Support) -> list[Span]:
    """Its quote. A supplied triple may quote everything: then the sentences that hold its names, if any do."""
    if content[support.start : support.end].strip() != content.strip() or len(sentences_of(content)) == 1:
        return [(support.start, support.end)]
    texts = [((each.start, each.end), Text(content[each.start : each.end])) for each in sentences_of(content)]
    with_object = [(span, text) for span, text in texts if text.find(support.object)]
    return [span for span, text in with_object if text.find(support.subject)] or [span for span, _ in with_object]


@lru_cache(maxsize=8)
def sentences_of(content: str) -> list[Segment]:
    """The extractor's sentences, and the lines that it passes over, such as quoted ones."""
    found, last_end = [], 0
    for segment in [*segments(content), Segment(len(content), len(content))]:
        # What comes before a sentence on its own line is a bullet or a time code.
        gap_end = content.rfind("\n", 0, segment.start) if segment.start < segment.end else segment.start
        found += [
            Segment(*line.span(), opens_paragraph=content.count("\n", max(0, line.start() - 4), line.start()) > 1)
            for line in _WORDED_LINE.finditer(content, last_end, gap_end)
            if _WORD.search(line[0])
        ]
        for part in _UNSPACED_SENTENCE.finditer(content, segment.start, segment.end):
            is_first = part.start() == segment.start
            found.append(replace(segment, end=part.end()) if is_first else Segment(*part.span(), opens_line=False))
        last_end = segment.end
    return found


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def merged(content: str, spans: Iterable[Span]) -> list[Span]:
    """Spans with only white space between them become one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not content[joined[-1][1] : start].strip():
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _words(content: str, support: Support) -> list[Span]:
    return located_words(content, support) or [(each.start, each.end) for each in sentences_of(content)]


def _passes_over(content: str, support: Support, sentence: Span) -> bool:
    is_inside = support.start < sentence[0] and sentence[1] < support.end
    return is_inside and not any(_find(content, sentence, support.object))


def _own_words(content: str, within: Span, erased: Support, others: Sequence[Support]) -> list[Span]:
    """Its object, else its subject, wherever that is no part of a name in the other facts."""
    needed = [span for each in others for name in (each.subject, each.object) for span in _find(content, within, name)]
    for name in (erased.object, erased.subject):
        if own := [span for span in _find(content, within, name) if not any(overlap(span, each) for each in needed)]:
            return own
    return []


def _find(content: str, within: Span, name: str) -> Iterator[Span]:
    text, at = Text(content[within[0] : within[1]]), 0
    while span := text.find(name, at):
        yield within[0] + span[0], within[0] + span[1]
        at = span[1]


def _follows_on(content: str, lead: Segment, sentence: Segment) -> bool:
    """Whether a sentence is in the paragraph of `lead`. A bullet, or a name as a heading, has what is under it."""
    if not sentence.opens_line:
        return True
    if lead.form == "heading":
        return sentence.form != "heading" and _is_name(content[lead.start : lead.end])
    if sentence.label and not sentence.opens_paragraph and _IS_HOLDER(lead.label or ""):  # The fields of their form.
        return not (_IS_HOLDER(sentence.label) or any(map(may_be_a_name, sentence.label.split())))
    if sentence.opens_paragraph or sentence.label or _is_name(content[sentence.start : sentence.end]):
        return False
    if sentence.form == "bullet":
        return _column(content, sentence) > _column(content, lead) if lead.form == "bullet" else bool(lead.label)
    return sentence.form == "text"


def _column(content: str, sentence: Segment) -> int:
    line = content[content.rfind("\n", 0, sentence.start) + 1 : sentence.start]
    return len(line) - len(line.lstrip())


def _entries_in_list(content: str, sentence: Segment, names: Sequence[Span]) -> list[Span]:
    """Their entries, if the sentence names them only in a list of people: all of it, or three names in a row."""
    if not names or sentence.form == "row":
        return []
    start = max(sentence.start, sentence.value_start)
    text = _LIST_JOINT.sub(lambda joint: ",".ljust(len(joint[0])), content[start : sentence.end])
    items = [(start + item.start(), start + item.end()) for item in _LIST_ITEM.finditer(text)]
    theirs = [item for item in items if any(overlap(item, name) for name in names)]
    if not all(any(overlap(item, name) for item in theirs) for name in names):
        return []
    # Without a label, "Ann Lee, Asthma" is no list of people.
    least_words = 1 if sentence.label else min(2, *(len(content[first:last].split()) for first, last in names))
    are_names = {item: _is_name(content[item[0] : item[1]], least_words) for item in items}
    if len(items) > len(theirs) and all(are_names.values()):
        return theirs
    # In prose, the first and last of a list share their item with the rest of the sentence.
    for is_name, run in groupby(range(len(items)), key=lambda number: are_names[items[number]]):
        numbers = list(run)
        listed = items[max(numbers[0] - 1, 0) : numbers[-1] + 2]
        has_another = any(items[number] not in theirs for number in numbers) or _joins_names(content, listed)
        if is_name and len(listed) > 2 and has_another and set(theirs) <= set(listed):
            return list(names)
    return []


def _joins_names(content: str, items: Sequence[Span]) -> bool:
    """Whether the first item ends in a name, and the last starts with one."""
    first, last = (content[start:end].split() for start, end in (items[0], items[-1]))
    return len(first) > 1 and first[-1][0].isupper() and last[0][0].isupper()


def _is_name(text: str, least_words: int = 1) -> bool:
    words = _WORD.findall(_NOT_OF_A_NAME.sub(" ", text))
    if not words:
        return "@" in text
    is_written_so = all(word[0].isalpha() and not word[0].islower() for word in words)
    return is_written_so and least_words <= len(words) <= _MOST_WORDS_IN_A_NAME and "。" not in text
