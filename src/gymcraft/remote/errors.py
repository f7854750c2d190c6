"""How the way to a game fails."""

from gymcraft.util.errors import GymCraftError


class UnreachableError(GymCraftError):
    """The command was not sent."""


class WrongPasswordError(UnreachableError):
    pass


class LostReplyError(GymCraftError):
    """The command was sent and may have run, so it must not be sent again."""


class HungUpError(LostReplyError):
    """As when the server restarts. A read is worth another try."""


class TooManyBlocksError(GymCraftError):
    """Reading those blocks would take too many commands, and the world cannot be saved."""
