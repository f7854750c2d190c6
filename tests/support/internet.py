"""Made-up sites in place of the network, so that no request can leave, even past a broken guard."""

import asyncio
import functools
import inspect
import socket

import httpx

from gymcraft.assistant.browsing import pages


class Internet:
    """`requests` has all that was sent. An address that was not `put` has no such page."""

    def __init__(self, monkeypatch):
        self.requests, self._pages = [], {}
        client = functools.partial(httpx.AsyncClient, transport=httpx.MockTransport(self._answer))
        monkeypatch.setattr(httpx, "AsyncClient", client)
        keep_to_loopback(monkeypatch)

    @property
    def hosts(self):
        return [request.url.raw_host.decode() for request in self.requests]

    def put(self, place, body="", kind="text/html", status=200, **headers):
        """`place` is a host and a path. `body` is text, bytes, an async generator function or an error."""
        headers = {name.replace("_", "-"): value.encode() for name, value in headers.items()}
        self._pages[place] = status, {"content-type": kind, **headers}, body

    def redirect(self, place, to, **headers):
        self.put(place, status=302, location=to, **headers)

    def _answer(self, request):
        self.requests.append(request)
        place = request.url.raw_host.decode() + request.url.path
        status, headers, body = self._pages.get(place, (404, {}, ""))
        if isinstance(body, Exception):
            raise body

        async def whole():
            yield body.encode() if isinstance(body, str) else body

        return httpx.Response(
            status, headers=headers, content=(body if inspect.isfunction(body) else whole)()
        )


async def drip():
    while True:
        yield b"x"
        await asyncio.sleep(0.01)


def keep_to_loopback(monkeypatch):
    """No name can be looked up, and no page is remembered from another test."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        assert host in ("127.0.0.1", b"127.0.0.1"), f"{host} was looked up"
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setattr(pages, "_kept", {})
