import dagster as dg

from citegraph.assets.naming import Naming, todays_partition
from citegraph.config import ScheduleConfig
from citegraph.sensors.jobs import Jobs


def nightly_schedule(naming: Naming, jobs: Jobs, config: ScheduleConfig) -> dg.ScheduleDefinition:
    @dg.schedule(
        config.cron,
        name=naming.name("nightly_build"),
        job=jobs.build,
        execution_timezone=config.timezone.key,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Builds all that has arrived or is pending, so one run makes up for any nights that were missed.",
    )
    def schedule(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        partition = todays_partition()
        context.instance.add_dynamic_partitions(naming.partitions_name, [partition])
        return dg.RunRequest(partition_key=partition)

    return schedule
