"""GET requests that send no cookies or credentials, stay on given domains, and can be cancelled."""

import asyncio
import ipaddress
import re
import threading
import zlib
from collections.abc import Sequence
from concurrent.futures import Future, wait
from typing import Any, NamedTuple

import httpx
from w3lib.encoding import html_to_unicode

from gymcraft.assistant.browsing.addresses import check
from gymcraft.assistant.browsing.deadline import Deadline
from gymcraft.assistant.job import RefusedError
from gymcraft.providers.addresses import proxy_options
from gymcraft.util.errors import GymCraftError

MAX_BYTES = 5 << 20
MAX_REDIRECTS = 5

_POLL_SECONDS = 0.05
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; GymCraft/2.0; Minecraft assistant)",
    "Accept": "text/html, application/json, text/*;q=0.9",
    "Accept-Encoding": "gzip",
    "Accept-Language": "en, zh-CN;q=0.9",
}
_TEXT = re.compile(r"text/.+|application/(.+\+)?(json|xml)|")
_STATUSES = {
    403: "refuses programs, or wants a captcha solved",
    404: "has no such page",
    429: "wants fewer requests; wait a minute",
}
_CAPTCHA = "wants a captcha or a browser check, which only a person can pass"
_CAPTCHA_ADDRESS = re.compile(r"^(https?:)?//wappass\.baidu\.com/|/turing/captcha/")
# Captcha and rate-limit pages that come with status 200. They are short, unlike an article about them.
_MAX_BLOCK_PAGE_LENGTH = 20_000
_BLOCK_PAGES = {
    re.compile(r"yxd_token=|<title>\s*(百度安全验证|Just a moment\.\.\.)"): _CAPTCHA,
    re.compile("访问间隔过短"): _STATUSES[429],
}

# Proxies that work as a network adapter, as is common in China, give every name an address in here.
_PROXY_NETWORK = ipaddress.ip_network("198.18.0.0/15")


class HttpResponse(NamedTuple):
    url: httpx.URL
    kind: str = ""  # such as text/html
    text: str = ""
    redirect: str = ""


def download(address: str, domains: Sequence[str], deadline: Deadline) -> HttpResponse:
    url = check(address, domains)
    for _ in range(MAX_REDIRECTS + 1):
        answer = request_once(url, deadline)
        if not answer.redirect:
            return answer
        if _CAPTCHA_ADDRESS.search(answer.redirect):
            raise GymCraftError(f"{url.host} {_CAPTCHA}")
        try:
            url = check(answer.redirect, domains, url)
        except GymCraftError as error:
            raise type(error)(f"a redirect was not followed: {error}") from None
    raise GymCraftError(f"the page redirects more than {MAX_REDIRECTS} times")


def request_once(url: httpx.URL, deadline: Deadline) -> HttpResponse:
    """One request, on its own thread, because a DNS lookup cannot be cancelled, only abandoned."""
    deadline.check()
    outcome: Future[HttpResponse] = Future()

    async def run() -> None:
        request = asyncio.create_task(_get(url))
        while not (request.done() or outcome.cancelled()):
            await asyncio.wait([request], timeout=_POLL_SECONDS)
        error = request.exception() if request.done() else None
        if not outcome.set_running_or_notify_cancel():
            request.cancel()
        elif error:
            outcome.set_exception(error)
        else:
            outcome.set_result(request.result())

    def work() -> None:
        with asyncio.Runner(loop_factory=lambda: GuardedLoop(url.raw_host.decode())) as runner:
            runner.run(run())

    threading.Thread(target=work, name="gymcraft-web", daemon=True).start()
    try:
        while not wait([outcome], _POLL_SECONDS).done:
            deadline.check()
        return outcome.result()
    finally:
        outcome.cancel()


async def _get(url: httpx.URL) -> HttpResponse:
    try:  # a new client has no cookies
        client = httpx.AsyncClient(headers=_HEADERS, timeout=None, **proxy_options(str(url)))
    except (ImportError, ValueError, httpx.InvalidURL) as error:  # its message may hold a password
        advice = "set HTTPS_PROXY and ALL_PROXY to an http:// proxy, or unset them"
        raise GymCraftError(f"cannot use the proxy ({type(error).__name__}); {advice}") from None
    try:
        async with client, client.stream("GET", url) as response:
            return await _read(url, response)
    except (httpx.RemoteProtocolError, httpx.InvalidURL, ValueError, zlib.error):
        raise GymCraftError("the site's answer was broken or cut short") from None
    except (httpx.HTTPError, OSError) as error:
        problem = f"cannot reach {url.raw_host.decode()} ({type(error).__name__})"
        raise GymCraftError(f"{problem}; check the network and the proxy") from None


async def _read(url: httpx.URL, response: httpx.Response) -> HttpResponse:
    status, content_type = response.status_code, response.headers.get("content-type", "")
    if response.has_redirect_location and response.headers["location"]:
        return HttpResponse(url, redirect=response.headers["location"])
    if not response.is_success:
        raise GymCraftError(f"{url.host} {_STATUSES.get(status, 'gave no page')} (HTTP {status})")
    kind = content_type.partition(";")[0].strip().lower()
    if not _TEXT.fullmatch(kind):
        raise GymCraftError(f"the page is not text, but {kind!r:.40}")
    _, text = html_to_unicode(content_type, await _body(response))
    if "\0" in text[:1024]:
        raise GymCraftError("the page is not text")
    for pattern, problem in _BLOCK_PAGES.items():
        if len(text) < _MAX_BLOCK_PAGE_LENGTH and pattern.search(text):
            raise GymCraftError(f"{url.host} {problem}")
    return HttpResponse(url, kind, text)


async def _body(response: httpx.Response) -> bytes:
    """Decompresses here, since httpx would expand a decompression bomb with no limit."""
    compression = response.headers.get("content-encoding", "").strip().lower()
    if compression not in ("", "identity", "gzip", "deflate"):
        raise GymCraftError("the page is compressed in a way that was not asked for")
    decompressor = zlib.decompressobj(32 + zlib.MAX_WBITS) if compression in ("gzip", "deflate") else None
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += decompressor.decompress(chunk, MAX_BYTES + 1 - len(body)) if decompressor else chunk
        if max(len(body), response.num_bytes_downloaded) > MAX_BYTES:
            raise GymCraftError(f"the page is over the limit of {MAX_BYTES >> 20} MiB")
    if decompressor and not decompressor.eof:
        raise zlib.error
    return bytes(body)


class GuardedLoop(asyncio.SelectorEventLoop):
    """Checks the DNS lookup that the connection itself uses, since a second one might give another address.

    The host name of the user's proxy is not checked, and behind a proxy the site is not resolved here.
    """

    def __init__(self, site: str) -> None:
        super().__init__()
        self._site = site

    async def getaddrinfo(self, host: bytes | str | None, *arguments: Any, **options: Any) -> Any:
        found = await super().getaddrinfo(host, *arguments, **options)
        addresses = (str(each[4][0]) for each in found)
        if host in (self._site, self._site.encode()) and not all(map(_is_public, addresses)):
            raise RefusedError(
                f"{self._site} leads to this machine or a private network, so it is not fetched"
            )
        return found


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_global or address in _PROXY_NETWORK
