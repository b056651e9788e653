"""What the assets work with. Dagster stores a resource's config, so nothing here is configured with users' text."""

from citegraph.resources.models import ExtractorResource, JudgeResource
from citegraph.resources.store import StoreResource
from citegraph.resources.work import Work

__all__ = ["ExtractorResource", "JudgeResource", "StoreResource", "Work"]
