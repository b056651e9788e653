"""A Postgres server of a test's own, on loopback."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.processes import eventually, free_port, running


@contextmanager
def postgres(program, log):
    """Yields its address, and a function that dumps all that it holds."""
    programs = Path(program("initdb", *map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")))).resolve().parent
    port, user = str(free_port()), "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    client = ["-h", "127.0.0.1", "-p", port, "-U", "dagster"]
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        create = [programs / "initdb", "-D", folder, "-U", "dagster", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, user=user, cwd=folder, check=True, capture_output=True)
        serve = [programs / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        with running(serve, log, user=user, cwd=folder):
            eventually(lambda: subprocess.run([programs / "pg_isready", "-q", *client]).returncode == 0)
            dump = [programs / "pg_dump", *client, "postgres"]
            yield f"postgresql+psycopg2://dagster@127.0.0.1:{port}/postgres", lambda: subprocess.check_output(dump)
