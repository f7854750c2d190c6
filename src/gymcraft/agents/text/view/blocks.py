"""The nearest block of each kind that is worth knowing about."""

import math
from collections import defaultdict
from functools import cache

from gymcraft.agents.block_kinds import has_collision, is_built, tagged
from gymcraft.agents.block_memory import UNSEEN
from gymcraft.agents.body import Body, coordinates
from gymcraft.agents.planning.heuristics import FILLERS, LAVA
from gymcraft.rules import vanilla
from gymcraft.rules.ids import full, short
from gymcraft.type_info import OBS_NEARBY_BLOCKS
from gymcraft.util.geometry import Cell, above

_STATIONS = ("crafting_table", "furnace", "chest", "farmland", "wheat", "carrots", "potatoes", "beetroots")
_RESOURCES = ("obsidian", "short_grass", "fern", "sugar_cane", "pumpkin", "hay_block", "dirt_path")
_WOODS = ("oak", "birch", "spruce", "acacia", "jungle", "dark_oak")
_NEVER_LISTED = ("bedrock", "dirt", "andesite", "diorite", "granite", "tuff", "snow", UNSEEN)
_RIPE = " (ripe)"
_RESOURCE_RANGE, _OTHER_RANGE, _CLUSTER_RANGE = 16, 8, 4
_MAX_NOTABLE, _MAX_OTHERS = 6, 2


@cache
def notable_blocks() -> tuple[str, ...]:
    """Those that the agent looks out for as far as it can see."""
    kinds = [block.name for block in vanilla().blocks if block.name.endswith(("_ore", "_bed"))]
    trees = [f"{wood}_{part}" for wood in _WOODS for part in ("log", "sapling")]
    return *kinds, *map(full, (*_STATIONS, *_RESOURCES, *trees)), LAVA


def is_rubble(item: str) -> bool:
    """Whether an item is plain ground."""
    is_solid = item in vanilla().blocks and has_collision(item)
    return item in FILLERS or (is_solid and not is_built(item) and item not in _remembered_blocks())


def forget_hidden_leaves(body: Body) -> None:
    """Leaves decay once their tree is felled, so those in range count only while they are in sight."""
    if (scan := body.observation.get(OBS_NEARBY_BLOCKS)) and scan.blocks and not body.memory.in_arena:
        listed = {(view.x, view.y, view.z) for view in scan.blocks}
        head, reach = above(body.cell), scan.blocks[-1].distance
        for cell in body.memory.find(tagged("leaves")):
            if cell not in listed and math.dist(cell, head) < reach:
                body.memory.forget(cell)


def blocks_line(body: Body) -> str:
    """Plain ground of the kind that the agent stands on is left out, since the line `you` has it."""
    here = body.cell
    floor = short(body.memory.blocks.get(above(body.standing_cell, -1), ""))
    notable, others = list[tuple[float, str]](), list[tuple[float, str]]()
    for kind, cells in _known_blocks(body).items():
        distance, nearest = min((math.dist(cell, here), cell) for cell in cells)
        name = kind.removesuffix(_RIPE)
        text = f"{kind} at {coordinates(nearest)}"
        if name.endswith(("_ore", "_log")) or kind != name:
            count = sum(math.dist(cell, nearest) <= _CLUSTER_RANGE for cell in cells)
            text += f" x{count}" if count > 1 else ""
        if name in _STATIONS or name.endswith("_bed"):  # the way back is worth knowing from anywhere
            notable.append((min(distance, _RESOURCE_RANGE), text))
        elif full(name) in notable_blocks() or name == "water":
            if distance <= _RESOURCE_RANGE:
                notable.append((distance, text))
        elif distance <= _OTHER_RANGE and name not in (*_NEVER_LISTED, floor):
            others.append((distance, text))
    listed = sorted(notable)[:_MAX_NOTABLE] + sorted(others)[:_MAX_OTHERS]
    return "blocks: " + (", ".join(text for _, text in listed) or "none of note")


def _known_blocks(body: Body) -> dict[str, set[Cell]]:
    """Plain ground counts only while it is in sight, since the memory is full of it."""
    memory, remembered = body.memory, _remembered_blocks()
    cells = defaultdict[str, set[Cell]](set)
    for known in (memory.blocks, memory.plants):
        for cell, block in known.items():
            if block in remembered:
                cells[block + _RIPE if cell in memory.ripe else block].add(cell)
    for cell, fluid in memory.fluids.items():
        cells[fluid].add(cell)
    scan = body.observation.get(OBS_NEARBY_BLOCKS)
    for view in scan.blocks if scan else ():
        if block := memory.blocks.get(cell := (view.x, view.y, view.z), ""):
            cells[block].add(cell)
    return {short(kind): each for kind, each in cells.items()}


@cache
def _remembered_blocks() -> frozenset[str]:
    return frozenset((*notable_blocks(), *tagged("leaves")))
