"""What the sensors share. Run keys and errors are stored by Dagster, so they hold digests and no text."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from citegraph.assets.naming import Naming
from citegraph.resources.work import discreet_account

_RETRY_SECONDS = 3600


def launch(naming: Naming, partition: str, cause: object) -> dg.SensorResult:
    """One run for each `cause`, and one more each hour for as long as that cause remains."""
    digest = hashlib.sha256(repr(cause).encode(errors="replace")).hexdigest()[:8]
    request = dg.RunRequest(run_key=f"{digest}-{int(time.time() // _RETRY_SECONDS)}", partition_key=partition)
    return dg.SensorResult([request], dynamic_partitions_requests=[naming.partitions.build_add_request([partition])])


@contextmanager
def discreetly() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001
        raise dg.Failure(discreet_account(error)) from None
