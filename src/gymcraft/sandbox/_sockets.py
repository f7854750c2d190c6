"""Opens a port."""

import socket

from gymcraft.util.errors import GymCraftError


def listen(host: str, port: int, flag: str) -> socket.socket:
    """A listening socket that does not block. `flag` is the one that the user would change."""
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        listener = socket.create_server((host, port), family=family)
    except (OSError, ValueError, OverflowError) as error:
        raise GymCraftError(
            f"cannot listen on {host}:{port} ({error}); choose another {flag}, or 0 for a free one"
        ) from None
    listener.setblocking(False)
    return listener
