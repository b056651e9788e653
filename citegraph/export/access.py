"""What an access request is answered with: a person's records, the passages about them in others', and their facts."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from citegraph.core.cues import key_words
from citegraph.core.database import Row
from citegraph.core.errors import CitegraphError, NotFoundError
from citegraph.erase.loose_files import cuts_naming
from citegraph.erase.names import Span
from citegraph.erase.redacted_episode import support_of
from citegraph.erase.selection import find_person
from citegraph.erase.subject import Person
from citegraph.export.passages import names_another, of_anothers_record, of_own_record, shown
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import DECONFLICT
from citegraph.query.lookup import find_entity
from citegraph.store import Session


@dataclass
class Review:
    """What the operator should read before sending the copy. None of it is in the copy."""

    uncertain: list[str] = field(default_factory=list)
    """Episodes that may be a namesake's, or have words that may name one."""
    shortened: list[str] = field(default_factory=list)
    """Episodes of which a part was held back, since it concerns someone else too."""
    shared: list[str] = field(default_factory=list)
    """Episodes of which a passage was given that may name someone else too."""
    unread_files: list[str] = field(default_factory=list)
    """Rejected and waiting files that name them, or may."""


@dataclass
class AccessCopy:
    name: str
    identifiers: list[Row]
    records: list[Row] = field(default_factory=list)
    passages: list[Row] = field(default_factory=list)
    facts: list[Row] = field(default_factory=list)
    sources: list[Row] = field(default_factory=list)


def gather(session: Session, who: str, namespace: str | None) -> tuple[str, AccessCopy, Review]:
    """Returns the person's namespace too. Raises if nothing is surely theirs."""
    person = find_person(session, who, namespace)
    found = person.findings
    if not found.theirs and found.either:
        listed = ", ".join(sorted(found.either)[:20])
        raise CitegraphError(f"Nothing is surely that person's. These episodes may be; read them: {listed}")
    if not found.theirs:
        find_entity(session.db, who, person.namespace)  # Raises, with the near names.
        raise NotFoundError("Nothing is held about that person.")
    refresh(session, DECONFLICT)
    session.load_rows("copied", [{"episode_id": each} for each in found.theirs], {"episode_id": "VARCHAR"})
    session.run(Path(__file__).with_suffix(".sql"), entity_id=person.entity_id)
    name = session.value("SELECT any_value(name) FROM entities WHERE entity_id = ?", [person.entity_id])
    copy, review = AccessCopy(name or who, session.rows("FROM copied_identifiers")), Review(sorted(found.either))
    given = _add_episodes(session, person, copy, review)
    copy.facts = _facts(session, given)
    copy.sources = session.rows("FROM copied_sources")
    files = cuts_naming(session, person, None)
    review.unread_files = sorted({*(cut.path for cut in files.cuts if cut.source), *files.uncertain})
    return person.namespace, copy, review


def _add_episodes(
    session: Session, person: Person, copy: AccessCopy, review: Review
) -> dict[str, tuple[str, list[Span]]]:
    """Returns the content of each, and the spans of it that are given."""
    cues = key_words(tuple(cue for each in session.config.predicates.values() if each.protected for cue in each.cues))
    supports = defaultdict(list)
    for triple in session.rows("FROM copied_triples"):
        # "Otto is treated by Ann" is Otto's, as is any protected fact of its subject.
        ends = ("subject",) if triple["protected"] else ("subject", "object")
        is_theirs = any(_is_them(person, triple[end], triple[f"{end}_id"]) for end in ends)
        supports[triple["episode_id"]].append(support_of(triple, is_erased=is_theirs, is_protected=triple["protected"]))
    given = {}
    for row in session.rows("FROM copied_episodes"):
        episode_id, content = row["episode_id"], row["content"]
        is_own = episode_id in person.findings.own
        is_about_another = person.is_about_another(row) or bool(row["about"] and not is_own)
        entry = {key: row[key] for key in ("episode_id", "source", "occurred_at", "received_at", "is_earlier_version")}
        if is_own and not is_about_another:
            spans = of_own_record(content, supports[episode_id])
            text = shown(content, spans, (0, len(content)))
            is_shortened = text != content.strip()
            copy.records.append(entry | {"author": row["speaker"], "tags": row["tags"] or {}, "text": text})
        else:
            names = person.findings.named.get(episode_id, [])
            spans, is_shortened = of_anothers_record(
                content, names, supports[episode_id], cues, has_own_subject=is_about_another
            )
            is_shortened |= is_own
            review.shared += [episode_id] * names_another(content, spans, names)
            copy.passages.append(entry | {"passages": [content[start:end] for start, end in spans]})
        review.shortened += [episode_id] * is_shortened
        given[episode_id] = content, spans
    return given


def _is_them(person: Person, name: str, entity_id: str | None) -> bool:
    """An earlier revision's triples have no entities."""
    return entity_id == person.entity_id if entity_id else person.is_party(name, None)


def _facts(session: Session, given: dict[str, tuple[str, list[Span]]]) -> list[Row]:
    """A fact of someone else's that involves them is given only if all the words that say it are."""
    facts = []
    for fact in session.rows("FROM copied_facts"):
        is_given = fact.pop("is_subject")
        for source in fact["sources"]:
            content, spans = given[source["episode_id"]]
            start, end = source.pop("quote_start"), source.pop("quote_end")
            source["quote"] = shown(content, spans, (start, end))
            is_given |= source["quote"] == content[start:end].strip()
        facts += [fact] * is_given
    return facts
