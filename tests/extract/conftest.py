import os

import pytest

from tests.extract.oracle import oracle
from tests.model_server import ModelServer

collect_ignore = [] if os.environ.get("CITEGRAPH_TEST_SERVER") else ["test_real_server.py"]


@pytest.fixture
def server(clinic):
    """An oracle, which the clinic is configured to use."""
    with ModelServer(oracle) as running:
        clinic.configure(running.config())
        yield running
