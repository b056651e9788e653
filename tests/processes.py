"""Real processes for tests: each is waited for within bounds, and none outlives its test."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

PATIENCE_SECONDS = 600


@contextmanager
def running(command, log, **options):
    """A process in a group of its own, all of which is killed at the end. Its output goes to the file `log`."""
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        kill(process)


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait(PATIENCE_SECONDS)


def eventually(find, pause=0.5):
    """The first true value that `find` returns."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(pause)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
