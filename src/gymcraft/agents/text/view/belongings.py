"""What the agent carries, and what an open chest or furnace holds."""

from collections import Counter
from collections.abc import Iterable, Iterator

from gymcraft.agents.inventory import ARMOR_SLOTS, Inventory, damage_of
from gymcraft.gym.observation.common.slot_pb2 import ProtoSlotView
from gymcraft.rules import vanilla
from gymcraft.rules.ids import short


def uses_left(inventory: Inventory, item: str) -> list[int]:
    """For each tool of this kind. Empty for an item that does not wear."""
    return [uses for slot in inventory.holding(item) if (uses := _uses_left(slot))]


def belongings_lines(inventory: Inventory) -> Iterator[str]:
    if not inventory.visible:
        return
    worn = [slot for slot in inventory.own if slot.category in ARMOR_SLOTS and slot.item.count]
    carried = [slot for slot in inventory.own if slot.category not in ARMOR_SLOTS]
    is_full = all(slot.item.count for slot in inventory.storage())
    yield f"inventory{' (full)' if is_full else ''}: {_stacks_text(carried)}"
    if worn:
        yield f"wearing: {_armor_text([short(slot.item.item_id) for slot in worn])}"
    if inventory.container:
        yield f"open container: {_stacks_text(inventory.container)}"


def _armor_text(pieces: list[str]) -> str:
    materials = {piece.rpartition("_")[0] for piece in pieces}
    if len(pieces) == len(ARMOR_SLOTS) and len(materials) == 1:
        return f"full {materials.pop()} armor"
    return ", ".join(pieces)


def _stacks_text(slots: Iterable[ProtoSlotView]) -> str:
    counts, tools = Counter[str](), []
    for slot in slots:
        if uses := _uses_left(slot):
            tools.append(f"{short(slot.item.item_id)} ({uses} uses)")
        elif slot.item.count:
            counts[short(slot.item.item_id)] += slot.item.count
    return ", ".join([*sorted(tools), *(f"{counts[item]} {item}" for item in sorted(counts))]) or "empty"


def _uses_left(slot: ProtoSlotView) -> int:
    item = vanilla().items.get(slot.item.item_id) if slot.item.count else None
    if not (item and item.durability):
        return 0
    return item.durability - damage_of(slot)
