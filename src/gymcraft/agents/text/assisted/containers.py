"""Chests and furnaces, by the names of their items."""

from collections.abc import Sequence

from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.skills.menus import SlotMove, slot_action, slot_with_room
from gymcraft.agents.skills.placing import open_block
from gymcraft.gym.observation.common.slot_pb2 import ProtoSlotView
from gymcraft.rules.ids import short

_COOKING = {"furnace": "smelting", "blast_furnace": "blasting", "smoker": "smoking"}  # recipes, by menu


def open_container(body: Body, x: int, y: int, z: int) -> Skill[None]:
    if (x, y, z) not in body.memory.blocks:
        raise SkillError(f"you have seen no block at {x} {y} {z}")
    yield from open_block(body, (x, y, z))


def take(body: Body, item: str, count: int) -> Skill[None]:
    for slot, amount in _stacks(body, _container(body), item, count, "the container has"):
        target = slot_with_room(body, slot.item.item_id, amount)
        yield from body.do(slot_action(body.inventory, [SlotMove(slot.slot_id, target, amount)]))


def store(body: Body, item: str, count: int) -> Skill[None]:
    _container(body)
    for slot, amount in _stacks(body, body.inventory.own, item, count, "you have"):
        while amount:
            target = _slot_for(body, slot)
            moved = min(amount, body.recipes.stack_size(slot.item.item_id) - target.item.count)
            yield from body.do(slot_action(body.inventory, [SlotMove(slot.slot_id, target.slot_id, moved)]))
            amount -= moved


def _slot_for(body: Body, source: ProtoSlotView) -> ProtoSlotView:
    """A stack that it fits on, or else an empty slot. A furnace takes only what it can cook or burn."""
    item, slots = source.item.item_id, _container(body)
    if recipe_kind := _COOKING.get(short(body.inventory.menu_type)):
        raw, fuel, _ = slots
        cooks, burns = body.recipes.cooks(item, recipe_kind), body.recipes.burn_ticks(item) > 0
        if not (cooks or burns):
            raise SkillError(f"it can neither cook nor burn {short(item)}")
        slots = [raw] * cooks + [fuel] * burns
    for slot in slots:
        is_alike = (slot.item.item_id, slot.item.nbt) == (item, source.item.nbt)
        if is_alike and 0 < slot.item.count < body.recipes.stack_size(item):
            return slot
    if empty := next((slot for slot in slots if not slot.item.count), None):
        return empty
    raise SkillError(f"the container has no room for {short(item)}")


def _container(body: Body) -> list[ProtoSlotView]:
    if not body.inventory.container:
        raise SkillError("no container is open, so /open one first")
    return body.inventory.container


def _stacks(
    body: Body, slots: Sequence[ProtoSlotView], item: str, count: int, holder: str
) -> list[tuple[ProtoSlotView, int]]:
    """The slots to take up to `count` from, each with its share."""
    members, shares = body.recipes.members(item), []
    for slot in slots:
        if slot.item.item_id in members and (amount := min(count, slot.item.count)):
            shares.append((slot, amount))
            count -= amount
    if not shares:
        raise SkillError(f"{holder} no {short(item)}")
    return shares
