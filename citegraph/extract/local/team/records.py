"""What a team records in set forms: attendance, roles, agenda items, decisions, actions and owners."""

import re
from collections.abc import Iterator

from citegraph.core.config.ontology import VALUE
from citegraph.extract.interface import Candidate
from citegraph.extract.local.document import LONGEST_QUOTE
from citegraph.extract.local.lexicon import is_role, lemmas
from citegraph.extract.local.team.items import Item
from citegraph.extract.local.team.meeting import Meeting, may_be_a_name
from citegraph.extract.local.team.patterns import either, pattern
from citegraph.extract.local.team.roster import NAME

_LONGEST_VALUE = 200
_NAMES = rf"@?{NAME}(?:(?:,| and| &|, and) @?{NAME}){{0,5}}"
_ASSIGNED = re.compile(
    rf"(?P<who>{_NAMES})"
    rf"(?: (?:is )?(?P<to>to)| will|[:,](?: to| will)?| [-–—](?: to| will)?|) (?P<task>.+)"
)
_SIGNED = re.compile(rf"(?P<task>.+?)(?: [-–—] | [(\[])(?P<who>{_NAMES})[)\]]?")
_OWNER = re.compile(rf"(?:^|[\s(]){either('owner')}: (?P<who>{_NAMES})")
_OFFICE = re.compile(rf"(?P<role>[\w -]{{2,20}}): (?P<who>{_NAMES})")
_AGREED = re.compile(rf"(?:^|, )(?P<opening>{either('agreement')}) (?P<what>(?:not )?to (?P<verb>\w+) .+|that .+)")
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms|vs))(?<!\b(?:e\.g|i\.e|Mrs))\.(?:\s|$)")
_REFERENCE = re.compile(r"[\s(<-]*(?:#\d+|\b\d{4,}$|https?://\S+)\)?")


class Records:
    def __init__(self, text: str, meeting: Meeting) -> None:
        self._text, self._meeting = text, meeting

    def attendance(self) -> Iterator[Candidate]:
        title, group = self._meeting.title, self._meeting.group
        for one in self._meeting.attendees:
            quote = self._quote(one.item)  # From the heading on, it would hold the others' names.
            if title:
                yield Candidate(one.name, "Person", "attended", title, "Activity", *quote, negated=one.is_absent)
            for role in one.roles:
                if group and (role.lower().endswith("member") or f"({role})" in group or role == group):
                    yield Candidate(one.name, "Person", "member_of", group, "Organization", *quote)
                elif _is_office(role):
                    yield Candidate(one.name, "Person", "has_role", role, "Role", *quote)

    def of(self, item: Item) -> Iterator[Candidate]:
        turn = self._meeting.turn(item) if self._meeting.is_minuted else None
        if turn and turn.topic:
            yield self._statement(turn.speaker, "Person", "reported on", turn.topic, self._quote(item), "Thing")
        if self._meeting.is_minuted:
            yield from self._office(item)
            yield from () if turn else self._agenda_item(item)
        yield from self._owner(item)
        yield from self._action(item)
        yield from self._decision(item, turn.at if turn else 0)

    def _office(self, item: Item) -> Iterator[Candidate]:
        if (found := _OFFICE.fullmatch(item.text)) and _is_office(found["role"]):
            for name, kind in self._people(found["who"]):
                yield Candidate(name, kind, "has_role", found["role"], "Role", *self._quote(item))

    def _agenda_item(self, item: Item) -> Iterator[Candidate]:
        group, above = self._meeting.group, list(item.above())
        is_listed = item.is_bullet and above and above[0].is_heading and not above[0].is_titled("section")
        if group and is_listed and any(one.is_titled("agenda") for one in above):
            topic = _without_references(item.text)
            # Among notes, an item is what has notes under it and a reference to where it is tracked.
            if above[0].is_titled("agenda") or (item.children and topic != item.text):
                yield self._statement(group, "Organization", "had on its agenda", topic, self._quote(item))

    def _owner(self, item: Item) -> Iterator[Candidate]:
        if not (found := _OWNER.search(item.text)) or pattern("unsettled").search(item.text):
            return
        task = item if found.start() else item.previous
        if task is not item and not (task and task.value_at("task", "action") is not None):
            task = item.parent
        if task and not task.is_titled("action", "decision", "agenda", "section"):
            what = task.text[task.value_at("task", "action") or 0 : found.start() if task is item else None]
            for name, kind in self._people(found["who"]):
                yield self._statement(name, kind, "is the owner of", _without_references(what), self._quote(item, task))

    def _action(self, item: Item) -> Iterator[Candidate]:
        at = item.value_at("action")
        if at is None and not self._meeting.is_minuted:
            return
        said, end = _first_sentence(item, at or 0)
        for found in (_ASSIGNED.fullmatch(said), _SIGNED.fullmatch(said)):
            # With no label, only "Ida to write" is an action.
            if found and (at is not None or found.groupdict().get("to")) and _is_a_verb(found["task"].split()[0]):
                for name, kind in self._people(found["who"]):
                    yield self._statement(
                        name, kind, "is to", found["task"], self._quote(item, end=end), name="has_action"
                    )

    def _decision(self, item: Item, spoken_at: int) -> Iterator[Candidate]:
        is_minuted, group = self._meeting.is_minuted, self._meeting.group
        at = item.value_at("decision", "decision_in_minutes") if is_minuted else item.value_at("decision")
        what, end = _first_sentence(item, spoken_at if at is None else at)
        agreed = _AGREED.search(what)
        if agreed and _is_the_meetings(agreed, is_spoken=spoken_at > 0):
            what = agreed["what"] if at is not None or group else ""
        elif at is None:
            return
        if " " not in what:
            return
        topic = self._topic(item)
        topic = None if topic and topic.is_heading and spoken_at else topic
        about = f"{_without_references(topic.text)}: {what}" if topic else ""
        quote, has_topic = self._quote(item, topic, end), 0 < len(about) <= _LONGEST_VALUE
        what = about if has_topic else what
        if group:
            phrase = "decided on" if has_topic else "decided" if re.match("(?:not )?to |that ", what) else "decided:"
            yield self._statement(group, "Organization", phrase, what, quote, name="decided")
        elif label := re.match(r"\w+", item.text if at or not item.parent else item.parent.text):
            yield self._statement(label[0], VALUE, "on" if has_topic else "is:", what, quote, name="decided")

    def _topic(self, item: Item) -> Item | None:
        """The outermost bullet above it, else the nearest heading, if that names a matter."""
        above = [one for one in item.above() if one.text != self._meeting.title and not self._meeting.turn(one)]
        above = [one for one in above if not one.is_titled("decision", "decision_in_minutes", "agenda", "section")]
        bullets = [one for one in above if one.is_bullet]
        return bullets[-1] if bullets else next((one for one in above if one.is_heading), None)

    def _people(self, text: str) -> list[tuple[str, str]]:
        """With their types. A name that is no known person's may be a firm's."""
        names = {name.strip("@."): self._meeting.roster.person(name) for name in re.split(r",? and |, | & ", text)}
        if not all(person or may_be_a_name(name) for name, person in names.items()):
            return []
        return [(person, "Person") if person else (name, "Thing") for name, person in names.items()]

    def _quote(self, item: Item, opening: Item | None = None, end: int | None = None) -> tuple[str, int]:
        end = end or item.end
        start = opening.start if opening and end - opening.start <= LONGEST_QUOTE else item.start
        return self._text[start:end], start

    @staticmethod
    def _statement(
        subject: str, kind: str, phrase: str, value: str, quote: tuple[str, int], type: str = VALUE, name: str = ""
    ) -> Candidate:
        return Candidate(subject, kind, name or phrase.replace(" ", "_"), value, type, *quote, phrase=phrase)


def is_whole(record: Candidate) -> bool:
    """A longer value can't be stored, and cutting it might change its sense."""
    return 0 < len(record.object) <= _LONGEST_VALUE


def _first_sentence(item: Item, at: int) -> tuple[str, int]:
    """On one line, with its end. Empty if it leaves the matter open."""
    stop = _SENTENCE_END.search(item.text, at)
    end = stop.start() if stop else len(item.text)
    said = " ".join(item.text[at:end].split())
    is_settled = len(said) <= LONGEST_QUOTE and not pattern("unsettled").search(said)
    return said if is_settled else "", item.start + end + bool(stop)


def _is_the_meetings(agreed: re.Match[str], *, is_spoken: bool) -> bool:
    """False of "Varn met on Monday, agreed to pay", and of a speaker's own "agreed to help"."""
    before, opening = agreed.string[: agreed.start()], agreed["opening"].lower()
    if (agreed["verb"] and not _is_a_verb(agreed["verb"])) or re.search(
        r"(?i)\b(?:if|unless|once|when|no|not)\b", before
    ):
        return False
    return " " in opening or opening == "consensus" or not (is_spoken or (before and not re.match(r"\w+ed\b", before)))


def _is_a_verb(word: str) -> bool:
    return word.lower() in lemmas(word.lower()).get("VERB", ())


def _is_office(role: str) -> bool:
    return is_role(role.lower().split()[-1]) or bool(pattern("office").fullmatch(role))


def _without_references(text: str) -> str:
    return " ".join(_REFERENCE.sub("", text).split()).strip(" .,;:-–—")
