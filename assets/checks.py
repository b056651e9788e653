"""The asset checks. They run in their asset's own step, since a step costs more than a check does."""

from collections import Counter

import dagster as dg

from citegraph.pipeline.invariants import INVARIANTS
from citegraph.pipeline.shards import violations
from citegraph.pipeline.stages import Stage
from citegraph.resources import Work
from citegraph.status import missing_input
from citegraph.store import Session, Store


def invariant_specs(asset: dg.AssetKey, stage: Stage) -> list[dg.AssetCheckSpec]:
    """They block: if one fails, the last good graph stays in place."""
    return [
        dg.AssetCheckSpec(invariant.name, asset=asset, description=invariant.description, blocking=True)
        for invariant in INVARIANTS
        if invariant.stage == stage.name
    ]


def check_invariants(session: Session, specs: list[dg.AssetCheckSpec], work: Work) -> list[dg.AssetCheckResult]:
    """Each shard was checked as it was computed."""
    counts = violations(session)
    work.broken_invariants += [spec.name for spec in specs if counts[spec.name]]
    return [
        dg.AssetCheckResult(
            asset_key=spec.asset_key,
            check_name=spec.name,
            passed=not counts[spec.name],
            metadata={"violations": counts[spec.name]},
        )
        for spec in specs
    ]


def input_spec(asset: dg.AssetKey) -> dg.AssetCheckSpec:
    """No one reads the output of a nightly run, so what it couldn't read or extract shows here."""
    description = "No episode is pending or failed, no file or request was refused, and no expired record is waiting."
    return dg.AssetCheckSpec("all_input_is_in", asset=asset, description=description)


def check_input(store: Store) -> dg.AssetCheckResult:
    missing = missing_input(store.folder, store.config.sources)
    counts: Counter[str] = Counter()
    for each in missing:
        counts[each.kind] += each.number
    description = " ".join(map(str, missing)) or "Nothing is missing."
    return dg.AssetCheckResult(
        passed=not missing, severity=dg.AssetCheckSeverity.WARN, description=description, metadata=dict(counts)
    )
