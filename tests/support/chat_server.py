"""A scripted Chat Completions server on a free loopback port. It keeps to the rules of `services.py`."""

import json
import select
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from gymcraft.providers.presets import PRESETS
from support.services import OVERFLOWS, Answer, broken_rule, chunks

KEY = "sk-test-0123456789abcdef"
SETTINGS = [f"{prefix}_{name}" for prefix in ("LLM", "OPENAI") for name in ("BASE_URL", "API_KEY", "MODEL")]
SETTINGS += [preset.key_variable for preset in PRESETS.values() if preset.key_variable]


def completion(text):
    return {
        "model": "scripted",
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107},
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError, ValueError):  # the client has gone
            super().handle()

    def do_GET(self):
        self._route(None)

    def _route(self, request):
        answer = self.server.routes.get(self.path, lambda _: (404, {"error": {"message": "no such route"}}))(
            request
        )
        self._stream(answer, "whole") if isinstance(answer, list) else self._whole(*answer)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path in self.server.routes:
            self._route(request)
            return
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        answer = self._answer(request)
        answer = Answer(answer) if isinstance(answer, str) else answer
        if isinstance(answer, list):
            self._stream(answer, "whole")
        elif not isinstance(answer, Answer):
            self._whole(*answer)
        elif request.get("stream"):
            self._stream(list(chunks(self.server.service, request, answer)), answer.ending)
        else:
            self._whole(200, completion(answer.text))

    def _answer(self, request):
        server = self.server
        if self.path != "/v1/chat/completions":
            return 404, {"error": {"message": "no such route"}}
        if self.headers["Authorization"] != f"Bearer {KEY}":
            return 401, {"error": {"message": f"Incorrect key: {self.headers['Authorization']}"}}
        if request["model"] == "missing":
            return 404, {
                "error": {"message": "The model `missing` does not exist", "code": "model_not_found"}
            }
        if rule := broken_rule(server.service, request):
            return 400, {"error": {"message": rule}}
        if sum(len(message.get("content") or "") for message in request["messages"]) > server.context:
            return 400, OVERFLOWS.get(server.service, OVERFLOWS["openai"])
        return server.scripts.get(request["model"], server.script)(request["messages"])

    def _whole(self, status, body, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        kind = "text/html" if isinstance(body, bytes) else "application/json"
        self._head(status, kind, {"Content-Length": len(data), **(headers or {"Retry-After-Ms": 1})})
        self.wfile.write(data)

    def _stream(self, events, ending):
        self._head(200, "text/event-stream", {"Transfer-Encoding": "chunked"})
        self._send(": keep-alive\n\n")
        with suppress(OSError):  # the client may hang up at the first event
            for event in events if ending == "whole" else events[: len(events) // 2 * (ending != "queue")]:
                self._send(f"data: {json.dumps(event)}\n\n")
        if ending in ("stall", "queue"):
            with suppress(OSError):
                while not select.select([self.connection], [], [], 0.02)[0]:  # until the client hangs up
                    self._send(": keep-alive\n\n") if ending == "queue" else None
            self.server.hung_up.set()
        if ending == "whole":
            self._send("data: [DONE]\n\n")
        if ending in ("whole", "early"):
            self._send("")
        self.close_connection = ending != "whole"

    def _head(self, status, kind, headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text), text.encode()))

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(script, service=None, context=10**9, **scripts):
    """`script(messages)` gives a text, an `Answer`, a list of chunks, or (status, body, perhaps headers).

    `context` is in characters, and `scripts` are by model. The server has `.url`, `.requests` and `.hung_up`.
    `.routes` takes a script for any other path, which is given the whole request.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.scripts, server.service, server.context = script, scripts, service, context
        server.requests, server.headers, server.hung_up = [], [], threading.Event()
        server.routes = {}
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Trickle(list):
    """Chunks for a script to give: texts, and functions that are called in between, to wait."""

    def __iter__(self):
        for part in super().__iter__():
            if callable(part):
                part()
            else:
                yield {"choices": [{"index": 0, "delta": {"content": part}}]}
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}


def in_turn(*answers):
    """A script that gives these, and then the last for ever."""
    left = list(answers)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


@contextmanager
def dead_address(*, silent=False):
    """A port of our own that refuses connections or, if `silent`, takes them and never answers."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if silent:
            held.listen()
        yield f"127.0.0.1:{held.getsockname()[1]}"


def forget_settings(monkeypatch, folder):
    """Keep a test away from the user's own model, key and `.env`."""
    monkeypatch.chdir(folder)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in SETTINGS:
        monkeypatch.delenv(name, raising=False)
