"""`loot`, from the drops of blocks and mobs. There are no other loot tables."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gymcraft.commands.arguments import slots
from gymcraft.commands.arguments.items import ItemStack, empty_stack
from gymcraft.commands.arguments.slots import EntitySlots, Slots
from gymcraft.commands.data.block_data import kind_at
from gymcraft.commands.data.entity_data import drop
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command, unsupported
from gymcraft.commands.transactions import TEXTS_PER_CONTAINER, transaction
from gymcraft.commands.vanilla.items import give_or_drop, target_slots
from gymcraft.rules.model import Block, LootRoll
from gymcraft.util.geometry import Cell, Point
from gymcraft.world.command_kernels import random_float
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Entity
from gymcraft.world.storage.block_entities import block_container
from gymcraft.world.storage.shulker_boxes import item_components

_WHERE = (
    "loot (give <players:players> | insert <targetPos=container:cell> | spawn <targetPos=point:point>"
    " | replace (block <targetPos=container:cell> | entity <entities:entities>) <slot:slot> [<count:int:0>])"
)
_NO_TABLE = """
air cave_air void_air water lava bedrock barrier light bubble_column command_block chain_command_block
repeating_command_block end_gateway end_portal end_portal_frame jigsaw moving_piston piston_head
structure_block structure_void
"""

unsupported(f"{_WHERE} fish|loot")


@command(f"{_WHERE} mine <pos:cell:looks> [hand=mainhand|offhand | <tool:item>]")
def mine(
    source: CommandSourceStack, pos: Cell, hand: str = "", tool: ItemStack | None = None, **where: Any
) -> int:
    level, state = source.level, source.level.state_at(pos)
    if hand:
        tool = EntitySlots(level, _living(source))[slots.HAND if hand == "mainhand" else slots.OTHER_HAND]
    if tool and tool.components.get("minecraft:enchantments", {}).get("levels"):
        raise UnsupportedError("loot with an enchanted tool")
    name = tool.item.name if tool else ""
    drops = level.rules.drops_of(state, shears=name == "minecraft:shears", pickaxe=name.endswith("_pickaxe"))
    loot = list(_roll(source, drops))
    if loot and kind_at(level, pos) == "shulker_box":
        loot = [ItemStack(loot[0].item, 1, item_components(level, block_container(level, pos)))]
    return _deliver(source, loot, table_of(level.rules.block_of(state)), **where)


@command(f"{_WHERE} kill <target:entity>")
def kill(source: CommandSourceStack, target: Entity, **where: Any) -> int:
    kind, killer = source.level.rules.entities[target.type], source.entity
    if not target.living:
        raise CommandError("commands.drop.no_loot_table", source.console.name_of(target))
    by_player = bool(killer and source.console.is_player(killer))
    drops = [
        d for d in kind.drops if d.burning in (None, target.fire_ticks > 0) and (by_player or not d.by_player)
    ]
    return _deliver(source, list(_roll(source, drops)), kind.name.replace(":", ":entities/"), **where)


def table_of(block: Block) -> str:
    """A wall variant shares the loot table of the standing block."""
    namespace, _, name = block.name.partition(":")
    if namespace == "minecraft" and name in _NO_TABLE.split():
        return "minecraft:empty"
    return f"{namespace}:blocks/{name.replace('wall_', '') if namespace == 'minecraft' else name}"


def _living(source: CommandSourceStack) -> Entity:
    if not (entity := source.require_entity()).living:
        raise CommandError("commands.drop.no_held_items")
    return entity


def _roll(source: CommandSourceStack, drops: Iterable[LootRoll]) -> Iterator[ItemStack]:
    for each in drops:
        is_sure = each.outcomes[0].chance >= 1 if each.outcomes else True
        chance = 0.0 if is_sure else random_float(source.level.world)
        for item, amount, share in each.outcomes:
            if 0 <= chance < share and amount:
                yield ItemStack(source.level.rules.items[item], amount)
            chance -= share


def _deliver(
    source: CommandSourceStack,
    loot: list[ItemStack],
    table: str,
    players: Sequence[Entity] = (),
    point: Point | None = None,
    container: Cell | None = None,
    entities: Iterable[Entity] = (),
    slot: int | None = None,
    count: int | None = None,
) -> int:
    level, given = source.level, list[ItemStack]()
    holders: list[Slots] = [EntitySlots(level, each) for each in (*players, *entities)]
    if container:
        holders.append(target_slots(source, container, slot or 0))
    most_drops = sum(stack.count for stack in loot) * (len(holders) + 1)
    with transaction(level, entities=most_drops, containers=len(holders), texts=TEXTS_PER_CONTAINER):
        for at, held in enumerate(holders):
            if slot is not None:
                given += _replace(level, held, loot, slot, len(loot) if count is None else count)
            elif players and slots.STORAGE[-1] not in held:  # in the game it might have found room
                for stack in loot:
                    give_or_drop(source, players[at], stack)
                given += loot
            else:
                given += [stack for stack in loot if slots.add_to_slots(held, range(54), stack) < stack.count]
        if point:
            for stack in loot:
                drop(source.console, stack, point)
            given += loot
    if len(given) == 1:
        source.answer("commands.drop.success.single_with_table", given[0].count, given[0], table)
    else:
        source.answer("commands.drop.success.multiple_with_table", len(given), table)
    return len(given)


def _replace(level: Level, held: Slots, loot: list[ItemStack], first: int, count: int) -> list[ItemStack]:
    given = []
    for at in (at for at in range(min(count, 600)) if first + at in held):
        given.append(loot[at] if at < len(loot) else empty_stack(level.rules))
        held[first + at] = given[-1]
    return given
