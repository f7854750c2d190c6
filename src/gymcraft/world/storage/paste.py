"""Pasting blocks from a save or a structure file into a level."""

import warnings
from collections.abc import Callable
from itertools import compress

import numpy as np

from gymcraft.formats.block_volume import VOID, BlockState, BlockVolume
from gymcraft.jit.structs import as_array
from gymcraft.rules import Rules, vanilla
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.blocks.rotation import NO_TRANSFORM, Transform
from gymcraft.world.blocks.ticking_sections import mark_ticking_in
from gymcraft.world.state.journal import note_blocks
from gymcraft.world.state.level import Level
from gymcraft.world.state.terrain_info import BIOME_CELL, BIOME_ROW, BIOMES
from gymcraft.world.storage.block_entities import cells_in, current_name, fill_containers, remove_containers
from gymcraft.world.tables.blocks import MODDED_NOTE, with_modded


def warn_user(text: str) -> None:
    warnings.warn_explicit(text, UserWarning, "gymcraft", 0)  # the cause is a file, not a line of code


def paste(
    level: Level,
    volume: BlockVolume,
    at: Cell,
    turn: Transform = NO_TRANSFORM,
    warn: Callable[[str], None] = warn_user,
) -> int:
    """Puts the volume's lowest corner at `at`, transformed about that cell. Returns the blocks written.

    Blocks outside the level are skipped, and neighbours are not updated. One warning lists all that
    could not be loaded.
    """
    corner = (
        np.add(at, np.minimum(0, turn.of_cell((volume.size[0] - 1, 0, volume.size[2] - 1)))) - level.corner
    )
    cells = turn.of_array(volume.cells)
    low, high = np.clip(corner, 0, level.size), np.clip(corner + cells.shape, 0, level.size)
    if (low >= high).any():
        return 0
    cells = cells[tuple(map(slice, low - corner, high - corner))]
    written = cells != VOID
    present = np.flatnonzero(np.bincount(cells[written])).tolist()
    unknown = _add_unknown_blocks(level, [volume.palette[index].name for index in present])
    states = np.zeros(len(volume.palette) + 1, np.uint16)
    states[present] = [turn.of_state(level.rules, _state_of(level.rules, volume.palette[p])) for p in present]
    np.copyto(level.blocks[tuple(map(slice, low, high))], states[cells], where=written)
    level.header.block_changes += 1
    if level.world.has_journal:
        note_blocks(level.world, *(low + level.corner).tolist(), *(high - low).tolist())
    x, y, z = (low + level.corner).tolist()
    if any(level.tables.states[state].ticks_randomly for state in states.tolist()):
        mark_ticking_in(level.world, x, y, z, *(high - low).tolist())
    remove_containers(level, (x, y, z), written)
    moved = np.array([turn.of_cell(cell) for cell in volume.block_entities], np.int64).reshape(-1, 3) + at
    entities = zip(map(tuple, moved.tolist()), volume.block_entities.values(), strict=True)
    lost = fill_containers(level, dict(compress(entities, cells_in(moved, (x, y, z), written))))
    if losses := _describe_losses(unknown, lost):
        warn(losses)
    return int(written.sum())


def paste_biomes(level: Level, names: Array) -> None:
    """`names` has an entry for each column of the level. An unknown biome is plains."""
    numbers = {f"minecraft:{name}": number for number, name in enumerate(BIOMES)}
    squares = names[::BIOME_CELL, ::BIOME_CELL][:BIOME_ROW, :BIOME_ROW]
    target = as_array(level.header.land.biomes).reshape(BIOME_ROW, BIOME_ROW)
    target[: squares.shape[0], : squares.shape[1]] = [[numbers.get(n, 0) for n in row] for row in squares]


def _add_unknown_blocks(level: Level, names: list[str]) -> list[str]:
    """Adds a modded block to the level for each unknown id, and returns those ids."""
    new = sorted({name for name in names if current_name(name) not in level.rules.blocks})
    if new:
        listed = [*level.side.notes.get(MODDED_NOTE, ()), *new]
        with_modded(vanilla(), tuple(listed))  # refuses too many, before anything has changed
        level.side.notes[MODDED_NOTE] = listed
        level.set_rules(level.rules, level.tables)
    return new


def _state_of(rules: Rules, state: BlockState) -> int:
    """As in the game, a property or a value that the block does not have is left at its default."""
    block = rules.blocks[current_name(state.name)]
    choices = dict(block.properties)
    return rules.state_of(block.name, {k: v for k, v in state.properties if v in choices.get(k, ())})


def _describe_losses(blocks: list[str], items: list[str]) -> str:
    parts = [f"unknown blocks count as plain solid ones ({_first_few(blocks)})"] if blocks else []
    parts += [f"unknown items are left out ({_first_few(items)})"] if items else []
    return "; ".join(parts)


def _first_few(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
