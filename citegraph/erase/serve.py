"""Carrying out what is due. No model is called, and each step can be interrupted:

1. A request is a file in the queue. A crash leaves it there, for the next build or erasure.
2. One commit drops or cuts the rows, and adds tombstones, marks and an unfinished receipt.
3. Loose files and the request are deleted. The unfinished receipt lists them, so this can be done again.
4. The later stages recompute the namespaces that were hit, and `issuing.issue` checks and publishes the result.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import timedelta

from citegraph.core.database import Row
from citegraph.core.errors import CitegraphError, NotFoundError
from citegraph.core.wording import counted
from citegraph.erase import marks
from citegraph.erase.cuts import apply_cuts, cut_of
from citegraph.erase.drop import drop_rows
from citegraph.erase.holds import REPLAYED_UNTIL
from citegraph.erase.issuing import beyond_reach, cuts_of, unfinished
from citegraph.erase.orders import (
    Order,
    deferred_orders,
    note_redactions_made,
    order_for,
    partitions_of,
    repeat_orders,
    request_order,
    widen_and_hold,
)
from citegraph.erase.preview import Preview, compare_graphs, note_policies, preview_after, preview_before
from citegraph.erase.receipt_namespaces import keys_touched
from citegraph.erase.redact import write_redactions
from citegraph.erase.redaction_plan import Cuts
from citegraph.erase.requests import Queued, queued_requests, reason_path
from citegraph.erase.retention import apply_retention
from citegraph.erase.selection import Selection
from citegraph.ingest.expiry import waiting_at_last_run
from citegraph.pipeline.shards import own_shard, refresh
from citegraph.pipeline.stages import PROJECT
from citegraph.store import Session, Store

_NAMESPACES = "SELECT DISTINCT namespace FROM stored_episodes WHERE episode_id IN (SELECT unnest(?::VARCHAR[]))"
_TIME_TO_WRITE_A_REQUEST = timedelta(seconds=5)


@dataclass
class ErasureReport:
    erased: int = 0
    redacted: int = 0
    expired: int = 0
    held: int = 0
    waiting: Row | None = None
    """What the brake on retention keeps."""
    partitions: set[str] = field(default_factory=set)
    refusals: list[str] = field(default_factory=list)
    """Requests that could not be served, and why. For the terminal only."""

    def count(self, orders: list[Order]) -> None:
        """Each episode once, however many orders name it."""
        self.erased = len({each for order in orders if order.kind != "retention" for each in order.selection.episodes})
        self.expired = len({each for order in orders for each in order.selection.episodes}) - self.erased
        self.redacted = len({each for order in orders for each in order.cuts})
        files = {cut.path for order in orders for cut in order.held_files}
        self.held = len({each for order in orders for each in order.held}) + len(files)

    def counts(self) -> dict[str, int]:
        counts = {"erased": self.erased, "redacted": self.redacted, "expired": self.expired}
        counts |= {"held": self.held, "refused": len(self.refusals)}
        return counts | {"waiting": self.waiting["episodes"] + self.waiting["files"] if self.waiting else 0}


def serve(store: Store, on_preview: Callable[[str, Preview], None] | None = None) -> ErasureReport:
    """Steps 2 and 3. The inbox must just have been ingested, so that selectors reach what was waiting there."""
    report = ErasureReport()
    with store.session() as session:
        apply_cuts(session, cuts_of(unfinished(session)))
        orders = [*_queued_orders(session, report), *deferred_orders(session), *repeat_orders(session)]
        orders += apply_retention(session, orders)
        report.waiting = waiting_at_last_run(session.manifest)
        widen_and_hold(session, orders)
        report.count(orders)
        report.partitions = set(partitions_of(session, orders))
        for order in orders:
            if order.deferred_id and not (order.erases or order.held or order.held_files):
                _defer(session, order)  # Its files have gone some other way.
            elif order.held_cuts and not (order.erases or order.request_path or order.deferred_id):
                _defer(session, order)  # Cuts to repeat, all of them held.
        orders = [order for order in orders if order.erases or order.request_path]
        _cut_each_episode_once(orders)
        # Retractions go first: what they restore is then protected from the other erasures like any fact.
        for retracting in (True, False):
            if batch := [order for order in orders if (order.kind == "retraction") == retracting]:
                previews = carry_out(session, batch)
                for order in batch:
                    if on_preview:
                        on_preview(order.receipt_id, previews[order])
                session.commit()
                apply_cuts(session, cuts_of(unfinished(session)))
        note_redactions_made(session)
        session.manifest.state.pop(REPLAYED_UNTIL, None)
    return report


def _cut_each_episode_once(orders: list[Order]) -> None:
    """Offsets are into the text as it stands, so a retraction's cuts wait for any that another order makes there."""
    later = {each: order for order in orders if order.kind != "retraction" for each in order.cuts}
    for order in (order for order in orders if order.kind == "retraction"):
        for episode_id in order.cuts.keys() & later.keys():
            later[episode_id].cuts[episode_id] |= order.cuts.pop(episode_id)


def carry_out(session: Session, orders: list[Order]) -> dict[Order, Preview]:
    """Step 2, short of the commit. The orders are all retractions, or none is."""
    affected = [episode_id for order in orders for episode_id in order.affected]
    namespaces = session.column(_NAMESPACES, [affected])
    refresh(session, PROJECT, namespaces)
    with session.working_tables():
        _list_affected(session, orders)
        previews = {order: preview_before(session, order) for order in orders}
        drafts = {order: _draft_receipt(session, order) for order in orders}
        cuts: Cuts = {}
        for order in orders:
            _defer(session, order)
            cuts |= {episode_id: each | cuts.get(episode_id, set()) for episode_id, each in order.cuts.items()}

        note_policies(session, "before")
        marks.note_verdicts(session)
        drop_rows(session)
        write_redactions(session, cuts, retracted=orders[0].kind == "retraction")
        with own_shard(session, namespaces) as output:
            safeguards = marks.recompute(output, leave_marks=orders[0].kind != "retraction")
            compare_graphs(session)
            for order in orders:
                preview_after(session, order, previews[order])
        for order, draft in drafts.items():
            preview = previews[order]
            preview.counts |= safeguards | {"files": len(preview.files)}
            if order.erases or not preview.counts["held"]:
                unfinished(session).append(draft | {"counts": preview.counts})
            else:
                unfinished(session).append({"receipt_id": order.receipt_id, "cuts": draft["cuts"]})
    return previews


def _list_affected(session: Session, orders: list[Order]) -> None:
    """As the tables `erased`, `redacted` and `cut_triples`, and the view `affected`, which has the first two."""
    erased, redacted, cut_triples = [], [], []
    for order in orders:
        asked = {"receipt_id": order.receipt_id, "kind": order.kind}
        erased += [asked | {"episode_id": episode_id} for episode_id in order.selection.episodes]
        for episode_id, redaction in order.redactions.items():
            redacted.append(asked | {"episode_id": episode_id, "is_text_cut": bool(redaction.rounds)})
            cut_triples += [asked | triple for triple in redaction.lost_triples]
    columns = dict.fromkeys(("receipt_id", "kind", "episode_id"), "VARCHAR")
    session.load_rows("erased", erased, columns)
    session.load_rows("redacted", redacted, columns | {"is_text_cut": "BOOLEAN"})
    session.load_rows("cut_triples", cut_triples, columns | {"triple_id": "VARCHAR"})
    session.db.execute("CREATE TEMP VIEW affected AS FROM erased UNION SELECT * EXCLUDE (is_text_cut) FROM redacted")


def _queued_orders(session: Session, report: ErasureReport) -> list[Order]:
    orders = []
    for queued in queued_requests(session.folder):
        if not (queued.request and queued.is_to_be_tried):
            if queued.request or session.now - queued.filed_at > _TIME_TO_WRITE_A_REQUEST:
                report.refusals.append(f"Request {queued.request_id}: {queued.refusal}")
            continue
        try:
            order = request_order(session, queued.request, queued.request_id, queued.filed_at)
        except NotFoundError as error:
            # It holds personal data and can do no more, so it goes, with a receipt that says nothing matched.
            report.refusals.append(f"Request {queued.request_id}: {error}")
            order = order_for(queued.request, queued.request_id, queued.filed_at, Selection())
        except CitegraphError as error:
            _refuse(queued, str(error), report)
            continue
        order.request_path, order.is_unattended = queued.path, not queued.is_confirmed
        orders.append(order)
    return orders


def _refuse(queued: Queued, reason: str, report: ErasureReport) -> None:
    """The reason that is kept names no one, since the people that it could mean may be erased meanwhile."""
    report.refusals.append(f"Request {queued.request_id}: {reason}")
    kept = "It is unclear what it means. `citegraph erase --dry-run`, with the same selectors, says why."
    reason_path(queued.path).write_text(kept, "utf-8")


def _draft_receipt(session: Session, order: Order) -> dict[str, object]:
    cuts = list(order.selection.files)
    if order.kind != "retention":
        tombstone = {"kind": "file", "retracted": False, "erased_at": session.now}
        session.append_rows("tombstones", [tombstone | {"digest": cut.digest} for cut in cuts if cut.digest])
    if order.request_path:
        cuts += [cut_of(session, path) for path in (order.request_path, reason_path(order.request_path))]
    return {
        "receipt_id": order.receipt_id,
        "kind": order.kind,
        "selectors": order.selectors,
        "outcome": _outcome(order),
        "operator": order.operator,
        "reference": order.reference,
        "requested_at": order.requested_at.isoformat(),
        "beyond_reach": beyond_reach(session, order.receipt_id) + _left_behind(order),
        "namespace_keys": keys_touched(session, order.receipt_id),
        "cuts": [asdict(cut) for cut in cuts],
    }


def _outcome(order: Order) -> str:
    is_some_left = bool(order.left or order.selection.uncertain_files)
    if order.held or order.held_files:
        done = "partly held"
    else:
        done = "erased" if order.erases else "nothing erased" if is_some_left else "nothing matched"
    return done + ", some left" * is_some_left + ", some not searched" * bool(order.selection.unsearched_files)


def _left_behind(order: Order) -> list[str]:
    """A queued request has no preview, so its receipt lists what was left, by opaque id. A path may name someone."""
    selection = order.selection
    episodes = {"could not be told to be theirs": selection.uncertain, "another's protected fact needs": order.spared}
    files = {"could not be told to be theirs": selection.uncertain_files}
    files["could not be searched"] = selection.unsearched_files
    return [
        *(f"episodes that {why}: {', '.join(sorted(ids))}" for why, ids in episodes.items() if ids),
        *(f"{counted(len(paths), 'file')} that {why}" for why, paths in files.items() if paths),
    ]


def _defer(session: Session, order: Order) -> None:
    """What a hold keeps is remembered by opaque id: once the rest is erased, the name might find someone else."""
    if order.deferred_id:
        session.delete("deferred", "request_id = ?", [order.deferred_id])
    episodes, cuts = order.held, order.held_files
    if order.kind == "retention" and not order.deferred_id:
        # What has itself expired is found again. What was only to go with it is not.
        episodes, cuts = order.held_settlements, [cut for cut in cuts if not cut.source]
    asked = {key: getattr(order, key) for key in ("kind", "operator", "reference", "requested_at")}
    asked["request_id"] = order.deferred_id or order.receipt_id
    text_cuts = {episode_id: [cut._asdict() for cut in each] for episode_id, each in order.held_cuts.items()}
    held = [{"episode_id": each, "cuts": text_cuts.get(each)} for each in episodes]
    held += [{"file_digest": cut.digest} for cut in cuts]
    session.append_rows("deferred", [asked | each for each in held])
