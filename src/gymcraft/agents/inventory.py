"""The agent's inventory, as an open menu shows it."""

import re
from collections import Counter

from gymcraft.gym.observation.common.slot_pb2 import ProtoSlotView
from gymcraft.gym.observation.components.menu_pb2 import ProtoMenuObservation
from gymcraft.type_info import OBS_MENU, Observation

_GRID = "menu/crafting/input/"
_RESULT = "menu/crafting/result"
_DAMAGE = re.compile(r'damage"?\s*:\s*(\d+)')
ARMOR_SLOTS = ("head", "chest", "legs", "feet")
_STORAGE = ("container", "offhand", "mainhand")  # slots that take any item, in the order of filling


class Inventory:
    """Slots are found by category, since their ids differ between mobs and versions of the mod."""

    def __init__(self, observation: Observation) -> None:
        menu = observation.get(OBS_MENU) or ProtoMenuObservation()
        self.visible = menu.open
        self.session = menu.session_id
        self.menu_type = menu.menu_type
        slots = [(slot.category, slot) for slot in menu.slots]
        self.own = [slot for category, slot in slots if not category.startswith("menu")]
        self.container = [slot for category, slot in slots if category == "menu"]  # a chest's or a furnace's
        self._by_category = dict(slots)
        self.counts: Counter[str] = Counter()
        for slot in self.own:
            if slot.HasField("item") and (stack := slot.item).count:
                self.counts[stack.item_id] += stack.count

    @property
    def hand(self) -> ProtoSlotView:
        return self._by_category["mainhand"]

    @property
    def grid_width(self) -> int:
        """3 at a crafting table, 2 in the agent's own menu, else 0."""
        return 3 if _GRID + "3c" in self._by_category else 2 if _GRID + "2b" in self._by_category else 0

    @property
    def grid_in_use(self) -> bool:
        return any(slot.item.count for name, slot in self._by_category.items() if name.startswith(_GRID))

    @property
    def result_slot(self) -> int:
        return self._by_category[_RESULT].slot_id

    def grid_slot(self, row: int, column: int) -> int:
        return self._by_category[f"{_GRID}{row + 1}{'abc'[column]}"].slot_id

    def holding(self, item: str) -> list[ProtoSlotView]:
        return [slot for slot in self.own if slot.item.count and slot.item.item_id == item]

    def worn(self, armor_slot: str) -> str:
        """The item in one of `ARMOR_SLOTS`, or an empty string."""
        slot = self._by_category.get(armor_slot)
        return slot.item.item_id if slot and slot.item.count else ""

    def wear(self, tool: str) -> int:
        """The damage of the `tool` that is in the hand, or of the one that would be equipped."""
        return damage_of(self.hand if self.hand.item.item_id == tool else self.holding(tool)[0])

    def storage(self) -> list[ProtoSlotView]:
        return [slot for category in _STORAGE for slot in self.own if slot.category == category]


def damage_of(slot: ProtoSlotView) -> int:
    found = _DAMAGE.search(slot.item.nbt)
    return int(found[1]) if found else 0
