"""Finds what a tree asserts: main clauses, and those within them that the speaker also vouches for."""

from collections.abc import Iterator
from dataclasses import dataclass

from citegraph.extract.local.lexicon import is_person_noun, is_role, listed
from citegraph.extract.local.open.tree import Node, words
from citegraph.extract.local.open.verbs import auxiliaries, continues, is_assigned, is_negated

_RELATIVES = ("who", "which", "that")


@dataclass(frozen=True)
class Clause:
    head: Node
    """The verb, or what follows "is"."""
    subject: Node | None
    """None where a speaker leaves out "I"."""
    lacks_be: bool = False
    """As in "Ann, our treasurer," and "Pellam, founded by Bo,"."""
    is_gerund: bool = False
    """As in "after leaving Varn", which takes it as known that someone left."""
    fronted: Node | None = None
    """An object that stands before its verb: "the boat that I built"."""


def clauses(nodes: list[Node]) -> Iterator[Clause]:
    for node in nodes:
        if node.head and node.is_a("appos", "acl"):
            if _is_taken_as_real(node.head, is_named=node.head.tag == "PROPN"):
                yield from _descriptions(node, node.head)
        elif node.head and node.is_a("advcl", "csubj") and _is_gerund(node):
            if _is_taken_as_real(node.head):
                yield from _presupposed(node, node.head)
        elif subject := _described_ahead(node):
            yield Clause(node, subject, lacks_be=True)
        elif node.is_clause and is_asserted(node):
            yield from _main(node)


def is_asserted(node: Node) -> bool:
    if any(_is_a_report(child) for child in node.all("parataxis", "advcl")):
        return False  # "The deal is off, Bo says."
    links = {"to", "about"} if node.child("cop") or is_assigned(node) else set()
    marks, head = node.said("mark") - links, node.head
    if marks - words("factive_marks") or any(map(_is_a_condition, node.subtree())):
        return False
    if not head:
        return True
    if continues(node) or node.is_a("parataxis", "list"):
        is_choice = any("or" in one.said("cc") for one in (node, *node.all("conj")))
        if is_choice or (_is_a_report(head) and not node.is_a("conj")):
            return False
        return is_asserted(head) or (node.is_a("parataxis") and node.is_set_off and not head.is_clause)
    if node.is_a("advcl"):
        is_past = "VBD" in {one.form for one in (node, *auxiliaries(node))}
        is_given = marks & words("causes") or (is_past and node.is_verb and (marks or "when" in node.said("advmod")))
        return bool(is_given and node.child("nsubj")) and _is_taken_as_real(head)
    is_settled = head.word in words("settled") and head.said("nsubj", "expl") <= {"it"}  # "It was agreed that"
    is_known = node.is_a("ccomp") and (head.lemma in words("factives") or is_settled) and not is_negated(head)
    return is_known and node.first.form[0] != "W" and _is_taken_as_real(head)


def _is_a_condition(node: Node) -> bool:
    return node.word in words("conditions") and (node.is_a("mark", "advcl", "case") or not node.previous)


def _is_a_report(node: Node) -> bool:
    return node.lemma in words("reports") and not node.child("obj", "xcomp", "ccomp")


def _is_taken_as_real(node: Node, *, is_named: bool = False) -> bool:
    """Whether the clause around it is asserted, and tells of what is. What has a name is, whatever it will do."""
    clause = next(one for one in node.upward() if one.is_clause or not one.head)
    is_unreal = {one.word for one in auxiliaries(clause)} & words("unreal") or is_negated(clause)
    return is_asserted(clause) and (is_named or not is_unreal) and not node.unsure


def _main(node: Node) -> Iterator[Clause]:
    if any("or" in other.said("cc") for other in node.all("conj") if other.is_clause):
        return
    owner = node
    while continues(owner) and owner.head and not owner.child("nsubj", "csubj", "expl"):
        owner = owner.head
    if owner.child("expl") or not owner.is_clause or (node is not owner and not _shares_subject(node, owner)):
        return
    subjects = owner.all("nsubj", "csubj")
    if not subjects:
        yield from [Clause(node, None)] if _leaves_out_speaker(owner) else ()
    elif len(subjects) == 1 and _is_next_to_verb(subjects[0], owner):
        others = subjects[0].all("conj")
        if not any(member.said("cc") & {"or", "nor", "/"} for member in others):
            yield Clause(node, subjects[0])
            yield from (Clause(node, member) for member in others if member.tag in ("PROPN", "PRON"))


def _described_ahead(node: Node) -> Node | None:
    """Varn, in "Founded in 1987, Varn makes kettles"."""
    if node.previous or node.form != "VBN" or node.word not in words("origins", "standing_participles"):
        return None
    main = node.head or node.child("parataxis")
    subject = main and main.child("nsubj")
    is_next = subject and subject.tag == "PROPN" and subject.is_set_off and not subject.child("conj")
    return subject if main and is_next and _is_taken_as_real(main) else None


def _is_gerund(node: Node) -> bool:
    has_form = node.form == "VBG" or node.said("mark") == {"to"}
    return node.is_verb and has_form and not (continues(node) or node.child("aux", "nsubj"))


def _presupposed(node: Node, main: Node) -> Iterator[Clause]:
    """ "After leaving Varn, Ann ...", "Losing my job was hard" and "It was great to meet Bo" tell of things done."""
    forms = {one.form for one in (main, *auxiliaries(main))}
    if not forms & {"VBD", "VBN"} or "MD" in forms or main.child("aux:pass"):
        return
    marks, subject = node.said("mark"), main.child("nsubj")
    if marks & {"after", "since"}:
        if subject and subject.tag in ("PRON", "PROPN") and subject.word != "it" and not subject.child("conj"):
            yield Clause(node, subject, is_gerund=True)
        return
    is_own = node.is_a("csubj") and not marks and any(one.word == "my" for one in node.subtree())
    is_enjoyed = main.word in words("enjoyed") and main.said("expl", "nsubj") <= {"it"} and marks <= {"to"}
    if is_own or is_enjoyed:
        yield Clause(node, None, is_gerund=True)


# A parser errs on about one word in eight. These checks turn most of its errors into silence.


def _before_verb(node: Node, skipped: tuple[str, ...] = ()) -> Node | None:
    """The word before the verb and its auxiliaries, past adverbs and times."""
    before = min((node, *node.all("aux", "cop")), key=lambda one: one.index).previous
    while before and (before.time or before.tag in ("ADV", *skipped) or before.word in ("not", "all", "both")):
        before = before.previous
    return before


def _leaves_out_speaker(verb: Node) -> bool:
    """As in "Went hiking" and "Been busy". In "Finding a flat has been hard", the first words are the subject."""
    opens = not _before_verb(verb, ("INTJ", "PUNCT")) or (verb.is_set_off and verb.said("aux") == {"been"})
    has_rival = any(one.form == "VBZ" and one.previous and one.previous.tag != "PRON" for one in verb.subtree())
    return opens and verb.is_a("root", "parataxis") and not verb.child("aux:pass") and not has_rival


def _shares_subject(node: Node, first: Node) -> bool:
    if node.form == "VB" and not auxiliaries(node) and first.form not in ("VB", "VBP"):
        return False  # "I've been busy, and look at this" is an order.
    before = _before_verb(node)
    # In notes, a comma alone often starts on something else.
    is_list = any(one.child("cc") for one in first.all("conj")) or first.said("nsubj") <= {"i", "we"}
    return before is not None and (before.word in ("and", "but", "&") or (before.word in (",", "-") and is_list))


def _is_next_to_verb(subject: Node, verb: Node) -> bool:
    """False also in minutes, where "Otto, moved to next week" is what Otto said."""
    before = _before_verb(verb, ("PART",) if is_assigned(verb) else ())
    if not before or subject.index > before.index:
        return False
    marks = [one.word for one in verb.sentence()[subject.index : before.index + 1] if one.is_break]
    if before.word == ",":
        return marks == [",", ","] and subject.child("appos", "acl", "nmod") is not None
    if before.tag == "PUNCT":
        return before.word in ('"', "”") or (before.word == ")" and marks[:1] == ["("])
    return before in subject.subtree() and (not marks or (set(marks) == {","} and subject.child("conj") is not None))


def _may_have_a_name(noun: Node) -> bool:
    return is_person_noun(noun.word) or is_role(noun.word) or noun.word in listed("animals", "firms")


def _apposition(node: Node, noun: Node) -> Iterator[Clause]:
    """ "Ann, our treasurer," or "my sister Ann"; but not "thanks for the tip, Ann"."""
    if any(one.lemma in words("partings") and one.form in ("VBD", "VBN") for one in noun.upward()):
        return  # "Ann, our treasurer, resigned" tells of a post that is over.
    last = node.subtree()[-1]
    following = [one.tag == "PUNCT" for one in node.sentence()[last.index + 1 :]]
    is_a_post = is_role(node.word) and node.is_set_off and node.child("nmod")  # "Ann, head of sales,"
    if noun.tag == "PROPN" and node.tag == "NOUN" and (node.first.is_a("det", "nmod") or is_a_post):
        if noun.is_a("nsubj", "obj", "obl") and (last.tag == "PUNCT" or all(following[:1])):
            yield Clause(node, noun, lacks_be=True)
    elif node.tag == "PROPN" and noun.tag == "NOUN" and noun.child("nmod") and _may_have_a_name(noun):
        is_addressed = node.is_set_off and all(following)
        if not is_addressed:
            yield Clause(noun, node, lacks_be=True)


def _descriptions(node: Node, noun: Node) -> Iterator[Clause]:
    subject = node.child("nsubj")
    if node.is_a("appos"):
        yield from _apposition(node, noun)
    elif node.relation == "acl":
        if node.form == "VBN" and noun.tag == "PROPN" and node.is_set_off and not node.child("nsubj", "aux"):
            yield Clause(node, noun, lacks_be=True)
    elif subject and subject.word in _RELATIVES:
        if noun.tag == "PROPN" or (node.is_set_off and (subject.word == "who" or noun.is_a("nsubj"))):
            yield from (Clause(one, noun) for one in (node, *node.all("conj")) if one is node or not one.child("nsubj"))
    elif subject and node.tag == "VERB" and not node.child("xcomp", "ccomp", "aux:pass", "cop"):
        gap = node.child("obj")
        is_adjacent = node.first.previous is noun and node.first.word in (subject.word, *_RELATIVES)
        if (not gap or gap.word in _RELATIVES) and is_adjacent and node.lemma in words("makings"):
            yield Clause(node, subject, fronted=noun)
