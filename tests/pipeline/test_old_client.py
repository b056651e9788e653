"""`graph.duckdb` in the oldest client that the docs promise. `.ci/run` installs that."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support import episode, triple

READ_ALL = """
import duckdb, json, sys
db = duckdb.connect(sys.argv[1], read_only=True)
names = [name for (name,) in db.sql("SELECT table_name FROM information_schema.tables").fetchall()]
names += [f"{name}(now())" for name in ("facts_at", "statuses_at", "summaries_at")]
sizes = {name: len(db.sql(f"SELECT row::VARCHAR FROM {name} AS row").fetchall()) for name in names}
print(json.dumps([duckdb.__version__, sizes]))
"""


def test_every_table_and_view_reads_in_duckdb_1_2(clinic, program):
    python = program(str(Path(sys.prefix, "oldest-duckdb", "bin", "python")))
    clinic.build(episode("a", "2020-01-01", *(triple("Ida Roy", "likes", f"tune {n}") for n in range(7))))
    done = subprocess.run([python, "-c", READ_ALL, clinic.store.folder.graph], capture_output=True, text=True)
    assert not done.stderr
    version, sizes = json.loads(done.stdout)
    assert version == "1.2.0" and sizes["summaries"]
    assert sizes == {name: clinic.sql(f"SELECT count(*) FROM {name}")[0][0] for name in sizes}
