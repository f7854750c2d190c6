"""Errors of the connection to a game."""

from gymcraft.util.errors import GymCraftError


class UnreachableError(GymCraftError):
    """The command was not sent."""


class WrongPasswordError(UnreachableError):
    pass


class LostReplyError(GymCraftError):
    """The command was sent and may have run, so it must not be sent again."""


class DisconnectedError(LostReplyError):
    """The server closed the connection, as in a restart. A read may be retried."""


class TooManyBlocksError(GymCraftError):
    """Reading those blocks would take too many commands, and the world cannot be saved."""
