"""Previews and receipts, as a person reads them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from citegraph.cli.output import listed, say
from citegraph.core.database import Row
from citegraph.core.wording import counted, when
from citegraph.erase.receipt import Receipt

if TYPE_CHECKING:
    from citegraph.erase.preview import Preview

_MOST_SHOWN = 20
_MOST_MATCHES_SHOWN = 3


def print_preview(preview: "Preview") -> None:
    counts = preview.counts
    _section("Episodes to erase", map(_episode, preview.episodes), counts["episodes"])
    _section("Episodes to redact", map(_episode, preview.redacted), counts["redacted"])
    _section("Files to erase, or erase lines from", preview.files)
    _section("Kept by a legal hold, until its release", map(_episode, preview.held), counts["held"])
    uncertain = [*map(_episode, preview.uncertain), *preview.uncertain_files]
    _section("Left, since they could be someone else's", uncertain, counts["left_uncertain"])
    _section("Left, since they can't be searched", preview.unsearched_files)
    _section("Facts that vanish", (fact["statement"] for fact in preview.facts_removed), counts["facts_removed"])
    _section("Of those, facts about others", (fact["statement"] for fact in preview.facts_of_others))
    weakened = "{statement}: {parents_before} → {parents_after}".format_map
    _section("Facts that survive with fewer parents", map(weakened, preview.facts_weakened), counts["facts_weakened"])
    changed = "{statement}: {status_before} → {status_after}".format_map
    _section("Facts whose status changes", map(changed, preview.facts_changed), counts["facts_changed"])
    flipped = "{policy}, on “{statement}”: {before} → {after}".format_map
    _section("Policy answers that change", map(flipped, preview.policies_changed), counts["policies_changed"])
    _section("Warning: of those, other people's answers", map(flipped, preview.policies_of_others))


def print_receipt(receipt: Receipt, *, brief: bool = False) -> None:
    say((f"Receipt {receipt.number}, {receipt.receipt_id}: {receipt.outcome}", "bold"))
    by = f" by {', '.join(receipt.selectors)}" if receipt.selectors else ""
    asked = [receipt.kind + by, f"operator {receipt.operator}", receipt.reference and f"reference {receipt.reference}"]
    _field("asked", listed(*asked, f"{when(receipt.requested_at)} UTC"))
    counts = (f"{name.replace('_', ' ')} {count:,}" for name, count in receipt.counts.items() if count)
    _field("counts", ", ".join(counts) or "nothing")
    if brief:
        _field("checks", f"{len(receipt.checks)} passed; {counted(len(receipt.beyond_reach), 'place')} beyond reach")
    else:
        _field("issued", f"{when(receipt.issued_at)} UTC")
        _field("checks passed", *(check.replace("_", " ") for check in receipt.checks))
        _field("beyond reach", *receipt.beyond_reach)
    _field("hash", receipt.hash)


def _section(heading: str, lines: Iterable[str], total: int | None = None) -> None:
    entries = list(lines)
    if total := len(entries) if total is None else total:
        say((f"{heading} ({total:,})", "bold"))
        for first, *details in (entry.split("\n") for entry in entries[:_MOST_SHOWN]):
            say(f"  {first}")
            for detail in details:
                say(f"      {detail}")
        if total > _MOST_SHOWN:
            say((f"  and {total - min(len(entries), _MOST_SHOWN):,} more (see --dry-run --json)", "dim"))


def _episode(row: Row) -> str:
    origin = listed(row["source"], when(row["occurred_at"]), row["speaker"])
    lines = [f"{row['episode_id']}  {row['id']} ({origin}): {row['opening']}"]
    lines += [f"matches: {words}" for words in row["matches"][:_MOST_MATCHES_SHOWN]]
    lines += [f"cut: {words}" for words in row.get("cuts", ())]
    lines += [f"cut from: {name}" for name in row.get("fields", ())]
    return "\n".join(" ".join(line.split()) for line in lines)


def _field(name: str, *lines: str) -> None:
    for number, line in enumerate(lines):
        say((f"  {'' if number else name:<15}", "dim"), line)
