"""Questions about a tree, answered so as to outlast a parser's usual mistakes."""

from collections.abc import Iterator
from itertools import takewhile

from citegraph.extract.local.declared.arguments import is_of_a_name
from citegraph.extract.local.declared.senses import base, words
from citegraph.extract.local.open.clauses import Clause
from citegraph.extract.local.open.tree import Node
from citegraph.extract.local.open.tree import words as open_words


def plain_clauses(tree: list[Node]) -> Iterator[Clause]:
    """Those that word order shows, whatever the tree says, in a sentence that reports and supposes nothing."""
    if any(one.is_a("ccomp", "mark") or one.lemma in open_words("reports") or one.word == "or" for one in tree):
        return
    for node in tree:
        if node.relation == "acl" and node.form in ("VBN", "VBG") and (noun := antecedent(node)):
            yield from (Clause(one, noun, lacks_be=True) for one in (node, *node.all("conj")) if not one.child("nsubj"))
        first = min((node, *node.all("aux", "cop")), key=lambda one: one.index)
        if not node.is_clause or first.form not in ("VBZ", "VBD", "VBP"):
            continue
        yield from _relative(node)
        name = list(takewhile(lambda one: is_of_a_name(one) or one.text.isdecimal(), reversed(tree[: first.index])))
        opening = tree[: first.index - len(name)]
        if name and (not opening or (opening[-1].text == "," and tree[0].form in ("VBN", "VBD"))):
            yield Clause(node, name[0])
            yield from [Clause(tree[0], name[0], lacks_be=True)] if opening else ()  # "Founded in 1998, Pellam has"


def _relative(node: Node) -> Iterator[Clause]:
    subject, noun = node.child("nsubj"), antecedent(node)
    opening = (node.head if node.head and node.is_a("conj") else node).first.word
    is_relative = opening in ("whose", "where", "which")
    if subject and noun and is_relative and (subject.word == "which" or subject.tag != "PRON"):
        yield Clause(node, noun if subject.word == "which" else subject)


def antecedent(clause: Node) -> Node | None:
    """The name that a relative clause describes, also past "Pellam, a bakery,"."""
    clause = clause.head if clause.head and clause.is_a("conj") else clause
    noun = clause.head if clause.is_a("acl") else None
    noun = noun.head if noun and noun.is_a("appos") and not is_of_a_name(noun) else noun
    return noun if noun and is_of_a_name(noun) else None


def is_hearsay(tree: list[Node]) -> bool:
    """ "Otto founded it, Bo claims"."""
    last = next((one for one in reversed(tree) if one.tag != "PUNCT"), None)
    is_a_verb = last is not None and last.previous is not None and last.previous.tag in ("PROPN", "PRON", "NOUN")
    return bool(
        last and is_a_verb and base(last.word) in open_words("reports") and any(one.word == "," for one in tree)
    )


def areas(place: Node) -> Iterator[Node]:
    """Each of "Otley, Yorkshire, in England"."""
    yield place
    for area in place.all("appos", "nmod", "conj"):
        yield from areas(area) if area.said("case") <= {"in"} and not area.is_clause else ()


def possessor(node: Node) -> Node:
    """Whom "whose" means, and "its" where the sentence has one subject that is a name."""
    if node.word == "whose":
        return next((one.head for one in node.upward() if one.head and one.is_a("acl:relcl")), node)
    subjects = [one for one in node.sentence() if one.is_a("nsubj") and is_of_a_name(one)]
    return subjects[0] if node.word == "its" and len(subjects) == 1 and subjects[0].index < node.index else node


def obliques(head: Node) -> Iterator[tuple[str, Node]]:
    """Each preposition with its noun. A parser often hangs a date, or the "to" of "from X to Y", on the noun before."""
    for node in head.all("obl", "nmod"):
        if (link := _preposition(node)) and not node.is_a("nmod:poss"):
            yield link, node
    for node in head.all("obl", "obj") if head.is_verb else ():
        nested = list(obliques(node))
        for link, inner in (*nested, *(pair for _, one in nested for pair in obliques(one))):
            is_a_move = link in ("from", "to") and (node.is_a("obj") or _preposition(node) in ("from", "to"))
            if inner.time or link == "by" or is_a_move:
                yield link, inner


def _preposition(noun: Node) -> str | None:
    """The tree's, or else the one before the noun's name. A bare date counts as having "on"."""
    before = noun.previous
    while before and is_of_a_name(before):
        before = before.previous
    marks = [one for one in (*noun.all("case"), before) if one and one.tag == "ADP"]
    links = (one.word for one in marks if one.word not in words("approximations") - {"to", "at"})
    return next(links, "on" if noun.time else None)
