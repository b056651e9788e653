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
    assert not clinic.build(paths=world.conversations(clinic.files), namespace="north").problems
    return clinic


@contextmanager
def serving(clinic, *options, **environment):
    """`citegraph serve` on a free loopback port. Gives a client that has opened the `printed` address.

    Its `log` is what the server printed after that, at the end.
    """
    command, env = clinic.command("serve", "--port", 0, *options), os.environ | {"CITEGRAPH_TOKEN": ""} | environment
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=env) as process:
        try:
            announced = process.stdout.readline()
            address = re.search(r"(http://127\.0\.0\.1:\d+)\S*", announced)
            assert address, announced
            with httpx2.Client(base_url=address[1], timeout=180, trust_env=False) as client:
                client.printed = address[0]
                if "token=" in client.printed:
                    client.get(client.printed)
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
