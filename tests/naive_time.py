"""The rules of time, written out plainly and slowly, as an oracle for the SQL. It shares no code with the product.

    facts(episodes, predicates={"lives_in": {"single_valued": True}}, sources={"ehr": {"authority": 2}}, now=...)

`episodes` are JSON Lines records with supplied triples. Entities are equal names within a namespace. Only the
settings given count: the built-in ontology is not read. Verdicts, marks, revisions, places, types and wording are left
out, the only agent is the source `agent`, a shorter name is one with fewer words, and a
review is taken to have arrived after every episode that has no date.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

INSTANT = timedelta(microseconds=1)
BRIEF = timedelta(days=180)
NEVER = datetime.max.replace(tzinfo=UTC)
ALWAYS = datetime.min.replace(tzinfo=UTC)


class Fact(NamedTuple):
    namespace: str
    subject: str
    predicate: str
    object: str
    negated: bool
    status: str
    valid_at: datetime | None
    invalid_at: datetime | None
    support: frozenset[str]
    """The `id` of each supporting episode."""


@dataclass(eq=False)
class Triple:
    episode: str
    source: str
    authority: int
    is_unranked_agent: bool
    namespace: str
    subject: str
    predicate: str
    object: str
    negated: bool
    occurred_at: datetime | None
    start: datetime | None
    stated_end: datetime | None
    only_an_end: bool
    states_start: bool
    end_of: "Triple | None" = None
    """Set on the unpublished negation that a stated end acts as."""
    closed_at: datetime = NEVER

    @property
    def said(self):
        return self.occurred_at or (self.end_of and self.end_of.start) or self.start

    @property
    def claim(self):
        return self.namespace, self.subject, self.predicate, self.object, self.negated

    def is_open(self, now):
        return (self.start or ALWAYS) <= now < self.closed_at


def facts(episodes, *, predicates, sources=None, now):
    """Every fact that the episodes give, with its status at `now`."""
    now = _time(now)
    triples = [_read(episode, triple, sources or {}, now) for episode in episodes for triple in episode["triples"]]
    everything = triples + [_end_as_negation(t) for t in triples if t.stated_end]
    for triple in everything:
        times = [_closes_at(other, triple, predicates) for other in everything if _conflict(other, triple, predicates)]
        triple.closed_at = min([triple.stated_end or NEVER, *times])
    claims = dict.fromkeys(triple.claim for triple in triples)
    runs = [run for claim in claims for run in _runs([t for t in triples if t.claim == claim], predicates, now)]
    return [_fact(run, everything, predicates, now) for run in runs]


def _time(value):
    time = datetime.fromisoformat(value) if isinstance(value, str) else value
    return time.replace(tzinfo=UTC) if time and not time.tzinfo else time


def _read(episode, triple, sources, now):
    """Rule 1."""
    occurred_at, valid_at, end = map(_time, (episode.get("occurred_at"), *map(triple.get, ("valid_at", "invalid_at"))))
    only_an_end = bool(end and not valid_at and end <= (occurred_at or now))
    source = episode.get("source", "default")
    is_unranked_agent = source == "agent" and "authority" not in sources.get(source, {})
    return Triple(
        episode=episode["id"],
        source=source,
        authority=sources.get(source, {}).get("authority", 0 if is_unranked_agent else 1),
        is_unranked_agent=is_unranked_agent,
        namespace=episode.get("namespace", "default"),
        subject=triple["subject"],
        predicate=triple["predicate"],
        object=triple["object"],
        negated=triple.get("negated", False),
        occurred_at=occurred_at,
        start=end - INSTANT if only_an_end else valid_at or occurred_at,
        stated_end=end,
        only_an_end=only_an_end,
        states_start=bool(valid_at),
    )


def _end_as_negation(triple):
    """Rule 3."""
    opposite = not triple.negated
    return replace(triple, negated=opposite, start=triple.stated_end, stated_end=None, only_an_end=False, end_of=triple)


def _spares(negation, triple):
    """Rule 3: a renewal."""
    if not (negation.end_of and triple.stated_end and triple.said):
        return False
    return triple.said > negation.said and _may_overrule(triple, negation)


def _may_overrule(one, other):
    return one.source == other.source if one.is_unranked_agent else one.authority >= other.authority


def _replaces(new, old, predicates):
    """Whether another value of the same predicate is a real rival."""
    if predicates[new.predicate].get("unchanging") or (new.stated_end and new.stated_end - new.start < BRIEF):
        return False
    ones, others = set(new.object.split()), set(old.object.split())
    means_two = new.source == old.source and new.states_start and old.states_start
    return means_two or not (ones < others or others < ones)


def _conflict(one, other, predicates):
    """Rule 2: whether `one` counts against `other`. Only a renewal makes this differ from the other way round."""
    if (one.namespace, one.subject) != (other.namespace, other.subject):
        return False
    if one.negated != other.negated:
        same = (one.predicate, one.object) == (other.predicate, other.object)
        return same and not (one.end_of and other.end_of) and not _spares(one, other)
    if one.negated or one.end_of or other.end_of:
        return False
    if one.predicate == other.predicate:
        rules = predicates.get(one.predicate, {})
        return one.object != other.object and bool(rules.get("single_valued") or rules.get("unchanging"))
    pairs = ((one, other), (other, one))
    if not any(b.predicate in predicates.get(a.predicate, {}).get("opposes", ()) for a, b in pairs):
        return False
    return one.object == other.object or any(_later_and_broader(a, b) for a, b in pairs)


def _later_and_broader(later, earlier):
    if not (later.start and earlier.start and later.start > earlier.start):
        return False
    return set(later.object.lower().split()) < set(earlier.object.lower().split())


def _is_protected(triple, predicates):
    return not (triple.negated or triple.end_of) and predicates.get(triple.predicate, {}).get("protected", False)


def _closes_at(closer, triple, predicates):
    """Rules 4 and 6: when `closer` closes a triple that conflicts with it."""
    if closer.source == "review" and not closer.end_of:
        said_before = not triple.occurred_at or triple.occurred_at < closer.said
        if said_before and (triple.start or ALWAYS) < (closer.stated_end or NEVER):
            return max(closer.start, triple.start or ALWAYS)
    if not (closer.start and triple.start) or closer.only_an_end:
        return NEVER
    if _is_protected(triple, predicates) and (closer.source != triple.source or triple.source == "default"):
        return NEVER
    is_another_value = closer.predicate == triple.predicate and closer.object != triple.object
    if is_another_value and not _replaces(closer, triple, predicates):
        return NEVER
    closes = closer.start > triple.start and closer.said >= triple.said and _may_overrule(closer, triple)
    return closer.start if closes else NEVER


def _runs(agreeing, predicates, now):
    """Rule 5: the triples of each fact."""
    runs = []
    for triple in sorted((t for t in agreeing if t.start), key=lambda t: t.start):
        if runs and any(triple.start < t.closed_at or triple.start == t.start for t in runs[-1]):
            runs[-1].append(triple)
        else:
            runs.append([triple])
    undated = [t for t in agreeing if not t.start]
    if not undated:
        return runs
    last = _span_status(runs[-1], now) if runs else "ended"
    if last == "ended" or (last == "upcoming" and _is_protected(undated[0], predicates)):
        return [*runs, *filter(None, ([t for t in undated if t.is_open(now) == state] for state in (True, False)))]
    return [*runs[:-1], runs[-1] + undated]


def _dating(run):
    """Rule 6: the triples that date a fact. A review doesn't date an undated one."""
    dated = [triple for triple in run if triple.start]
    first = [triple for triple in dated if triple.start == min(each.start for each in dated)]
    by_review = all(triple.source == "review" and not triple.states_start for triple in first)
    return [] if by_review and len(dated) < len(run) else dated


def _span_status(run, now):
    start = min((triple.start for triple in _dating(run)), default=ALWAYS)
    if all(triple.closed_at <= max(now, start) for triple in run):
        return "ended"
    return "upcoming" if start > now else None


def _fact(run, everything, predicates, now):
    disputed = any(
        triple.is_open(now) and other.is_open(now) and _conflict(other, triple, predicates)
        for triple in run
        for other in everything
    )
    first = min(_dating(run), key=lambda triple: (triple.start, triple.only_an_end), default=None)
    end = max(triple.closed_at for triple in run)
    return Fact(
        *run[0].claim,
        status=_span_status(run, now) or ("disputed" if disputed else "current"),
        valid_at=first.start if first and not first.only_an_end else None,
        invalid_at=None if end == NEVER else end,
        support=frozenset(triple.episode for triple in run),
    )
