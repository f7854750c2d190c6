"""Parses and compares providers' base URLs."""

from typing import Any
from urllib.parse import urlsplit


def host_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2].lower().replace("127.0.0.1", "localhost")


def is_same_origin(first: str, second: str) -> bool:
    """Whether two web addresses have the same scheme, host and port."""
    return is_web_address(first) and is_web_address(second) and _origin(first) == _origin(second)


def _origin(address: str) -> tuple[str, str | None, int]:
    url = urlsplit(address)
    host = "localhost" if url.hostname == "127.0.0.1" else url.hostname
    return url.scheme, host, url.port or (443 if url.scheme == "https" else 80)


def is_local(url: str) -> bool:
    """Whether the URL is on this machine, which a system-wide proxy cannot reach."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def proxy_options(url: str) -> dict[str, Any]:
    """Arguments for an httpx client. By itself, it takes the system's proxy without its exceptions."""
    import urllib.request

    if is_local(url):
        return {"trust_env": False}
    host = urlsplit(url).hostname or ""
    try:
        is_exempt = urllib.request.proxy_bypass(host)
    except (OSError, ValueError):
        is_exempt = False
    return {"mounts": {f"all://[{host}]" if ":" in host else f"all://{host}": None}} if is_exempt else {}


def is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        is_whole = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return is_whole and text.isprintable() and " " not in text
