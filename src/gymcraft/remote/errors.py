"""Errors of the connection to a game."""

from gymcraft.util.errors import GymCraftError


class UnreachableError(GymCraftError):
    """The command was not sent."""


class WrongPasswordError(UnreachableError):
    pass


class NotOpenToLanError(UnreachableError):
    def __init__(self, where: str = "") -> None:
        super().__init__(
            f"no world is open to LAN{where}; in the game, press Esc, click Open to LAN, turn on Allow "
            "Commands (Allow Cheats in older versions), and click Start LAN World"
        )


class JoinRefusedError(UnreachableError):
    """The game did not let the bot in, and would not on another try."""


class CommandsNotAllowedError(JoinRefusedError):
    def __init__(self) -> None:
        super().__init__(
            "the game does not let the assistant run commands; leave the world, enter it again, and open it "
            "to LAN with Allow Commands on (from 26.3, for guests too)"
        )


class NotAnOperatorError(JoinRefusedError):
    """Of a dedicated server."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"the assistant's player {name} may not run commands on this server; use RCON instead, or run "
            f"`op {name}` in the server's console, which lets anybody who joins under that name run them too"
        )


class LostReplyError(GymCraftError):
    """The command was sent and may have run, so it must not be sent again."""


class DisconnectedError(LostReplyError):
    """The server closed the connection, as in a restart. A read may be retried."""


class NoFolderError(GymCraftError):
    """The server's files are needed, and only its address is known."""


class NotSavedError(GymCraftError):
    """`seconds` is how long the pause after a slow save still lasts, if that is the reason."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class TooManyBlocksError(GymCraftError):
    """Reading those blocks would take too many commands, and the world cannot be saved."""
