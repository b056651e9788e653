"""What the reports of a run have in common."""


class Report:
    def counts(self) -> dict[str, int]:
        """Its numbers. The rest of a report may hold users' text, so only these may go to Dagster."""
        return {name: count for name, count in vars(self).items() if isinstance(count, int)}
