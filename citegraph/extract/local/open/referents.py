"""Names what a phrase refers to: "I" is the speaker, and "my sister" is "Ann's sister"."""

from dataclasses import dataclass, replace

from citegraph.core.config.ontology import VALUE
from citegraph.extract.local.lexicon import is_person_noun, is_role, lemmas, listed
from citegraph.extract.local.open.tree import Node, in_order, words
from citegraph.extract.local.people import Part, Person
from citegraph.extract.local.scene import Scene

_LONGEST_SUBJECT = 7
_OF_A_NAME = ("flat", "compound", "nummod", "amod", "nmod:desc")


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
    """Those of one sentence. `topic` is what the sentence before was about, which "it" may mean."""

    def __init__(self, scene: Scene, topic: Referent | None) -> None:
        self._scene, self._topic = scene, topic

    @property
    def speaker(self) -> Referent | None:
        return Referent(self._scene.speaker, "Person", is_speaker=True) if self._scene.speaker else None

    def subject(self, node: Node | None) -> Referent | None:
        if node is None:
            # In mail and documents, a line with no subject is more often a heading or a program's output.
            is_chat = "\n" not in self._scene.sentence.content.strip()
            return self.speaker if is_chat and self._scene.implied.part is Part.SPEAKER else None
        if node.tag == "PRON":
            return self._topic if node.word == "it" else self.pronoun(node)
        if node.time or node.word in words("no_subjects"):
            return None
        if node.word == "patient" and (person := node.first.person):
            return _referent(person)
        named = next((one for one in node.all("appos") if one.tag == "PROPN" and node.tag == "NOUN"), node)
        return self.name(named, whole=False) or self._described(node)

    def pronoun(self, node: Node) -> Referent | None:
        if node.word in words("first_person"):
            is_group = node.word in ("we", "us", "our", "ourselves")
            is_known = self.speaker and not (is_group and node.person and not node.person.name)
            return replace(self.speaker, is_group=is_group) if self.speaker and is_known else None
        return _referent(node.person) if node.person and not node.person.is_addressed else None

    def name(self, node: Node, *, whole: bool = True) -> Referent | None:
        """If the phrase is a proper name. With `whole`, it may have nothing more than an article and a preposition."""
        parts = name_parts(node)
        if not parts or (whole and any(one.tag != "PUNCT" for one in _beyond(node, parts))):
            return None
        name = self._text(parts)
        return None if name.lower() in listed("not_names") else Referent(name, _type_of(name, node, parts[0].person))

    def _described(self, node: Node) -> Referent | None:
        """ "Ann's sister", "the Kestrel release"; or a kind of thing, such as "pottery", which is only a value."""
        left_out = [one for one in node.children if one.is_a("conj", "cc", "punct", "appos", "acl:relcl", "advmod")]
        if any(one.is_a("acl:relcl") and not one.is_set_off for one in left_out):
            return None
        parts = [one for one in node.subtree() if not any(up in left_out for up in one.upward()) or one.form == "HYPH"]
        if len(parts) > _LONGEST_SUBJECT or node.said("det") - {"the"} or any(one.unsure for one in parts):
            return None
        if any(one.is_break or (not one.text[0].isalnum() and one.text[0] not in "-'’") for one in parts):
            return None
        pronouns = [one for one in parts if one.tag == "PRON"]
        if pronouns:
            owner = self.pronoun(pronouns[0]) if len(pronouns) == 1 and pronouns[0].form == "PRP$" else None
            if not owner or pronouns[0] is parts[-1]:
                return None
            at = parts.index(pronouns[0])
            name = f"{self._text(parts[:at])} {owner.name}'s {self._text(parts[at + 1 :])}".strip()
            return Referent(name, VALUE if at else "Thing", False, False, owner.named_at, owner.context_ids)
        is_named = node.tag != "VERB" and any(one.tag == "PROPN" and not one.text.islower() for one in parts)
        is_known = is_named or (node.child("det") and (node.child("compound") or node.lemma in words("bodies")))
        return Referent(self._text(parts), "Thing" if is_known else VALUE)

    def _text(self, parts: list[Node]) -> str:
        return " ".join(self._scene.sentence.content[parts[0].start : parts[-1].end].split()) if parts else ""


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


def _beyond(node: Node, parts: list[Node]) -> list[Node]:
    around = [one for one in node.all("case", "det", "cc") if one.word not in ("a", "an", "no")]
    return [one for one in node.subtree() if one not in parts and one not in around]


def _referent(person: Person) -> Referent | None:
    is_speaker = person.part is Part.SPEAKER
    return (
        Referent(person.name, "Person", is_speaker, False, person.named_at, person.context_ids) if person.name else None
    )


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
    return (
        "Person"
        if is_plain and " " in name and verb in words("of_people") and not lemmas(lower.split()[0])
        else "Thing"
    )
