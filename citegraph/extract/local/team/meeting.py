"""A meeting as its minutes show it: its title, its group, who was there, and who speaks a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citegraph.extract.local.headers import is_surely_a_person
from citegraph.extract.local.lexicon import AUXILIARIES, is_person_noun, is_role, lemmas, listed
from citegraph.extract.local.team.items import Item
from citegraph.extract.local.team.patterns import either, pattern
from citegraph.extract.local.team.roster import NAME, Roster

_LONGEST_TITLE = 100
_TITLE_LABEL = re.compile(r"(?i:title|subject): *[\"']?(?:\[[^\]]*\] *)?")
_SAYS_MEETING = re.compile(rf"\b{either('meeting')}\b")
_AROUND_GROUP = re.compile(rf"\b{either('not_the_group', 'meeting')}\b|[,:|#]|(?:^| )[-–—](?: |$)")
_ENTRY = re.compile(r"(?:\([^()]*\)|(?! and )[^,;(])+")
_ATTENDEE = re.compile(rf"(?:and )?({NAME})(?: \(?@([\w-]+)\)?)?(?: <\S+>)?(?: \(([^()]*)\)| [-–—] (.*))?\.?")
_SPEAKER = re.compile(
    rf"({NAME}|[\w-]+(?=:))(?: \([^()]{{1,30}}\))?"
    r"(?:(?P<mark>[:,]| [-–—])\s+|:?$| (?=(?:I|we|it|there|some|this|the)\b))"
)
_REPORT = re.compile(
    rf"(?P<topic>[A-Z][\w/. -]{{1,30}}?)(?: [-–—] | (?=\())"
    rf"\(?(?P<name>{NAME})\)?(?:,| [-–—]|:|$|(?= [a-z]))\s*"
)
_MORE_NAMES = re.compile(rf"{NAME}(?:, {NAME})*,? (?:and|&) {NAME}")


@dataclass(frozen=True)
class Attendee:
    name: str
    handle: str | None
    roles: list[str]
    is_absent: bool
    item: Item


@dataclass(frozen=True)
class Turn:
    speaker: str
    at: int
    """Where their words start in the item."""
    topic: str | None = None
    """What they report on, as in "Billing - Ida: ..."."""


class Meeting:
    def __init__(self, items: list[Item], text: str, *, has_author: bool) -> None:
        self.attendees = [one for item in items for one in _attendees(item)]
        self.roster = Roster([(one.name, one.handle) for one in self.attendees], text)
        self.title = _title(items)
        is_titled = bool(self.title and _SAYS_MEETING.search(self.title))
        is_attended = any(one.handle or is_surely_a_person(one.name) for one in self.attendees)
        self.is_minuted = (is_attended and (is_titled or len(self.attendees) > 1)) or (is_titled and not has_author)
        names = (part.strip(" .") for part in _AROUND_GROUP.split(self.title or ""))
        self.group = next((name for name in names if name[:1].isupper()), None) if self.is_minuted else None

    def turn(self, item: Item) -> Turn | None:
        if item.is_heading:
            return None
        label = _SPEAKER.match(item.text)
        if label and (speaker := self.roster.person(label[1])):
            is_subject = label["mark"] == "," and _goes_on_naming(item.text[label.end() :])
            return None if is_subject else Turn(speaker, label.end())
        if (report := _REPORT.match(item.text)) and (speaker := self.roster.full_name(report["name"])):
            # In "Billing - Ida is away" she is the subject.
            is_subject = report[0].rstrip().endswith(report["name"]) and report.end() < len(item.text)
            is_topic = not pattern("action", "decision", "owner", "present", "absent").fullmatch(report["topic"])
            if is_topic and not is_subject and item.value_at("action") is None and not is_role(report["topic"].lower()):
                return Turn(speaker, report.end(), report["topic"])
        return None


def _goes_on_naming(text: str) -> bool:
    """After "Ida,": "Otto and Bo will", or "our treasurer, will"."""
    aside, comma, _ = text.partition(",")
    words = aside.lower().split()
    is_description = any(map(is_role, words)) and not AUXILIARIES & set(words)
    return bool(_MORE_NAMES.match(text) or (comma and (is_description or words[:1] == ["who"])))


def _title(items: list[Item]) -> str | None:
    """That of the front matter or the mail, else the first heading, else the first line."""
    opening = items[:8]
    labelled = [item.text[label.end() :].strip("\"'") for item in opening if (label := _TITLE_LABEL.match(item.text))]
    plain = [
        item.text
        for item in opening
        if (item.is_heading or (item is items[0] and not item.is_bullet and item.text[-1] not in ".,?!"))
        and not item.is_titled("present", "absent", "action", "decision", "agenda")
        and item.value_at("present") is None
        and not re.match(r"(?i:date):", item.text)
    ]
    title = next(iter(labelled + plain[:1]), "").partition("\n")[0]
    return title if 0 < len(title) <= _LONGEST_TITLE else None


def _attendees(item: Item) -> Iterator[Attendee]:
    if (at := item.value_at("present", "absent")) is None:
        return
    for entry in _ENTRY.findall(" ".join(item.text[at:].split())):
        if (found := _ATTENDEE.fullmatch(entry.strip())) and may_be_a_name(name := found[1].rstrip(".")):
            roles = [role.strip() for role in (found[3] or found[4] or "").split(",") if role.strip()]
            is_absent = item.value_at("absent") is not None or any(map(pattern("absent").fullmatch, roles))
            yield Attendee(name, found[2], roles, is_absent, item)


def may_be_a_name(name: str) -> bool:
    words = name.lower().split()
    if is_person_noun(words[-1]) or words[-1] in listed("organizations"):
        return is_surely_a_person(name)
    return words[0] in listed("given_names") or (not name.isupper() and not all(map(lemmas, words)))
