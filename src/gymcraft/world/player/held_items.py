"""The held item, choosing the best tool, and automatic item pickup."""

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.world.entities.lifecycle import can_reach, end_action, remove_entity
from gymcraft.world.inventory.stacks import insert_stack, is_armor_slot, swap_with_hand
from gymcraft.world.player.players import row_of
from gymcraft.world.state.entity_grid import rows_near
from gymcraft.world.state.entity_index import entities_near, entity_index
from gymcraft.world.state.records import NONE, OUTPUT, REFUSED, Entity, World
from gymcraft.world.tables.schema import STORAGE

PICKUP_SIDEWAYS, PICKUP_UPWARDS = 1.0, 0.5  # beyond the bounding box
_PICKUP_DISTANCE = 2  # between the centres, for the widest body of a grid


@entry_on_demand
def hold_slot(w: World, e: Entity, slot: int) -> None:
    """Swaps a slot with the main hand, which interrupts digging or eating."""
    if slot != w.containers[e.inventory].hand:
        swap_with_hand(w, w.containers[e.inventory], slot)
        end_action(e, REFUSED)


@kernel
def best_tool(w: World, e: Entity, block: int) -> int:
    """The slot of the best tool for a block, or best weapon for NONE. Ties go to items without wear."""
    inventory = w.containers[e.inventory]
    found, best = inventory.hand, -1.0
    for slot in range(inventory.size):
        item = w.tables.items[inventory.slots[slot].item]
        score, tool = item.attack_damage, w.tables.tools[item.tool]
        if block != NONE:
            score = 100 * tool.harvests[block] + tool.speed[block]
        score -= 0.01 * (item.durability > 0)
        if score > best and not is_armor_slot(inventory, slot):
            found, best = slot, score
    return found


@kernel
def collect_items(w: World, e: Entity) -> None:
    """Picks up the items that a player touches."""
    if not rows_near(w, row_of(w, e), _PICKUP_DISTANCE, w.grid.items):
        return
    inventory = w.containers[e.inventory]
    for at in range(*entities_near(w, e.x, e.width / 2 + PICKUP_SIDEWAYS)):
        item = w.entities[entity_index(w, at)]
        if item.type != w.tables.item_type or item.id == 0 or item.pickup_delay > 0:
            continue
        beside = max(abs(item.x - e.x), abs(item.z - e.z)) < (e.width + item.width) / 2 + PICKUP_SIDEWAYS
        if beside and -item.height - PICKUP_UPWARDS < item.y - e.y < e.height + PICKUP_UPWARDS:
            insert_stack(w, inventory, 0, item.stack)
            if item.stack.count == 0:
                remove_entity(w, item)


@entry_on_demand
def empty_furnaces(w: World, e: Entity) -> None:
    """Takes what the furnaces in reach have made, for a player who has no menus."""
    for index in range(w.header.container_count):
        furnace = w.containers[index]
        is_ready = furnace.kind != STORAGE and furnace.slots[OUTPUT].count > 0
        if is_ready and can_reach(e, furnace.x, furnace.y, furnace.z):
            insert_stack(w, w.containers[e.inventory], 0, furnace.slots[OUTPUT])
