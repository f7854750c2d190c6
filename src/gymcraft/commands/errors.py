"""How a command fails."""

from gymcraft.formats.commands.reader import CommandSyntaxError
from gymcraft.rules.words import say

_CONTEXT = 10


class CommandError(Exception):
    """A failure in the game's own words, by the key of its message."""

    def __init__(self, key: str, *values: object) -> None:
        super().__init__(say(key, *values))

    def messages(self) -> list[str]:
        return [str(self)]


class BadSyntaxError(CommandError, CommandSyntaxError):
    def __init__(self, text: str, at: int, key: str, *values: object) -> None:
        super().__init__(key, *values)
        self.text, self.at = text, at

    def messages(self) -> list[str]:
        return [str(self), f"{self._before()}{self.text[self.at :]}{say('command.context.here')}"]

    def for_the_log(self) -> str:
        return say("command.context.parse_error", self, self.at, self._before() + say("command.context.here"))

    def _before(self) -> str:
        return "..." * (self.at > _CONTEXT) + self.text[max(0, self.at - _CONTEXT) : self.at]


class UnsupportedError(CommandError):
    """What the real game would do and we cannot. Unlike other failures, a fork does not swallow it."""

    def __init__(self, what: str) -> None:
        super().__init__("The embedded world does not support %s", what)
