import dagster as dg

from citegraph.assets.episodes import UNEXTRACTED_SINCE
from citegraph.assets.naming import Naming, todays_partition
from citegraph.ingest.arrivals import inbox_files, inbox_source
from citegraph.ingest.copying import still_being_written, version
from citegraph.read import is_lookup
from citegraph.resources import StoreResource
from citegraph.resources.discretion import discreetly
from citegraph.sensors.jobs import Jobs
from citegraph.sensors.launching import is_running, launch, started_sensor
from citegraph.store.manifest import Manifest


def inbox_sensor(naming: Naming, jobs: Jobs, store: StoreResource) -> dg.SensorDefinition:
    @started_sensor(naming.name("inbox_sensor"), jobs.build, every_seconds=15)
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Launches a build when whole files are waiting in the inbox."""
        # Files that keep arriving during a long extraction would each leave a process waiting behind it.
        if is_running(context.instance, jobs.build.name, minutes=60, tags={"dagster/sensor_name": context.sensor_name}):
            return dg.SensorResult(skip_reason="The last build is still running.")
        with discreetly():
            folder = store.folder()
            folder.create()
            files = [path for path in inbox_files(folder) if not path.is_symlink() and not is_lookup(path)]
            if whole := sorted(set(files) - still_being_written(files)):
                partition = todays_partition(inbox_source(folder, whole[0]), store.open().config.sources)
                arrivals = [(path, version(path), path.lstat().st_ctime_ns) for path in whole]
                return launch(context.instance, naming, folder, partition, arrivals)
            if folder.manifest.exists() and (since := Manifest.load(folder.manifest).state.get(UNEXTRACTED_SINCE)):
                return launch(context.instance, naming, folder, todays_partition(), since)
            # "Materialize all" needs a partition to choose, even in a new data folder.
            if not context.instance.get_dynamic_partitions(naming.partitions_name):
                context.instance.add_dynamic_partitions(naming.partitions_name, [todays_partition()])
            return dg.SensorResult(skip_reason="The inbox is empty.")

    return sensor
