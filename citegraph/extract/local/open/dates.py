"""Which of a sentence's times belong to a clause, and the dates that they give it."""

import re
from datetime import datetime

from citegraph.extract.local.open.tree import Node, words
from citegraph.extract.local.open.verbs import Verb
from citegraph.extract.local.times import Time

_LASTING = re.compile(r"for |every |each |all |\w+days$|weekends|as a |when i ")


def is_a_date(node: Node) -> bool:
    """Whether the phrase says when, and nothing more. How long or how often is part of what is said."""
    if not node.time or not node.is_a("obl", "advmod", "nmod", "obj") or _LASTING.match(node.time.when):
        return False
    return all(one.time for one in node.all("case")) and not (node.head and node.head.time is node.time)


def times_of(head: Node) -> list[Time]:
    """Those of the verb and its object, and one that opens the sentence for a second verb too."""
    owners = [head, *head.all("xcomp", "obj", "obl")]
    found = [child for owner in owners for child in owner.children if is_a_date(child)]
    if not found and head.head and head.is_a("conj") and not head.child("nsubj"):
        found = [child for child in head.head.children if is_a_date(child) and child.index < head.head.index]
    return [one.time for one in found if one.time]


def is_fixed(time: Time) -> bool:
    """ "On 3 March" will read the same next week, as "tomorrow" will not."""
    is_named = (time.is_month or time.when[-4:].isdecimal()) and not time.when.startswith(("this", "next", "last"))
    return is_named and not (time.is_start or time.is_end)


def interval(times: list[Time], verb: Verb, said: datetime | None) -> tuple[datetime | None, datetime | None]:
    """A plan holds from when it is said, so the day that it is for is not its start."""
    start = next((time for time in times if "since" in time.lead or (verb.is_past and not time.is_end)), None)
    end = next((time for time in times if time.is_end and not verb.is_negated and not verb.is_passive), None)
    if end and verb.lemma in words("shifts"):
        return None, None
    valid_at = start.date(said, past=True) if start else None
    invalid_at = end.date(said, past=verb.is_past) if end else None
    is_to_come = valid_at and said and valid_at > said
    return None if is_to_come or (valid_at and invalid_at and invalid_at <= valid_at) else valid_at, invalid_at
