"""Item stacks and container contents as NBT."""

from typing import Any, NamedTuple

from gymcraft.formats import snbt
from gymcraft.rules import Rules
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.set_block import CHEST_SLOTS, container_at
from gymcraft.world.inventory.menu_layouts import CHESTS
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import NONE, Stack

_DAMAGE = "minecraft:damage"


class StackData(NamedTuple):
    item: int
    amount: int
    damage: int
    components: str


class BlockData(NamedTuple):
    stacks: dict[int, StackData]  # by slot
    rest: str


def components_text(damage: int, components: str) -> str:
    """The SNBT of the components in which a stack differs from a new one, or nothing."""
    return snbt.dump({**snbt.parse(components or "{}"), _DAMAGE: damage}) if damage else components


def read_block_data(rules: Rules, text: str) -> BlockData:
    data = snbt.parse(text)
    stacks = {}
    for entry in _expect(data.pop("Items", []), list, "Items"):
        slot = _expect(_expect(entry, dict, "an entry of Items").get("Slot", 0), int, "Slot")
        stack = _read_stack(rules, entry)
        if 0 <= slot < CHEST_SLOTS and stack.item != 0 and stack.amount > 0:
            stacks[int(slot)] = stack
    return BlockData(stacks, snbt.dump(data) if data else "")


def store_block_data(level: Level, cell: Cell, data: BlockData) -> None:
    """As in the game, a block that keeps no data ignores it."""
    keeps_data = level.rules.block_of(level.state_at(cell)).name in (*CHESTS, "minecraft:barrel")
    index = container_at(level.world, *cell) if keeps_data else NONE
    if index != NONE:
        container = level.containers[index]
        container.data = level.side.number_of(data.rest)
        for slot, (item, amount, damage, components) in data.stacks.items():
            container.slots[slot] = Stack(item, amount, damage, level.side.number_of(components))


def _read_stack(rules: Rules, data: dict[str, Any]) -> StackData:
    item = rules.items[_expect(data.get("id"), str, "an item's id")]
    amount = min(_expect(data.get("count", 1), int, "count"), item.stack_size)
    given = _expect(data.get("components", {}), dict, "components")
    components = {key if ":" in key else f"minecraft:{key}": value for key, value in given.items()}
    damage = max(0, min(_expect(components.pop(_DAMAGE, 0), int, "damage"), item.durability))
    return StackData(item.id, amount, damage, snbt.dump(components) if components else "")


def _expect(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        names = {list: "a list", dict: "a compound", int: "a whole number", str: "a string"}
        raise BadInputError(f"{what} must be {names[kind]}")
    return value
