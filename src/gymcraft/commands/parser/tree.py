"""The embedded world's commands. Each module in `vanilla/` registers its own here.

An argument type may return a `Deferred`. A handler may return `Work` in place of its result,
and fails by raising `CommandError`.
"""

from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.errors import BadSyntaxError
from gymcraft.formats.commands.dispatcher import Dispatcher
from gymcraft.formats.commands.permissions import GAMEMASTER, OWNER, required_level
from gymcraft.formats.commands.reader import MAX_LENGTH, StringReader

DISPATCHER = Dispatcher()

argument_type = DISPATCHER.argument_type
command = DISPATCHER.command
modifier = DISPATCHER.modifier
redirect = DISPATCHER.redirect
unsupported = DISPATCHER.unsupported


class ArgumentReader(StringReader):
    def __init__(
        self, text: str, console: ConsoleState, max_length: int = MAX_LENGTH, permission_level: int = OWNER
    ) -> None:
        super().__init__(text, max_length)
        self.console, self.rules = console, console.level.rules
        self.permission_level = permission_level

    @property
    def allows_selectors(self) -> bool:
        return self.permission_level >= GAMEMASTER

    def may_run(self, command_name: str) -> bool:
        return self.permission_level >= required_level(command_name)

    def error(self, key: str, *values: object, at: int | None = None) -> BadSyntaxError:
        return BadSyntaxError(self.text, self.at if at is None else at, key, *values)
