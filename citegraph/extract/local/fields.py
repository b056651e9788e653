"""Labelled lists, such as "Allergies: latex, codeine" or the bullets under that heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citegraph.extract.local import health_kinds
from citegraph.extract.local.kinds import kind_named
from citegraph.extract.local.lexicon import data, has_person_noun, listed
from citegraph.extract.local.objects import Item, Objects, item_at
from citegraph.extract.local.patterns import Slot
from citegraph.extract.local.phrases import is_verb
from citegraph.extract.local.tokens import Sentence

_SEPARATORS = {",", ";", "and", "&", "/", "except", "but", "+"}
_CAUSING = {"cause", "causes", "caused", "gives", "gave", "makes"}
_RUNS_ON = {"no", "denies", "denied", "not", "negative"}
_LEAD_IN = re.compile(
    r"(?:by|via|for|(?:multiple,? )?including|(?:reported |yes - )?to|yes -|includes?"
    r"|(?:significant|positive|known) for|(?:(?:he|she|patient) )?can not take) "
)
_STOPPED = {"discontinued", "discontinue", "stopped", "ceased", "completed"}
_DENIED = {"no", "not", "none", "negative", "denied", "denies", "tolerated", "tolerates", "ruled", "resolved", "never"}
_DENIED |= {"held", "hold", "inactive", "?", "error", "refuted", "outgrown", "pending", "declined", "refused", "vs"}


@dataclass(frozen=True)
class Field:
    kind: str
    strict_kind: str
    predicate: str | None
    negated: bool


def _field(description: str) -> Field:
    kind, strict_kind, *rest = description.split()
    return Field(kind, strict_kind, rest[0].lstrip("!") if rest else None, "!" in description)


_LABELS: list[tuple[re.Pattern[str], Field | str]] = [
    *((re.compile(labels, re.IGNORECASE), _field(key)) for key, labels in data("grammar")["fields"].items()),
    *((re.compile(labels, re.IGNORECASE), key) for key, labels in data("grammar")["labels"].items()),
]


def meaning(label: str) -> Field | str | None:
    """The list that a label announces, or the name of its group in `grammar.toml`."""
    return next((value for pattern, value in _LABELS if pattern.fullmatch(label)), None)


def listed_items(sentence: Sentence, objects: Objects, field: Field, strict: bool) -> Iterator[tuple[Slot, Item]]:
    """The items of a field's value. `strict` is for text that may not belong to the field at all."""
    is_denied = False
    for start, end in _pieces(sentence):
        words = _telling_words(sentence, field, start, end)
        # A denial runs on through the list, unless it is in one item's brackets.
        denies = any(token.word in _RUNS_ON & words and not token.aside for token in sentence.tokens[start:end])
        is_denied = denies or (is_denied and sentence[start - 1].word == ",")
        if "nkda" in words or {"no", "known"} <= words:
            is_denied = False
            continue
        if field.predicate != "allergic_to" and words & {"allergy", "allergies", "allergic"} and "for" not in words:
            named = _item(sentence, objects, "allergy", start, end)
            if named and named.predicate and not (is_denied or _DENIED & words or _is_doubted(sentence, named, end)):
                yield Slot("allergy", "allergic_to"), named
            if field.predicate == "takes":
                return  # "Meds: none, allergic to codeine, aspirin"
            continue
        item = _item(sentence, objects, field.strict_kind if strict else field.kind, start, end)
        if strict and field.kind in ("allergen", "medicine") and len(sentence) == 1 + (sentence[1].word == "."):
            item = item or _item(sentence, objects, "brand", start, end)
        if not item or _is_doubted(sentence, item, end):
            continue
        is_stopped = field.predicate == "takes" and bool(_STOPPED & words)
        is_dosed = field.predicate == "allergic_to" and strict and bool(words & listed("dose_units", "dose_words"))
        if is_stopped or not (is_denied or _DENIED & words or is_dosed):
            yield Slot(field.kind, field.predicate, field.negated or is_stopped), item
        if field.kind in ("channel", "organization", "title"):
            return
        # What follows "penicillin - rash," may be more of the reaction.
        strict = strict or bool({"-", ":"} & words)
        if "|" in words:
            return


def _is_doubted(sentence: Sentence, item: Item, end: int) -> bool:
    """By a hedge, by an "or", or by whose it is."""
    is_choice = sentence[item.end].word == "or"
    return sentence[item.start].unsure or is_choice or has_person_noun(sentence.words[item.end : end])


def _telling_words(sentence: Sentence, field: Field, start: int, end: int) -> set[str]:
    """Those of one item, but for a denial of some detail of an allergy."""
    is_allergy = field.predicate == "allergic_to"
    start += _lead_in(sentence, field.kind, start)
    first = next((at for at in range(start, end) if is_allergy and sentence[at].open), end)
    return {
        word
        for at, word in enumerate(sentence.words[start:end], start)
        if at <= first or word not in _DENIED or not health_kinds.is_of_a_detail(sentence, at)
    }


def _lead_in(sentence: Sentence, kind: str, start: int) -> int:
    """How many words stand before the item, as in "significant for latex"."""
    lead = _LEAD_IN.match(" ".join(sentence.words[start : start + 5]))
    return lead[0].count(" ") if lead and (kind == "allergen" or "not" not in lead[0]) else 0


def _item(sentence: Sentence, objects: Objects, kind: str, start: int, end: int) -> Item | None:
    if kind in ("person", "doctor"):
        reading = objects.read(kind, start, is_subject=True)
        return reading[1][0] if reading else None
    if not (phrase := objects.phrase(start + _lead_in(sentence, kind, start))) or phrase.start >= end:
        return None
    span = kind_named(kind)(phrase)
    if kind == "allergen" and (named := health_kinds.allergy(phrase)):
        span = named if named.predicate else span
    elif kind in ("allergen", "diagnosis") and not health_kinds.ailment(phrase):
        after = sentence.past_asides(phrase.end)
        is_a_cause = kind == "allergen" and sentence[after].word in _CAUSING
        is_a_drug = kind == "allergen" and phrase.ends_in("drugs")
        is_prose = is_verb(sentence, after) or (is_verb(sentence, phrase.start) and not is_a_drug)
        is_label = sentence[phrase.end].word == ":" and phrase.has_name
        if (is_prose or is_label or phrase.head == "patient") and not is_a_cause:
            return None
    return item_at(sentence, span) if span else None


def _pieces(sentence: Sentence) -> Iterator[tuple[int, int]]:
    start = 0
    for index, token in enumerate(sentence.tokens):
        if token.word in _SEPARATORS and not token.aside:
            yield start, index
            start = index + 1
    yield start, len(sentence)
