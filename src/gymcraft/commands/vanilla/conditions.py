"""`execute if` and `unless`, but for `function`. Also the selector options `predicate` and `advancements`."""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from gymcraft.commands import unsimulated
from gymcraft.commands.arguments.basic import NumberRange, require_biome
from gymcraft.commands.arguments.block_states import BlockTest
from gymcraft.commands.arguments.coordinates import biome_at, is_loaded, require_loaded
from gymcraft.commands.arguments.items import ItemTest
from gymcraft.commands.arguments.nbt_paths import NbtPath
from gymcraft.commands.arguments.selectors import (
    OPTIONS,
    EntitySelector,
    EntityTest,
    filter_option,
    read_pairs,
)
from gymcraft.commands.arguments.slots import BlockSlots, EntitySlots, Slots
from gymcraft.commands.blocks import boxes
from gymcraft.commands.data.accessors import SOURCE, DataAccessor
from gymcraft.commands.data.block_data import block_data, cells_with_data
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
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader, argument_type, command, modifier
from gymcraft.commands.vanilla.scoreboard import Objective, ScoreHolder
from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.state.records import Entity
from gymcraft.world.tables.schema import AIR

_Test = TypeVar("_Test", bound=Callable[..., int | None])
_KEY = "commands.execute.conditional"
_COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">": operator.gt, ">=": operator.ge}
_MAX_BLOCKS = 32_768
_SCORE = "score <target:scorers:single> <targetObjective=own:objective>"


def condition(pattern: str, counts: bool = False, zero_passes: bool = False) -> Callable[[_Test], _Test]:
    """Registers a condition. Its test returns whether it holds or, with `counts`, how many matched.

    With `zero_passes`, a count of 0 holds too, and the test fails by returning None.
    """

    def holds(count: int | None) -> bool:
        return count is not None if zero_passes else bool(count)

    def register(test: _Test) -> _Test:
        @modifier(f"execute sense=if|unless {pattern}", forks=True)
        def as_clause(source: CommandSourceStack, sense: str, **arguments: Any) -> list[CommandSourceStack]:
            return [source] if holds(test(source, **arguments)) == (sense == "if") else []

        @command(f"execute sense=if|unless {pattern}")
        def as_command(source: CommandSourceStack, sense: str, **arguments: Any) -> int:
            count = test(source, **arguments)
            ending = "_count" if counts and holds(count) else ""
            if holds(count) != (sense == "if"):
                raise CommandError(f"{_KEY}.fail{ending}", count)
            source.answer(f"{_KEY}.pass{ending}", count)
            return int(count or 0) if sense == "if" else 1

        return test

    return register


@condition("block <pos:cell:looks> <block:block_test>")
def _block(source: CommandSourceStack, pos: Cell, block: BlockTest) -> bool:
    return block.holds(source.level, pos)


@condition(
    "blocks <start:cell:looks> <end:cell:looks> <destination:cell:looks> mode=all|masked",
    counts=True,
    zero_passes=True,
)
def _blocks(source: CommandSourceStack, start: Cell, end: Cell, destination: Cell, mode: str) -> int | None:
    level, box = source.level, boxes.between(start, end)
    if box.volume > _MAX_BLOCKS:
        raise CommandError("commands.execute.blocks.toobig", _MAX_BLOCKS, box.volume)
    other = box._replace(corner=destination)
    require_loaded(level, (other.last[0], level.corner[1], other.last[2]))
    states = box.read(level)
    compared = (states != AIR) | (mode == "all")
    if (states != other.read(level))[compared].any():
        return None
    for index in {
        each.index(cell) for each in (box, other) for cell in cells_with_data(level, each.corner, compared)
    }:
        first, second = (
            (block_data(level, each.cell(index)) or {}) | dict.fromkeys("xyz") for each in (box, other)
        )
        if first != second:
            return None
    return int(compared.sum())


@condition("biome <pos:cell:looks> <biome:tagged_id>")
def _biome(source: CommandSourceStack, pos: Cell, biome: str) -> bool:
    require_biome(biome)
    return biome_at(source.level, pos) == biome


@condition(f"data {SOURCE} <path:path>", counts=True)
def _data(source: CommandSourceStack, origin: DataAccessor, path: NbtPath) -> int:
    return len(origin.find(path))


@condition("dimension <dimension:any_dimension>")
def _dimension(source: CommandSourceStack, dimension: str) -> bool:
    return dimension == OVERWORLD


@condition("entity <entities:entities:or_none>", counts=True)
def _entity(source: CommandSourceStack, entities: list[Entity]) -> int:
    return len(entities)


@condition("items block <pos:cell> <slots:slots> <item_predicate=test:item_test>", counts=True)
def _block_items(source: CommandSourceStack, pos: Cell, slots: tuple[int, ...], test: ItemTest) -> int:
    if not (held := BlockSlots(source.level, pos)).size:
        raise CommandError("commands.item.source.not_a_container", *pos)
    return _count(held, slots, test)


@condition("items entity <entities:entities> <slots:slots> <item_predicate=test:item_test>", counts=True)
def _entity_items(
    source: CommandSourceStack, entities: list[Entity], slots: tuple[int, ...], test: ItemTest
) -> int:
    unsimulated.check_slots(source.console, slots)
    return sum(_count(EntitySlots(source.level, each), slots, test) for each in entities)


def _count(held: Slots, numbers: tuple[int, ...], test: ItemTest) -> int:
    return sum(stack.count for number in numbers if number in held and test(stack := held[number]))


@condition("loaded <pos:any_cell>")
def _loaded(source: CommandSourceStack, pos: Cell) -> bool:
    return is_loaded(source.level, pos)


@condition(f"{_SCORE} matches <range=wanted:range>")
def _score_in_range(
    source: CommandSourceStack, target: ScoreHolder, own: Objective, wanted: NumberRange
) -> bool:
    return target.key in own.scores and wanted.holds(own.scores[target.key])


@condition(f"{_SCORE} sign=<|<=|=|>|>= <source=right:scorers:single> <sourceObjective=other:objective>")
def _scores(
    source: CommandSourceStack,
    target: ScoreHolder,
    own: Objective,
    sign: str,
    right: ScoreHolder,
    other: Objective,
) -> bool:
    are_set = target.key in own.scores and right.key in other.scores
    return are_set and bool(_COMPARISONS[sign](own.scores[target.key], other.scores[right.key]))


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
