"""A scripted Chat Completions server on a free loopback port."""

import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdef"
SETTINGS = [f"{prefix}_{name}" for prefix in ("LLM", "OPENAI") for name in ("BASE_URL", "API_KEY", "MODEL")]


def completion(text):
    return {
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        status, body = self._answer(request)
        is_page = isinstance(body, bytes)
        data = body if is_page else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def _answer(self, request):
        if self.path != "/v1/chat/completions":
            return 404, {"error": {"message": "no such route"}}
        if self.headers["Authorization"] != f"Bearer {KEY}":
            return 401, {"error": {"message": f"Incorrect key: {self.headers['Authorization']}"}}
        if any(not message["content"] for message in request["messages"]):
            return 400, {"error": {"message": "a message has no content"}}
        answer = self.server.script(request["messages"])
        return (200, completion(answer)) if isinstance(answer, str) else answer

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(script):
    """`script(messages)` gives the reply's text, or (status, body). The server has `.url` and `.requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.requests = script, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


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
