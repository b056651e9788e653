"""A data folder to test with. `Clinic.build` calls what the assets call, without the seconds that Dagster takes."""

import json
import subprocess
import sys
import threading
from datetime import timedelta
from functools import cache
from itertools import count

from click.testing import CliRunner

from citegraph import Graph
from citegraph.cli import cli
from citegraph.core import database
from citegraph.core.config import load_config
from citegraph.core.dates import parse_time, utc_now
from citegraph.erase.issuing import issue
from citegraph.erase.plan import plan
from citegraph.erase.requests import Request, file_request
from citegraph.erase.serve import serve
from citegraph.extract.run import extract
from citegraph.ingest import IngestOptions, ingest
from citegraph.pipeline.shards import fresh_session
from citegraph.pipeline.stages import LAST
from citegraph.pipeline.vectors import embed_new_texts
from citegraph.store import Store

NO_VECTORS = "[search]\nvectors = false\n"
# Opening a database takes far longer than a test's query.
_client, _CLIENT_LOCK = cache(database.connect), threading.Lock()


def triple(subject, predicate, object, **more):
    return {"subject": subject, "subject_type": "Person", "predicate": predicate, "object": object, **more}


def episode(id, day, *triples, content=None, **more):
    """An episode with supplied triples. Its content spells them out unless given."""
    words = " ".join(f"{t['subject']} {'not ' * t.get('negated', 0)}{t['predicate']} {t['object']}." for t in triples)
    return {"id": id, "occurred_at": day, "content": content or f"{id}: {words}", "triples": list(triples), **more}


class Clinic:
    def __init__(self, folder, config=""):
        self.data = folder / "data"
        self.files = folder / "files"
        self.data.mkdir(parents=True, exist_ok=True)
        self.files.mkdir(exist_ok=True)
        self._numbers = count(1)
        self._shift = timedelta()
        self._store = None
        if config is not None:
            self.configure(config)

    @classmethod
    def at(cls, data):
        """A folder named `data` that is already there."""
        return cls(data.parent, config=None)

    def configure(self, config):
        """Vectors and open statements are off unless the config speaks of them, since both take a model's time."""
        if "open_statements" not in config:
            config += "" if "[extraction]" in config else "\n[extraction]\n"
            config = config.replace("[extraction]", "[extraction]\nopen_statements = false", 1)
        (self.data / "citegraph.toml").write_text(config if "[search]" in config else config + "\n" + NO_VECTORS)

    def travel_to(self, time):
        self._shift = parse_time(time) - utc_now()

    def now(self):
        return utc_now() + self._shift

    @property
    def store(self):
        """One is kept while the config stays the same, since opening its tables takes time."""
        config = load_config(self.data)
        if not self._store or self._store.config != config:
            self._store = Store(self.data, config, clock=self.now)
        return self._store

    @property
    def graph(self):
        return Graph(self.data)

    def write(self, *records, name=None):
        path = self.files / (name or f"batch-{next(self._numbers)}.jsonl")
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    def build(self, *records, paths=(), **options):
        """Ingest records and paths, extract, and publish. Returns the ingestion's report."""
        store = self.store
        report = ingest(store, IngestOptions([*paths, *([self.write(*records)] if records else [])], **options))
        self.erasure = serve(store)
        self.extraction = extract(store)
        embed_new_texts(store)
        self.publish(store)
        return report

    def erase(self, **selectors):
        """Erase on request. Returns the receipt, or None if a hold stopped it."""
        store, request = self.store, Request.of(**selectors)
        plan(store, request, with_preview=False)
        request_id = file_request(store.folder, request, confirmed=True)
        ingest(store)
        self.erasure = serve(store)
        return next((receipt for receipt in self.publish(store) if receipt.receipt_id == request_id), None)

    def publish(self, store=None):
        with fresh_session(store or self.store, LAST) as session:
            return issue(session)

    def sql(self, query, *parameters):
        """Rows of the published graph, as tuples."""
        with _CLIENT_LOCK, _client().cursor() as db:
            db.execute(f"ATTACH {database.literal(self.data / 'graph.duckdb')} AS graph (READ_ONLY); USE graph")
            try:
                return db.execute(query, parameters).fetchall()
            finally:
                db.execute("USE memory; DETACH graph")

    def cli(self, *arguments, input=None):
        """Run a command in this process. An uncaught exception fails the test."""
        words = [*map(str, arguments), "--data", str(self.data)]
        return CliRunner().invoke(cli, words, input=input, catch_exceptions=False, env={"COLUMNS": "200"})

    def command(self, *arguments):
        return [sys.executable, "-m", "citegraph", *map(str, arguments), "--data", str(self.data)]

    def run(self, *arguments, **options):
        """Run a command in a process of its own."""
        command = self.command(*arguments)
        return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
