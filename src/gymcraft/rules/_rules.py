"""`Rules`: queries on block states, tags, dig speed, harvesting and drops."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping

from gymcraft.rules import _states
from gymcraft.rules._registry import Registry
from gymcraft.rules.model import Block, EntityType, Item, LootRoll, Recipe, ShapeBox, ToolRule
from gymcraft.util.errors import BadInputError


class Rules:
    """One game's blocks, items, entity types and recipes. It is shared, so it must not be changed."""

    def __init__(
        self,
        *,
        blocks: Registry[Block],
        items: Registry[Item],
        entities: Registry[EntityType],
        shapes: tuple[tuple[ShapeBox, ...], ...],
        recipes: tuple[Recipe, ...],
    ) -> None:
        self.blocks = blocks
        self.items = items
        self.entities = entities
        self.shapes = shapes  # shape 0 is empty, shape 1 the full cube
        self.recipes = recipes
        self._first_states = [block.first_state for block in blocks]
        self.state_count = self._first_states[-1] + _states.count(blocks[len(blocks) - 1])

    def block_tag(self, name: str) -> frozenset[int]:
        """The ids of the blocks in a tag: `planks`, `minecraft:planks` or `#minecraft:planks`."""
        return self.blocks._tagged(name)

    def item_tag(self, name: str) -> frozenset[int]:
        return self.items._tagged(name)

    def entity_tag(self, name: str) -> frozenset[int]:
        return self.entities._tagged(name)

    def block_of(self, state: int) -> Block:
        if not 0 <= state < self.state_count:
            raise BadInputError(
                f"no block state has the id {state}; ids run from 0 to {self.state_count - 1}"
            )
        return self.blocks[bisect_right(self._first_states, state) - 1]

    def properties_of(self, state: int) -> dict[str, str]:
        return _states.to_properties(self.block_of(state), int(state))

    def state_of(self, block_name: str, properties: Mapping[str, str] | None = None) -> int:
        """A block's state. The properties left out are those of its default state."""
        block = self.blocks[block_name]
        return _states.from_properties(block, properties) if properties else block.default_state

    def parse_state(self, text: str) -> int:
        """Reads a state as `/setblock` does, but without NBT: `oak_stairs[facing=east,half=top]`."""
        return self.state_of(*_states.split(text))

    def format_state(self, state: int) -> str:
        """A state as the game writes it, with the namespace and every property."""
        name = self.block_of(state).name
        pairs = ",".join(f"{key}={value}" for key, value in self.properties_of(state).items())
        return f"{name}[{pairs}]" if pairs else name

    def dig_speed(self, item_id: int, block_id: int) -> float:
        """How many times faster than the bare hand (item 0) an item digs a block."""
        speeds = (rule.speed for rule in self._tool_rules(item_id, block_id) if rule.speed is not None)
        return next(speeds, 1.0)

    def harvests(self, item_id: int, block_id: int) -> bool:
        """Whether a block yields its drops to an item. One that needs no tool always does."""
        answers = (rule.harvests for rule in self._tool_rules(item_id, block_id) if rule.harvests is not None)
        return not self.blocks[block_id].needs_tool or next(answers, False)

    def drops_of(self, state: int, *, shears: bool = False, pickaxe: bool = False) -> tuple[LootRoll, ...]:
        """The independent rolls of loot that a state yields when it is harvested."""
        drops = self.block_of(state).drops
        values = self.properties_of(state).items() if any(drop.properties for drop in drops) else ()
        return tuple(
            drop
            for drop in drops
            if drop.shears in (None, shears)
            and (pickaxe or not drop.pickaxe)
            and all(pair in values for pair in drop.properties)
        )

    def _tool_rules(self, item_id: int, block_id: int) -> Iterator[ToolRule]:
        tool = self.items[item_id].tool
        return (rule for rule in (tool.rules if tool else ()) if block_id in rule.blocks)
