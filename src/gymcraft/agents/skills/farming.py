"""Tilling, planting and harvesting."""

import math
from functools import partial
from heapq import nsmallest

from gymcraft.agents.block_kinds import tagged
from gymcraft.agents.body import Body, NotOfferedError, Skill, SkillError, coordinates
from gymcraft.agents.skills.digging import break_action
from gymcraft.agents.skills.gathering import mine_some
from gymcraft.agents.skills.menus import held_item
from gymcraft.agents.skills.travelling import approach, go_to_surface
from gymcraft.agents.skills.using import use_item
from gymcraft.agents.skills.walking import watch
from gymcraft.rules.ids import short
from gymcraft.util.geometry import Cell, above, beside

FARMLAND = "minecraft:farmland"
_SOILS = ("minecraft:grass_block", "minecraft:dirt")
_HOES = "#hoes"
_WATER_RANGE = 4  # along x and z, in which water keeps farmland moist
_MAX_FAILURES = 4
_SHORTLIST = 150
_DRY, _ALONE = 12, 4  # what a worse plot costs, in blocks of walking


def till(body: Body, cell: Cell | None = None) -> Skill[Cell]:
    """Turns grass or dirt into farmland, by default a block nearby, and by water if there is any."""
    yield from held_item(body, _HOES)
    if cell is None:
        cell = yield from _choose_soil(body, _SOILS)
    yield from _clear_above(body, cell)
    yield from use_item(body, _HOES, cell)
    return cell


def plant(body: Body, item: str, count: int = 1, cell: Cell | None = None) -> Skill[list[Cell]]:
    """Plants seeds or saplings on the soil at `cell`, or nearby. For seeds it tills the soil first.

    Returns the cells of the plants.
    """
    if cell is not None:
        return [(yield from _plant_on(body, (yield from _held_seed(body, item)), cell))]
    planted: list[Cell] = []
    failures = 0
    while len(planted) < count:
        seed = yield from _held_seed(body, item)
        soils: tuple[str, ...] = _SOILS
        if _is_crop(body, seed):
            has_hoe = any(body.inventory.counts[hoe] for hoe in body.recipes.members(_HOES))
            soils = (FARMLAND, *_SOILS) if has_hoe else (FARMLAND,)
        soil = yield from _choose_soil(body, soils)
        try:
            planted.append((yield from _plant_on(body, seed, soil)))
        except NotOfferedError:
            raise
        except SkillError:
            body.memory.blacklist(soil)
            if (failures := failures + 1) == _MAX_FAILURES:
                raise
    return planted


def harvest(body: Body, crop: str = "#crops") -> Skill[int]:
    """Breaks every ripe crop of a kind that the agent knows of, and collects the drops. Returns how many."""
    if not (crops := [block for block in body.recipes.block_members(crop) if block in tagged("crops")]):
        raise SkillError(f"{short(crop)} is not a crop")
    yield from watch(body, crops)
    memory, done = body.memory, 0
    while ripe := sorted(memory.ripe.intersection(memory.find(crops))):
        ripe.sort(key=partial(math.dist, body.cell))
        done += yield from mine_some(body, ripe, len(ripe))
    if not done:
        raise SkillError(f"no ripe {short(crop)} has been seen")
    return done


def _held_seed(body: Body, item: str) -> Skill[str]:
    seed = yield from held_item(body, item)
    if not _is_crop(body, seed) and seed not in tagged("saplings"):
        raise SkillError(f"{short(seed)} cannot be planted")
    return seed


def _is_crop(body: Body, seed: str) -> bool:
    return any(body.rules.blocks[crop].item == body.rules.items[seed].id for crop in tagged("crops"))


def _plant_on(body: Body, seed: str, soil: Cell) -> Skill[Cell]:
    yield from watch(body, tagged("crops", "saplings"))
    if _is_crop(body, seed) and body.memory.blocks.get(soil) != FARMLAND:
        yield from till(body, soil)
    else:
        yield from _clear_above(body, soil)
    yield from use_item(body, seed, soil)
    return above(soil)


def _clear_above(body: Body, soil: Cell) -> Skill[None]:
    """Breaks the grass, flower or snow that may be on the soil, which scans do not show."""
    yield from approach(body, soil, 2.0)
    cover = body.memory.block_at(above(soil))
    if above(soil) in body.memory.blocks or cover in tagged("crops", "saplings"):
        raise SkillError(f"the block at {coordinates(soil)} is covered by {short(cover or '')}")
    if body.memory.blocks.get(soil) not in (FARMLAND, *tagged("dirt")):
        raise SkillError(f"the block at {coordinates(soil)} is not soil")
    yield from body.attempt(break_action(above(soil)), seconds=2)


def _choose_soil(body: Body, soils: tuple[str, ...]) -> Skill[Cell]:
    """Free soil under the sky. Crops grow faster near water and other farmland."""
    if not body.memory.in_arena:
        yield from go_to_surface(body)
    memory, here = body.memory, body.cell
    free = [cell for cell in sorted(memory.find(soils)) if _is_free(body, cell)]
    if not (near := nsmallest(_SHORTLIST, free, key=partial(math.dist, here))):
        raise SkillError(
            "missing 1 wooden_hoe, or free farmland" if soils == (FARMLAND,) else "no free soil has been seen"
        )
    water = memory.water_cells()

    def cost(cell: Cell) -> float:
        x, y, z = cell
        is_moist = any(
            0 <= wy - y <= 1 and max(abs(wx - x), abs(wz - z)) <= _WATER_RANGE for wx, wy, wz in water
        )
        is_in_field = any(memory.blocks.get(each) == FARMLAND for each in (cell, *beside(cell)))
        is_grassy = memory.blocks[cell] != "minecraft:dirt"  # bare dirt is usually in a cave or a pit
        return math.dist(cell, here) + _DRY * (not is_moist) + _ALONE * (2 - is_in_field - is_grassy)

    return min(near, key=cost)


def _is_free(body: Body, soil: Cell) -> bool:
    memory = body.memory
    is_planted = memory.plants.get(above(soil)) in tagged("crops", "saplings")
    is_roofed = any(above(soil, by) in memory.blocks for by in range(1, 3 if memory.in_arena else 8))
    return not (is_planted or is_roofed or memory.is_wet(above(soil)))
