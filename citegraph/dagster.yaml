telemetry:
  enabled: false
nux:
  enabled: false
# What a run prints may be for the terminal alone.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
# The store has a lock of its own, and a run that was killed must not keep a place in the queue.
concurrency:
  runs:
    max_concurrent_runs: -1
