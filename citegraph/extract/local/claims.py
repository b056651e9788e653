"""Turns a matched clause into triples: polarity, tense, dates and types."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from citegraph.core.config.ontology import Predicate
from citegraph.extract.local.clauses import Clause
from citegraph.extract.local.health_kinds import is_of_a_detail
from citegraph.extract.local.lexicon import has_person_noun, is_role, lemmas, listed
from citegraph.extract.local.objects import Item
from citegraph.extract.local.patterns import Slot
from citegraph.extract.local.people import Part, Person
from citegraph.extract.local.times import Time
from citegraph.extract.local.tokens import Sentence

# "I lived in Leeds" doesn't say that I still do, whereas an allergy or a consent stands until it is ended.
_LAPSING = {"lives_in", "lives_at", "works_at", "has_role", "reports_to", "married_to", "headquartered_in"}
_LAPSING |= {"owns", "uses", "takes", "has_pet", "member_of", "has_hobby"}
# Nothing but a firm or a person does these, so an ordinary word before them must be a name.
_TELLING = {"headquartered_in", "acquired", "owns", "uses"}
_TELLING |= {"works_at", "lives_in", "reports_to", "married_to", "allergic_to"}
_DEEDS = {"bought", "returned", "acquired", "acquired/bought"}
_WITHDRAWN = re.compile(
    r"(?<!\S)(?:but|and|,|;)(?: (?:i|he|she|patient|it|this|was|has|have|been|then|later|now|since|subsequently))*"
    r" (?:(?:withdrew|withdrawn|revoked|rescinded)(?: it)?|(?:withdraw|revoke)s? it|changed \w+ mind)"
    r"(?= [.,;!]|$| (?:now|later|since|today|yesterday|on|this|last)\b)"
)
_ANOTHERS_CONSENT = re.compile(r"(?<!\S)(?:his|her|their|your) (?:\w+ )?(?:consent|permission)\b")
# A passing value of one of these would end the lasting one.
_SETTLED = {"lives_in", "lives_at", "works_at", "has_role", "reports_to"}
_FOR_A_SPELL = re.compile(
    r"(?<!\S)(?:temporarily|briefly|for the (?:summer|winter|holidays|morning|afternoon|evening|conference)"
    r"|on (?:holiday|vacation|my laptop))(?!\S)"
)
_DENIED_LIST = re.compile(r"\bn?or$|\b(?:no|denies|denied)(?: known)?(?: (?:food|drug|medication)s? (?:,|and|/))+$")
_HANDING_OVER = {"gave", "given", "provided"}
_THIS_TIME = {"today", "yet", "morning", "tonight"}
_SOON = timedelta(days=92)
_NO_LONGER = {"anymore", "longer", "more"}


@dataclass(frozen=True)
class Claim:
    subject: Person
    predicate: str
    object: Person
    item: Item
    negated: bool = False
    valid_at: datetime | None = None
    invalid_at: datetime | None = None


class ClaimMaker:
    def __init__(self, predicates: Mapping[str, Predicate], said: datetime | None) -> None:
        self._predicates, self._said = predicates, said

    def claims(self, sentence: Sentence, clause: Clause, times: list[Time]) -> Iterator[Claim]:
        chain = clause.chain
        if sentence[clause.verb].unsure or chain.unreal:
            return
        for slot, items in clause.filled:
            # "I didn't move to Leeds" doesn't say where I live.
            if clause.group == "events" and (chain.negated or chain.ended) and slot.predicate not in _DEEDS:
                continue
            affirmed = [item for item in items if not item.negated]
            is_choice = bool(affirmed) and "or" in sentence.words[affirmed[0].end : affirmed[-1].start]
            # "My milk allergy" may go on "... turned out to be nothing".
            if clause.group == "asides" and slot.predicate == "allergic_to" and listed("doubts") & set(sentence.words):
                continue
            for item in items:
                for subject in clause.subjects:
                    claim = None if _is_taken_back(sentence, clause, item) else self.claim(subject, slot, item)
                    claim = claim and self._with_polarity(claim, sentence, clause, slot)
                    claim = claim and self._with_dates(claim, clause, times)
                    is_plausible = claim and _suits(subject, claim, clause, sentence)
                    is_plausible = claim and is_plausible and not _is_temporary(claim, clause, sentence, times)
                    is_plausible = claim and is_plausible and not _says_less_than_it_seems(claim, clause, sentence)
                    # "Allergic to penicillin or amoxicillin" is sure of neither.
                    if claim and is_plausible and (claim.negated or not is_choice or claim.predicate == "dislikes"):
                        yield claim

    def claim(self, subject: Person, slot: Slot, item: Item) -> Claim | None:
        options = (item.predicate if item.is_incidental else slot.predicate or item.predicate) or ""
        if not options or not subject.name or not item.name:
            return None
        other = item.person or Person(item.name, type=None)
        is_mutual = options in ("married_to", "sibling_of")
        if (slot.inverse and not is_mutual) or (is_mutual and other.part is not Part.OTHER):
            subject, other = other, subject
        predicate = self._choose(options.split("/"), subject)
        wanted = self._predicates[predicate]
        is_taste = predicate in ("likes", "dislikes") or (subject.type == "Animal" and wanted.object_type != "Person")
        if wanted.subject_type and subject.type not in (None, wanted.subject_type) and not is_taste:
            return None
        if (wanted.object_type, other.type) in (("Organization", "Person"), ("Person", "Organization")):
            return None
        if subject.is_doctor and predicate in ("diagnosed_with", "has_symptom", "takes") and subject.part is Part.OTHER:
            return None  # Far more often it is the doctor's patient who has or takes it.
        if (subject.name or "").casefold() == (other.name or "").casefold():
            return None
        subject = replace(subject, type=subject.type or wanted.subject_type or _guess_type(subject, predicate))
        other = replace(other, type=wanted.object_type or "Thing")
        # "Denies fever, just a cough" affirms the cough; "stopped aspirin, only warfarin" is too unclear to.
        is_affirmed = item.is_incidental or (item.is_exception and predicate == "has_symptom")
        return Claim(subject, predicate, other, item, (slot.negated or item.negated) and not is_affirmed)

    def _choose(self, options: list[str], subject: Person) -> str:
        kind = subject.type or _guess_type(subject, "bought" if "bought" in options else options[0])
        return next((name for name in options if self._predicates[name].subject_type in (kind, None)), options[0])

    def _with_polarity(self, claim: Claim, sentence: Sentence, clause: Clause, slot: Slot) -> Claim | None:
        chain = clause.chain
        if claim.predicate == "consented_to" and _is_withdrawn_later(sentence, clause):
            return replace(claim, negated=True)
        if not (chain.negated or chain.ended) or slot.is_exception or claim.item.is_exception:
            return claim
        if claim.item.is_incidental:
            return None if chain.negated else claim
        if claim.negated:
            return claim if claim.item.negated and not slot.negated else None
        if claim.predicate in ("diagnosed_with", *_DEEDS) and not chain.negated:
            return claim  # "Previously diagnosed with": the diagnosis was made.
        says_used_to = "used" in sentence.words[clause.start : clause.verb]
        if claim.predicate == "allergic_to" and not chain.negated and not says_used_to:
            return claim  # So was the reaction.
        is_over = chain.ended or _NO_LONGER & set(sentence.words[clause.start : clause.end + 3])
        if claim.predicate == "likes" and not is_over:
            return replace(claim, predicate="dislikes")
        return replace(claim, negated=True)

    def _start_date(self, start: Time, happened: bool) -> datetime | None:
        """With a verb in the present, "from June" or "from Monday" is the next one if that is soon."""
        behind, ahead = (start.date(self._said, past) for past in (True, False))
        if (happened and start.lead not in ("effective", "starting")) or not (behind and ahead and self._said):
            return behind
        is_soon = not start.is_month or ahead - self._said < min(self._said - behind, _SOON)
        return ahead if is_soon else behind

    def _with_dates(self, claim: Claim, clause: Clause, times: list[Time]) -> Claim | None:
        chain = clause.chain
        happened = chain.past or chain.done or clause.group in ("events", "notes")
        start = next((time for time in times if time.is_start or (happened and not time.is_end)), None)
        end = next((time for time in times if time.is_end), None)
        if end and chain.negated:
            return None  # "Not allergic until 2019" says the opposite of what it seems to.
        valid_at = self._start_date(start, happened or chain.after_have) if start else None
        lapses = clause.group in ("states", "of_patients") and claim.predicate in _LAPSING
        invalid_at = end.date(self._said, past=chain.past or chain.ended) if end else None
        if valid_at and end and (after_start := end.date(valid_at, past=False)) and end.is_month:
            invalid_at = after_start
        if valid_at and invalid_at and invalid_at <= valid_at:
            valid_at = None
        if invalid_at and clause.group in ("states", "of_patients") and (chain.ended or not claim.negated):
            return replace(claim, negated=False, valid_at=valid_at, invalid_at=invalid_at)
        if chain.past and lapses and not claim.negated:
            return replace(claim, negated=True) if end else None
        # In "I used to live there in 2010" the date is not that of the ending.
        is_of_the_state = chain.ended and not chain.done and not chain.negated
        return replace(claim, valid_at=None if is_of_the_state else valid_at, invalid_at=invalid_at)


def _is_taken_back(sentence: Sentence, clause: Clause, item: Item) -> bool:
    """By a hedge, by a form's answer ("Latex allergy: no"), or by whose it is ("asthma in her mother")."""
    after = sentence.past_asides(clause.end)
    if sentence[item.start].unsure or (sentence[after].word in (":", "-") and _is_a_no(sentence, after + 1)):
        return True
    if not any(slot.predicate in ("allergic_to", None) for slot, _ in clause.filled):
        return False
    is_unclosed = item.end + 1 < clause.end and ")" not in sentence.words[item.end : clause.end]
    if sentence[item.end].word == "(" and is_unclosed:
        return True  # "Doxycycline (penicillin allergic)"
    following = sentence.words[item.end : item.end + 6]
    place = next((at for at, word in enumerate(following[:2]) if word in ("in", "-", "(")), None)
    return place is not None and has_person_noun(following[place + 1 : place + 4])


def _is_withdrawn_later(sentence: Sentence, clause: Clause) -> bool:
    """ "Consented to surgery, but later withdrew"."""
    return any(start >= clause.end and not sentence[start].unsure for start, _, _ in sentence.find(_WITHDRAWN))


def _is_temporary(claim: Claim, clause: Clause, sentence: Sentence, times: list[Time]) -> bool:
    """ "I'm working at Varn this afternoon" says where someone is, and not who employs them."""
    if claim.predicate not in _SETTLED or clause.chain.ended or clause.group == "asides":
        return False
    if any(clause.start <= start <= sentence.past_asides(clause.end) for start, _, _ in sentence.find(_FOR_A_SPELL)):
        return True
    if clause.group == "events":
        return claim.predicate == "lives_in" and any(time.is_brief and time.when.startswith("for") for time in times)
    is_ongoing = sentence[clause.verb].word.endswith("ing") and "been" not in sentence.words[clause.start : clause.verb]
    return any(time.is_passing or (is_ongoing and time.is_brief) for time in times)


def _says_less_than_it_seems(claim: Claim, clause: Clause, sentence: Sentence) -> bool:
    chain, words = clause.chain, sentence.words[clause.start : clause.end + 3]
    if claim.predicate == "takes":  # A missed dose ends nothing.
        is_once = (chain.past and "take" in words) or ("taken" in words and bool(_THIS_TIME.intersection(words)))
        return chain.negated and not chain.ended and is_once
    if claim.predicate == "allergic_to" and clause.group == "notes" and not claim.negated:
        return bool(_DENIED_LIST.search(" ".join(sentence.words[: clause.start])))  # "No food or latex allergies"
    if claim.predicate == "likes":  # "I loved it as a child" is over, and "I loved hiking there" is of one day.
        is_over = sentence[clause.end].word in ("until", "when", "as", "before", "growing")
        first = sentence[claim.item.start]
        return chain.past and (is_over or (first.word.endswith("ing") and not first.capital))
    if claim.predicate == "consented_to":  # "I withdrew her consent", "consent form given"
        is_anothers = words[0] in ("i", "we") and _ANOTHERS_CONSENT.search(" ".join(words))
        is_handed_over = "form" in words and "signed" not in sentence.words and _HANDING_OVER.intersection(words)
        return bool(is_anothers or (is_handed_over and not claim.negated))
    return False


def _is_a_no(sentence: Sentence, index: int) -> bool:
    word = sentence[index].word
    if is_of_a_detail(sentence, index):
        return False
    following = sentence[index + 1]
    return word in listed("noes") and (word != "no" or not following.open or following.word in ("known", "reported"))


def _guess_type(subject: Person, predicate: str) -> str:
    """For a name that could be a person's or a firm's."""
    words = (subject.name or "").split()
    if (subject.is_doubtful and not subject.may_be_given_name) or words[-1].isupper():
        return "Organization"
    if len(words) > 1:
        is_ordinary = words[-1].lower().endswith("s") and bool(lemmas(words[-1].lower()))
        return "Organization" if is_ordinary or all(lemmas(word.lower()) for word in words) else "Person"
    return "Organization" if predicate in ("uses", "acquired", "headquartered_in") else "Person"


def _suits(subject: Person, claim: Claim, clause: Clause, sentence: Sentence) -> bool:
    """Whether a subject whose name doesn't tell what it is could be the subject of this claim."""
    if subject.type:
        return True
    if sentence[clause.verb].word == "located":
        return False  # So are buildings and towns.
    if clause.group == "asides" and claim.subject.type == "Person" and claim.predicate != "lives_in":
        words = (subject.name or "").lower().split()
        return not all(map(lemmas, words)) and not any(map(is_role, words))
    return not subject.is_doubtful or subject.may_be_given_name or _tells_of_a_name(claim, clause, sentence)


def _tells_of_a_name(claim: Claim, clause: Clause, sentence: Sentence) -> bool:
    if claim.predicate in ("bought", "returned"):
        return sentence[claim.item.start].capital or sentence[claim.item.start - 1].word.isdecimal()
    is_a_move = clause.group == "events" and claim.predicate in ("lives_in", "headquartered_in")
    is_a_move = is_a_move and "headquarters" not in sentence.words
    return claim.predicate in _TELLING and not is_a_move and (claim.subject.name or "").lower() not in listed("goods")
