"""The base of the parts of a `ServerPlayer`."""

from typing import TYPE_CHECKING, Any

from gymcraft.formats.java.server_packets import packet

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer


class Handler:
    """Keeps one aspect of one client up to date. A method `on_NAME(fields)` gets the client's packet NAME."""

    def __init__(self, player: "ServerPlayer") -> None:
        self.player, self.server, self.body = player, player.server, player.body
        self.level, self.console = player.server.level, player.server.console

    def send(self, name: str, /, **fields: Any) -> None:
        self.player.send(packet(name, **fields))

    def start(self) -> None:
        """The client has been sent `login` or `respawn`, and knows nothing of its player."""

    def send_changes(self) -> None:
        """Called after each tick, and after a player has joined."""
