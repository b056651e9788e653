"""What is due to be erased now: queued requests, and what a hold has let go."""

import re
import secrets
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from citegraph.core.errors import NotFoundError
from citegraph.erase.cuts import FileCut
from citegraph.erase.holds import REPLAYED_UNTIL, Held, find_held
from citegraph.erase.loose_files import cuts_by_digest
from citegraph.erase.redact import redactions_of
from citegraph.erase.redacted_episode import Redaction, TextCut
from citegraph.erase.redaction_plan import Cuts, fact_cuts, inherited_id_cuts, person_cuts, protecting_others
from citegraph.erase.requests import Request
from citegraph.erase.selection import Selection, narrowed, select
from citegraph.erase.tied_files import cuts_holding, cuts_quoting
from citegraph.store import Session


@dataclass(eq=False)
class Order:
    """One request, or one round of retention, resolved to opaque ids. Each order gets a receipt."""

    receipt_id: str
    kind: str
    requested_at: datetime
    selection: Selection
    selectors: list[str] = field(default_factory=list)
    operator: str | None = None
    reference: str | None = None
    request_path: Path | None = None
    deferred_id: str | None = None
    """The request that this is the held remainder of."""
    held: set[str] = field(default_factory=set)
    held_settlements: set[str] = field(default_factory=set)
    """Those of `held` that rest on an episode that goes now."""
    held_files: list[FileCut] = field(default_factory=list)
    subject_id: str | None = None
    """The entity of the person, or of the fact's subject. What happens to anyone else is warned of."""
    cuts: Cuts = field(default_factory=dict)
    redactions: dict[str, Redaction] = field(default_factory=dict)
    """What the cuts make of the episodes that stay."""
    held_cuts: Cuts = field(default_factory=dict)
    """For those of `held` that are only to be redacted."""
    is_unattended: bool = False
    is_repeat: bool = False
    """It only does again what has been done once, as a replay does."""
    spared: set[str] = field(default_factory=set)
    """Left since nobody previewed the request, and another's protected fact rests on them."""

    @property
    def affected(self) -> set[str]:
        return self.selection.episodes | self.cuts.keys() | self.redactions.keys()

    @property
    def erases(self) -> bool:
        return bool(self.affected or self.selection.files)

    @property
    def is_wholesale(self) -> bool:
        """Whether it goes by source, file or date, and so means the records that were skipped too."""
        return self.kind == "retention" or (
            bool(self.selectors) and {"subject", "episodes", "fact"}.isdisjoint(self.selectors)
        )

    @property
    def left(self) -> set[str]:
        return self.selection.uncertain | self.spared


def request_order(session: Session, request: Request, request_id: str, filed_at: datetime) -> Order:
    order = order_for(request, request_id, filed_at, Selection() if request.fact else select(session, request))
    selection = order.selection
    if request.fact:
        order.cuts, order.subject_id = fact_cuts(session, request.fact, narrowed(session, request))
        if not order.cuts:
            raise NotFoundError("None of the episodes selected supports that fact, so nothing was erased.")
    elif selection.person:
        selection.episodes = selection.episodes - selection.named.keys()
        named = {each: selection.named.get(each, []) for each in {*selection.paths_to_forget, *selection.named}}
        order.cuts, order.subject_id = person_cuts(session, selection.person, named), selection.person.entity_id
    return order


def order_for(request: Request, request_id: str, filed_at: datetime, selection: Selection) -> Order:
    kind = "retraction" if request.retract else "retention" if request.expired else "request"
    operator, reference = (
        text and _redacted(text, request, selection) for text in (request.operator, request.reference)
    )
    return Order(request_id, kind, filed_at, selection, request.selectors, operator or "queue", reference)


def _redacted(text: str, request: Request, selection: Selection) -> str:
    """A receipt holds not even the name or id that was asked for, wherever it was typed."""
    asked = [request.subject, (request.subject or "").partition("=")[2].strip(), request.file, request.fact]
    asked += request.episodes
    if person := selection.person:
        text = person.redact(text)
        asked += [value for _, value in person.identifiers]
    for each in sorted(filter(None, asked), key=len, reverse=True):
        # The 17 in the ticket number T-17 is not the episode of that id.
        pattern = re.escape(each) if len(each) > 3 else rf"(?<![\w-]){re.escape(each)}(?![\w-])"
        text = re.sub(pattern, "…", text, flags=re.IGNORECASE)
    return text


def deferred_orders(session: Session) -> list[Order]:
    if not session.manifest.rows("deferred"):
        return []
    orders = []
    for row in session.rows(
        """SELECT request_id, kind, operator, reference, requested_at,
            list(episode_id) FILTER (episode_id IS NOT NULL AND cuts IS NULL) AS episodes, list(file_digest) AS digests,
            list((episode_id, cuts)) FILTER (cuts IS NOT NULL) AS cuts
        FROM deferred GROUP BY ALL ORDER BY requested_at"""
    ):
        selection = Selection(set(row["episodes"] or ()), cuts_by_digest(session, set(row["digests"]) - {None}))
        by = {"operator": row["operator"], "reference": row["reference"], "deferred_id": row["request_id"]}
        orders.append(Order(secrets.token_hex(6), row["kind"], row["requested_at"], selection, **by))
        orders[-1].is_repeat = row["request_id"].startswith("replay-")
        orders[-1].cuts = {episode_id: {TextCut(**cut) for cut in cuts} for episode_id, cuts in row["cuts"] or ()}
    return orders


def repeat_orders(session: Session) -> list[Order]:
    """Cuts to make again: in a new revision of a redacted record, or in a backup into which they were replayed."""
    if not session.manifest.rows("redactions"):
        return []
    orders = {
        retracted: Order(secrets.token_hex(6), kind, session.now, Selection(), operator="redaction", is_repeat=True)
        for retracted, kind in ((True, "retraction"), (False, "replay"))
    }
    are_new = session.manifest.state.get("redactions_made") != list(session.manifest.files["redactions"])
    for row in session.rows(Path(__file__).with_name("redactions_to_repeat.sql").read_text("utf-8"), [are_new]):
        orders[row["retracted"]].cuts[row["episode_id"]] = {TextCut(*cut) for cut in row["cuts"]}
    return [order for order in orders.values() if order.cuts]


def note_redactions_made(session: Session) -> None:
    """Until the table next changes, `repeat_orders` looks only at new revisions."""
    if session.manifest.rows("redactions"):
        session.manifest.state["redactions_made"] = list(session.manifest.files["redactions"])


def widen_and_hold(session: Session, orders: list[Order]) -> None:
    """Add what must go with each order's episodes, then set apart what is held."""
    if not orders:
        return
    by_all = find_held(session)
    since_export = find_held(session, until) if (until := session.manifest.state.get(REPLAYED_UNTIL)) else by_all
    holding = {order: since_export if order.is_repeat else by_all for order in orders}
    for order, episodes in zip(orders, _widened(session, orders, "with_parts.sql"), strict=True):
        order.selection.episodes = episodes
        _try_cuts(session, order)
    for order, records in zip(orders, _widened(session, orders, "with_revisions.sql"), strict=True):
        held = holding[order]
        order.held, order.selection.episodes = records & held.episodes, records - held.episodes
    # Only now, so that a settlement stays for as long as a hold keeps what it rests on.
    for order, episodes in zip(orders, _widened(session, orders, "with_settlements.sql"), strict=True):
        held = holding[order]
        order.held_settlements = episodes & held.episodes
        order.held |= order.held_settlements
        order.selection.episodes = episodes - held.episodes
        order.held_cuts = {each: order.cuts[each] for each in (order.cuts.keys() & held.episodes) - order.held}
        order.held |= order.held_cuts.keys()
        order.selection.uncertain -= episodes | order.held
        _keep_cuts(order, order.cuts.keys() - episodes - order.held)
        _widen_and_hold_files(session, order, held)
    going = {each for order in orders for each in order.selection.episodes}
    for order in orders:
        _keep_cuts(order, order.cuts.keys() - going)


def _try_cuts(session: Session, order: Order) -> None:
    """An episode with nothing left goes whole, and so does a settlement that restates a triple which is cut."""
    selection = order.selection
    order.redactions = redactions = redactions_of(session, order.cuts)
    selection.episodes |= {episode_id for episode_id, each in redactions.items() if each.leaves_nothing}
    if order.is_unattended and selection.person:
        order.spared = protecting_others(session, selection.person, selection.episodes, redactions)
        selection.episodes -= order.spared
    _keep_cuts(order, redactions.keys() - selection.episodes - order.spared)
    order.cuts |= (id_cuts := inherited_id_cuts(session, order.spared, selection.episodes))
    order.redactions |= redactions_of(session, id_cuts)
    if "fact" in order.selectors:  # Its triple goes, but no words could be told to be its own.
        selection.uncertain |= {episode_id for episode_id, each in order.redactions.items() if not each.rounds}
    if session.manifest.rows("settlements"):
        lost = [triple for each in order.redactions.values() for triple in each.lost_triples]
        session.load_rows("lost", lost, dict.fromkeys(("episode_id", "subject", "predicate", "object"), "VARCHAR"))
        restating = """SELECT settlements.episode_id FROM settlements JOIN stored_triples USING (episode_id)
            JOIN lost USING (subject, predicate, object) WHERE lost.episode_id IN episode_ids"""
        selection.episodes |= set(session.column(restating))


def _keep_cuts(order: Order, episode_ids: set[str]) -> None:
    order.cuts = {each: order.cuts[each] for each in episode_ids}
    order.redactions = {each: order.redactions[each] for each in episode_ids}


def _widened(session: Session, orders: list[Order], script: str) -> list[set[str]]:
    chosen = [{"number": n, "episode_id": each} for n, order in enumerate(orders) for each in order.selection.episodes]
    session.load_rows("chosen", chosen, {"number": "INTEGER", "episode_id": "VARCHAR"})
    widened: list[set[str]] = [set() for _ in orders]
    for number, episode_id in session.db.execute(Path(__file__).with_name(script).read_text("utf-8")).fetchall():
        widened[number].add(episode_id)
    return widened


def _widen_and_hold_files(session: Session, order: Order, held: Held) -> None:
    selection = order.selection
    redacted = {episode_id for episode_id, each in order.redactions.items() if each.changes_record}
    names_them = selection.person.named_in if selection.person else None
    holding, left = cuts_holding(
        session, selection.episodes, redacted, takes_skipped=order.is_wholesale, names_them=names_them
    )
    quoting, left_quoting = cuts_quoting(session, selection.episodes | redacted)
    cuts = sorted({*selection.files, *holding, *quoting})
    # No hold keeps an original that holds an erased episode: its other episodes are whole in the store.
    kept = held.among(session, [cut for cut in cuts if cut.source or cut not in holding])
    selection.files, order.held_files = [cut for cut in cuts if cut not in kept], sorted(kept)
    deleted = {cut.path for cut in selection.files if not cut.is_line}
    selection.uncertain_files = sorted({*selection.uncertain_files, *left, *left_quoting} - deleted)
    selection.unsearched_files = sorted({*selection.unsearched_files} - deleted)


def partitions_of(session: Session, orders: list[Order]) -> list[str]:
    episodes = [each for order in orders for each in order.affected]
    query = (
        "SELECT DISTINCT partition FROM stored_episodes WHERE episode_id IN (SELECT unnest(?::VARCHAR[])) ORDER BY 1"
    )
    return session.column(query, [episodes]) if episodes else []
