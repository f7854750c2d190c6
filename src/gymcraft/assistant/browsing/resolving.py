"""Refuses host names that resolve to this machine or a private network."""

import asyncio
import ipaddress
from typing import Any

from gymcraft.assistant.job import RefusedError

# Proxies that work as a network adapter, as is common in China, give every name an address in here.
_PROXY_NETWORK = ipaddress.ip_network("198.18.0.0/15")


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
