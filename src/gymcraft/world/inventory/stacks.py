"""Item stacks: moving and merging items, durability, and finding room in an inventory."""

from gymcraft.jit.decorators import entry, entry_on_demand, kernel
from gymcraft.jit.structs import clear
from gymcraft.world.state.records import (
    BACKPACK,
    DIFFERENT_ITEM,
    DONE,
    FUEL,
    MAIN_HAND,
    NO_SPACE,
    NONE,
    OFF_HAND,
    OUTPUT,
    PLAYER_SLOTS,
    REFUSED,
    Container,
    Entity,
    Stack,
    World,
)
from gymcraft.world.tables.schema import STORAGE


@kernel
def _free_container(w: World) -> int:
    index = 0
    while index < w.header.container_count and w.containers[index].used:
        index += 1
    return index if index < w.header.limits.containers else NONE


@entry_on_demand
def has_free_container(w: World) -> bool:
    return _free_container(w) != NONE


@kernel
def new_container(w: World, size: int) -> int:
    """The index of a new, empty container, or NONE if the world has no room for one."""
    index = _free_container(w)
    if index == NONE:
        return NONE
    w.header.container_count = max(w.header.container_count, index + 1)
    clear(w.containers[index])
    w.containers[index].used, w.containers[index].size = True, size
    return index


@kernel
def held_stack(w: World, e: Entity) -> Stack:
    """What is in the main hand of an entity that has an inventory."""
    inventory = w.containers[e.inventory]
    return inventory.slots[inventory.hand]


@kernel
def has_hotbar(container: Container) -> bool:
    return container.size == PLAYER_SLOTS


@kernel
def temp_stack(w: World, item: int, count: int) -> Stack:
    """A stack in scratch space, valid until the next call."""
    stack = w.scratch.stack
    stack.item, stack.count, stack.damage, stack.components = item, count, 0, 0
    return stack


@kernel
def can_stack(a: Stack, b: Stack) -> bool:
    return a.item == b.item and a.damage == b.damage and a.components == b.components


@kernel
def shrink_stack(stack: Stack, count: int) -> None:
    stack.count -= count
    if stack.count <= 0:
        clear(stack)


@kernel
def damage_item(w: World, stack: Stack, amount: int) -> None:
    durability = w.tables.items[stack.item].durability
    if durability > 0:
        stack.damage += amount
        if stack.damage >= durability:
            clear(stack)


@kernel
def transfer_items(source: Stack, target: Stack, count: int) -> None:
    if count > 0:
        target.item, target.damage, target.components = source.item, source.damage, source.components
        target.count += count
        shrink_stack(source, count)


@kernel
def swap_with_hand(w: World, inventory: Container, slot: int) -> None:
    w.scratch.stack = inventory.slots[slot]
    inventory.slots[slot] = inventory.slots[inventory.hand]
    inventory.slots[inventory.hand] = w.scratch.stack


@kernel
def is_armor_slot(container: Container, slot: int) -> bool:
    return not container.in_block and MAIN_HAND < slot < BACKPACK and slot != OFF_HAND


@kernel
def check_slot(w: World, container: Container, slot: int, stack: Stack) -> int:
    """DONE if the slot accepts this kind of item, or else the reason why not. Ignores the count."""
    if is_armor_slot(container, slot) and w.tables.items[stack.item].worn_in != slot:
        return REFUSED
    if container.portable and w.tables.items[stack.item].holds_items:
        return REFUSED
    if container.kind != STORAGE:
        burns = w.tables.items[stack.item].fuel_ticks > 0 or stack.item == w.tables.ids.bucket
        if slot == OUTPUT or (slot == FUEL and not burns):
            return REFUSED
    if container.slots[slot].item != 0 and not can_stack(container.slots[slot], stack):
        return DIFFERENT_ITEM
    return DONE


@kernel
def room_in(w: World, container: Container, slot: int, stack: Stack) -> int:
    if check_slot(w, container, slot, stack) != DONE:
        return 0
    limit = 1 if is_armor_slot(container, slot) else w.tables.items[stack.item].stack_size
    return max(0, limit - container.slots[slot].count)


@kernel
def _takes_pickups(container: Container, slot: int) -> bool:
    """A player equips nothing by picking it up. An agent does, as in the mod."""
    return not (has_hotbar(container) and MAIN_HAND < slot < BACKPACK)


@kernel
def insert_stack(w: World, container: Container, first_slot: int, stack: Stack) -> int:
    """Tops up equal stacks, then fills the lowest empty slots. Returns the slots it used, as a mask."""
    used = 0
    for filling_empty in range(2):
        for slot in range(first_slot, container.size):
            is_open = container.slots[slot].item != 0 or (filling_empty and _takes_pickups(container, slot))
            if stack.count > 0 and is_open:
                count = min(stack.count, room_in(w, container, slot, stack))
                transfer_items(stack, container.slots[slot], count)
                used |= (count > 0) << slot
    return used


@kernel
def has_room_for(w: World, container: Container, stack: Stack) -> bool:
    room = 0
    for slot in range(container.size):
        if container.slots[slot].item != 0 or _takes_pickups(container, slot):
            room += room_in(w, container, slot, stack)
    return room >= stack.count


@entry
def move_items(w: World, source: Stack, container: Container, slot: int, count: int) -> tuple[int, int]:
    """Moves up to `count` items into a slot. Returns the outcome and how many moved."""
    outcome = check_slot(w, container, slot, source)
    if outcome != DONE:
        return outcome, 0
    count = min(count, source.count, room_in(w, container, slot, source))
    transfer_items(source, container.slots[slot], count)
    return DONE if count > 0 else NO_SPACE, count
