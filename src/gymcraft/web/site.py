"""One page with its routes, served on loopback by a thread of its own."""

import json
import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import uvicorn
from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response

from gymcraft.util.errors import GymCraftError
from gymcraft.web.guard import RequestGuard

USUAL_PORT = 25580  # a browser remembers the microphone's permission by port

_STATIC = Path(__file__).parent / "static"
# Windows takes types from its registry, where .js is often plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".woff": "font/woff",
}


class WebServer:
    """Serves from construction until `close`. With no port, uses the default one, or else a free one.

    `describe` gives what the page is told of a route's error.
    """

    def __init__(
        self,
        page: str,
        routers: Sequence[APIRouter],
        port: int | None = None,
        describe: Callable[[GymCraftError], object] = str,
    ) -> None:
        self._socket = _listen(port)
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{port}/?token={token}"
        config = uvicorn.Config(
            RequestGuard(_app(page, routers, describe), port, token),
            http="h11",
            ws="websockets-sansio",
            ws_max_size=65_536,
            ws_per_message_deflate=False,
            lifespan="off",
            log_config=None,
            log_level="error",  # its other lines have the address, with the token
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(
            None, self._server.run, "gymcraft-page", ([self._socket],), daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _listen(port: int | None) -> socket.socket:
    try:
        held = socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise GymCraftError(
            f"cannot listen on port {port} ({error.strerror}); choose another --port"
        ) from None
    held.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # connections inherit it
    return held


def _app(page: str, routers: Sequence[APIRouter], describe: Callable[[GymCraftError], object]) -> FastAPI:
    app = FastAPI(openapi_url=None, telemetry={"auto_configure": False})  # traces would hold the token
    files = {path.name: path for path in _STATIC.iterdir() if path.suffix in _TYPES}

    @app.get("/static/{name}")
    def static(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), media_type=_TYPES[files[name].suffix])

    @app.get("/")
    def index() -> Response:
        return static(page)

    @app.exception_handler(GymCraftError)
    def refuse(_: Request, error: GymCraftError) -> Response:
        return Response(json.dumps({"error": describe(error)}), 400, media_type="application/json")

    @app.exception_handler(RequestValidationError)
    def explain(request: Request, problems: RequestValidationError) -> Response:
        problem = problems.errors()[0]  # without its input, which may be a key
        return refuse(request, GymCraftError(f"{problem['loc'][-1]}: {problem['msg']}"))

    for router in routers:
        app.include_router(router)
    return app
