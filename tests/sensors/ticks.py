"""One tick of a sensor, and the run that it asks for, without a daemon."""

import dagster as dg

from citegraph.definitions import citegraph_definitions


def tick(clinic, instance, name):
    definitions = citegraph_definitions(clinic.data)
    context = dg.build_sensor_context(instance_ref=instance.get_ref(), sensor_name=name, definitions=definitions)
    return definitions.resolve_sensor_def(name).evaluate_tick(context)


def run_as_asked(clinic, instance, result):
    [request] = result.run_requests
    instance.add_dynamic_partitions("source_and_ingest_day", [request.partition_key])
    job = citegraph_definitions(clinic.data).resolve_job_def("build")
    return job.execute_in_process(
        instance=instance, partition_key=request.partition_key, tags=request.tags, raise_on_error=False
    )


def hand_over(clinic, *records, name=None):
    (clinic.data / "inbox" / "ward").mkdir(parents=True, exist_ok=True)
    path = clinic.write(*records, name=name)
    path.rename(clinic.data / "inbox" / "ward" / path.name)
