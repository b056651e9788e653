"""Follows a conversation, so that "Yes" or "Penicillin" is read with the question that it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from citegraph.extract.local.claims import Claim, ClaimMaker
from citegraph.extract.local.lexicon import AUXILIARIES, is_person_noun, listed
from citegraph.extract.local.objects import Item
from citegraph.extract.local.patterns import Slot
from citegraph.extract.local.people import NOBODY, Cast, Mentions, Part, Person
from citegraph.extract.local.replies import items_after, listed_in, opens_with, says, topic_of
from citegraph.extract.local.roles import Role
from citegraph.extract.local.tokens import Sentence

_LISTED = ("allergic_to", "takes")
_TALKERS = {"i", "me", "my", "we", "us", "our", "you", "your"}
_LONGEST_ACKNOWLEDGEMENT = 7
_LONGEST_AFTERTHOUGHT = 200


@dataclass
class Topic:
    """What is being talked about, from the words that raised it."""

    predicate: str | None
    asker: str | None
    whom: Person | None
    """None for whoever replies."""
    start: int
    episode_ids: list[str]
    """Of the turns that it has run through."""
    question: Sentence | None = None
    """Until the first reply to it."""
    says_you: bool = False
    is_asked: bool = True
    """If not, it was stated or denied, and only "and ..." or "just ..." adds to it."""
    echoed: list[Item] = field(default_factory=list)
    """Offered for a yes: "You mean naproxen?"."""


class Dialogue:
    def __init__(self, maker: ClaimMaker, proposed_by: Callable[[Sentence], list[Claim]]) -> None:
        """`proposed_by` reads a question as if it were a statement."""
        self._maker, self._proposed_by = maker, proposed_by
        self.topic: Topic | None = None

    def hear(
        self, episode_id: str, sentence: Sentence, mentions: Mentions, cast: Cast, stated: list[Claim]
    ) -> list[Claim]:
        """What the sentence says as a reply, beyond what it has `stated` in full."""
        topic, claims = self.topic, []
        if topic and episode_id not in topic.episode_ids:
            topic.episode_ids.append(episode_id)
        other = _third_person(sentence, mentions)
        is_question = "?" in sentence.words[-3:] or (says(sentence, "request") and topic_of(sentence.plain))
        # "Sorry?" or "Latex, does that count?" leaves the question open.
        is_asked_back = topic and topic.is_asked and topic.predicate and cast.voice != topic.asker
        if is_question and not (is_asked_back and cast.role in (Role.PATIENT, Role.COMPANION)):
            self._ask(episode_id, sentence, other, cast)
            return []
        if topic and (cast.voice != topic.asker or not cast.voice or not topic.is_asked):
            subject = _subject(topic, cast)
            if other and (not other.name or other.name != subject.name):
                self.topic = None
            else:
                claims = self._reply(topic, sentence, subject, cast, stated)
        elif topic and (topic_of(sentence.plain) not in (None, topic.predicate) or _moves_on(topic, sentence)):
            self.topic = None
        last = next((claim for claim in reversed(stated) if claim.predicate in _LISTED and not claim.negated), None)
        is_new = last and (not self.topic or self.topic.predicate != last.predicate)
        if last and is_new and cast.voice:
            self.topic = Topic(
                last.predicate, cast.voice, last.subject, sentence[0].start, [episode_id], is_asked=False
            )
        known = {(claim.predicate, claim.object.name) for claim in stated}
        return [claim for claim in claims if (claim.predicate, claim.object.name) not in known]

    def _ask(self, episode_id: str, question: Sentence, other: Person | None, cast: Cast) -> None:
        predicate, last = topic_of(question.plain), self.topic
        says_you = bool({"you", "your", "yourself"} & set(question.words))
        topic = Topic(predicate, cast.voice, other, question[0].start, [episode_id], question, says_you)
        if last and last.predicate and not other and not says_you and last.whom and predicate in (None, last.predicate):
            topic.whom, topic.episode_ids = last.whom, last.episode_ids  # "Any others?" is of the same person.
        for token in question.tokens:
            token.unsure = False  # From here on, it is the reply that is sure or not.
        if last and last.predicate and predicate != last.predicate:
            echoed, goes_on = listed_in(question, last.predicate, "follow_up")
            goes_on &= question[len(question) - 2].word not in ("okay", "ok", "alright")  # "Is aspirin okay?"
            if goes_on and predicate:
                topic.predicate = None  # After allergies, "How about medications?" may ask for either.
            elif goes_on:
                is_turned = question[len(question) - 2].word in ("you", "yourself")
                whom = other or (None if is_turned else last.whom)
                echoed = [] if "or" in question.words else echoed
                topic = replace(last, asker=cast.voice, whom=whom, question=question, echoed=echoed, is_asked=True)
                topic.says_you |= is_turned
        self.topic = topic

    def _reply(self, topic: Topic, reply: Sentence, subject: Person, cast: Cast, stated: list[Claim]) -> list[Claim]:
        claims = self._settled(topic, topic.question, reply, subject, cast) if topic.question else []
        topic.question, topic.echoed = None, []
        if not topic.predicate:
            self.topic = None
            return claims
        items, is_all = listed_in(reply, topic.predicate, "yes", "filler", topic.predicate)
        is_no = opens_with(reply, "no") or opens_with(reply, "correction")
        if (is_no or not topic.is_asked) and not (says(reply, "exception") or says(reply, "addition")):
            items = []
        if {"allergic", "allergy", "allergies"} & set(reply.words) and not any(token.unsure for token in reply.tokens):
            items += [item for item in items_after(reply, "resumption", topic.predicate) if item not in items]
        if topic.predicate == "allergic_to" and _tells_of_a_reaction(reply):
            items += items_after(reply, "exposure", topic.predicate)
        if ("i" in reply.words and cast.speaker != subject.name) or (items and says(_turn(reply), "correction")):
            items = []
        if cast.role is Role.CLINICIAN and not topic.is_asked:
            items = items if says(reply, "addition") and is_all else []
        topic.is_asked &= not is_no
        is_of_another_topic = any(claim.predicate not in (topic.predicate, "has_symptom") for claim in stated)
        is_groping = reply.words[-1] in ("?", "-")
        keeps_to_it = is_all or items or stated or is_groping or topic_of(reply.plain) == topic.predicate
        if is_of_another_topic or not keeps_to_it:
            # After "I get a rash" there may be more allergens, but after "I use creams" there may be anything.
            topic.is_asked = False
            self.topic = topic if says(reply, "reaction") and not is_of_another_topic else None
        return claims + self._claims(subject, topic.predicate, items)

    def _settled(self, topic: Topic, question: Sentence, reply: Sentence, subject: Person, cast: Cast) -> list[Claim]:
        """What the question itself named, and the reply confirms or denies."""
        if opens_with(reply, "correction") or not subject.name:
            return []
        claims = self._claims(subject, topic.predicate, items_after(question, "besides", topic.predicate or ""))
        if any(token.unsure for token in reply.tokens) and not opens_with(reply, "no"):
            return claims
        if _tells_of_a_reaction(reply):
            claims += self._claims(subject, "allergic_to", items_after(question, "effect", "allergic_to"))
        is_yes = opens_with(reply, "yes") and not says(reply, "reservation")
        is_no = opens_with(reply, "no") and not (says(reply, "exception") or any(t.unsure for t in reply.tokens))
        if is_yes:
            claims += self._claims(subject, topic.predicate, topic.echoed)
        for claim in self._proposed_by(question) if (is_yes or is_no) and not topic.echoed else ():
            if claim.predicate == "consented_to" and (
                cast.speaker != subject.name or (is_yes and says(_turn(reply), "reservation"))
            ):
                continue
            if is_yes or not claim.negated:
                claims.append(replace(claim, subject=subject, negated=claim.negated or is_no))
        return claims

    def _claims(self, subject: Person, predicate: str | None, items: list[Item]) -> list[Claim]:
        claims = (self._maker.claim(subject, Slot("", predicate), item) for item in items)
        return [claim for claim in claims if claim]


def _subject(topic: Topic, cast: Cast) -> Person:
    if topic.whom:
        return topic.whom
    if not cast.voice:
        return cast.the_patient  # A form.
    if topic.says_you or not cast.patient:
        return cast.the_speaker
    return cast.the_patient if cast.role else NOBODY


def _third_person(sentence: Sentence, mentions: Mentions) -> Person | None:
    """Whom the sentence speaks of, other than those who are talking. NOBODY if that is unclear."""
    found = [NOBODY for word in sentence.words if word in ("anyone", "anybody", "relatives")]
    for start, (end, person) in (mentions.owners | mentions.people).items():
        word, before = sentence[start].word, sentence[start - 1].word
        is_called = not before.isalpha() and not sentence[end].word.isalpha() and bool(before or person.name)
        is_called &= not is_person_noun(word) or word in listed("clinicians")
        is_a_thing = person.type != "Person" and before not in AUXILIARIES and sentence[end].word != "'s"
        if word not in _TALKERS and not is_called and not is_a_thing:
            found.append(person)
    if len({(person.name, person.part is Part.PATIENT) for person in found}) > 1:
        return NOBODY
    return found[0] if found else None


def _tells_of_a_reaction(reply: Sentence) -> bool:
    return says(reply, "reaction") and not (says(reply, "reservation") or says(reply, "relief"))


def _moves_on(topic: Topic, sentence: Sentence) -> bool:
    """Whether the asker has said more, after the reply, than "I see"."""
    return not topic.question and len(sentence) > _LONGEST_ACKNOWLEDGEMENT and topic_of(sentence.plain) is None


def _turn(reply: Sentence) -> Sentence:
    """The reply with what follows it on its line, which may take it back."""
    rest = reply.content[reply.end : reply.end + _LONGEST_AFTERTHOUGHT].partition("\n")[0]
    return Sentence(reply.content, reply.start, reply.end + len(rest))
