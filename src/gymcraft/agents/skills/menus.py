"""Seeing the inventory, and moving things in it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gymcraft.agents.body import Body, NotOfferedError, Skill, SkillError, action, xyz
from gymcraft.agents.inventory import Inventory
from gymcraft.agents.planning.recipe_index import HAND
from gymcraft.gym.observation.common.slot_pb2 import ProtoSlotView
from gymcraft.rules.ids import short
from gymcraft.type_info import (
    ACTION_DROP_ITEM,
    ACTION_MOVE_MENU_ITEM,
    ACTION_OPEN_MENU,
    ACTION_USE_ITEM,
    Action,
)
from gymcraft.util.geometry import Cell


class SlotMove(NamedTuple):
    source_slot_id: int
    target_slot_id: int
    amount: int
    repeat: int = 1


def slot_action(inventory: Inventory, moves: Iterable[SlotMove]) -> Action:
    """One action for all of `moves`. It must come first in its batch, before any slot can go stale."""
    names = ("source_slot_id", "target_slot_id", "count", "repeat")
    rows = [dict(zip(names, move, strict=True)) for move in moves]
    return action(ACTION_MOVE_MENU_ITEM, session_id=inventory.session, moves=rows)


def open_own_menu() -> Action:
    return action(ACTION_OPEN_MENU, self={})


def check_inventory(body: Body) -> Skill[Inventory]:
    """Returns the inventory. It takes a step only if no menu is open, so skills leave their menus open."""
    if not body.inventory.visible:
        yield from body.do(open_own_menu())
        if not body.inventory.visible:
            raise NotOfferedError("this environment does not show menus")
    return body.inventory


def moves_to_slot(
    inventory: Inventory, left: dict[int, int], item: str, count: int, target: int
) -> Iterator[SlotMove]:
    """The moves that bring `count` of an item to a slot. It subtracts them from the counts in `left`."""
    for slot in inventory.holding(item):
        if amount := min(count, left[slot.slot_id]):
            left[slot.slot_id] -= amount
            count -= amount
            yield SlotMove(slot.slot_id, target, amount)


def slot_with_room(body: Body, item: str, count: int, exclude: int | None = None) -> int:
    """A slot that takes the whole stack."""
    most = body.recipes.stack_size(item) - count
    slots = [slot for slot in body.inventory.storage() if slot.slot_id != exclude]
    alike = (
        slot for slot in slots if slot.item.item_id == item and slot.item.count <= most and not slot.item.nbt
    )
    if slot := next(alike, None) or next((slot for slot in slots if not slot.item.count), None):
        return slot.slot_id
    raise SkillError("the inventory is full")


def held_item(body: Body, item: str) -> Skill[str]:
    """The item, or the member of a `#tag` that the agent has most of. Fails if it has none."""
    members = body.recipes.members(item)
    counts = (yield from check_inventory(body)).counts
    if not (held := [each for each in members if counts[each]]):
        raise SkillError(f"missing 1 {short(item)}")
    return max(held, key=counts.__getitem__)


def equip(body: Body, item: str) -> Skill[None]:
    """Takes an item in the main hand."""
    if actions := equip_actions(body, (yield from held_item(body, item))):
        yield from body.do(*actions)


def drop(body: Body, item: str, count: int | None = None) -> Skill[None]:
    """Throws away `count` of an item, or all of it."""
    item = yield from held_item(body, item)
    left = body.inventory.counts[item] if count is None else count
    drops = []
    for slot in body.inventory.holding(item):
        if amount := min(left, slot.item.count):
            drops.append(action(ACTION_DROP_ITEM, slot_id=slot.slot_id, count=amount))
            left -= amount
    yield from body.do(*drops)


def first_held(inventory: Inventory, tools: tuple[str, ...]) -> str:
    if (tool := next((tool for tool in tools if tool == HAND or inventory.counts[tool]), None)) is None:
        raise SkillError(
            f"missing 1 {short(tools[-1])}, or a better tool" if tools else "no tool harvests it"
        )
    return tool


def use_action(body: Body, item: str, **target: object) -> Action:
    """The action that uses a held item, by itself or on a `block` or an `entity`."""
    slots = [slot for slot in body.inventory.storage() if slot.item.count and slot.item.item_id == item]
    if not slots:
        raise SkillError(f"missing 1 {short(item)}")
    return action(ACTION_USE_ITEM, slot_id=slots[0].slot_id, **target)


def right_click_action(body: Body, cell: Cell) -> Action:
    """The action that uses a door or a bed. The mod needs an item for that, though any will do."""
    hand = body.inventory.hand
    slot = next((slot for slot in (hand, *body.inventory.storage()) if slot.item.count), hand)
    return action(ACTION_USE_ITEM, slot_id=slot.slot_id, block=xyz(cell))


def equip_actions(body: Body, tool: str) -> list[Action]:
    """The action, if one is needed, that puts `tool` in the agent's hand. A menu must be open."""
    inventory, hand = body.inventory, body.inventory.hand
    first_held(inventory, (tool,))  # fails if the agent has none
    held = body.rules.items.get(hand.item.item_id)
    if hand.item.item_id == tool or (tool == HAND and not (held and held.tool)):
        return []
    if hand.item.count and inventory.grid_width and all(slot.item.count for slot in inventory.storage()):
        return [] if tool == HAND else [_swap_through_grid(inventory, inventory.holding(tool)[0])]
    moves = []
    if hand.item.count:  # moves do not swap
        free = slot_with_room(body, hand.item.item_id, hand.item.count, exclude=hand.slot_id)
        moves.append(SlotMove(hand.slot_id, free, hand.item.count))
    if tool != HAND:
        moves.append(SlotMove(inventory.holding(tool)[0].slot_id, hand.slot_id, 1))
    return [slot_action(inventory, moves)]


def _swap_through_grid(inventory: Inventory, slot: ProtoSlotView) -> Action:
    """Swaps a slot with the hand when no other slot is free."""
    hand, grid = inventory.hand, inventory.grid_slot(0, 0)
    moves = (
        SlotMove(hand.slot_id, grid, hand.item.count),
        SlotMove(slot.slot_id, hand.slot_id, slot.item.count),
        SlotMove(grid, slot.slot_id, hand.item.count),
    )
    return slot_action(inventory, moves)
