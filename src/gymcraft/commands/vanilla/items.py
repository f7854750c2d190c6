"""`give`, `clear` and `item`."""

from gymcraft.commands.arguments import items, slots
from gymcraft.commands.arguments.items import ItemStack, ItemTest
from gymcraft.commands.arguments.slots import BlockSlots, EntitySlots
from gymcraft.commands.data.entity_data import drop
from gymcraft.commands.errors import CommandError, FailureMessage
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command, unsupported
from gymcraft.commands.transactions import TEXTS_PER_CONTAINER, transaction
from gymcraft.commands.vanilla.execute import position_of
from gymcraft.rules.words import say
from gymcraft.util.geometry import Cell
from gymcraft.world.state.records import SLOT_NAMES, Entity

_MAX_STACKS = 100
_TARGET = "(block <pos:cell> | entity <targets:entities>) <slot:slot>"
_ORIGIN = "from (block <source=cell:cell> | entity <source=holder:entity>) <sourceSlot:slot>"

unsupported("item modify", f"item replace {_TARGET} {_ORIGIN} <modifier:rest>")


def give_or_drop(source: CommandSourceStack, player: Entity, stack: ItemStack) -> None:
    if left := slots.add_to_slots(EntitySlots(source.level, player), slots.STORAGE, stack):
        drop(source.console, stack.with_count(left), position_of(player))


@command("give <targets:players> <item:item> [<count:int:1>]")
def give(source: CommandSourceStack, targets: list[Entity], item: ItemStack, count: int = 1) -> int:
    if count > (most := _MAX_STACKS * item.item.stack_size):
        if not source.is_silent:
            source.messages.append(FailureMessage.of(say("commands.give.failed.toomanyitems", most, item)))
        return 0
    if item:
        with transaction(source.level, entities=len(targets) * _MAX_STACKS, texts=1):
            for player in targets:
                give_or_drop(source, player, item.with_count(count))
    return source.report_on(targets, "commands.give.success", count, item)


@command("clear [<targets:players> [<item=test:item_test> [<maxCount=most:int:0>]]]")
def clear(
    source: CommandSourceStack,
    targets: list[Entity] | None = None,
    test: ItemTest = bool,
    most: int | None = None,
) -> int:
    targets, total = targets or [source.require_player()], 0
    for player in targets:
        held, left = EntitySlots(source.level, player), most or 2**31
        for number in (*slots.INVENTORY, *slots.MENU):
            if number in held and test(stack := held[number]) and (taken := min(left, stack.count)):
                total, left = total + taken, left - taken
                if most != 0:
                    held[number] = stack.with_count(stack.count - taken)
    if not total:
        form, who = source.describe_targets(targets)
        raise CommandError(f"clear.failed.{form}", who)
    source.report_on(targets, f"commands.clear.{'test' if most == 0 else 'success'}", total)
    return total


@command(f"item replace {_TARGET} with <item:item> [<count:int:1:99>]")
def replace(
    source: CommandSourceStack,
    slot: int,
    item: ItemStack,
    count: int = 1,
    pos: Cell | None = None,
    targets: list[Entity] | None = None,
) -> int:
    stack = items.require_stack_size(item, count)
    if pos:
        with transaction(source.level, containers=1, texts=TEXTS_PER_CONTAINER):
            target_slots(source, pos, slot)[slot] = stack
        source.report("commands.item.block.set.success", *pos, stack)
        return 1
    changed = [
        each for each in targets or () if slot in EntitySlots(source.level, each) and _fits_slot(slot, stack)
    ]
    if not changed:
        raise CommandError("commands.item.target.no_changed.known_item", stack, slot)
    form, who = source.describe_targets(changed)
    with transaction(source.level, containers=len(changed), texts=1):
        for entity in changed:
            EntitySlots(source.level, entity)[slot] = stack
    source.report(f"commands.item.entity.set.success.{form}", who, stack)
    return len(changed)


@command(f"item replace {_TARGET} {_ORIGIN}")
def copy(
    source: CommandSourceStack,
    slot: int,
    source_slot: int,
    pos: Cell | None = None,
    targets: list[Entity] | None = None,
    cell: Cell | None = None,
    holder: Entity | None = None,
) -> int:
    held = EntitySlots(source.level, holder) if holder else BlockSlots(source.level, cell or (0, 0, 0))
    if cell and 0 not in held:
        raise CommandError("commands.item.source.not_a_container", *cell)
    if source_slot not in held:
        raise CommandError("commands.item.source.no_such_slot", source_slot)
    stack = held[source_slot]
    return replace(source, slot, stack, stack.count, pos, targets)


def target_slots(source: CommandSourceStack, pos: Cell, slot: int = 0) -> BlockSlots:
    if not (held := BlockSlots(source.level, pos)).size:
        raise CommandError("commands.item.target.not_a_container", *pos)
    if slot not in held:
        raise CommandError("commands.item.target.no_such_slot", slot)
    return held


def _fits_slot(slot: int, stack: ItemStack) -> bool:
    """The head slot takes any item; other armor slots take only their own kind."""
    return not stack or slot not in slots.ARMOR[:-1] or stack.item.slot == SLOT_NAMES[1 + slot - slots.FEET]
