import dagster as dg

from citegraph.assets.naming import Naming, todays_partition
from citegraph.core.config import CONFIG_FILE, ScheduleConfig
from citegraph.core.errors import CitegraphError
from citegraph.sensors.jobs import Jobs


def nightly_schedule(naming: Naming, jobs: Jobs, config: ScheduleConfig) -> dg.ScheduleDefinition:
    def request_build(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        partition = todays_partition()
        context.instance.add_dynamic_partitions(naming.partitions_name, [partition])
        return dg.RunRequest(partition_key=partition)

    try:
        return dg.ScheduleDefinition(
            name=naming.name("nightly_build"),
            cron_schedule=config.cron,
            execution_timezone=config.timezone.key,
            job=jobs.build,
            execution_fn=request_build,
            default_status=dg.DefaultScheduleStatus.RUNNING,
            description="Builds all that has arrived or is pending, so one run makes up for any missed nights.",
        )
    except dg.DagsterInvalidDefinitionError:
        advice = 'must be a minute, hour, day, month and weekday that can occur, such as "0 2 * * *"'
        raise CitegraphError(f"{CONFIG_FILE}: schedule.cron: {advice}") from None
