"""Where a proper name starts and ends, and what type of thing it names."""

from citegraph.extract.local.lexicon import is_person_noun, is_role, lemmas, listed
from citegraph.extract.local.open.tree import Node, in_order, render, words
from citegraph.extract.local.people import Person

_OF_A_NAME = ("flat", "compound", "nummod", "amod", "nmod:desc")


def proper_name(node: Node) -> tuple[str, str] | None:
    """The name that it heads, with its type. None if that is a common word, or looks like a part of a longer name."""
    parts = name_parts(node)
    if not parts:
        return None
    name = render(parts, [one.text for one in parts])
    around = [one for one in (parts[0].previous, parts[-1].following) if one and not one.time]
    is_partial = any(one.word == "&" or (one.tag == "PROPN" and one.text.istitle()) for one in around)
    is_common = name.lower() in listed("not_names") or is_person_noun(name.lower())
    return None if is_partial or is_common else (name, _type_of(name, node, parts[0].person))


def name_parts(node: Node) -> list[Node]:
    """The words of the proper name that it heads, if it heads one."""
    if node.tag != "PROPN" or node.time or node.child("nmod:poss") or node.text.islower():
        return []
    parts = [node, *(one for child in node.all(*_OF_A_NAME) for one in child.subtree() if not child.text.islower())]
    parts += [one for one in node.all("det") if one.text == "The" and one.previous]
    for tail in node.all("nmod") if node.word in listed("organizations") | words("name_heads") else ():
        parts += [*tail.all("case"), *name_parts(tail)] if tail.said("case") == {"of"} and name_parts(tail) else []
    parts = in_order(parts)
    between = [one for one in node.subtree() if parts[0].index <= one.index <= parts[-1].index]
    return between if all(one in parts or one.text in "-&." for one in between) else []


def _type_of(name: str, node: Node, mention: Person | None) -> str:
    """Thing, where nothing tells: resolution then gives it the type that the name has elsewhere."""
    lower = name.lower()
    if lower in listed("places") and (node.child("case") or lower not in listed("given_names")):
        return "Location"
    if mention and mention.type and mention.name == name:
        return mention.type
    if lower in listed("software"):
        return "Product"
    nouns = [one.word for one in (*node.all("appos"), *([node.head] if node.head and node.is_a("appos") else ()))]
    if any(is_person_noun(noun) or is_role(noun) for noun in nouns):
        return "Person"
    is_plain = name.istitle() and name.replace(" ", "").isalpha() and not node.child("det")
    verb = node.head.lemma if node.head and node.relation in ("nsubj", "obl:agent") else None
    if verb in words("of_firms") or (node.is_a("nsubj:pass") and node.head and node.head.word == "founded"):
        return "Organization"
    is_a_full_name = is_plain and " " in name and not lemmas(lower.split()[0])
    return "Person" if is_a_full_name and verb in words("of_people") else "Thing"
