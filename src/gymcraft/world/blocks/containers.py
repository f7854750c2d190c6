"""The containers of blocks: finding and making one, and dropping its items when the block goes."""

from gymcraft.jit.decorators import entry, kernel
from gymcraft.jit.structs import clear, is_zero
from gymcraft.world.blocks.get_block import block_of, state_at
from gymcraft.world.entities.item_entities import drop_at_block
from gymcraft.world.inventory.stacks import new_container, temp_stack
from gymcraft.world.state.records import NONE, Container, World


@entry
def find_container(w: World, x: int, y: int, z: int) -> int:
    for index in range(w.header.container_count):
        container = w.containers[index]
        if container.in_block and container.x == x and container.y == y and container.z == z:
            return index
    return NONE


@entry
def container_at(w: World, x: int, y: int, z: int) -> int:
    """The index of a block's container, created on first use. NONE if the world has no room for one."""
    index, block = find_container(w, x, y, z), block_of(w, state_at(w, x, y, z))
    if index == NONE:
        index = new_container(w, block.slots)
        if index != NONE:
            container = w.containers[index]
            container.in_block, container.kind, container.portable = True, block.container, block.keeps_items
            container.x, container.y, container.z = x, y, z
    return index


@kernel
def _spill(w: World, container: Container) -> None:
    for slot in range(container.size):
        if container.slots[slot].item != 0:
            drop_at_block(w, container.slots[slot], container.x, container.y, container.z)
    clear(container)


@kernel
def drop_contents(w: World, x: int, y: int, z: int) -> bool:
    """Call it before a block goes. Returns whether it was a shulker box that has dropped with its items."""
    block = block_of(w, state_at(w, x, y, z))
    index = find_container(w, x, y, z) if block.slots else NONE
    if index == NONE:
        return False
    container = w.containers[index]
    can_pack = not (
        w.header.settings.spill_shulker_boxes or (is_zero(container.slots) and container.data == 0)
    )
    if not (container.packed or (container.portable and can_pack)):
        _spill(w, container)
        return False
    item = w.entities[drop_at_block(w, temp_stack(w, block.item, 1), x, y, z)]
    if container.packed:
        item.stack.components = container.data
        _spill(w, container)
    else:  # the dropped item owns the container until storage/shulker_boxes.py packs it
        item.inventory, container.in_block, w.header.shulker_boxes_changed = index, False, True
    return True
