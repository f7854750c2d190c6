"""The embedded world's commands. Each module in `vanilla/` registers its own here.

An argument type may return a `Deferred`. A handler may return `Work` in place of its result,
and fails by raising `CommandError`.
"""

from gymcraft.formats.commands.dispatcher import Dispatcher

DISPATCHER = Dispatcher()

argument_type = DISPATCHER.argument_type
command = DISPATCHER.command
modifier = DISPATCHER.modifier
redirect = DISPATCHER.redirect
unsupported = DISPATCHER.unsupported
