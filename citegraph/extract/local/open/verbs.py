"""A clause's verb with its auxiliaries, as it reads after a subject in the third person."""

from dataclasses import dataclass, replace

from citegraph.extract.local.lexicon import inflect, verb_base
from citegraph.extract.local.open.tree import Node, in_order, words

_SINGULAR = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does"}
_PAST = ("was", "were", "did", "had")


@dataclass(frozen=True)
class Verb:
    phrase: str
    """ "has not been working"."""
    name: str
    """The same for a statement and its negation: "works"."""
    lemma: str
    is_passive: bool
    is_negated: bool
    is_past: bool
    is_simple_present: bool
    is_plural: bool


def auxiliaries(head: Node) -> list[Node]:
    """With those that it shares: "has" in "has written the guide and sent it"."""
    own, first = head.all("aux", "cop"), head.head
    if not first or not continues(head) or head.child("nsubj") or head.child("aux"):
        return own
    if own:
        return own if own[0].form != "VB" else [*first.all("aux"), *own]
    is_alike = head.form == first.form or {head.form, first.form} <= {"VB", "VBP"}
    is_alike |= head.form == "VBG" or (head.form == "VBN" and first.form != "VBD")
    return auxiliaries(first) if is_alike else []


def continues(head: Node) -> bool:
    """Whether it goes on from another verb: "and sent it", "I've been training, running every day"."""
    if head.is_a("advcl", "parataxis") and head.head and not head.child("mark"):
        return head.form == head.head.form == "VBG" and head.index > head.head.index and head.is_set_off
    return head.is_a("conj")


def is_assigned(head: Node) -> bool:
    """ "Ann to book the hall", as actions and headlines have it."""
    subject, to = head.child("nsubj"), head.previous
    is_bare = not head.head and head.form == "VB" and to and to.word == "to" and not head.all("aux", "cop", "advmod")
    return bool(is_bare and subject and subject.tag == "PROPN" and not subject.first.previous)


def is_negated(head: Node) -> bool:
    return bool(_negations(head))


def _negations(head: Node) -> list[Node]:
    adverbs = [one for owner in (head, *head.all("aux", "cop")) for one in owner.all("advmod")]
    return [one for one in adverbs if one.word in ("not", "never") or (one.previous and one.previous.word == "no")]


def _is_partly_negated(head: Node, negations: list[Node]) -> bool:
    """ "Is not just a hobby" and "wants tea, not coffee" don't deny the verb."""
    is_late = any(one.index > head.index and head.is_verb and head.lemma != "be" for one in negations)
    return len(negations) > 1 or is_late or bool(negations and head.said("advmod") & words("degrees"))


def read_verb(head: Node, *, is_singular: bool, lacks_subject: bool, lacks_be: bool, is_gerund: bool) -> Verb | None:
    """None if it tells of no fact: it has no tense, or only "would" or "might". `is_singular` changes "am" to "is"."""
    helpers, negations = auxiliaries(head), _negations(head)
    if is_assigned(head):
        return Verb(f"is to {head.word}", f"is to {head.word}", head.lemma, False, False, False, False, False)
    if head.head and continues(head) and not head.child("nsubj", "aux", "cop") and helpers and is_negated(head.head):
        return None  # Whether the "not" reaches this far is unclear.
    verbs = [*helpers, head] if head.is_verb else helpers
    said = [_spelt_out(one, verbs, head) for one in verbs]
    if is_gerund:
        said = [inflect(head.lemma, "VBD")]
    elif lacks_be:
        said.insert(0, "was" if head.is_verb and head.word not in words("standing_participles") else "is")
    elif opening := _with_tense(verbs, said, is_singular, lacks_subject):
        said[:1] = opening
    else:
        return None
    if not all(map(_may_follow, said[lacks_be:], verbs[1:])) and not lacks_subject:
        return None
    if _is_partly_negated(head, negations) or _is_unreal(said, head, bool(negations)):
        return None
    lemma = verb_base(head.word) if head.is_verb else "be"
    is_participle = head.is_verb and head.form in ("VBN", "VBD") and len(said) > 1
    is_passive = is_participle and verb_base(said[-2]) in ("be", "get")
    is_simple_past = bool(verbs) and said == [verbs[0].word] and verbs[0].form in ("VBD", "VBN")
    is_past = is_gerund or said[0] in _PAST or is_simple_past
    is_past |= is_participle and said[0] in ("has", "have") and said[-1] != "got"
    is_plain = not is_past and (len(said) == 1 or said[0] in ("do", "does"))
    is_plural = said[0] in _SINGULAR or (is_plain and said == [lemma])
    name = _name(said, lemma, is_past, is_passive or (head.is_verb and said[-1].endswith("ing") and head.form == "VBG"))
    phrase = _phrase(said, head, negations, lemma)
    if phrase.startswith("not "):
        return None
    return Verb(phrase, name, lemma, is_passive, bool(negations), is_past, is_plain, is_plural)


def as_bare_event(verb: Verb, head: Node) -> Verb | None:
    """A triple needs an object, so "resigned" is put as "has" and "resigned"."""
    helpers, _, last = verb.phrase.rpartition(" ")
    is_directed = verb.is_past and head.said("compound:prt", "advmod") & words("directions")
    is_an_event = verb.is_passive or verb.lemma in words("events") or is_directed
    if last != head.word or head.said("advmod") & words("pointers") or not is_an_event:
        return None
    if helpers:
        return replace(verb, phrase=helpers, name=helpers.split()[0])
    is_alike = verb.is_past and inflect(verb.lemma, "VBN") == last
    return replace(verb, phrase="has", name="has") if is_alike else None


def _with_tense(verbs: list[Node], said: list[str], is_singular: bool, lacks_subject: bool) -> list[str]:
    """What the first verb becomes. Nothing, if it has no tense."""
    if not verbs:
        return []
    word, form = said[0], verbs[0].form
    if word in words("unreal"):
        return [] if lacks_subject else [word]
    if lacks_subject:
        openings = {"VBD": [word], "VBG": ["is", word], "VBN": [word] if verbs[0].child("obj") else []}
        return ["has", word] if word == "been" else openings.get(form, [])
    if word == "been":
        return []
    if form == "VBN":  # Easily taken for the past, which it is if it has an object.
        subjects = (word for one in verbs[0].children if one.relation == "nsubj" for word in one.subtree())
        is_named = any(word.tag == "PROPN" for word in subjects)
        is_past = verbs[0].child("obj") or is_singular or is_named or verbs[0].lemma in words("events")
        past, participle = inflect(verbs[0].lemma, "VBD"), inflect(verbs[0].lemma, "VBN")
        return [word] if word == past and (is_past or word != participle) else []
    if is_singular and (word in _SINGULAR or (word == verbs[0].lemma and form != "VBD")):
        return [_SINGULAR.get(word) or inflect(word, "VBZ")]
    is_past = form == "VBD" and (word != verbs[0].lemma or inflect(word, "VBD") == word)
    return [word] if is_past or form in ("VBZ", "VBP") else []


def _may_follow(helper: str, verb: Node) -> bool:
    forms = {"be": ("VBG", "VBN", "VBD"), "get": ("VBN", "VBD"), "have": ("VBN", "VBD")}.get(verb_base(helper))
    if not forms:
        return verb.word == verb.lemma
    is_inflected = verb.word != verb.lemma or inflect(verb.lemma, "VBN") == verb.word
    return verb.form in forms and is_inflected and verb.word not in ("was", "were")


def _is_unreal(said: list[str], head: Node, is_negated: bool) -> bool:
    """ "Will", "cannot" and "would like to" are kept in the statement, which is then true."""
    modals = set(said) & words("unreal") - {"will"}
    if modals == {"would"} and head.word in ("like", "love"):
        return not head.child("xcomp")
    return bool(modals - {"can", "could"} if is_negated else modals)


def _phrase(said: list[str], head: Node, negations: list[Node], lemma: str) -> str:
    adverbs = [one for one in head.all("advmod") if one.word in words("kept_adverbs")]
    between = ["no longer" if one.word in ("longer", "more") else one.word for one in in_order(adverbs + negations)]
    if negations and "anymore" in head.said("advmod"):
        between, said = ["no longer"], [inflect(lemma, "VBZ")] if said[0] == "does" else said
    at = 1 if len(said) > 1 or lemma == "be" else 0
    return " ".join([*said[:at], *between, *said[at:]]).replace("can not", "cannot")


def _spelt_out(verb: Node, verbs: list[Node], head: Node) -> str:
    if verb.word != "'s":
        return verb.word
    is_perfect = any(one.word in ("been", "got") for one in verbs) or (head.form == "VBN" and head.child("obj"))
    return "has" if is_perfect else "is"


def _name(said: list[str], lemma: str, is_past: bool, follows_be: bool) -> str:
    be = "was" if is_past else "is"
    if said[0] in words("unreal"):
        return f"{said[0]} be {said[-1]}" if follows_be else f"{said[0]} {lemma}"
    if follows_be:
        return f"{be} {said[-1]}"
    return be if lemma == "be" else inflect(lemma, "VBD" if is_past else "VBZ")
