"""The reader for argument types. It has the world's registries, and raises the game's error messages."""

from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.errors import BadSyntaxError
from gymcraft.formats.commands.reader import StringReader


class ArgumentReader(StringReader):
    def __init__(self, text: str, console: ConsoleState) -> None:
        super().__init__(text)
        self.console, self.rules = console, console.level.rules

    def error(self, key: str, *values: object, at: int | None = None) -> BadSyntaxError:
        return BadSyntaxError(self.text, self.at if at is None else at, key, *values)
