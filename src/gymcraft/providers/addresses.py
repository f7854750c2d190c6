"""A service's base URL."""

from urllib.parse import urlsplit


def host_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2].lower().replace("127.0.0.1", "localhost")


def is_local(url: str) -> bool:
    """On this machine, which a system-wide proxy cannot reach."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        is_whole = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return is_whole and text.isprintable() and " " not in text
