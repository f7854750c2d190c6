"""A server's address, as users type it."""

import ipaddress
import re
from typing import NamedTuple

from gymcraft.util.errors import BadInputError

_ADDRESS = re.compile(r"(?:\[([0-9a-fA-F:.]+(?:%\w+)?)\]|([\w.-]{1,253}))(?::([0-9]{1,5}))?")


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_address(address: str, default_port: int) -> Address:
    """HOST, HOST:PORT, or an IPv6 address, which needs brackets to have a port."""
    text = address.strip()
    found = _ADDRESS.fullmatch(f"[{text}]" if text.count(":") > 1 and text[0] != "[" else text)
    if not found or not 0 < (port := int(found[3] or default_port)) < 65536:
        # It is not repeated, since people put a password in it.
        raise BadInputError("the address must be HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535")
    return Address(found[1] or found[2], port)


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach a server that listens there. No name is looked up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
