"""Keeps a site's name from leading to this machine or its network."""

import asyncio
import ipaddress
from typing import Any

from gymcraft.assistant.job import RefusedError

# Proxies that work as a network adapter, as is common in China, give every name an address in here.
_OF_PROXIES = ipaddress.ip_network("198.18.0.0/15")


class GuardedLoop(asyncio.SelectorEventLoop):
    """Judges the very look-up that a connection uses, since a second one might give another address.

    The name of the user's proxy is not judged, and behind a proxy the site's is never looked up here.
    """

    def __init__(self, site: str) -> None:
        super().__init__()
        self._site = site

    async def getaddrinfo(self, host: bytes | str | None, *arguments: Any, **options: Any) -> Any:
        found = await super().getaddrinfo(host, *arguments, **options)
        if host in (self._site, self._site.encode()) and not all(
            _is_public(str(each[4][0])) for each in found
        ):
            raise RefusedError(
                f"{self._site} leads to this machine or a private network, so it is not fetched"
            )
        return found


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_global or address in _OF_PROXIES
