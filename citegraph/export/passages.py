"""Which words of a record go into a person's copy. An erasure errs by cutting more; a copy must err by giving less."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citegraph.core.cues import plain
from citegraph.core.names import TITLES, WORD, fold
from citegraph.erase.names import Span
from citegraph.erase.redaction_spans import Support, located_words, merged, overlap, sentences_of, spans_about_person
from citegraph.erase.usage import may_be_a_name
from citegraph.extract.local.lexicon import is_person_noun

GAP = "[…]"
_CLAUSE = re.compile(r"[^;\s][^;]*;?")


def of_own_record(content: str, supports: Sequence[Support]) -> list[Span]:
    """All of it, but for the sentences that hold another's protected fact. `is_erased` marks their own triples."""
    sentences = [(each.start, each.end) for each in sentences_of(content)]
    secrets = [
        span
        for each in supports
        if each.is_protected and not each.is_erased
        for span in located_words(content, each) or sentences
    ]
    withheld = merged(content, (each for each in sentences if any(overlap(each, span) for span in secrets)))
    borders = [0, *(border for span in withheld for border in span), len(content)]
    rest = [span for span in zip(borders[::2], borders[1::2], strict=True) if content[slice(*span)].strip()]
    return merged(content, [*rest, *_own_quotes(content, supports)])


def of_anothers_record(
    content: str, names: Sequence[Span], supports: Sequence[Support], cues: re.Pattern[str], *, has_own_subject: bool
) -> tuple[list[Span], bool]:
    """The passages that an erasure would cut, less what concerns others; and whether anything was held back.

    `cues` hint at a protected fact. In a record that is about someone else, any sentence may be about that person.
    """
    guarded = [replace(each, is_protected=True) for each in supports]
    quotes = _own_quotes(content, supports)
    theirs = [*names, *quotes]
    passages, given = spans_about_person(content, names, guarded), list(theirs)
    for passage in () if has_own_subject else passages:
        is_still_about_them = True
        for piece in _pieces(content, passage):
            has_another = _has_another(content, piece, theirs)
            if any(overlap(piece, span) for span in theirs):
                is_still_about_them = not has_another
                given += [] if has_another and cues.search(plain(content[slice(*piece)])) else [piece]
            else:
                is_still_about_them &= not has_another
                given += [piece] * is_still_about_them
    given = merged(content, given)
    return given, any(not any(start <= first and last <= end for start, end in given) for first, last in passages)


def names_another(content: str, given: Sequence[Span], names: Sequence[Span]) -> bool:
    """Whether what is given may still say something of someone else, as "Bo told Ann that he is ill" does."""
    return any(_has_another(content, span, names) for span in given)


def shown(content: str, spans: Sequence[Span], within: Span) -> str:
    """That stretch of the content, with a mark for each part of it that is not given."""
    start, end = within
    text = ""
    for first, last in (span for span in spans if overlap(span, within)):
        text += f" {GAP} " * bool(content[start:first].strip()) + content[max(first, start) : min(last, end)]
        start = last
    return (text + f" {GAP}" * bool(content[start:end].strip())).strip()


def _own_quotes(content: str, supports: Sequence[Support]) -> list[Span]:
    """The words of their own facts, where no one else's fact rests on them."""
    others = [span for each in supports if not each.is_erased for span in located_words(content, each)]
    own = (span for each in supports if each.is_erased for span in located_words(content, each))
    return [span for span in own if not any(overlap(span, other) for other in others)]


def _pieces(content: str, passage: Span) -> Iterator[Span]:
    for sentence in sentences_of(content):
        if overlap((sentence.start, sentence.end), passage):
            start, end = max(sentence.start, passage[0]), min(sentence.end, passage[1])
            yield from (clause.span() for clause in _CLAUSE.finditer(content, start, end))


def _has_another(content: str, piece: Span, theirs: Sequence[Span]) -> bool:
    """Whether it may speak of someone else, by name or as "her son"."""
    words = (word for word in WORD.finditer(content, *piece) if not any(overlap(word.span(), span) for span in theirs))
    return any(fold(word[0]) not in TITLES and (may_be_a_name(word[0]) or is_person_noun(word[0])) for word in words)
