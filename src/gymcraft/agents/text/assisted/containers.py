"""Chests and furnaces, by the names of their items."""

from collections.abc import Sequence

from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.skills.menus import SlotMove, slot_action, slot_with_room
from gymcraft.agents.skills.placing import open_block
from gymcraft.gym.observation.common.slot_pb2 import ProtoSlotView
from gymcraft.rules.ids import short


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
        if (target := next((each for each in _container(body) if not each.item.count), None)) is None:
            raise SkillError("the container is full")
        yield from body.do(slot_action(body.inventory, [SlotMove(slot.slot_id, target.slot_id, amount)]))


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
