"""What the `openai` extractor costs, through the whole `citegraph build` command.

    python -m benchmarks.llm_cost PATH-TO-SYNTHETIC [--vectors] [--peer "COMMAND"]

An oracle on loopback stands in for the model. It runs in this process and the build in another, so the CPU time is the
build's alone. Tokens are characters / 4 of the messages and the schema. Search vectors are off unless asked for,
since the peer's figure leaves out the time of its embedder too.
"""

import argparse
import json
import re
import resource
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from citegraph.core import database
from citegraph.core.config import CONFIG_FILE, Config

_SENTENCE = re.compile(r"(?P<subject>[A-Z]\S+ \w+) [a-z ]+ (?P<object>\w+)\.")
# The peer's summary line, with its CPU milliseconds in Python and in its database, and its input tokens.
_PEER_TOTAL = re.compile(r"TOTAL .* py (\d+) db (\d+) calls \S+ in (\d+)")


class Oracle(ThreadingHTTPServer):
    """Reads each sentence of the corpus rightly, and supports every claim."""

    def __init__(self, gold: list[dict[str, Any]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.predicate_of = {fact["object"]: fact["predicate"] for fact in gold}
        self.ontology = Config().predicates
        self.tokens_of_calls: list[float] = []

    def reply(self, request: dict[str, Any]) -> dict[str, Any]:
        texts = [message["content"] for message in request["messages"]]
        self.tokens_of_calls.append(len("".join(texts) + json.dumps(request["response_format"])) / 4)
        asked = json.loads(texts[-1])
        if isinstance(asked, list):
            return {"verdicts": [{"id": claim["id"], "supported": True} for text in asked for claim in text["claims"]]}
        return {"triples": [self._triple(sentence) for sentence in _SENTENCE.finditer(asked["text"])]}

    def _triple(self, sentence: re.Match[str]) -> dict[str, Any]:
        predicate = self.predicate_of[sentence["object"]]
        types = self.ontology[predicate].model_dump(include={"subject_type", "object_type"})
        unstated: dict[str, Any] = {"negated": False, "valid_at": None, "invalid_at": None, "context": []}
        return {"quote": sentence[0], "predicate": predicate, **sentence.groupdict(), **types, **unstated}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Oracle

    def do_POST(self) -> None:
        reply = self.server.reply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        body = json.dumps({"choices": [{"message": {"content": json.dumps(reply)}, "finish_reason": "stop"}]}).encode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n")
        self.wfile.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))


def build(corpus: Path, data: Path, oracle: Oracle, *, vectors: bool) -> float:
    """Returns the CPU seconds that it took."""
    server = f"http://127.0.0.1:{oracle.server_port}/v1"
    extraction = f'[extraction]\nbackend = "openai"\nmodel = "oracle"\nbase_url = "{server}"\n'
    (data / CONFIG_FILE).write_text(f"{extraction}[search]\nvectors = {json.dumps(vectors)}\n")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "citegraph", "build", corpus / "episodes.jsonl", "--data", data], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare_with_peer(command: str, milliseconds: float, tokens: float) -> None:
    output = subprocess.run(shlex.split(command), check=True, stdout=subprocess.PIPE, text=True).stdout
    if not (total := _PEER_TOTAL.search(output)):
        raise SystemExit(f"The peer printed no line that matches {_PEER_TOTAL.pattern!r}.")
    their_milliseconds, their_tokens = int(total[1]) + int(total[2]), int(total[3])
    print(f"Peer: {their_milliseconds} CPU ms an episode, {their_milliseconds / milliseconds:.1f} times ours")
    print(f"Peer: {their_tokens:,} input tokens an episode, {their_tokens / tokens:.1f} times ours")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--vectors", action="store_true", help="embed for search too, as a default build does")
    parser.add_argument("--peer", metavar="COMMAND", help="runs the peer on the same corpus")
    arguments = parser.parse_args()
    gold = [json.loads(line) for line in (arguments.corpus / "gold.jsonl").read_bytes().splitlines()]

    with Oracle(gold) as oracle, TemporaryDirectory() as folder, database.connect() as db:
        threading.Thread(target=oracle.serve_forever, daemon=True).start()
        seconds = build(arguments.corpus, Path(folder), oracle, vectors=arguments.vectors)
        oracle.shutdown()
        db.execute(f"ATTACH {database.literal(Path(folder, 'graph.duckdb'))} AS graph (READ_ONLY); USE graph")
        episodes = database.value(db, "SELECT count(*) FROM episodes")
        current = set(db.execute("SELECT subject, predicate, object FROM facts_at('9999-01-01')").fetchall())
    true = {(fact["subject"], fact["predicate"], fact["object"]) for fact in gold if fact["current"]}
    milliseconds, tokens = 1000 * seconds / episodes, sum(oracle.tokens_of_calls) / episodes
    print(f"{len(oracle.tokens_of_calls) / episodes:.2f} calls, {tokens:,.0f} input tokens an episode")
    print(f"{milliseconds:.1f} CPU ms an episode, start-up and publishing included")
    print(f"Facts that hold at the end: {len(current & true)} of {len(true)} found, {len(current - true)} wrong")
    if arguments.peer:
        compare_with_peer(arguments.peer, milliseconds, tokens)


if __name__ == "__main__":
    main()
