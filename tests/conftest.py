import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Clinic

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

LONGEST = ("daemon", "celery", "faults", "canaries", "interleaving", "packaging", "runner", "definitions")


def pytest_collection_modifyitems(items):
    """Long files start first, so that no worker is left alone with one at the end."""
    places = {f"test_{name}": place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))
    # As in the command line: the collector would go through all that has been imported, again and again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def clinic(tmp_path):
    return Clinic(tmp_path)


@pytest.fixture(scope="session")
def program():
    """Finds a program that a test needs. Without it the test is skipped, unless skips are forbidden, as in CI."""

    def find(*names):
        if path := next(filter(None, map(shutil.which, names)), None):
            return path
        missing = pytest.fail if os.environ.get("CITEGRAPH_NO_SKIPS") else pytest.skip
        return missing(f"{names[0]} is not installed")

    return find
