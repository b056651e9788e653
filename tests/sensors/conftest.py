import pytest

from citegraph import runner


@pytest.fixture
def instance(clinic):
    with runner.open_instance(clinic.store.folder) as opened:
        yield opened
