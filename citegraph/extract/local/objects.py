"""Reads what fills a rule's slot: one object, or a list of them."""

import re
from dataclasses import dataclass, replace

from citegraph.extract.local import health_kinds
from citegraph.extract.local.kinds import Kind, goods, kind_named
from citegraph.extract.local.lexicon import listed, verb_form
from citegraph.extract.local.people import Mentions, Person
from citegraph.extract.local.phrases import Phrase, Span, is_verb, noun_phrase, with_complement
from citegraph.extract.local.references import REFERENCE_KINDS, read_reference
from citegraph.extract.local.times import DATE
from citegraph.extract.local.tokens import Sentence

LITERALS = {
    "email": re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"),
    "phone": re.compile(r"\+?\(?\d[\d ()./-]{5,18}\d"),
    "code": re.compile(r"(?:[A-Za-z]{1,4}-?)?\d[\w-]{0,30}"),
    "date": re.compile(rf"(?=.{{0,16}}(?:\d{{4}}|[/.]\d\d\b))(?:{DATE.replace('(?: ,)?', ',?')})\b", re.IGNORECASE),
}
# A list of these has one item: "Leeds, England", "by text or by email".
_SINGLE = {"place", "town", "address", "organization", "employer", "company", "channel", "request", "role", "title"}
# The kinds whose members are known by name, so that a list of them can't run on into something else.
_CLOSED = {"drug", "dosed", "ailment", "condition", "complaint", "finding", "history", "substance", "allergy", "ill"}
_DRUGS = {"drug", "medicine", "dosed", "tool"}
_KEPT_IN_CHECK = {"controlled", "well-controlled", "stable", "managed", "treated"}
_AVOIDING = {"no", "not", "never", "avoid", "without", "but"}
_PRONOUN_REACH = 30
# These bound the cost of a list that is tried from each of its items, and fails.
_LONGEST_SUBJECT_LIST, _LONGEST_DOUBT = 6, 40
_BEFORE_CONSENT = listed("possessives", "before_consent")
_JOINS = {"and", "or", "nor", "&", "/", "plus", "+"}
_OBJECT_STARTS = listed("determiners", "possessives") | {"me", "it", "them", "at", "to", "for", "with"}


@dataclass(frozen=True)
class Item:
    name: str | None
    start: int
    end: int
    predicate: str | None = None
    negated: bool = False
    person: Person | None = None
    is_incidental: bool = False
    """The illness that a drug is taken for, which is there whether or not the drug is."""
    is_exception: bool = False
    """Holds though the clause is negated: "not cats, just dogs"."""


Reading = tuple[int, tuple[Item, ...]]


def item_at(sentence: Sentence, span: Span) -> Item:
    return Item(sentence.text(span.start, span.end), span.start, span.end, span.predicate)


class Objects:
    def __init__(self, sentence: Sentence, mentions: Mentions) -> None:
        self._sentence, self.mentions = sentence, mentions
        self._phrases: dict[int, Phrase | None] = {}
        self._readings: dict[tuple[str, int, bool], Reading | None] = {}

    def phrase(self, index: int) -> Phrase | None:
        if index not in self._phrases:
            self._phrases[index] = noun_phrase(self._sentence, index)
        return self._phrases[index]

    def read(self, kind: str, index: int, is_subject: bool) -> Reading | None:
        key = kind, index, is_subject
        if key not in self._readings:
            self._readings[key] = self._read(kind, index, is_subject)
        return self._readings[key]

    def _read(self, kind: str, index: int, is_subject: bool) -> Reading | None:
        sentence = self._sentence
        if kind in LITERALS:
            return self._literal(kind, index)
        at = sentence.past_asides(index)
        if kind in REFERENCE_KINDS:
            return self._people(kind, at)
        if kind == "bare_consent":
            return self._bare_consent(at)
        if kind == "aforesaid_substance":
            # "No nuts, I'm allergic" names the allergen; "I take loratadine, I'm allergic" doesn't.
            is_avoided = _AVOIDING & set(sentence.words[max(index - _PRONOUN_REACH, 0) : max(index - 2, 0)])
            name = self._antecedent(index, health_kinds.substance) if is_avoided else None
            return (index, (Item(name, index - 1, index),)) if name else None
        if kind in ("anything", "anyone"):
            if kind == "anyone" and sentence[at].word in ("they", "we", "he", "she", "i"):
                return at + 1, ()
            phrase = self.phrase(at)
            return (with_complement(phrase, "and") if kind == "anyone" else phrase.end, ()) if phrase else None
        if sentence[at].word in ("it", "them") and kind in _ANTECEDENTS:
            name = self._antecedent(at, _ANTECEDENTS[kind])
            return (at + 1, (Item(name, at, at + 1),)) if name else None
        return self._list(kind, index, is_subject)

    def _bare_consent(self, index: int) -> Reading | None:
        """Consent, as a noun or a verb, with no word of what it is to."""
        sentence = self._sentence
        while sentence[index].word in _BEFORE_CONSENT:
            index += 1
        following = sentence[sentence.past_asides(index + 1)].word
        word, is_ones_own = sentence[index].word, sentence[index - 1].word in listed("possessives")
        is_consent = word in ("consent", "consents", "consented") or (word == "permission" and is_ones_own)
        if not is_consent or following in ("to", "for", "from", "form", "forms"):
            return None
        return index + 1, (Item("consent", index, index + 1),)

    def _people(self, kind: str, index: int) -> Reading | None:
        items: list[Item] = []
        while found := read_reference(kind, self._sentence, self.mentions, index):
            items.append(Item(found.person.name, index, found.end, person=found.person))
            if kind != "somebody" or self._sentence[found.end].word != "and":
                break
            index = found.end + 1
        return (items[-1].end, tuple(items)) if items else None

    def _antecedent(self, pronoun: int, kind: Kind) -> str | None:
        """What "it" means, if the words before it name just one thing of the kind."""
        names, index = [], max(pronoun - _PRONOUN_REACH, 0)
        while index < pronoun:
            phrase = self.phrase(index) if not is_verb(self._sentence, index) else None
            if phrase and (span := kind(phrase)):
                names.append(self._sentence.text(span.start, span.end))
            index = phrase.end if phrase else index + 1
        return names[0] if len(set(names)) == 1 else None

    def _literal(self, kind: str, index: int) -> Reading | None:
        sentence = self._sentence
        if index >= len(sentence) or not (
            match := LITERALS[kind].match(sentence.content, sentence[index].start, sentence.end)
        ):
            return None
        end = index
        while end < len(sentence) and sentence[end].start < match.end():
            end += 1
        return end, (Item(match[0], index, end),)

    def _list(self, kind: str, index: int, is_subject: bool) -> Reading | None:
        sentence = self._sentence
        items: list[Item] = []
        start = index
        settled = 0, index  # How many items are surely of the list, and where they end.
        negated, is_first, joins = False, True, set[str]()
        for _ in range(_LONGEST_SUBJECT_LIST if is_subject else len(sentence)):
            if not (phrase := self.phrase(index)) or index - settled[1] > _LONGEST_DOUBT:
                break
            if not is_first and self._starts_clause(index, phrase, is_subject):
                break
            span = kind_named("medicine" if kind == "drug" and items else kind)(phrase)
            if not span and (kind not in _CLOSED or (is_first and is_subject)):
                break
            negated = negated or bool({"no", "neither"} & set(phrase.determiners))
            end = max(span.end, phrase.end) if span and kind != "request" else (span or phrase).end
            if span:
                is_last_word = sentence[end].word in ("only", "instead") and not sentence[end + 1].open
                is_exception = "just" in joins or (is_last_word and joins == {","})
                items.append(replace(item_at(sentence, span), negated=negated, is_exception=is_exception))
                end = self._purpose(end, items) if kind in _DRUGS else self._site(end) if span.predicate else end
                is_known = health_kinds.substance(phrase) or (kind == "allergen" and health_kinds.brand(phrase))
                is_sure = kind in _CLOSED or (kind in ("allergen", "medicine") and is_known)
                # A comma alone may be followed by anything: "I love jazz, Ann".
                is_joined = joins - {","} and (len(items) > 2 or "," not in joins or joins & {"just", "not"})
                if is_first or is_sure or is_joined:
                    settled = len(items), end
            index, joins = self._joins(start, end)
            if not joins or (kind in _SINGLE and "not" not in joins):
                break
            if "just" in joins:
                negated = False
            elif "not" in joins:
                negated = True
            elif "but" in joins and (negated or sentence[index].word != "no"):
                break
            is_first = False
        count, end = settled
        items = self._with_shared_head(kind, items[:count])
        return (end, tuple(items)) if items else None

    def _with_shared_head(self, kind: str, items: list[Item]) -> list[Item]:
        """Drops "latex" from "latex and dust" where the kind is "allergy" and no "allergies" follows."""
        if kind != "allergy":
            return items
        marked = [index for index, item in enumerate(items) if item.predicate]
        return [replace(item, predicate=None) for item in items[: marked[-1] + 1]] if marked else []

    def _joins(self, start: int, end: int) -> tuple[int, set[str]]:
        sentence, joins = self._sentence, set[str]()
        while True:
            if sentence.words[end : end + 3] == ["as", "well", "as"]:
                joins.add("and")
                end += 3
            if {"just", "only"} & set(sentence.words[end : sentence.past_asides(end)]) and joins <= {",", "but"}:
                joins.add("just")
            end = sentence.past_asides(end)
            word = sentence[end].word
            repeats_link = word in ("to", "for") and joins - {","} and word == sentence[start - 1].word
            if not (word in _JOINS | {",", "but"} or (word == "not" and joins) or repeats_link):
                return end, joins
            joins.add(word)
            end += 1

    def _site(self, end: int) -> int:
        """Skips "of the left shin" or "on exertion" after an ailment."""
        phrase = self.phrase(end + 1) if self._sentence[end].word in ("of", "in", "on", "at") else None
        return phrase.end if phrase and not (self._sentence[end].aside or health_kinds.medicine(phrase)) else end

    def _purpose(self, end: int, items: list[Item]) -> int:
        """Takes in "for asthma" after a drug."""
        sentence = self._sentence
        at = sentence.past_asides(end + sentence[end].word[:1].isdigit())
        if sentence[at].word != "for" or not (phrase := self.phrase(at + 1)):
            return end + sentence[end].word[:1].isdigit()
        if span := health_kinds.condition(phrase):
            items.append(replace(item_at(sentence, span), is_incidental=True))
        return phrase.end

    def _starts_clause(self, index: int, phrase: Phrase, is_subject: bool) -> bool:
        """Whether what follows "and" is a clause of its own, and no item."""
        sentence = self._sentence
        token, following = sentence[index], sentence[index + 1]
        form = verb_form(token.word)
        if form and not token.capital and not health_kinds.ailment(replace(phrase, start=index, end=index + 1)):
            takes_object = (following.word in _OBJECT_STARTS or following.capital) and not following.aside
            is_past = form == "past" and phrase.start == index
            if token.word in listed("verbs") or is_past or (form != "ing" and takes_object):
                return True
        after = sentence.past_asides(phrase.end)
        if sentence[index - 1].word == "," and _KEPT_IN_CHECK & {phrase.head, sentence[after].word}:
            return True  # "No gout, asthma controlled on ..."
        return not is_subject and (is_verb(sentence, after) or sentence[after].word in ("'s", ":", "negative"))


def _thing(phrase: Phrase) -> Span | None:
    """Goods that are bought, or that the sentence opens with."""
    sentence = phrase.sentence
    before = sentence.words[max(phrase.start - len(phrase.determiners) - 2, 0) : phrase.start]
    is_bought = {"bought", "ordered", "purchased", "got", "tried", "myself", "using"} & set(before)
    is_topic = phrase.start <= 2 and phrase.determiners and is_verb(sentence, sentence.past_asides(phrase.end))
    return goods(phrase) if is_bought or is_topic else None


_ANTECEDENTS: dict[str, Kind] = {
    **dict.fromkeys(("goods", "returnable", "belonging", "product", "liked"), _thing),
    "drug": health_kinds.drug,
    "allergen": health_kinds.substance,
}
