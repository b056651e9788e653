"""Walks a sentence clause by clause, keeping track of the subject, and matches the rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from citegraph.extract.local.lexicon import AUXILIARIES, data, is_person_noun, is_role, listed, verb_form
from citegraph.extract.local.objects import Item, Objects
from citegraph.extract.local.patterns import Filled, Matcher, Rule, Rules, Slot
from citegraph.extract.local.people import NOBODY, Mentions, Part, Person
from citegraph.extract.local.phrases import is_verb, with_complement
from citegraph.extract.local.tokens import Sentence
from citegraph.extract.local.verbs import Chain, chains

_BREAKS = {",", ";", ":", "-", "(", ")", ".", "!", '"', "|"} | listed("conjunctions")
_LINKS = {"that", "know", "out", "said", "says", "say", "states", "reports", "confirmed", "confirms", "announce", "when", "-based"}
_LINKS |= {"since", "as", "after", "given", "news", "update", "note", "fact", "reminder"}
_PRONOUNS = {"i", "we", "he", "she", "they", "you", "who", "which", "patient"}
# What a speaker may leave out the "I" of. Any other bare verb is an order.
_TERSE = {"love", "hate", "adore", "live", "work", "prefer", "own", "have", "can", "would", "do", "am"}
_SUBJECT_SLOTS = ("who", "whose", "named")


class Grammar:
    def __init__(self, more_states: list[str]) -> None:
        lines = {group: [line for line in text.splitlines() if line] for group, text in data("grammar")["rules"].items()}
        self.verbs = Rules({"states": more_states + lines["states"], "events": lines["events"], "of_patients": lines["of_patients"]})
        self.openings = Rules({"openings": lines["openings"], "notes": lines["notes"]})
        self.asides = Rules({"asides": lines["asides"]})


@dataclass(frozen=True)
class Clause:
    """A rule that matched."""

    start: int
    verb: int
    end: int
    subjects: tuple[Person, ...]
    filled: Filled[tuple[Item, ...]]
    group: str
    chain: Chain = field(default_factory=Chain)


class ClauseReader:
    def __init__(self, grammar: Grammar, sentence: Sentence, mentions: Mentions, implied: Person) -> None:
        self._grammar, self._sentence, self._mentions = grammar, sentence, mentions
        self.objects = Objects(sentence, mentions)
        self._matcher = Matcher(sentence, self._fill)
        self._rule_start = 0
        self._subjects: tuple[Person, ...] = (implied,)
        """Whom a verb with no subject of its own would be about."""
        self._is_implied = True
        self._main_subjects = self._subjects
        self._chain, self._form = Chain(), ""
        self.starts: list[int] = []
        """Where each clause began, matched or not."""

    def clauses(self) -> Iterator[Clause]:
        sentence, index, last_end = self._sentence, 0, -1
        implied = self._subjects[0] if self._subjects[0].part is Part.PATIENT else NOBODY
        while index < len(sentence):
            runs_on = index == last_end and self._subjects[0].part is Part.PATIENT and sentence[index].open
            clause = self._clause(index) if runs_on or self._may_start(index) else None
            if clause:
                self.starts.append(clause.start)
                last_end = sentence.past_asides(clause.end)
                yield clause
            else:
                self._pass_over(index)
            index = max(clause.end if clause else 0, index + 1)
        for index, word in enumerate(sentence.words):
            rules = self._grammar.asides.starting_with(word, index in self._mentions.people or index in self._mentions.owners)
            if (aside := self._opening(index, rules, implied)) and word != "we":
                yield aside

    def _fill(self, slot: Slot, index: int) -> tuple[int, tuple[Item, ...]] | None:
        return self.objects.read(slot.kind, index, is_subject=index == self._rule_start)

    def _may_start(self, index: int) -> bool:
        sentence = self._sentence
        if sentence[index].aside and sentence[index].word not in _PRONOUNS:
            return False
        before = index - 1
        while sentence[before].aside and sentence[before].word != "(":
            before -= 1
        word, previous = sentence[index].word, sentence[before].word
        if word == "patient" and previous in listed("prepositions", "determiners"):
            return False
        has_subject = index in self._mentions.people or word in listed("possessives")
        after_link = has_subject and (previous in _LINKS or before < index - 1 or sentence.words[index - 2 : index] == ["heads", "up"])
        return before < 0 or (previous in _BREAKS and not sentence[before].aside) or word in _PRONOUNS or after_link or word == "that"

    def _pass_over(self, index: int) -> None:
        """Notes what an unmatched word does to the verbs that follow it."""
        sentence = self._sentence
        word, following = sentence[index].word, sentence[index + 1]
        if word in listed("modals") or (word == "to" and verb_form(following.word) == "base" and not following.capital):
            self._chain, self._form = Chain(has_auxiliary=True, unreal=True), "past" if following.word == "have" else "base"
        end, person = self._mentions.people.get(index, (index, None))
        if person and person.part is Part.OTHER and not sentence[index].aside:
            # "Lives with his wife, diagnosed with ...": the nearer person may be meant.
            is_described = sentence[end].word in (",", ":", "-") and verb_form(sentence[end + 1].word) != "s"
            is_described = is_described and sentence[end + 1].word not in _BREAKS and not person.is_doctor
            is_relative = not person.name and self._is_implied and not self.starts
            if (is_described and (not person.name or self._subjects[0].part is Part.PATIENT) and person.type) or is_relative:
                self._subjects = (NOBODY,)

    def _clause(self, index: int) -> Clause | None:
        sentence = self._sentence
        if sentence[index].word in ("who", "which", "that"):
            return self._relative(index)
        if sentence[index - 1].word == "," and sentence[index].word not in _BREAKS and self._main_subjects != self._subjects:
            self._subjects = self._main_subjects if self._subjects != (NOBODY,) or self._in_relative else self._subjects
        topic = self._subjects[0]
        rules = self._grammar.openings.starting_with(sentence[index].word)
        found = [self._opening(index, [rule for rule in rules if rule.group != "notes" or topic.part is Part.PATIENT], topic)]
        found.append(bare := self._without_subject(index))
        subject = self._subject(index)
        if subject:
            is_doubtful = any(person.is_doubtful for person in subject[1])
            found.insert(len(found) if is_doubtful else 0, self._predicate(index, *subject))
        best = max((clause for clause in found if clause), key=lambda clause: clause.end, default=None)
        if best and best.group in ("openings", "notes"):
            self._follow(best.subjects if best.subjects[0].part is Part.PATIENT else (NOBODY,), best.verb, Chain())
        elif best:
            self._follow(best.subjects, best.verb, best.chain)
            self._is_implied = self._is_implied and best is bare
        elif subject and (verb := self._verb_after(subject[0])):
            self.starts.append(index)
            is_thing = subject[1] == () or (subject[1][0].is_doubtful and topic.part is Part.PATIENT)
            # A note passes from "lungs are clear" to "denies fever" without naming the patient again.
            self._follow(self._subjects if is_thing and topic.part is Part.PATIENT else subject[1] or (NOBODY,), *verb)
            self._is_implied = False
        elif subject and subject[1] and not index and subject[1][0].part is Part.PATIENT:
            self._follow(subject[1], subject[0], Chain())
        return best

    _in_relative = False

    def _follow(self, subjects: tuple[Person, ...], verb: int, chain: Chain) -> None:
        self._subjects = self._main_subjects = subjects
        self._chain, self._form, self._in_relative = chain, verb_form(self._sentence[verb].word) or "", False

    def _verb_after(self, index: int) -> tuple[int, Chain] | None:
        verb, chain = list(chains(self._sentence, index))[-1]
        is_pronoun = self._sentence[index - 1].word in _PRONOUNS | {"it"}
        return (verb, chain) if is_pronoun or chain.has_auxiliary or is_verb(self._sentence, verb) else None

    def _relative(self, index: int) -> Clause | None:
        sentence = self._sentence
        if sentence[index].word == "that" and not (sentence[index - 1].open and self._verb_after(index + 1)):
            return None
        end = index - (sentence[index - 1].word in (",", "("))
        mentions = (self._mentions.people.get(start) for start in range(max(end - 8, 0), end))
        person = next((mention[1] for mention in mentions if mention and mention[0] == end), NOBODY)
        if sentence[index].word != "who" and person.type == "Person":
            person = NOBODY
        self._subjects, self._chain, self._is_implied, self._in_relative = (person,), Chain(), False, True
        return self._predicate(index, index + 1, self._subjects)

    def _subject(self, index: int) -> tuple[int, tuple[Person, ...]] | None:
        """Where the subject ends, and who it is: no one, if it is a thing."""
        sentence = self._sentence
        if not (first := self._one_subject(index)):
            return None
        end, people = first
        while people and len(people) < 6 and sentence[end].word in ("and", "&", ","):
            at = end + 1 + (sentence[end + 1].word == "and")
            if not (more := self._one_subject(at)) or not more[1] or (sentence[end].word == "," and sentence[more[0]].word not in (",", "and")):
                break
            end, people = more[0], people + more[1]
            if sentence[at - 1].word != ",":
                # After another clause, "and" more likely joins the clauses: "I met Ann and Bo lives in ...".
                return (end, people) if verb_form(sentence[sentence.past_asides(end)].word) != "s" else first
        return self._past_description(first[0]), first[1]

    def _one_subject(self, index: int) -> tuple[int, tuple[Person, ...]] | None:
        sentence, people = self._sentence, self._mentions.people
        if index in people and sentence[index].word != "her":
            end, person = people[index]
            owns_something = sentence[end].word == "'s" and (phrase := self.objects.phrase(end + 1)) and not phrase.determiners and (
                is_person_noun(phrase.head) or is_verb(sentence, phrase.end)
            ) and sentence[index].word not in _PRONOUNS - {"patient"} and verb_form(phrase.words[0]) not in ("ing", "past")
            if not owns_something and (person.name or not sentence[end].capital):
                return end, (person,)
            if owns_something:
                index = end + 1
        if sentence[index].word in ("they", "you", "it", "this", "there", "everyone", "nobody", "someone"):
            return index + 1, (NOBODY,) if sentence[index].word not in ("it", "this", "there") else ()
        if not (phrase := self.objects.phrase(index)):
            return None
        if not (is_person_noun(phrase.head) or is_role(phrase.head) or phrase.head in listed("animals", "firms") | {"patient"}):
            return phrase.end, ()
        end = with_complement(phrase, "of", "at")
        has_comma = sentence[end].word == ","
        after, person = people.get(end + has_comma, (end, NOBODY))
        if not person.name or not sentence[end + has_comma].open or (has_comma and sentence[after].word != ","):
            return end, (NOBODY,)
        if phrase.head in listed("firms"):
            person = replace(person, type=person.type or "Organization")
        return after + has_comma, (replace(person, type="Animal") if phrase.head in listed("animals") else person,)

    def _past_description(self, end: int) -> int:
        """Skips "from accounts" or ", our new chef," after a name."""
        sentence = self._sentence
        if sentence[end].word in ("from", "in", "at", "of") and not sentence[end].aside and sentence[end - 1].capital:
            phrase = self.objects.phrase(end + 1)
            return phrase.end if phrase and self._verb_after(phrase.end) and sentence[end].word != "of" else end
        if sentence[end].word == "," and "," in (inside := sentence.words[end + 1 : end + 14]):
            after = end + 2 + inside.index(",")
            if self._verb_after(after) and not _PRONOUNS & set(inside[: inside.index(",")]):
                return after
        return end

    def _predicate(self, start: int, index: int, subjects: tuple[Person, ...]) -> Clause | None:
        sentence = self._sentence
        if not subjects:
            return None
        if sentence[index].word == "," and sentence[index + 1].word in ("who", "which"):
            self._main_subjects = subjects
            return None
        is_plural = len(subjects) > 1 or sentence[start].word in ("i", "we", "who", "that")
        best = None
        for verb, chain in chains(sentence, index):
            word = sentence[verb].word
            if verb_form(word) == "base" and not (is_plural or chain.has_auxiliary or word in AUXILIARIES):
                rules = [rule for rule in self._grammar.verbs.starting_with(word) if rule.after_be]
            else:
                rules = self._grammar.verbs.starting_with(word)
            self._rule_start = -1
            match = self._matcher.longest([rule for rule in rules if _fits(rule, chain, word, subjects[0])], verb)
            if match and (not best or match[0] >= best.end):
                end, rule, filled = match
                is_past = verb_form(word) == "past" and not (chain.has_auxiliary or rule.after_be or word == "got")
                best = Clause(start, verb, end, subjects, filled, rule.group, replace(chain, past=chain.past or is_past))
        return best

    def _without_subject(self, index: int) -> Clause | None:
        sentence, subject = self._sentence, self._subjects[0]
        word = sentence[index].word
        form = verb_form(word)
        is_speaker = subject.part is Part.SPEAKER
        if self._is_implied and is_speaker and (form == "s" or (form == "base" and word not in _TERSE)):
            return None
        if word == "like" and sentence[index - 1].word not in ("and", "but", "or", "really"):
            return None
        if form == "ing" and self._form != "ing" and (sentence[index - 1].word == "and" or self._has_verb_ahead(index)):
            return None  # "Living in Leeds would be nice"
        clause = self._predicate(index, index, self._subjects * (2 if is_speaker or self._form == "base" else 1))
        if not clause or (not clause.chain.has_auxiliary and is_verb(sentence, sentence.past_asides(clause.end))):
            return None
        if self._is_implied and word == "do" and sentence[clause.verb].word not in _TERSE | {"like"}:
            return None
        chain, before = clause.chain, sentence.words[max(index - 2, 0) : index]
        shares_auxiliary = form in (self._form, "base", None) and not chain.has_auxiliary and word not in listed("modals")
        if shares_auxiliary and not {"but", "now", ";", "so"} & set(before):
            negated = chain.negated or (self._chain.negated and bool({"or", "nor"} & set(before)))
            chain = replace(chain, negated=negated, ended=chain.ended or self._chain.ended, unreal=self._chain.unreal)
        return replace(clause, subjects=self._subjects, chain=chain)

    def _has_verb_ahead(self, index: int) -> bool:
        for at in range(index + 1, len(self._sentence)):
            if self._sentence.words[at] in (_BREAKS | _PRONOUNS) - {"and", "or"}:
                break
            if is_verb(self._sentence, at) and self._sentence[at - 1].word not in ("and", "to"):
                return True
        return False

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
    if rule.after_be:
        is_note = not chain.has_auxiliary and (subject.part is Part.PATIENT or not rule.starts_with_slot or chain.negated)
        return chain.after_be or is_note
    if chain.after_be and form != "ing" and not (chain.after_have and form == "past"):
        return False
    if chain.after_have and not chain.after_be and form != "past":
        return False
    return rule.group != "events" or form == "past" or chain.done or word in ("joins", "acquires", "succeeds")
