"""`execute if predicate`, and the selector options `predicate` and `advancements`."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from gymcraft.commands.arguments.selector_options import filter_option
from gymcraft.commands.arguments.selectors import OPTIONS, EntitySelector, Test
from gymcraft.commands.datapacks.advancements import AdvancementProgress
from gymcraft.commands.datapacks.json_fields import id_of
from gymcraft.commands.datapacks.predicates import (
    Context,
    LoadedPredicates,
    Predicate,
    always_raise,
    holds,
    read_predicate,
)
from gymcraft.commands.errors import UnsupportedError
from gymcraft.commands.parser.reader import ArgumentReader
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import argument_type
from gymcraft.commands.vanilla.conditions import condition
from gymcraft.util.errors import BadInputError
from gymcraft.world.state.records import Entity

_T = TypeVar("_T")


@argument_type("predicate")
def _read_predicate(reader: ArgumentReader) -> Predicate:
    """An id, or the predicate itself."""
    given = reader.nbt() if reader.peek() in ("{", "[", '"', "'") else reader.id()
    try:
        if not isinstance(given, str):
            return read_predicate(reader.rules, given)
        if (name := id_of(given)) not in (known := reader.console.attached(LoadedPredicates)):
            raise ValueError(f"Failed to get element {name}")
        return known[name]
    except UnsupportedError as error:
        return always_raise(error)
    except (ValueError, BadInputError) as error:
        raise reader.error("argument.resource_or_id.failed_to_parse", error) from None


@condition("predicate <predicate:predicate>")
def _if_predicate(source: CommandSourceStack, predicate: Predicate) -> bool:
    return holds(predicate, Context(source, source.entity))


@filter_option("predicate", repeats=True)
def _predicate_option(reader: ArgumentReader, selector: EntitySelector) -> Test:
    name = reader.id()
    # An unknown one selects nobody, even after `!`.
    selector.tests.append(lambda source, _: name in source.console.attached(LoadedPredicates))

    def test(source: CommandSourceStack, entity: Entity) -> bool:
        there = replace(source, position=(entity.x, entity.y, entity.z))
        return holds(source.console.attached(LoadedPredicates)[name], Context(there, entity))

    return test


def _advancements_option(reader: ArgumentReader, selector: EntitySelector) -> None:
    def state() -> bool | dict[str, bool]:
        return _pairs(reader, reader.word, reader.flag) if reader.peek() == "{" else reader.flag()

    wanted = _pairs(reader, reader.id, state)
    selector.only_players |= bool(wanted)
    selector.given.add("advancements")
    selector.tests.append(
        lambda source, e: not wanted or source.console.attached(AdvancementProgress).matches(e, wanted)
    )


def _pairs(
    reader: ArgumentReader, read_key: Callable[[], str], read_value: Callable[[], _T]
) -> dict[str, _T]:
    pairs = {}
    reader.expect("{")
    reader.skip_spaces()
    while reader.peek() not in ("}", ""):
        key = read_key()
        reader.skip_spaces()
        reader.expect("=")
        reader.skip_spaces()
        pairs[key] = read_value()
        reader.match(r"\s*,?\s*")
    reader.expect("}")
    return pairs


OPTIONS["advancements"] = _advancements_option
