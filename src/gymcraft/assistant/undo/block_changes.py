"""Separates an edit's own changes to blocks from those of players, and from those that the world makes.

Natural changes, such as growth, are no player's work, and do not block undo.
"""

import re
from collections import Counter
from typing import Any

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap, comparable
from gymcraft.remote.blocks.cells import DOWN, SIDES, UP, CellSet
from gymcraft.remote.blocks.kinds import decays, is_farmland, is_flowing, is_gap, is_lava, is_water
from gymcraft.rules.ids import short
from gymcraft.util.types import Compound

# What growth, weather, neighbours, redstone and passing villagers change.
_CHANGING_PROPERTIES = """
age attached berries bottom distance down east enabled hatch honey_level in_wall leaves level lit
moisture north occupied open power powered sculk_sensor_phase shape snowy south stage thickness tilt
triggered up waterlogged west
"""
_CHANGING_KEYS = """
Bees BurnTime CookTime CookTimeTotal CookingTimes Delay FlowerPos LastExecution LastOutput Levels
LootTableSeed OutputSignal RecipesUsed SpawnData SpawnPotentials SuccessCount TransferCooldown bees
cooking_time_spent cooking_total_time flower_pos keepPacked last_vibration_frequency listener
lit_time_remaining lit_total_time ticks_since_song_started
"""
_PROPERTIES, _KEYS = frozenset(_CHANGING_PROPERTIES.split()), frozenset(_CHANGING_KEYS.split())
_SOILS = ("dirt", "grass_block", "mycelium", "farmland")
_STRUCTURE_GAP = 3  # blocks; a ruin's chest can stand this far from the rest of it
_AGEING = re.compile(
    r"^(?:exposed_|weathered_|oxidized_|dead_|attached_)|(?:_powder|_plant|(?<=copper)_block)$"
)
_FURNACES = ("minecraft:furnace", "minecraft:blast_furnace", "minecraft:smoker")
_INPUT, _OUTPUT = 0, 2  # a furnace's slots
_HARDENED = ("minecraft:stone", "minecraft:cobblestone", "minecraft:obsidian", "minecraft:basalt")


def inferred_changes(before: BlockMap, after: BlockMap, among: CellSet, commands: list[str]) -> CellSet:
    """The changed cells, where it is not known which the commands wrote, as with `place`.

    Players keep playing meanwhile. So a change of data alone does not count, nor does a container that
    appeared far from the other changes, unless it has a loot table or a command names that block. Nor does a
    crop that grew.
    """
    differences = before.differences(after, among)
    changed = before.other_states(after, differences)
    lone = changed - changed.moved(UP, DOWN, *SIDES)
    outside = lone - (changed - lone).near(_STRUCTURE_GAP) if lone else lone
    containers = CellSet.of(cell for cell in after.with_data(outside) if "LootTable" not in after.data[cell])
    doubtful = containers | (differences - changed)
    named = CellSet.of(
        cell for cell in doubtful if any(short((after[cell] or UNKNOWN).name) in each for each in commands)
    )
    return (changed - doubtful - natural_changes(before, after, same_blocks(before, after, lone))) | named


def same_blocks(first: BlockMap, second: BlockMap, among: CellSet) -> CellSet:
    """Where both have the same block, in whatever state."""
    same = among & first.cells & second.cells
    for state, cells in first.by_state(first.other_states(second, among)):
        same -= second.where(lambda other, name=state.name: other.name != name, cells)  # type: ignore[misc]
    return same


def reshaped_neighbours(before: BlockMap, after: BlockMap, changed: CellSet) -> CellSet:
    """Fences, panes, stairs and the like that followed the changed blocks."""
    beside = before.other_states(after, changed.moved(UP, DOWN, *SIDES) - changed)
    return same_blocks(before, after, beside) - before.with_data(beside)


def natural_changes(was: BlockMap, now: BlockMap, among: CellSet) -> CellSet:
    """The cells that can have gone from `was` to `now` without a player."""
    found = CellSet()
    for state, cells in was.by_state(among):
        found |= now.where(lambda new, old=state: _can_become(old, new), cells)  # type: ignore[misc]
    with_data = was.with_data(found) | now.with_data(found)
    return found - CellSet.of(
        cell
        for cell in with_data
        if not _has_same_contents(was[cell] or UNKNOWN, was.data.get(cell, {}), now.data.get(cell, {}))
    )


def hardened_fluids(was: BlockMap, now: BlockMap, among: CellSet) -> CellSet:
    """Water and lava that became stone, cobblestone or obsidian, if both fluids were seen."""
    known = now.cells
    if not all(was.where(test, known) or now.where(test, known) for test in (is_water, is_lava)):
        return CellSet()
    water, lava = was.where(is_water, among), was.where(is_lava, among)
    flowing = was.where(is_flowing, lava)
    return (
        now.where(lambda state: state.name == "minecraft:stone", water)
        | now.where(lambda state: state.name == "minecraft:obsidian", lava - flowing)
        | now.where(is_hardened, flowing)
    )


def is_hardened(state: BlockState) -> bool:
    return state.name in _HARDENED


def stable_data(data: Compound) -> Any:
    """Block entity data without timers and the like, in a comparable form."""
    return comparable({key: value for key, value in data.items() if key not in _KEYS})


def _can_become(was: BlockState, now: BlockState) -> bool:
    if is_gap(now) and (is_gap(was) or decays(was)):
        return True
    if is_farmland(now) and not is_farmland(was):
        return False
    properties = dict(now.properties)
    changed = {key for key, value in was.properties if properties.get(key, value) != value}
    return _block_family(was) == _block_family(now) and changed <= _PROPERTIES


def _block_family(state: BlockState) -> str:
    name = state.name.removeprefix("minecraft:")
    if name in _SOILS:
        return "dirt"
    return "water" if name == "ice" else _AGEING.sub("", name)


def _has_same_contents(state: BlockState, was: Compound, now: Compound) -> bool:
    old, new = stable_data(was), stable_data(now)
    if "LootTable" in old and not new.get("Items"):  # it has been looted, and holds no player's items
        return True
    if state.name in _FURNACES and old.get("Items"):
        return _has_only_smelted(old.pop("Items"), new.pop("Items", [])) and old == new
    return bool(old == new)


def _has_only_smelted(had: list[Compound], has: list[Compound]) -> bool:
    """Whether input and fuel have not grown, and the output grew by no more than the input shrank."""
    old, new = (
        Counter({(each.get("Slot"), each.get("id")): each.get("count", 1) for each in items})
        for items in (had, has)
    )
    used = sum(count for (slot, _), count in (old - new).items() if slot == _INPUT)
    return all(slot == _OUTPUT and count <= used for (slot, _), count in (new - old).items())
