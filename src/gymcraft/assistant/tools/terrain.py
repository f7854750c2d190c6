"""Tools that show the shape of a place."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from gymcraft.assistant import pictures
from gymcraft.assistant.job import Job
from gymcraft.assistant.tools.queries import cell_at, centre_of, check_guest_range, locate
from gymcraft.assistant.tools.tool import PositionArgument, tool
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.remote.blocks.kinds import is_built
from gymcraft.remote.blocks.probing import world_height
from gymcraft.remote.errors import TooManyBlocksError
from gymcraft.remote.world.geometry import format_position
from gymcraft.remote.world.height_map import HeightMap, height_above, height_map_of
from gymcraft.rules.ids import short
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.geometry import Cell, cell_of
from gymcraft.util.text import percent

MAX_PICTURE_SIDE = 96  # blocks

_GRID = 7  # heights in a row
_BELOW, _ABOVE = 32, 48  # how far the ground may lie beyond the heights that were sampled
_NETHER = "minecraft:the_nether"

_CentreArgument = Annotated[PositionArgument, Field(description="[x, y, z]; by default the player.")]


@tool(reads=True)
def get_height_map(
    job: Job,
    radius: Annotated[int, Field(ge=1, le=64)] = 16,
    position: _CentreArgument = [],  # noqa: B006
) -> str:
    """The ground's height and slope, water and treetops in a square. Use it before building or flattening."""
    dimension, centre = centre_of(job, position)
    if job.asker.is_guest:
        x, _, z = cell_of(locate(job, "")[1].position)
        check_guest_range(job, radius + max(abs(centre[0] - x), abs(centre[2] - z)))
    probe = job.game.probe(dimension)
    if not probe.is_loaded((centre[0], 64, centre[2])):
        raise _not_loaded(centre)
    steps = sorted({round(radius * (2 * at / (_GRID - 1) - 1)) for at in range(_GRID)})
    xs, zs = [centre[0] + each for each in steps], [centre[2] + each for each in steps]
    head = f"Ground around {format_position(centre)}, x {xs[0]} to {xs[-1]} and z {zs[0]} to {zs[-1]}"
    bottom, ceiling = world_height(probe, centre[0], centre[2])
    sampled = {(x, z): height_above(probe, x, z, bottom, "ocean_floor") - 1 for x in xs for z in zs}
    known = [int(each) for each in sampled.values() if not math.isnan(each)] or [centre[1]]
    low, high = min(known) - _BELOW, max(known) + _ABOVE
    if dimension == _NETHER:  # whose heightmaps have its roof
        low, high = centre[1] - _BELOW, centre[1] + 4
    box = BoundingBox((xs[0], max(low, bottom), zs[0]), (xs[-1], min(high, ceiling), zs[-1]))
    try:
        blocks = job.game.world.blocks(dimension, CellSet.of_boxes(box), "glance")
    except TooManyBlocksError:
        if dimension == _NETHER:
            raise
        summary = f"y {min(known)} to {max(known)} at these points, trees included; no others were read."
        return "\n".join(
            [f"{head}: {summary}", *_table(xs, zs, {at: _format_height(y) for at, y in sampled.items()})]
        )
    heights = height_map_of(blocks, box, has_roof=dimension == _NETHER)
    if not heights.surface:
        return f"{head}: there is none"
    cells = {}
    for x, z in sampled:
        column = x - xs[0], z - zs[0]
        cells[x, z] = _format_height(heights.ground[column]) + (
            "" if math.isnan(heights.fluid[column]) else "w"
        )
    built = [] if job.asker.is_guest else _buildings(blocks, int(np.nanmin(heights.ground)))
    return "\n".join([f"{head}: {_summary(heights)}", *built, *_table(xs, zs, cells)])


@tool(reads=True, for_guests=False, needs_vision=True)
def get_picture(
    job: Job,
    position: _CentreArgument = [],  # noqa: B006
    to: Annotated[PositionArgument, Field(description="Show the box from position to here.")] = [],  # noqa: B006
) -> str:
    """Draws the blocks of a place from two sides, for you and the player. Use it to check a build."""
    dimension, centre = centre_of(job, position)
    box = BoundingBox(centre, centre).inflated(16, down=6, up=20)
    if to:
        box = BoundingBox.around(centre, cell_at(to))
    if max(box.size) > MAX_PICTURE_SIDE:
        raise BadInputError(f"a picture shows at most {MAX_PICTURE_SIDE} blocks a side")
    blocks = job.game.world.blocks(dimension, CellSet.of_boxes(box), "change")
    if not blocks.cells:
        raise _not_loaded(centre)
    path = pictures.draw(job, blocks.to_volume(box))
    lines = [
        f"The blocks from {format_position(box.low)} to {format_position(box.high)}, seen from the southeast "
        "(left) and the northwest (right). The textures are not the game's, and mobs are left out."
    ]
    if missing := box.volume - len(blocks.cells):
        lines.append(f"Left out: {missing} cells that are not loaded, or outside the world.")
    if job.asker.way in ("terminal", "game"):
        lines.append(f"Saved as {path}")
    return "\n".join(lines)


def _not_loaded(cell: Cell) -> GymCraftError:
    return GymCraftError(f"{format_position(cell)} is not loaded; go there first, or use forceload")


def _summary(heights: HeightMap) -> str:
    ground, columns = heights.ground, heights.ground.size
    kinds = ", ".join(
        f"{percent(count / columns)} {short(name)}" for name, count in heights.surface.most_common(3)
    )
    parts = [
        f"the top solid block is at y {np.nanmin(ground):.0f} to {np.nanmax(ground):.0f}, "
        f"median {np.nanmedian(ground):.0f} ({kinds}).",
        f"Trees and all else end at y {np.nanmax(heights.top):.0f}.",
    ]
    if wet := np.count_nonzero(~np.isnan(heights.fluid)):
        level = np.nanmax(heights.fluid)
        share = percent(wet / columns)
        parts.append(f"{share} of the ground (w) is under water or lava, up to y {level:.0f}.")
    if unknown := np.count_nonzero(np.isnan(ground)):
        parts.append(f"{percent(unknown / columns)} is not loaded or has no ground (?).")
    return " ".join(parts)


def _buildings(blocks: BlockMap, lowest: int) -> list[str]:
    """What flattening could destroy."""
    area = blocks.cells.bounds()
    area = area._replace(low=(area.low[0], lowest, area.low[2]))
    if not (built := blocks.where(is_built, CellSet.of_boxes(area))):
        return []
    kinds = ", ".join(dict.fromkeys(short(state.name) for state, _ in blocks.states(built).most_common(3)))
    low, high = map(format_position, built.bounds())
    return [f"{len(built)} built blocks ({kinds}) lie between {low} and {high}."]


def _table(xs: list[int], zs: list[int], cells: dict[tuple[int, int], str]) -> list[str]:
    rows = [f"z={z}: {' '.join(cells[x, z] for x in xs)}" for z in zs]
    return [f"x: {' '.join(map(str, xs))}", *rows]


def _format_height(height: float) -> str:
    return "?" if math.isnan(height) else f"{height:.0f}"
