"""Reading the published graph. Nothing here takes the lock or imports Dagster."""
