"""One block with its biome and contents, from a running game or from its save."""

from typing import Any, NamedTuple

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.kinds import name_in_version
from gymcraft.remote.folder.saved_world import SavedWorld
from gymcraft.remote.world.geometry import format_position
from gymcraft.remote.world.items import slots_of, stack_of
from gymcraft.remote.world.labels import component_text, nbt_at, quoted, short
from gymcraft.remote.world.probes import Probe
from gymcraft.util.errors import GymCraftError
from gymcraft.util.geometry import Cell

_CLOCKWISE = {"north": (1, 0), "east": (0, 1), "south": (-1, 0), "west": (0, -1)}  # as steps in x and z


class BlockInfo(NamedTuple):
    cell: Cell
    state: BlockState
    biome: str  # empty if it is not known
    data: dict[str, Any]


def saved_block(world: SavedWorld, cell: Cell) -> BlockInfo:
    chunk = world.chunk_at(cell)
    data = chunk.block_entities.get(cell, {})
    return BlockInfo(cell, chunk.block_at(cell), chunk.biome_at(cell) or "", data)


def live_block(probe: Probe, cell: Cell) -> BlockInfo:
    """Reads a block without a save. The files, however old, give only the first guess and the biome."""
    old = _on_disk(probe, cell)
    state = probe.block(cell, old.state) if old else probe.block(cell)
    return BlockInfo(cell, state, old.biome if old else "", probe.block_data(cell))


def live_biome(probe: Probe, cell: Cell) -> str:
    old = _on_disk(probe, cell)
    is_right = old and old.biome and probe.holds(f"if biome {format_position(cell)} {old.biome}")
    return old.biome if old and is_right else probe.biome(cell)


def other_half(block: BlockInfo) -> Cell | None:
    """The position of the other half of a double chest, or None."""
    properties, (x, y, z) = dict(block.state.properties), block.cell
    side = {"left": 1, "right": -1}.get(properties.get("type", ""))
    if not side or properties.get("facing") not in _CLOCKWISE:
        return None
    dx, dz = _CLOCKWISE[properties["facing"]]
    return x + side * dx, y, z + side * dz


def contents(data: dict[str, Any]) -> list[str]:
    """Describes a block entity's name, text and contents, one line each."""
    name = component_text(data.get("CustomName"))
    lines = [f"Named {quoted(name)}"] if name else []
    for side in ("front", "back"):
        rows = nbt_at(data, f"{side}_text", "messages")
        if isinstance(rows, list) and (written := [text for text in map(component_text, rows[:4]) if text]):
            lines.append(f"Text on the {side}: {' '.join(map(quoted, written))}")
    if mob := nbt_at(data, "SpawnData", "entity", "id"):
        lines.append(f"Spawns {short(mob)}")
    lines += [
        f"Holds {stack}" for key in ("RecordItem", "Book", "item") if (stack := stack_of(data.get(key)))
    ]
    if table := data.get("LootTable"):
        lines.append(f"Unopened; it will be filled from {short(table)}")
    elif "Items" in data:
        slots = slots_of(data["Items"])
        lines += ["Contents by slot:" if slots else "Empty", *(f"{at}: {each}" for at, each in slots.items())]
    return lines


def _on_disk(probe: Probe, cell: Cell) -> BlockInfo | None:
    if not probe.folder:
        return None
    dialect = probe.commands.dialect
    try:
        block = saved_block(SavedWorld(probe.folder, probe.dimension, dialect), cell)
    except GymCraftError:
        return None
    name = name_in_version(block.state.name, dialect.data_version)
    return block._replace(state=block.state._replace(name=name))
