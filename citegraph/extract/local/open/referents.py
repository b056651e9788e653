"""Names what a phrase refers to: "I" is the speaker, and "my sister" is "Ann's sister"."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from citegraph.core.config.ontology import VALUE
from citegraph.extract.local.lexicon import is_person_noun, listed
from citegraph.extract.local.open.antecedents import has_a_name_to_give, is_anaphoric, things_in
from citegraph.extract.local.open.names import name_parts, proper_name
from citegraph.extract.local.open.tree import Node, render, words
from citegraph.extract.local.people import Part, Person
from citegraph.extract.local.scene import Scene

_LONGEST_SUBJECT = 8
_PLAIN_WORD = re.compile(r"(?:[\w'’&-][\w'’&+.-]*|[\d,]+)$")


@dataclass(frozen=True)
class Referent:
    name: str
    type: str
    is_speaker: bool = False
    is_group: bool = False
    """Said as "we"."""
    named_at: int | None = None
    """The offset of an earlier sentence that gave the name."""
    context_ids: tuple[str, ...] = ()


class Referents:
    """Those of one sentence. `before` gives those of the sentence before it."""

    def __init__(self, scene: Scene, tree: list[Node], before: Callable[[], Referents | None]) -> None:
        self._scene, self._tree, self._before = scene, tree, before
        self.turn_id: str | None = None
        """Set if the sentence is in an earlier turn, which must then be cited."""

    @property
    def speaker(self) -> Referent | None:
        return Referent(self._scene.speaker, "Person", is_speaker=True) if self._scene.speaker else None

    def subject(self, node: Node | None) -> Referent | None:
        if node is None:
            # In mail and documents, a line with no subject is more often a heading or a program's output.
            is_chat = "\n" not in self._scene.sentence.content.strip()
            return self.speaker if is_chat and self._scene.implied.part is Part.SPEAKER else None
        is_anyone = (node.word == "people" or is_person_noun(node.word)) and not node.children
        if node.time or node.word in words("no_subjects") or is_anyone:
            return None
        if node.tag == "PRON":
            return self.pronoun(node)
        if node.word == "patient" and (person := node.first.person):
            return _referent(person)
        name = next((one for one in node.all("appos") if one.tag == "PROPN" and node.tag == "NOUN"), node)
        return named(name) if name_parts(name) else self._described(node)

    def pronoun(self, node: Node) -> Referent | None:
        if node.word in words("first_person"):
            is_group = node.word in ("we", "us", "our", "ourselves")
            is_known = self.speaker and not (is_group and node.person and not node.person.name)
            return replace(self.speaker, is_group=is_group) if self.speaker and is_known else None
        if is_anaphoric(node):
            return self._antecedent(node)
        return _referent(node.person) if node.person and not node.person.is_addressed else None

    def _antecedent(self, pronoun: Node) -> Referent | None:
        owner = self
        things = things_in([one for one in self._tree[: pronoun.index] if one.head is not pronoun.head], pronoun)
        if not things and (before := self._before()):
            owner, things = before, things_in(before._tree, pronoun)
        if len(things) != 1 or not has_a_name_to_give(things[0], pronoun):
            return None
        found = named(things[0]) or owner._described(things[0], articles=("a", "an"))
        if not found or (owner.turn_id and found.type == VALUE):
            return None
        if owner.turn_id:
            return replace(found, named_at=None, context_ids=(owner.turn_id,))
        return replace(found, named_at=owner._scene.segment.start if found.named_at is None else found.named_at)

    def _described(self, node: Node, articles: tuple[str, ...] = ()) -> Referent | None:
        """ "Ann's sister", "the Kestrel release"; or a kind of thing, such as "pottery", which is only a value."""
        parts = _noun_phrase(node)
        is_whole = parts[-1].index - parts[0].index < len(parts) <= _LONGEST_SUBJECT
        is_plain = all(_PLAIN_WORD.match(one.text) and not (one.unsure or one.is_break) for one in parts)
        is_specific = node.tag == "NOUN" and node.child("compound", "nmod")  # "a shortage of cocoa"
        allowed = {*words("definite"), *articles, *(("a", "an", "each", "all") if is_specific else ())}
        is_definite = node.said("det") <= allowed and "few" not in node.said("amod")
        pronouns = [one for one in parts if one.tag == "PRON"]
        if not (is_whole and is_plain and is_definite) or len(pronouns) > 1:
            return None
        said = ["the" if one.word in articles and one is parts[0] else one.text for one in parts]
        if not pronouns:
            return Referent(render(parts, said), "Thing" if _is_one_thing(node, parts) else VALUE)
        if is_anaphoric(pronouns[0]) or not (owner := self.pronoun(pronouns[0])):
            return None
        said[parts.index(pronouns[0])] = f"{owner.name}'s" if pronouns[0].form == "PRP$" else owner.name
        kind = "Thing" if pronouns[0] is parts[0] else VALUE
        return Referent(render(parts, said), kind, named_at=owner.named_at, context_ids=owner.context_ids)


def named(node: Node) -> Referent | None:
    found = proper_name(node)
    return Referent(*found) if found else None


def _is_one_thing(noun: Node, parts: list[Node]) -> bool:
    """Whether it would mean the same in another episode: "the Kestrel release", "the board", "Legal"."""
    if noun.tag != "VERB" and any(one.tag == "PROPN" and not one.text.islower() for one in parts):
        return True
    if "the" in noun.said("det"):
        return noun.child("compound") is not None or noun.lemma in words("bodies")
    return noun.word in listed("collectives") and not noun.children and noun.text.istitle()


def _noun_phrase(node: Node) -> list[Node]:
    """Without its preposition, what is said of it in passing, and any person who is named beside it."""
    left_out = node.all("case", "mark", "cc", "punct", "appos", "advmod", "discourse")
    left_out += [one for one in node.all("conj") if one.tag in ("PROPN", "PRON") or node.child("nmod:poss")]
    left_out += [one for one in node.children if one.index > node.index and (one.is_set_off or one.time)]
    gone = {one for child in left_out if child.form != "HYPH" for one in child.subtree()}
    return [one for one in node.subtree() if one not in gone]


def _referent(person: Person) -> Referent | None:
    if not person.name:
        return None
    return Referent(person.name, "Person", person.part is Part.SPEAKER, False, person.named_at, person.context_ids)
