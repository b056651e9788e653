"""What `celery -A citegraph.resources.worker worker` loads, for the data folder in $CITEGRAPH_DATA."""

from dagster_celery.tasks import create_task

from citegraph.resources.executor import celery_app
from citegraph.store import Store

app = celery_app(Store().config.dagster)
create_task(app)  # type: ignore[no-untyped-call]
