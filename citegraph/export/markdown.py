"""A page for each entity, on which every line cites its source. Files are named by opaque ids, never by users' text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePath

from citegraph.core.config.ontology import VALUE
from citegraph.core.database import Connection
from citegraph.core.names import fold
from citegraph.core.wording import printable, when
from citegraph.export.contents import Export
from citegraph.export.target import new_private_file
from citegraph.query.batches import entity_batches, first_mentions, value_ids
from citegraph.query.facts import Citation, Fact, select_facts
from citegraph.query.lookup import Entity, among

_HEADINGS = {"disputed": "Disputed", "current": "Current", "upcoming": "Upcoming", "ended": "Ended"}
_SOURCES_NAMED = 3
# Words and sentence punctuation. It opens with a letter or digit, and has no dot or colon that could make an address.
_PLAIN = re.compile(r"(?!\d+[.)]( |$))[^\W_]([^\x00-\x7f]|[A-Za-z0-9 ,;!?'\"()%-]|[.:](?= |$))*")


def write_markdown(db: Connection, export: Export, folder: Path) -> None:
    pages = folder / "entities"
    pages.mkdir(0o700)
    stamp = f"citegraph export `{export.export_id}`, as of {when(export.exported_at)} UTC."
    listed = []
    values = value_ids(db)
    for batch in entity_batches(db, export.namespace):
        entities = [entity for entity in batch if entity.type != VALUE]
        ids = [entity.entity_id for entity in entities]
        firsts = first_mentions(db, ids)
        facts = defaultdict(list)
        for fact in select_facts(
            db, f"{among('subject_id', ids)} OR {among('object_id', ids)}", {}, export.exported_at
        ):
            for entity_id in {fact.subject_id, fact.object_id}:
                facts[entity_id].append(fact)
        for entity in entities:
            kind = f"{inert(entity.type)} [{_record(*firsts[entity.entity_id])}]"
            with new_private_file(pages / f"{entity.entity_id}.md") as page:
                page.write(f"# {inert(entity.name)}\n\n{stamp} [Index](../index.md)\n\n- {kind}\n")
                page.writelines(_sections(entity, facts[entity.entity_id], values))
            listed.append((fold(entity.name), f"- [{inert(entity.name)}](entities/{entity.entity_id}.md), {kind}\n"))
    with new_private_file(folder / "index.md") as index:
        index.write(f"# {inert(export.namespace)}\n\n{stamp}\n\n")
        index.writelines(line for _, line in sorted(listed))


def inert(text: str) -> str:
    """Text on one line that no dialect reads as markup. Escapes don't stop bare addresses from linking; code does."""
    text = printable(text).strip()
    if _PLAIN.fullmatch(text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _sections(entity: Entity, facts: list[Fact], values: set[str]) -> Iterator[str]:
    for status, heading in _HEADINGS.items():
        if chosen := [fact for fact in facts if fact.status == status]:
            yield f"\n## {heading}\n\n"
        for fact in sorted(chosen, key=lambda fact: fact.subject_id != entity.entity_id):
            yield _fact_line(fact, entity, values)
            yield from map(_citation_line, fact.citations)


def _fact_line(fact: Fact, entity: Entity, values: set[str]) -> str:
    """It carries its own status and sources, so that it stays true when it is read alone."""
    is_subject = fact.subject_id == entity.entity_id
    other_id, other = (fact.object_id, fact.object) if is_subject else (fact.subject_id, fact.subject)
    details = [fact.status + " by an erased source" * (fact.marked and fact.status in ("ended", "disputed"))]
    details += [f"{word} {when(time)}" for word, time in (("from", fact.valid_at), ("until", fact.invalid_at)) if time]
    sources = list(dict.fromkeys(_record(each.source, each.id) for each in fact.citations if each.role == "supports"))
    if len(sources) > _SOURCES_NAMED:
        sources[_SOURCES_NAMED:] = [f"{len(sources) - _SOURCES_NAMED:,} more below"]
    about = f"{', '.join(details)}; fact `{fact.fact_id}`"
    about += "" if other_id in values else f"; see [{inert(other)}]({other_id}.md)"
    return f"- {inert(fact.statement)} ({about}) [{'; '.join(sources)}]\n"


def _citation_line(citation: Citation) -> str:
    file = PurePath(citation.file).name if citation.file else None
    named = [inert(part) for part in (citation.speaker, file, citation.place) if part]
    tags = [inert(f"{key}={value}") for key, value in citation.tags.items()]
    origin = filter(None, [_record(citation.source, citation.id), when(citation.occurred_at), *named, *tags])
    reason = f" ({inert(citation.reason)})" if citation.reason else ""
    return f"  - {citation.role}: “{inert(citation.quote)}”{reason} [{', '.join(origin)}]\n"


def _record(source: str, id: str) -> str:
    return f"{inert(source)}, {inert(id)}"
