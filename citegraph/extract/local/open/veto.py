"""Finds the grammar's triples that the sentence's tree contradicts."""

from citegraph.extract.interface import Candidate
from citegraph.extract.local.open.tree import Node, words


def is_misread(triple: Candidate, tree: list[Node], speaker: str | None) -> bool:
    """Only a sure fault counts, since the parser errs too. The caller spares what a policy may rest on."""
    named, subject = _find(triple.object, tree), _find(triple.subject, tree)
    if any(one.is_code for one in (*named, *subject)):
        return True
    top = next((one for one in named if one.head not in named), None)
    if not top or not top.head or triple.negated:
        return False
    if triple.predicate == "has_role":  # "After nine years as chair, Ann ..." is of a post that may be over.
        return top.said("case") == {"as"} and top.head.said("case") == {"after"}
    if top.is_a("compound") and top.head.is_a("obj") and top.head.index > named[-1].index:
        return top.head.word not in words("kinds")  # "I love the ocean theme" is not about the ocean.
    if not top.is_a("nmod", "obl"):
        return False
    if subject:
        return triple.predicate == "uses" and top.head in subject and top.head.is_a("nsubj")  # "Varn on Linux is slow"
    # The speaker was supplied for a clause that has a subject of its own.
    is_supplied = triple.subject == speaker and not any(one.word in words("first_person") for one in tree)
    return is_supplied and any(one.child("nsubj") for one in top.upward())


def _find(name: str, tree: list[Node]) -> list[Node]:
    """The words that spell it."""
    wanted = "".join(name.split())
    for start in range(len(tree)):
        spelt = ""
        for end in range(start, len(tree)):
            spelt += tree[end].text
            if spelt == wanted:
                return tree[start : end + 1]
            if not wanted.startswith(spelt):
                break
    return []
