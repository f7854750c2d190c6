"""Using an item on a block, on a mob, or by itself."""

from gymcraft.agents.body import ActionFailure, Body, Skill, SkillError, position_of, xyz
from gymcraft.agents.skills.fighting import mob_with_id
from gymcraft.agents.skills.menus import check_inventory, held_item, use_action
from gymcraft.agents.skills.surviving import move_warily
from gymcraft.agents.skills.travelling import approach, travel
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.rules.ids import short
from gymcraft.type_info import ACTION_USE_ITEM
from gymcraft.util.geometry import Cell

BOW = "minecraft:bow"
_BLOCK_DISTANCES = (3.0, 1.35)  # it goes nearer if something hides the block
_MOB_DISTANCES = (2.0, 1.5, 1.0, 0.5, 0.5)  # a mob may also walk away
_CHASE_SECONDS = 10


def use_item(body: Body, item: str, cell: Cell | None = None, entity_id: int | None = None) -> Skill[None]:
    """Uses an item by itself, or walks into reach of a block or a mob and uses it on that."""
    if cell is not None and entity_id is not None:
        raise SkillError("an item is used on a block or on a mob, not on both")
    item = yield from held_item(body, item)
    if cell is not None:
        failure = yield from _use_on_block(body, item, cell)
    elif entity_id is None:
        failure = yield from body.attempt(use_action(body, item))
    elif item == BOW:
        failure = yield from body.attempt(use_action(body, item, entity={"entity_id": entity_id}))
    else:
        failure = yield from _use_on_mob(body, item, entity_id)
    if failure:
        raise SkillError(f"cannot use {short(item)}: {failure.description.removeprefix('use item failed: ')}")


def living_mob(body: Body, entity_id: int) -> ProtoEntityView:
    if not (mob := mob_with_id(body, entity_id)):
        raise SkillError(f"no living entity with the id {entity_id} is near")
    return mob


def go_to_mob(body: Body, entity_id: int, within: float) -> Skill[None]:
    """Goes to where a mob is now. It may have moved by then."""
    mob = living_mob(body, entity_id)
    failure = yield from move_warily(body, (mob.x, mob.y, mob.z), within, _CHASE_SECONDS)
    if failure or abs(body.feet[1] - mob.y) > 2:
        yield from travel(body, position_of(mob), max(within, 2.0))


def _use_on_block(body: Body, item: str, cell: Cell) -> Skill[ActionFailure | None]:
    for distance in _BLOCK_DISTANCES:
        yield from approach(body, cell, distance)
        yield from check_inventory(body)
        failure = yield from body.attempt(use_action(body, item, block=xyz(cell)))
        if not (failure and _is_badly_placed(failure)):
            break
    return failure


def _use_on_mob(body: Body, item: str, entity_id: int) -> Skill[ActionFailure | None]:
    for distance in _MOB_DISTANCES:
        if living_mob(body, entity_id).distance > distance:
            yield from go_to_mob(body, entity_id, distance)
        yield from check_inventory(body)
        failure = yield from body.attempt(use_action(body, item, entity={"entity_id": entity_id}))
        if not (failure and _is_badly_placed(failure)):
            break
    return failure


def _is_badly_placed(failure: ActionFailure) -> bool:
    return failure.component_id == ACTION_USE_ITEM and failure.description.endswith(("reach", "obstructed"))
