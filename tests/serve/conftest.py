import os
import re
import signal
import subprocess
from contextlib import contextmanager

import httpx2
import pytest

from tests.serve import world
from tests.support import Clinic


@pytest.fixture(scope="session")
def clinics(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("clinics"), world.CONFIG)
    assert not clinic.build(*world.records()).problems
    return clinic


@contextmanager
def serving(clinic, **environment):
    """`citegraph serve` on a free loopback port. Gives a client, whose `log` is what the server printed, at the end."""
    command, env = clinic.command("serve", "--port", 0), os.environ | {"CITEGRAPH_TOKEN": ""} | environment
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=env) as process:
        try:
            announced = process.stdout.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+", announced)
            assert address, announced
            with httpx2.Client(base_url=address[0], timeout=180, trust_env=False) as client:
                yield client
        finally:
            process.send_signal(signal.SIGINT)
            log = process.communicate(timeout=180)[0]
        client.log = log
    assert process.returncode == 0


@pytest.fixture(scope="session")
def web(clinics):
    with serving(clinics) as client:
        yield client
