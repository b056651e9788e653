"""The invariants, as blocking asset checks: if one fails, the last good graph stays in place."""

import dagster as dg

from citegraph.assets.naming import ASSET_OF_STAGE, Naming
from citegraph.invariants import INVARIANTS, Invariant
from citegraph.resources import StoreResource, Work
from citegraph.stages import violations
from citegraph.status import backlog


def invariant_checks(naming: Naming) -> list[dg.AssetChecksDefinition]:
    return [*(_check(naming, invariant) for invariant in INVARIANTS), _all_input_is_in(naming)]


def _check(naming: Naming, invariant: Invariant) -> dg.AssetChecksDefinition:
    asset = naming.key(ASSET_OF_STAGE[invariant.stage])

    @dg.asset_check(asset=asset, name=invariant.name, description=invariant.description, blocking=True)
    def check(citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]) -> dg.AssetCheckResult:
        with citegraph_work.discreetly(), citegraph_store.open().session() as session:
            if count := violations(session, invariant):
                citegraph_work.broken_invariants.append(invariant.name)
        return dg.AssetCheckResult(passed=not count, metadata={"violations": count})

    return check


def _all_input_is_in(naming: Naming) -> dg.AssetChecksDefinition:
    """No one reads the output of a nightly run, so what it couldn't read or extract shows here."""

    @dg.asset_check(
        asset=naming.key("published_graph"),
        name="all_input_is_in",
        description="No episode is pending or failed, and no file or request was refused. See `citegraph status`.",
    )
    def check(citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]) -> dg.AssetCheckResult:
        with citegraph_work.discreetly():
            counts = backlog(citegraph_store.folder()).counts()
        return dg.AssetCheckResult(
            passed=not any(counts.values()), severity=dg.AssetCheckSeverity.WARN, metadata=counts
        )

    return check
