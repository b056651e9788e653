"""Walks a sentence clause by clause, keeping track of the subject, and matches the rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from citegraph.extract.local.lexicon import AUXILIARIES, data, is_role, listed, verb_form
from citegraph.extract.local.objects import Objects, Reading
from citegraph.extract.local.patterns import Filled, Matcher, Rule, Rules, Slot
from citegraph.extract.local.people import NOBODY, Part, Person
from citegraph.extract.local.phrases import is_verb
from citegraph.extract.local.subjects import BREAKS, may_lack_subject, may_start_clause, read_subject, verb_after
from citegraph.extract.local.tokens import Sentence
from citegraph.extract.local.verbs import Chain, chains

_SUBJECT_SLOTS = ("who", "whose", "named", "actor")


class Grammar:
    def __init__(self, more_states: tuple[str, ...]) -> None:
        lines = {
            group: [line for line in text.splitlines() if line] for group, text in data("grammar")["rules"].items()
        }
        lines["states"] = [*more_states, *lines["states"]]
        self.verbs = Rules({group: lines[group] for group in ("states", "denials", "events", "of_patients")})
        self.openings = Rules({"openings": lines["openings"], "notes": lines["notes"]})
        self.asides = Rules({"asides": lines["asides"]})


@dataclass(frozen=True)
class Clause:
    """A rule that matched."""

    start: int
    verb: int
    end: int
    subjects: tuple[Person, ...]
    filled: Filled
    group: str
    chain: Chain = field(default_factory=Chain)

    @property
    def stated(self) -> set[tuple[int, str | None]]:
        """Each object's token, with its predicate."""
        return {(item.start, slot.predicate) for slot, items in self.filled for item in items if slot.predicate}

    @property
    def is_bare_item(self) -> bool:
        """An ailment or a drug with no verb."""
        return any(slot.kind in ("finding", "dosed") and not items[0].negated for slot, items in self.filled)


class ClauseReader:
    def __init__(self, grammar: Grammar, sentence: Sentence, objects: Objects, implied: Person) -> None:
        self._grammar, self._sentence, self._mentions = grammar, sentence, objects.mentions
        self._objects = objects
        self._matcher = Matcher(sentence, self._fill)
        self._rule_start = 0
        self._subjects: tuple[Person, ...] = (implied,)
        """Whom a verb with no subject of its own would be about."""
        self._is_implied = True
        self._main_subjects: tuple[Person, ...] = (implied,)
        self._in_relative = False
        self._chain, self._form = Chain(), ""
        self.starts: list[int] = []
        """Where each clause began, matched or not."""

    def clauses(self) -> Iterator[Clause]:
        sentence, index, last_end = self._sentence, 0, -1
        implied = self._subjects[0] if self._is_about_patient else NOBODY
        stated: set[tuple[int, str | None]] = set()
        while index < len(sentence):
            runs_on = (
                index == last_end and self._is_about_patient and (sentence[index].open or sentence[index].word == "on")
            )
            clause = self._clause(index) if runs_on or may_start_clause(sentence, self._mentions, index) else None
            if clause:
                self.starts.append(clause.start)
                last_end = sentence.past_asides(clause.end)
                stated |= clause.stated
                yield clause
            else:
                self._pass_over(index)
            index = max(clause.end if clause else 0, index + 1)
        for index, word in enumerate(sentence.words):
            is_mention = index in self._mentions.people or index in self._mentions.owners
            aside = self._opening(index, self._grammar.asides.starting_with(word, or_a_slot=is_mention), implied)
            if aside and word != "we" and not aside.stated & stated:
                yield aside

    @property
    def _is_about_patient(self) -> bool:
        return self._subjects[0].part is Part.PATIENT

    def _fill(self, slot: Slot, index: int) -> Reading | None:
        return self._objects.read(slot.kind, index, is_subject=index == self._rule_start)

    def _pass_over(self, index: int) -> None:
        """Notes what an unmatched word does to the verbs that follow it."""
        sentence = self._sentence
        word, following = sentence[index].word, sentence[index + 1]
        is_base = verb_form(following.word) == "base" or following.word in listed("unchanged_past")
        if word in listed("modals") or (word == "to" and is_base and not following.capital):
            self._chain = Chain(has_auxiliary=True, unreal=True)
            self._form = "past" if following.word == "have" else "base"
        end, person = self._mentions.people.get(index, (index, None))
        if not person or person.part is not Part.OTHER or sentence[index].aside:
            return
        # In "lives with his wife, diagnosed with ..." the nearer person may be meant.
        goes_on = sentence[end].word in (",", ":", "-") and sentence[end + 1].word not in BREAKS
        is_described = goes_on and verb_form(sentence[end + 1].word) != "s" and person.type and not person.is_doctor
        is_first = self._is_implied and not self.starts
        if (is_described or is_first) if not person.name else (is_described and self._is_about_patient):
            self._subjects = (NOBODY,)

    def _clause(self, index: int) -> Clause | None:
        sentence = self._sentence
        if sentence[index].word in ("who", "which", "that"):
            return self._relative(index)
        if self._in_relative and sentence[index - 1].word == ",":
            self._subjects, self._in_relative = self._main_subjects, False
        topic = self._subjects[0]
        rules = self._grammar.openings.starting_with(sentence[index].word)
        rules = [rule for rule in rules if rule.group != "notes" or self._is_about_patient]
        goes_on = sentence[index - 1].word in ("and", "or") and verb_form(sentence[index].word) == "base"
        if self._chain.unreal and goes_on:
            rules = []  # "I can stop and withdraw my consent" is no order to withdraw it.
        bare = self._without_subject(index)
        found = [self._opening(index, rules, topic), bare]
        subject = read_subject(sentence, self._objects, index)
        if sentence.words[index - 1 : index + 1] == ["that", "it"] and topic.name and topic.type != "Person":
            subject = index + 1, self._subjects  # "Acme says that it has ..."
        if subject:
            is_doubtful = any(person.is_doubtful for person in subject[1])
            found.insert(len(found) if is_doubtful else 0, self._predicate(index, *subject))
        best = max((clause for clause in found if clause), key=lambda clause: clause.end, default=None)
        if best and best.group in ("openings", "notes"):
            self._follow(best.subjects if best.subjects[0].part is Part.PATIENT else (NOBODY,), best.verb, Chain())
        elif best:
            self._follow(best.subjects, best.verb, best.chain)
            self._is_implied = self._is_implied and best is bare
        elif subject and (verb := verb_after(sentence, subject[0])):
            self.starts.append(index)
            is_thing = subject[1] == () or (subject[1][0].is_doubtful and topic.part is Part.PATIENT)
            # A note passes from "lungs are clear" to "denies fever" without naming the patient again.
            self._follow(self._subjects if is_thing and topic.part is Part.PATIENT else subject[1] or (NOBODY,), *verb)
            self._is_implied = False
        elif subject and subject[1] and not index and subject[1][0].part is Part.PATIENT:
            self._follow(subject[1], subject[0], Chain())
        return best

    def _follow(self, subjects: tuple[Person, ...], verb: int, chain: Chain) -> None:
        self._subjects = self._main_subjects = subjects
        self._chain, self._form, self._in_relative = chain, verb_form(self._sentence[verb].word) or "", False

    def _relative(self, index: int) -> Clause | None:
        sentence = self._sentence
        if sentence[index].word == "that" and not (sentence[index - 1].open and verb_after(sentence, index + 1)):
            return None
        end = index - (sentence[index - 1].word in (",", "("))
        ending_here = ((at, one) for at, (after, one) in self._mentions.people.items() if after == end)
        start, person = next(ending_here, (0, NOBODY))
        is_part_of_a_name = sentence[start - 1].word in ("of", "for") and sentence[start - 2].capital
        if (sentence[index].word != "who" and person.type == "Person") or is_part_of_a_name:
            person = NOBODY
        elif sentence[index].word == "who" and self._is_about_patient and not self._names_another(index):
            person = self._subjects[0]  # "58M with gout who ..."
        self._subjects, self._chain, self._is_implied, self._in_relative = (person,), Chain(), False, True
        return self._predicate(index, index + 1, self._subjects)

    def _predicate(
        self, start: int, index: int, subjects: tuple[Person, ...], may_be_plural: bool = False
    ) -> Clause | None:
        sentence = self._sentence
        if not subjects:
            return None
        if sentence[index].word == "," and sentence[index + 1].word in ("who", "which"):
            self._main_subjects = subjects
            return None
        is_plural = may_be_plural or len(subjects) > 1 or sentence[start].word in ("i", "we", "you", "who", "that")
        best = None
        for verb, chain in chains(sentence, index):
            word = sentence[verb].word
            rules = self._grammar.verbs.starting_with(word)
            if verb_form(word) == "base" and not (is_plural or chain.has_auxiliary or word in AUXILIARIES):
                rules = [rule for rule in rules if rule.after_be]  # "Ann, take aspirin" is an order.
            self._rule_start = -1
            match = self._matcher.longest([rule for rule in rules if _fits(rule, chain, word, subjects[0])], verb)
            if match and (not best or match[0] >= best.end):
                end, rule, filled = match
                is_past = verb_form(word) == "past" and not (chain.has_auxiliary or rule.after_be or word == "got")
                best = Clause(
                    start, verb, end, subjects, filled, rule.group, replace(chain, past=chain.past or is_past)
                )
        return best

    def _without_subject(self, index: int) -> Clause | None:
        sentence, subject = self._sentence, self._subjects[0]
        word = sentence[index].word
        form = verb_form(word)
        is_speaker = subject.part is Part.SPEAKER
        if not may_lack_subject(sentence, index, self._form):
            return None
        if self._is_implied and is_speaker and (form == "s" or (form == "base" and word not in listed("terse"))):
            return None
        if self._is_implied and word in ("based", "headquartered", "located") and self._has_named_subject(index):
            return None  # "Based in Hull, Varn makes pumps"
        clause = self._predicate(index, index, self._subjects, may_be_plural=is_speaker or self._form == "base")
        if not clause or (not clause.chain.has_auxiliary and is_verb(sentence, sentence.past_asides(clause.end))):
            return None
        if self._is_implied and word == "do" and sentence[clause.verb].word not in listed("terse") | {"like"}:
            return None
        chain, joins = clause.chain, set(sentence.words[max(index - 2, 0) : index])
        shares_auxiliary = (
            form in (self._form, "base", None) and not chain.has_auxiliary and word not in listed("modals")
        )
        if shares_auxiliary and not {"but", "now", ";", "so"} & joins:
            negated = chain.negated or (self._chain.negated and bool({"or", "nor"} & joins))
            chain = replace(chain, negated=negated, ended=chain.ended or self._chain.ended, unreal=self._chain.unreal)
        return replace(clause, chain=chain)

    def _has_named_subject(self, index: int) -> bool:
        named = [(at, end) for at, (end, one) in self._mentions.people.items() if one.part is Part.OTHER]
        return any((not at and index) or is_verb(self._sentence, end) for at, end in named)

    def _names_another(self, end: int) -> bool:
        people = [person for at, (_, person) in self._mentions.people.items() if at < end]
        return any(one.part is not Part.PATIENT for one in people) or any(map(is_role, self._sentence.words[:end]))

    def _opening(self, index: int, rules: list[Rule], topic: Person) -> Clause | None:
        self._rule_start = index
        if not (match := self._matcher.longest(rules, index)):
            return None
        end, rule, filled = match
        named = [items[0].person for slot, items in filled if slot.kind in _SUBJECT_SLOTS and items[0].person]
        is_ours = any(slot.kind == "whose" and self._sentence[items[0].start].word == "our" for slot, items in filled)
        if is_ours and not any(slot.predicate in ("has_pet", "parent_of") for slot, _ in filled):
            return None
        return Clause(index, index, end, (named[0] if named else topic,), filled, rule.group)


def _fits(rule: Rule, chain: Chain, word: str, subject: Person) -> bool:
    form = verb_form(word)
    if rule.group == "of_patients" and subject.part is not Part.PATIENT:
        return False
    if rule.group == "denials" and (not chain.negated or (chain.past and word == "want")):
        return False
    if word == "prescribed" and not chain.after_be and subject.part is not Part.PATIENT:
        return False  # The prescriber doesn't take it.
    if word == "into" and not chain.has_auxiliary and subject.part is Part.OTHER:
        return False  # "Split into parts"
    if rule.after_be:
        is_note = not chain.has_auxiliary and (
            subject.part is Part.PATIENT or not rule.starts_with_slot or chain.negated
        )
        return chain.after_be or is_note
    if chain.after_be and form != "ing" and not (chain.after_have and form == "past"):
        return False
    if chain.after_have and not chain.after_be and form != "past":
        return False
    return rule.group != "events" or form == "past" or chain.done or word in ("joins", "acquires", "succeeds")
