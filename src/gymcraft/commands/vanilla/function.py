"""`function`, `return`, `schedule` and `execute if function`."""

from dataclasses import replace
from typing import Any

from gymcraft.commands.arguments.nbt_paths import NbtPath
from gymcraft.commands.data.accessors import SOURCE, DataAccessor
from gymcraft.commands.data.nbt_values import wrap_int
from gymcraft.commands.datapacks.content import Content
from gymcraft.commands.datapacks.functions import (
    FAILURE,
    Function,
    FunctionLine,
    FunctionResult,
    FunctionReturn,
    FunctionSource,
)
from gymcraft.commands.datapacks.packs import Packs
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.execution import perform
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.trampoline import Work
from gymcraft.commands.parser.tree import command, modifier
from gymcraft.formats.commands.dispatcher import Parsed, ParsedStage

MAX_SCHEDULED = 4096
_TYPE_NAMES = {"str": "STRING", "bytearray": "BYTE[]", "intarray": "INT[]", "longarray": "LONG[]"}


def _find(source: CommandSourceStack, name: str) -> list[Function]:
    if not (functions := source.console.attached(Content).functions_of(name)) and not name.startswith("#"):
        raise CommandError("arguments.function.unknown", name)
    return functions


def _lines(function: Function, arguments: dict[str, Any] | None = None) -> list[FunctionLine]:
    try:
        return function.lines(arguments)
    except CommandError as error:
        raise CommandError("commands.function.instantiationFailure", function.name, error) from None


@command("function <name:tagged_id> [<arguments:compound>]")
def run_function(
    source: CommandSourceStack, name: str, arguments: dict[str, Any] | None = None
) -> Work[int | None]:
    if not (functions := _find(source, name)):
        raise CommandError("commands.function.scheduled.no_functions", name[1:])
    names, results = ", ".join(each.name for each in functions), []
    source.report(f"commands.function.scheduled.{'single' if len(functions) == 1 else 'multiple'}", names)
    for function in functions:
        if result := (yield function.call(source, _lines(function, arguments))):
            source.report("commands.function.result", function.name, result.value)
            results.append(result)
    if len(functions) == 1 and results == [FAILURE]:
        source.store(*FAILURE)
        return None
    return wrap_int(sum(each.value for each in results)) if results else None


@command(f"function <name:tagged_id> with {SOURCE} [<path:path>]")
def run_with(
    source: CommandSourceStack, name: str, origin: DataAccessor, path: NbtPath | None = None
) -> Work[int | None]:
    arguments = origin.get_one(path)
    if not isinstance(arguments, dict):
        kind = type(arguments).__name__.lower()
        kind = "double" if type(arguments) is float else _TYPE_NAMES.get(kind, kind)
        raise CommandError("commands.function.error.argument_not_compound", kind.upper())
    return run_function(source, name, arguments)


@modifier("execute sense=if|unless function <name:tagged_id>", forks=True)
def if_function(source: CommandSourceStack, sense: str, name: str) -> Work[list[CommandSourceStack]]:
    functions, result = _find(source, name), None
    for function in functions:
        if result := (yield function.call(source, _lines(function))):
            break
    return [source] if functions and bool(result and result.value) == (sense == "if") else []


@command("return (<value:int> | fail)")
def return_value(source: CommandSourceStack, value: int | None = None) -> None:
    result = FAILURE if value is None else FunctionResult(True, value)
    source.store(*result)
    if isinstance(source, FunctionSource):
        raise FunctionReturn(result)


@command("return run <command=parsed:command>")
def return_run(source: CommandSourceStack, parsed: Parsed) -> Work[None]:
    """The command runs for the first of its forks only."""
    results, is_taken = list[FunctionResult](), False

    def take_first(fork: CommandSourceStack) -> list[CommandSourceStack]:
        nonlocal is_taken
        if is_taken:
            return []
        is_taken = True
        return [replace(fork, stores=(*fork.stores, lambda *result: results.append(FunctionResult(*result))))]

    stages = (*parsed.stages[:-1], ParsedStage(take_first, {}), *parsed.stages[-1:])
    try:
        yield perform(parsed._replace(stages=stages), source)
    except CommandError as error:
        if not isinstance(source, FunctionSource):
            raise
        if isinstance(error, UnsupportedError):
            raise FunctionReturn(FAILURE, error) from None
    if isinstance(source, FunctionSource):
        raise FunctionReturn(results[0] if results else FAILURE)


@command("schedule function <function=name:tagged_id> <time:time> [mode=append|replace]")
def schedule(source: CommandSourceStack, name: str, time: int, mode: str = "replace") -> int:
    _find(source, name)
    if time == 0:
        raise CommandError("commands.schedule.same_tick")
    packs, due = source.console.attached(Packs), source.level.header.tick + time
    kept = [each for each in packs.scheduled if each[1] != name or (mode == "append" and each[0] != due)]
    if len(kept) >= MAX_SCHEDULED:
        raise UnsupportedError(f"more than {MAX_SCHEDULED} scheduled functions")
    packs.scheduled = [*kept, [due, name]]
    kind = "tag" if name.startswith("#") else "function"
    source.report(f"commands.schedule.created.{kind}", name.removeprefix("#"), time, due)
    return due % (2**31 - 1)


@command("schedule clear <function=name:rest>")
def clear_schedule(source: CommandSourceStack, name: str) -> int:
    packs = source.console.attached(Packs)
    kept = [each for each in packs.scheduled if each[1] != name]
    if not (count := len(packs.scheduled) - len(kept)):
        raise CommandError("commands.schedule.cleared.failure", name)
    packs.scheduled = kept
    source.report("commands.schedule.cleared.success", count, name)
    return count
