"""The arguments that name a block, or test one."""

from typing import Any, NamedTuple

import numpy as np

from gymcraft.commands import unsimulated
from gymcraft.commands.data.block_data import block_data
from gymcraft.commands.data.nbt_values import matches
from gymcraft.commands.parser.tree import ArgumentReader, argument_type
from gymcraft.rules import Rules
from gymcraft.rules.model import Block
from gymcraft.util.geometry import Cell
from gymcraft.world.state.level import Level

CellMask = np.ndarray[Any, np.dtype[np.bool_]]


class BlockInput(NamedTuple):
    state: int
    nbt: dict[str, Any] | None


class BlockTest(NamedTuple):
    blocks: frozenset[int]
    properties: dict[str, str]
    nbt: dict[str, Any] | None

    def holds(self, level: Level, cell: Cell) -> bool:
        return self._fits(level.rules, level.state_at(cell)) and (
            self.nbt is None or matches(self.nbt, block_data(level, cell))
        )

    def mask(self, level: Level, corner: Cell, states: np.ndarray[Any, Any]) -> CellMask:
        """Which cells match in the box of `states` that starts at `corner`."""
        fitting = [state for state in np.unique(states).tolist() if self._fits(level.rules, state)]
        mask = np.isin(states, fitting)
        if self.nbt is not None:
            for x, y, z in np.argwhere(mask).tolist():
                mask[x, y, z] = self.holds(level, (corner[0] + x, corner[1] + y, corner[2] + z))
        return mask

    def _fits(self, rules: Rules, state: int) -> bool:
        is_listed = rules.block_of(state).id in self.blocks
        return is_listed and (
            not self.properties or self.properties.items() <= rules.properties_of(state).items()
        )


@argument_type("block")
def _read_block(reader: ArgumentReader) -> BlockInput:
    if reader.peek() == "#":
        raise reader.error("argument.block.tag.disallowed")
    block = _read_id(reader)
    state = reader.rules.state_of(block.name, _read_properties(reader, block.name, block))
    unsimulated.check_block(reader.console, block.name)
    return BlockInput(state, reader.optional_compound())


@argument_type("block_test")
def _read_test(reader: ArgumentReader) -> BlockTest:
    start, block = reader.at, None
    if reader.take("#"):
        if (name := reader.id()) not in reader.rules.blocks.tags:
            raise reader.error("arguments.block.tag.unknown", name, at=start)
        blocks = reader.rules.block_tag(name)
    else:
        block = _read_id(reader)
        name, blocks = block.name, frozenset([block.id])
    properties = _read_properties(reader, name, block)
    return BlockTest(blocks, properties, reader.optional_compound())


def _read_id(reader: ArgumentReader) -> Block:
    start, name = reader.at, reader.id()
    if (block := reader.rules.blocks.get(name)) is None:
        raise reader.error("argument.block.id.invalid", name, at=start)
    return block


def _read_properties(reader: ArgumentReader, name: str, block: Block | None) -> dict[str, str]:
    """For a tag, any property may be named."""
    chosen: dict[str, str] = {}
    if not reader.take("["):
        return chosen
    known = dict(block.properties) if block else None
    reader.skip_spaces()
    while reader.peek() not in ("]", ""):
        start, key = reader.at, reader.string()
        if known is not None and key not in known:
            raise reader.error("argument.block.property.unknown", name, key, at=start)
        if key in chosen:
            raise reader.error("argument.block.property.duplicate", key, name, at=start)
        if not reader.match(r"\s*=\s*"):
            raise reader.error("argument.block.property.novalue", name, key)
        start, chosen[key] = reader.at, reader.string()
        if known is not None and chosen[key] not in known[key]:
            raise reader.error("argument.block.property.invalid", name, chosen[key], key, at=start)
        reader.skip_spaces()
        if not reader.match(r",\s*"):
            break
    if not reader.take("]"):
        raise reader.error("argument.block.property.unclosed")
    return chosen
