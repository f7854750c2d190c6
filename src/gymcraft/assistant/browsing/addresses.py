"""Checks URLs against the allowed domains. The URL to request is rebuilt from the checked parts."""

import re
from collections.abc import Sequence
from contextlib import suppress

import httpx

from gymcraft.assistant.job import RefusedError
from gymcraft.assistant.translations import page_phrase, with_page
from gymcraft.util.errors import BadInputError, GymCraftError

MAX_LENGTH = 2000

_PORTS = {"http": 80, "https": 443}
_SCHEME = re.compile(r"[a-z][a-z0-9+-]*:", re.I)
# A last label that starts with a letter rules out every spelling of an IP address.
_DOMAIN = re.compile(r"(?:[a-z0-9_-]{1,63}\.)+[a-z][a-z0-9-]{1,62}")
_AMBIGUOUS = re.compile(r"[\x00-\x1f\x7f\\]")  # browsers and libraries read these differently


def check(address: str, domains: Sequence[str], base: httpx.URL | None = None) -> httpx.URL:
    """The URL to send, if it lies on one of the `domains`. A redirect is relative to its `base`."""
    url = _parse(address.strip(), base)
    if url.scheme not in _PORTS:
        raise RefusedError("only http and https addresses can be fetched")
    if url.userinfo:
        raise RefusedError("an address with a user name or password cannot be fetched")
    if not (host := _domain(url)):
        raise RefusedError("the address needs a site's name, such as minecraft.wiki, and not an IP address")
    if not any(host == each or host.endswith(f".{each}") for each in map(_allowlist_domain, domains) if each):
        text = (
            f"{host:.80} is not an allowed site (allowed: {', '.join(domains) or 'none'}); "
            "the owner can add it to web.allowed_domains"
        )
        raise RefusedError(with_page(text, page_phrase("site_not_allowed", host=host[:80])))
    if url.port not in (None, _PORTS[url.scheme]):
        raise RefusedError(f"port {url.port} cannot be fetched; leave the port out")
    return httpx.URL(scheme=url.scheme, host=host, raw_path=url.raw_path)


def is_allowed(address: str, domains: Sequence[str]) -> bool:
    with suppress(GymCraftError):
        return bool(check(address, domains))
    return False


def _parse(address: str, base: httpx.URL | None = None) -> httpx.URL:
    if len(address) > MAX_LENGTH:
        raise BadInputError(f"the address is over the limit of {MAX_LENGTH} characters")
    if not _AMBIGUOUS.search(address):
        with suppress(httpx.InvalidURL, ValueError):
            if base:
                return base.join(address)
            return httpx.URL(address if _SCHEME.match(address) else f"https://{address.removeprefix('//')}")
    raise BadInputError("that is no web address; write one like https://minecraft.wiki/w/Torch")


def _domain(url: httpx.URL) -> str:
    """The host in lower-case ASCII without a trailing dot, or empty if it is not a domain name."""
    host = url.raw_host.decode("latin-1").lower().removesuffix(".")
    return host if _DOMAIN.fullmatch(host) else ""


def _allowlist_domain(entry: str) -> str:
    """The domain that the owner meant by `Example.org`, `*.example.org` or `https://example.org/`."""
    with suppress(GymCraftError):
        return _domain(_parse(entry.strip().removeprefix("*").removeprefix(".")))
    return ""
