"""Keeps other sites and other users of this machine away from a page that can run operator commands."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 8_000_000  # bytes; a recording is the largest

_NO_TOKEN = """Open the whole address that GymCraft printed, with its token.
请打开 GymCraft 显示的完整地址（含 token）。"""
_POLICY = (
    "default-src 'self'; img-src 'self' blob:; media-src 'self' blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class RequestGuard:
    """Checks each request's host, origin and token. No cookie, as browsers send those to every port."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        names = ("127.0.0.1", "localhost")
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if not (refusal := self._refusal(HTTPConnection(scope))):
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(*refusal)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> tuple[str, int] | None:
        headers = request.headers
        if (host := headers.get("host", "").lower()) not in self._hosts:  # DNS rebinding
            return "This page answers only at 127.0.0.1 and localhost.", 403
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "Other sites may not use this page.", 403
        # A JavaScript module cannot pass the token to its imports, and static files hold no secret.
        is_open = request.scope["path"].startswith("/static/")
        token = request.query_params.get("token", "").encode(errors="replace")
        if not (is_open or secrets.compare_digest(token, self._token)):
            return _NO_TOKEN, 403
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY:
            return f"A request must state its length, of at most {MAX_BODY:,} bytes.", 413
        return None
