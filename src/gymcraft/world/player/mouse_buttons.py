"""Left click and right click, for one tick. Unlike the protocol's actions they never turn the head."""

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.world.blocks.breaking import start_digging
from gymcraft.world.blocks.get_block import block_of, state_at
from gymcraft.world.blocks.set_block import find_container
from gymcraft.world.entities.combat import attack
from gymcraft.world.entities.lifecycle import end_action
from gymcraft.world.inventory.stacks import insert_stack
from gymcraft.world.player.crosshair import CrosshairTarget
from gymcraft.world.player.use_item import use_in_air, use_on_face, use_on_mob
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import DIGGING, DONE, MAIN_HAND, NONE, OPENED, REFUSED, Entity, World
from gymcraft.world.tables.rows import AIR, CHEST, NO_MENU, EffectInstance

USE_TICKS = 4  # between the clicks of a held button, as in the game


@entry_on_demand
def left_click(w: World, e: Entity, aim: CrosshairTarget) -> None:
    """Attacks a mob or digs. Digging continues for as long as the crosshair stays on the block."""
    job = e.job
    if aim.state != AIR and job.kind == DIGGING and (job.x, job.y, job.z) == (aim.x, aim.y, aim.z):
        return
    end_action(e, REFUSED)
    if aim.state != AIR:
        start_digging(w, e, aim.x, aim.y, aim.z)
    elif aim.mob != NONE:
        yaw, pitch = e.yaw, e.pitch
        attack(w, e, w.entities[aim.mob])
        e.yaw, e.pitch = yaw, pitch


@kernel
def _open(w: World, e: Entity, aim: CrosshairTarget) -> None:
    """There is no menu to move items in, so the player takes all that fits."""
    if block_of(w, aim.state).menu == CHEST and block_of(w, state_at(w, aim.x, aim.y + 1, aim.z)).opaque:
        return
    log_event(w, OPENED, w.tables.states[aim.state].block, e.id, 0)
    index = find_container(w, aim.x, aim.y, aim.z)
    for slot in range(w.containers[index].size if index != NONE else 0):
        insert_stack(w, w.containers[e.inventory], 0, w.containers[index].slots[slot])


@entry_on_demand
def right_click(w: World, e: Entity, aim: CrosshairTarget, effect: EffectInstance) -> bool:
    """Returns whether it did anything. `effect` is that of the potion or food in the hand."""
    stack, outcome = w.containers[e.inventory].slots[MAIN_HAND], REFUSED
    if aim.mob != NONE:
        yaw, pitch = e.yaw, e.pitch
        outcome = use_on_mob(w, e, stack, w.entities[aim.mob])
        e.yaw, e.pitch = yaw, pitch
    elif block_of(w, aim.state).menu != NO_MENU and not e.keys.sneak:
        _open(w, e, aim)
        return True
    elif aim.state != AIR:
        outcome = use_on_face(w, e, stack, aim.x, aim.y, aim.z, aim.side)
    return outcome == DONE or use_in_air(w, e, MAIN_HAND, effect) == DONE
