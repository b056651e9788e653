"""Where a build's steps run, as `[dagster]` chooses."""

import warnings
from importlib.util import find_spec
from typing import Any

import dagster as dg

from citegraph.core.config import DagsterConfig
from citegraph.core.errors import CitegraphError

_PING_SECONDS = 15


def executor_of(settings: DagsterConfig) -> dg.ExecutorDefinition:
    if settings.executor == "in_process":
        return dg.in_process_executor
    if settings.executor == "multiprocess":
        # The libraries are imported once, since that takes longer than most steps do.
        forked = {"forkserver": {"preload_modules": ["citegraph.definitions", "dagster._core.storage.sql"]}}
        return dg.multiprocess_executor.configured(
            {"max_concurrent": settings.extraction_steps, "start_method": forked}
        )
    arguments = _celery_arguments(settings)
    from dagster_celery import celery_executor

    # dagster-celery declares its one task anew for every step, and Celery remarks on it.
    warnings.filterwarnings("ignore", "Task name 'execute_plan' is already registered")
    return celery_executor.configured(arguments)


def celery_app(settings: DagsterConfig) -> Any:
    arguments = _celery_arguments(settings)
    from dagster_celery.executor import CeleryExecutor
    from dagster_celery.make_app import make_app

    return make_app(CeleryExecutor.for_cli(**arguments).app_args())  # type: ignore[no-untyped-call]


def why_no_worker_is_ready(settings: DagsterConfig) -> str | None:
    """A step that no worker takes waits for ever, and its run can't be interrupted."""
    if settings.executor != "celery":
        return None
    with celery_app(settings) as app:
        from kombu.exceptions import OperationalError

        try:
            replies = app.control.ping(timeout=_PING_SECONDS, limit=1)
        except OperationalError:
            return "Redis can't be reached; check dagster.broker"
    return None if replies else "no worker answered; start one with `celery -A citegraph.resources.worker worker`"


def _celery_arguments(settings: DagsterConfig) -> dict[str, Any]:
    if settings.executor != "celery":
        raise CitegraphError('A worker needs executor = "celery" under [dagster], in $CITEGRAPH_DATA/citegraph.toml.')
    if not find_spec("dagster_celery"):
        raise CitegraphError("dagster.executor is \"celery\", which needs: pip install 'citegraph[celery]'")
    # Every step can be run again, so one stays in the broker until it has finished.
    options = {
        "task_acks_late": True,
        "task_reject_on_worker_lost": True,
        "broker_transport_options": {"visibility_timeout": settings.redeliver_seconds, "max_retries": 3},
    }
    return {"broker": settings.broker, "backend": settings.broker, "config_source": options}
