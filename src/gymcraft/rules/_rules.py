"""`Rules` and its registries: lookups by id or name, block states, tags, dig speed and drops."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from gymcraft.rules.ids import full_name
from gymcraft.rules.model import Block, EntityType, Item, LootRoll, Recipe, ShapeBox, ToolRule
from gymcraft.util.errors import BadInputError, unknown

Record = TypeVar("Record", Block, Item, EntityType)
_NAMESPACE = "minecraft:"
_MAX_TEXT_LENGTH = 1000


def _unknown_name(kind: str, name: str, known: Iterable[str]) -> BadInputError:
    # With the shared namespace left on, every name would look like a close match.
    return unknown(kind, name.removeprefix(_NAMESPACE), (each.removeprefix(_NAMESPACE) for each in known))


class Registry(Generic[Record]):
    """Records in the order of their ids, and their tags. A name may leave out `minecraft:`."""

    def __init__(self, kind: str, records: Iterable[Record], tags: Mapping[str, Iterable[int]]) -> None:
        self._kind = kind
        self._records: tuple[Record, ...] = tuple(records)
        self._by_name: dict[str, Record] = {record.name: record for record in self._records}
        self.tags: Mapping[str, frozenset[int]] = {name: frozenset(ids) for name, ids in tags.items()}

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and full_name(name) in self._by_name

    def __getitem__(self, key: int | str) -> Record:
        if isinstance(key, str):
            if (record := self.get(key)) is None:
                raise _unknown_name(self._kind, key, self._by_name)
            return record
        if not 0 <= key < len(self._records):
            raise BadInputError(f"no {self._kind} has the id {key}; ids run from 0 to {len(self) - 1}")
        return self._records[key]

    def get(self, name: str) -> Record | None:
        return self._by_name.get(name) or self._by_name.get(full_name(name))

    def _tagged(self, name: str) -> frozenset[int]:
        name = name.strip().removeprefix("#")
        if (ids := self.tags.get(full_name(name))) is None:
            raise _unknown_name(f"{self._kind} tag", name, self.tags)
        return ids


@dataclass(kw_only=True, eq=False, repr=False)
class Rules:
    """One game's blocks, items, entity types and recipes. It is shared, so it must not be changed."""

    blocks: Registry[Block]
    items: Registry[Item]
    entities: Registry[EntityType]
    shapes: tuple[tuple[ShapeBox, ...], ...]  # shape 0 is empty, shape 1 the full cube
    recipes: tuple[Recipe, ...]

    def __post_init__(self) -> None:
        self._first_states = [block.first_state for block in self.blocks]
        self.state_count = self._first_states[-1] + _state_count(self.blocks[len(self.blocks) - 1])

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
        return _to_properties(self.block_of(state), int(state))

    def state_of(self, block_name: str, properties: Mapping[str, str] | None = None) -> int:
        """A block's state. The properties left out are those of its default state."""
        block = self.blocks[block_name]
        return _from_properties(block, properties) if properties else block.default_state

    def parse_state(self, text: str) -> int:
        """Reads a state as `/setblock` does, but without NBT: `oak_stairs[facing=east,half=top]`."""
        return self.state_of(*_split_state(text))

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


def _state_count(block: Block) -> int:
    return math.prod(len(values) for _, values in block.properties)


def _to_properties(block: Block, state: int) -> dict[str, str]:
    rest = state - block.first_state
    backwards = []
    for name, values in reversed(block.properties):
        rest, index = divmod(rest, len(values))
        backwards.append((name, values[index]))
    return dict(reversed(backwards))


def _from_properties(block: Block, properties: Mapping[str, str]) -> int:
    chosen = _to_properties(block, block.default_state)
    for name, value in properties.items():
        if not chosen:
            raise BadInputError(f"{block.name} has no properties, but {name[:80]!r} was given")
        if name.lower() not in chosen:
            raise unknown(f"{block.name} property", name, chosen)
        chosen[name.lower()] = str(value).lower()
    offset = 0
    for name, values in block.properties:
        if chosen[name] not in values:
            raise BadInputError(
                f"{name} of {block.name} cannot be {chosen[name][:80]!r}; choose from {', '.join(values)}"
            )
        offset = offset * len(values) + values.index(chosen[name])
    return block.first_state + offset


def _split_state(text: str) -> tuple[str, dict[str, str]]:
    """The block name and the properties in `oak_stairs[facing=east,half=top]`."""
    if len(text) > _MAX_TEXT_LENGTH:
        raise BadInputError(f"a block state is at most {_MAX_TEXT_LENGTH} characters long, not {len(text)}")
    if "{" in text:
        raise BadInputError(f"block state {text!r} has NBT data in {{...}}; leave it out")
    name, opened, rest = text.partition("[")
    inside, closed, after = rest.partition("]")
    if not name.strip():
        raise BadInputError(f"block state {text!r} names no block")
    if opened and not closed:
        raise BadInputError(f"block state {text!r} lacks its closing ]")
    if after.strip():
        raise BadInputError(f"block state {text!r} goes on after its closing ]")
    return name.strip(), _read_pairs(inside, text)


def _read_pairs(inside: str, text: str) -> dict[str, str]:
    pairs = inside.split(",")
    if not pairs[-1].strip():  # the game allows [] and a last comma
        pairs.pop()
    properties: dict[str, str] = {}
    for pair in pairs:
        match = re.fullmatch(r"""(["']?)(\w+)\1\s*=\s*(["']?)([\w.+-]+)\3""", pair.strip().lower())
        if not match:
            raise BadInputError(f"block state {text!r} has {pair.strip()!r} where property=value belongs")
        if match[2] in properties:
            raise BadInputError(f"block state {text!r} sets {match[2]} twice")
        properties[match[2]] = match[4]
    return properties
