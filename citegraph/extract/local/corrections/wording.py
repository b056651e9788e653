"""Finds the corrections in a text, and the earlier words that each replaces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from citegraph.extract.local.lexicon import CLOSED, data, is_drug, lemmas, listed, verb_base

_MARKERS = data("corrections/words")["markers"]
WORDS = {name: frozenset(entries.split()) for name, entries in data("corrections/words")["words"].items()}
_MARKER = rf"(?:{_MARKERS['sure']}|{_MARKERS['unsure']})\b"
_BODY = r"(?:[^.!?\n]|\.(?=\w))+"
_UNMARKED = r"(?:[\w'’]+ ){1,8}\w+, not |not [\w ]{1,30}(?:,| but) |i (?:said|wrote) [^.!?\n]+ i meant "
_CORRECTION = re.compile(
    rf"(?:^|(?<=[.!?,:;(–—-]))[ \t]*(?P<all>(?:(?P<markers>(?:(?:(?:oh|ah|um|er|but)\W+)?{_MARKER}[ ,.:;!…–—-]*)+)"
    rf"|(?={_UNMARKED}))(?P<body>{_BODY})(?P<stop>[.!?]?))",
    re.IGNORECASE | re.MULTILINE,
)
_STARRED = re.compile(r"\s*(?P<all>\*(?P<before>[^\s*][^*\n]{0,40})|(?P<after>[^*\n]{1,40})\*)\s*")
_SURE = re.compile(rf"\b(?:{_MARKERS['sure']})\b", re.IGNORECASE)
_CONTRASTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:(?:it|that)(?:['’]s| is| was) )?not (?P<old>.+?)(?:,? but|[,;]| [–—-]) (?:i meant )?(?P<new>.+)",
        r"i (?:said|wrote) (?P<old>.+?),? (?:but|when) i meant (?P<new>.+)",
        r"(?P<new>.+?)[ ,;(–—-]+(?:(?:and )?not|rather than|instead of) (?P<old>[^,;)]+).*",
    )
]
_APOLOGY = re.compile(r"[ ,–—-]+(?:sorry|actually|instead|i mean|i meant|my (?:bad|mistake))$", re.IGNORECASE)
_WORD = re.compile(r"[$£€]?\w+(?:[-.,:/]\w+)*")
_MONTH, _DAY = f"(?i:{'|'.join(sorted(WORDS['months']))})", r"\d\d?(?:st|nd|rd|th)?"
_DATE = rf"\b(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY})\b"
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_MOST_WORDS = 4
_LIKE_A_TYPO = 0.75


@dataclass(frozen=True)
class Correction:
    start: int
    end: int
    said: str
    """The right words, with any that lead up to them: "the dog is called Pippa"."""
    wrong: str | None
    """None if they are not named, as in "*York"."""
    is_sure: bool
    is_marked: bool = True
    """False of a bare "it's York, not Leeds"."""

    def applied_to(self, text: str) -> tuple[int, str] | None:
        """Where the wrong words are in an earlier text, and that text put right. None if it is about something else."""
        lead, right = _split(self.said, self.wrong)
        span = self._find(right, text) if right else None
        if not span:
            return None
        before, after = _SENTENCE_END.split(text[: span[0]])[-1], _SENTENCE_END.split(text[span[1] :])[0]
        known = {verb_base(word.lower()) for word in _WORD.findall(f"{before} {after}")}
        # "My sister lives in York, not Leeds" does not correct "I live in Leeds".
        strange = {word.lower() for word in lead if verb_base(word.lower()) not in known} - WORDS["framing"]
        if strange - ({"my", "our", "his", "her", "its"} if len(lead) > 1 else set()):
            return None
        rest, (_, _, tail) = text[span[1] :], right.partition(" ")
        rest = rest.removeprefix(f" {tail}") if tail else rest  # "$5 million" for the "$4" of "$4 million"
        return span[0], text[: span[0]] + right + rest

    def _find(self, right: str, text: str) -> tuple[int, int] | None:
        if self.wrong:
            wrong = _split(self.wrong, self.wrong)[1]
            found = list(re.finditer(rf"(?<!\w){re.escape(wrong)}(?!\w)", text, re.IGNORECASE)) if wrong else []
            kinds = {_kind(one) for one in (right, wrong) if one}
            is_like_for_like = kinds <= {"name", "place", "person"} or (
                len(kinds) == 1 and kinds.isdisjoint((None, "noun"))
            )
            return found[-1].span() if found and (self.is_sure or self.is_marked or is_like_for_like) else None
        if right.casefold() in _WORD.findall(text.casefold()):
            return None
        phrases, kind = list(_phrases(text)), _kind(right)
        alike = [span for span in phrases if _likeness(text[slice(*span)], right) >= _LIKE_A_TYPO]
        same_kind = [span for span in phrases if kind and _kind(text[slice(*span)]) == kind]
        if not self.is_sure:
            is_a_name = kind in ("name", "person")
            alike, same_kind = alike if is_a_name else [], [] if is_a_name or kind == "noun" else same_kind
        elif kind == "name" or (kind in ("place", "person") and not same_kind):  # The lists are short.
            same_kind = [span for span in phrases if _kind(text[slice(*span)]) in ("name", "place")]
        as_long = [span for span in same_kind if text[slice(*span)].count(" ") == right.count(" ")]
        return next((spans[0] for spans in (same_kind, alike, as_long) if len(spans) == 1), None)


def corrections(text: str) -> Iterator[Correction]:
    if starred := _STARRED.fullmatch(text):
        yield from _read(starred.span("all"), (starred["before"] or starred["after"]).strip(" .!"), is_sure=True)
        return
    for match in _CORRECTION.finditer(text):
        if match["stop"] != "?" and text.count('"', 0, match.start()) % 2 == 0:
            found = _read(match.span("all"), match["body"], is_sure=bool(_SURE.search(match["all"])))
            yield from (replace(one, is_marked=bool(match["markers"])) for one in found)


def _read(span: tuple[int, int], body: str, *, is_sure: bool) -> Iterator[Correction]:
    body = _APOLOGY.sub("", body.strip(" )"))
    if WORDS["no_correction"].isdisjoint(word.lower() for word in _WORD.findall(body) if word != "May"):
        contrast = next((match for pattern in _CONTRASTS if (match := pattern.fullmatch(body))), None)
        yield Correction(*span, contrast["new"] if contrast else body, contrast and contrast["old"], is_sure)


def _split(said: str, wrong: str | None) -> tuple[list[str], str]:
    """The words that lead up, and the last phrase: a name, or what follows the last article or preposition."""
    words = list(_WORD.finditer(said))
    is_name = bool(words) and words[-1][0][0].isupper()
    most = _MOST_WORDS if is_name or len(words) <= _MOST_WORDS // 2 else len((wrong or said).split())
    at = len(words)
    while at and len(words) - at < most and _continues(words[at - 1][0], is_name):
        at -= 1
    return [word[0] for word in words[:at]], said[words[at].start() : words[-1].end()] if at < len(words) else ""


def _continues(word: str, is_name: bool) -> bool:
    is_open = word == "May" or (word.lower() not in CLOSED and word.lower() not in WORDS["framing"])
    return is_open and not (is_name and word.islower())


def _phrases(text: str) -> Iterator[tuple[int, int]]:
    """Each name, and each other word."""
    for match in re.finditer(rf"{_DATE}|(?!I\b)(?:[A-Z][\w-]+ )*[A-Z][\w-]+|{_WORD.pattern}", text):
        is_first = not text[: match.start()].strip() or text[: match.start()].rstrip()[-1] in ".!?"
        is_plain = match[0].lower() in CLOSED or (is_first and lemmas(match[0].lower()))
        if not is_plain or match[0] == "May":
            yield match.span()


def _kind(phrase: str) -> str | None:
    lower = phrase.lower()
    if re.fullmatch(_DATE, phrase):
        return "date"
    if lower.lstrip("$£€")[:1].isdigit():
        return "year" if re.fullmatch(r"(?:19|20)\d\d", lower) else "number"
    lists = {"weekday": WORDS["weekdays"], "month": WORDS["months"], "number": listed("numbers")}
    lists |= {
        "place": listed("places"),
        "animal": listed("animals"),
        "hobby": listed("hobbies"),
        "role": listed("roles"),
    }
    kind = next((name for name, entries in lists.items() if lower in entries), "drug" if is_drug(lower) else None)
    if kind or not phrase[0].isupper():
        return kind or ("noun" if set(lemmas(lower)) == {"NOUN"} else None)
    return "person" if lower.split()[0] in listed("given_names") else "name"


def _likeness(one: str, other: str) -> float:
    if " " in one and " " in other and set(one.split()) & set(other.split()):
        return 1  # "Project Heron" and "Project Ibis"
    return SequenceMatcher(None, one.casefold(), other.casefold()).ratio()
