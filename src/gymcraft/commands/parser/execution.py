"""Runs a parsed command: its modifiers, its forks and its stores."""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple

from gymcraft.commands import unsimulated
from gymcraft.commands.errors import CommandError, LimitError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.trampoline import Work
from gymcraft.formats.commands.dispatcher import Parsed, ParsedStage
from gymcraft.world.state.limits import WorldFullError


class Deferred(NamedTuple):
    """An argument whose value depends on who runs the command, and when."""

    resolve: Callable[[CommandSourceStack], Any]


def perform(parsed: Parsed, source: CommandSourceStack) -> Work[int | None]:
    """Returns the sum of the results, or None if no source produced one."""
    if parsed.unsupported:
        raise UnsupportedError(f"/{parsed.unsupported}")
    console, sources, is_forked, total = source.console, [source], False, None
    for stage in parsed.stages[:-1]:
        console.count_command()
        is_forked = is_forked or stage.forks
        before, sources = sources, []
        for each in before:
            try:
                sources += yield from _call(stage, each)
            except CommandError as error:
                _handle_failure(error, each, is_forked)
            if len(sources) >= console.rule("maxCommandForkCount") and is_forked:
                raise CommandError("command.forkLimit", console.rule("maxCommandForkCount"))
    for each in sources:
        console.count_command()
        try:
            result = yield from _call(parsed.stages[-1], each)
        except CommandError as error:
            each.store(False, 0)
            _handle_failure(error, each, is_forked)
        else:
            if result is not None:
                each.store(True, result)
                total = (total or 0) + result
    return total


def _call(stage: ParsedStage, source: CommandSourceStack) -> Work[Any]:
    arguments = {k: v.resolve(source) if isinstance(v, Deferred) else v for k, v in stage.arguments.items()}
    source.console.make_room_for_events()
    try:
        result = stage.handler(source, **arguments)
    except WorldFullError as error:
        raise LimitError(error) from None
    return (yield result) if isinstance(result, Generator) else result


def _handle_failure(error: CommandError, source: CommandSourceStack, is_forked: bool) -> None:
    unsimulated.check_failure(source.console, error)
    if not is_forked or isinstance(error, UnsupportedError):
        raise error
