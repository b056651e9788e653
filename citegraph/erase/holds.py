"""Legal holds. A hold covers what matches it now and what arrives later, until it is released."""

import secrets
from dataclasses import dataclass, field

from citegraph.core.errors import CitegraphError, unknown
from citegraph.core.login import login_name
from citegraph.erase.cuts import FileCut, texts_cut
from citegraph.erase.requests import Request
from citegraph.erase.selection import narrowed, open_lookups, select
from citegraph.erase.subject import Person
from citegraph.erase.tied_files import cuts_holding, files_holding
from citegraph.query.lookup import entities_by_id, matching_entities
from citegraph.store import Session, Store

REPLAYED_UNTIL = "replayed_until"
"""In the manifest's state until a replay is served: when its export was made. No earlier hold keeps what it names."""


@dataclass
class Held:
    """What the holds cover."""

    episodes: set[str] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    people: list[Person] = field(default_factory=list)

    def among(self, session: Session, cuts: list[FileCut]) -> set[FileCut]:
        """The cuts that would take something held."""
        if not cuts:
            return set()
        of_episodes = files_holding(session, self.episodes)
        held = {cut for cut in cuts if cut.source in self.sources or (cut.path in of_episodes and not cut.is_line)}
        if any(cut.is_line and cut.path in of_episodes for cut in cuts):
            held |= cuts_holding(session, self.episodes)[0].intersection(cuts)
        # A kept original has no source, and is held by its episodes alone.
        for cut, text in texts_cut(session, [cut for cut in cuts if cut.source and self.people]):
            if any(person.named_in(text) for person in self.people):
                held.add(cut)
        return held


def place_hold(
    store: Store,
    *,
    episode: str | None = None,
    subject: str | None = None,
    source: str | None = None,
    namespace: str | None = None,
    reference: str | None = None,
    operator: str | None = None,
) -> tuple[str, int]:
    """Returns the hold's id, and how many episodes it covers now."""
    if not (episode or subject or source):
        raise CitegraphError("Say what to hold: --episode, --subject or --source.")
    store.folder.require_store()
    request = Request.of(episodes=episode and [episode], subject=subject, source=source, namespace=namespace)
    with store.session() as session:
        if set(request.selectors) == {"source"} and source in store.config.sources:
            covered = narrowed(session, request)  # A declared source can be held before anything arrives.
        else:
            selection = select(session, request)
            covered = selection.episodes | selection.uncertain | selection.named.keys()
        if subject and (by_id := entities_by_id(session.db, [subject])):
            # An entity's id can change as episodes arrive, which must not lift the hold.
            query = "SELECT min(predicate || '=' || value) FROM identifiers WHERE entity_id = ?"
            subject, namespace = session.value(query, [subject]) or by_id[0].name, by_id[0].namespace
        hold = {"episode": episode, "subject": subject, "source": source, "namespace": namespace}
        hold_id = secrets.token_hex(4)
        by = {
            "hold_id": hold_id,
            "reference": reference,
            "operator": operator or login_name(),
            "placed_at": session.now,
        }
        session.append_rows("holds", [hold | by])
    return hold_id, len(covered)


def release_hold(store: Store, hold_id: str) -> None:
    store.folder.require_store()
    with store.session() as session:
        if not lift(session, "holds", "hold_id", hold_id):
            raise unknown("hold", hold_id, session.column("SELECT hold_id FROM holds"))


def lift(session: Session, table: str, column: str, lifted_id: str) -> bool:
    """Drops a hold or a held request, with a tombstone so that no restore brings it back. False if there is none."""
    if not session.delete(table, f"{column} = ?", [lifted_id]):
        return False
    tombstone = {"digest": lifted_id, "kind": "lifted", "retracted": False, "erased_at": session.now}
    session.append_rows("tombstones", [tombstone])
    return True


def find_held(session: Session, placed_after: str | None = None) -> Held:
    """In doubt a hold covers more: every entity that the name fits, and the episodes that could be either's."""
    held = Held()
    for hold in session.rows("FROM holds WHERE placed_at > coalesce(?::TIMESTAMPTZ, '-infinity')", [placed_after]):
        episodes = hold["episode"] and [hold["episode"]]
        covered = narrowed(
            session, Request.of(all=True, episodes=episodes, source=hold["source"], namespace=hold["namespace"])
        )
        if hold["subject"]:
            people = _people(session, hold["subject"], hold["namespace"])
            found = [person.findings for person in people]
            covered &= {episode_id for each in found for episode_id in each.theirs | each.either | each.in_path_only}
            held.people += people
        elif not hold["episode"]:
            held.sources.add(hold["source"])
        held.episodes |= covered
    if held.episodes:
        of_records = """SELECT episode_id FROM stored_episodes
            WHERE record_id IN (SELECT record_id FROM stored_episodes WHERE episode_id IN (SELECT unnest(?)))"""
        held.episodes = set(session.column(of_records, [list(held.episodes)]))
    return held


def _people(session: Session, who: str, namespace: str | None) -> list[Person]:
    open_lookups(session)
    people = []
    for each in [namespace] if namespace else session.column("FROM namespaces"):
        entity_ids: list[str | None] = [entity.entity_id for entity in matching_entities(session.db, who, each)]
        people += [Person(session, each, who, entity_id) for entity_id in entity_ids or [None]]
    return people
