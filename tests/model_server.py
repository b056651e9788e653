"""An OpenAI-compatible server on loopback, so that tests go through the real client.

    with ModelServer(lambda request: {"triples": []}) as server:
        clinic.configure(server.config())

The handler gets a `Request`, and may be replaced while the server runs. To a chat request it returns the model's reply
(JSON data or text); to an embeddings request, one vector for each of `request.inputs`; to either, a `Response`.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: dict
    """Names are in lower case."""
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def text(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema_name(self):
        return self.body["response_format"]["json_schema"]["name"]

    @property
    def inputs(self):
        given = self.body["input"]
        return [given] if isinstance(given, str) else given


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", refusal=None, usage=None):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choices = [{"index": 0, "message": message, "finish_reason": finish_reason}]
    return Response({"id": "c", "object": "chat.completion", "model": "test", "choices": choices, "usage": usage})


def error(status, message="No.", code=None, param=None):
    """It asks to be retried at once, so that no test waits."""
    return Response({"error": {"message": message, "code": code, "param": param}}, status, {"retry-after-ms": "1"})


def embeddings(vectors):
    data = [{"object": "embedding", "index": i, "embedding": list(map(float, v))} for i, v in enumerate(vectors)]
    return Response({"object": "list", "model": "test", "data": data, "usage": {"prompt_tokens": 1, "total_tokens": 1}})


class ModelServer:
    def __init__(self, handler):
        self.handler = handler
        self.requests = []
        self._errors = []
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.base_url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def config(self, more="", model="test"):
        """An `[extraction]` section that names this server."""
        return f'[extraction]\nbackend = "openai"\nmodel = "{model}"\nbase_url = "{self.base_url}"\n{more}\n'

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        if self._errors:
            raise self._errors[0]

    def respond(self, request):
        self.requests.append(request)
        if not request.path.endswith(("/chat/completions", "/embeddings")):
            return error(404)
        try:
            result = self.handler(request)
        except Exception as raised:  # noqa: BLE001 - it fails the test when the server closes
            self._errors.append(raised)
            return error(500)
        if isinstance(result, Response):
            return result
        return embeddings(result) if request.path.endswith("/embeddings") else completion(result)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.owner.respond(Request(self.path.partition("?")[0], headers, body))
        payload = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def handle(self):
        with suppress(ConnectionError):  # The client timed out, or was killed.
            super().handle()

    def log_message(self, *_):
        pass
