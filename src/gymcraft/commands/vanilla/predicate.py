"""`execute if predicate`, and the selector options `predicate` and `advancements`."""

from dataclasses import replace

from gymcraft.commands.arguments.selectors import (
    OPTIONS,
    EntitySelector,
    EntityTest,
    filter_option,
    read_pairs,
)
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
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader, argument_type
from gymcraft.commands.vanilla.conditions import condition
from gymcraft.util.errors import BadInputError
from gymcraft.world.state.records import Entity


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
def _predicate_option(reader: ArgumentReader, selector: EntitySelector) -> EntityTest:
    name = reader.id()
    # An unknown one selects nobody, even after `!`.
    selector.tests.append(lambda source, _: name in source.console.attached(LoadedPredicates))

    def test(source: CommandSourceStack, entity: Entity) -> bool:
        there = replace(source, position=(entity.x, entity.y, entity.z))
        return holds(source.console.attached(LoadedPredicates)[name], Context(there, entity))

    return test


def _advancements_option(reader: ArgumentReader, selector: EntitySelector) -> None:
    def state() -> bool | dict[str, bool]:
        return read_pairs(reader, reader.word, reader.flag) if reader.peek() == "{" else reader.flag()

    wanted = read_pairs(reader, reader.id, state)
    selector.only_players |= bool(wanted)
    selector.tests.append(
        lambda source, e: not wanted or source.console.attached(AdvancementProgress).matches(e, wanted)
    )


OPTIONS["advancements"] = _advancements_option
