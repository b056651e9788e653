"""Serves the queue in a process that dies on the way: `python -m tests.erase.crashing DATA kill|disk NUMBER`."""

import os
import resource
import signal
import sys
from pathlib import Path

from citegraph.erase.serve import serve
from tests.support import Clinic


def kill_at_step(last):
    """A step is a rename, which is how anything is committed, or the first deletion after one."""
    steps, previous = 0, None

    def watch(event, arguments):
        nonlocal steps, previous
        if event == "os.rename" or (event == "os.remove" and previous == "os.rename" and exists(arguments[0])):
            steps, previous = steps + 1, event
            if steps == last:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)


def exists(path):
    return Path(os.fsdecode(path)).exists()


if __name__ == "__main__":
    clinic = Clinic.at(Path(sys.argv[1]))
    if sys.argv[2] == "kill":
        kill_at_step(int(sys.argv[3]))
    else:
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[3]),) * 2)
    serve(clinic.store)
    clinic.publish()
