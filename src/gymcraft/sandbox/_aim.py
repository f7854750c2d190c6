"""What is under a player's crosshair on the page, where every block is aimed at as it is drawn.

The kernel in `world/player/mouse.py` knows only collision shapes, which a torch or a sign does not have.
"""

import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np

from gymcraft.jit.structs import as_array
from gymcraft.sandbox._placement import view_vector
from gymcraft.util.geometry import Cell, Point
from gymcraft.world.entities.combat import PLAYER_REACH
from gymcraft.world.entities.lifecycle import BLOCK_REACH
from gymcraft.world.player.mouse import CrosshairTarget
from gymcraft.world.render import appearance, vanilla_assets
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level
from gymcraft.world.tables.schema import AIR, DOWN, EAST, EMPTY, NO_DIRECTION, NORTH, SOUTH, UP, WEST

Box = tuple[Point, Point]  # its lowest and its highest corner

_FACES = ((WEST, EAST), (DOWN, UP), (NORTH, SOUTH))  # by axis
_MISS = math.inf, NO_DIRECTION


def aim_of(level: Level, player: s.Entity) -> CrosshairTarget:
    eyes, ray = (player.x, player.y + player.eye_height, player.z), view_vector(player)
    aim, distance = CrosshairTarget(mob=s.NONE, state=AIR), math.inf
    for cell in _cells_along(eyes, ray):
        distance, side = min((_hit(eyes, ray, box) for box in _boxes_at(level, cell)), default=_MISS)
        if distance < math.inf:
            if math.dist(eyes, [value + 0.5 for value in cell]) <= BLOCK_REACH:  # as digging checks it
                aim.state, (aim.x, aim.y, aim.z), aim.side = level.state_at(cell), cell, side
            break
    for row, box in _bodies_near(level, player):
        if (to_body := _hit(eyes, ray, box)[0]) < distance and to_body <= PLAYER_REACH:
            aim.mob, aim.state, distance = row, AIR, to_body
    aim.distance = distance / BLOCK_REACH
    return aim


def outline_of(level: Level, cell: Cell) -> Box:
    return _around(_boxes_at(level, cell))


def _cells_along(eyes: Point, ray: Point) -> Iterator[Cell]:
    """Those that the ray passes within reach, the nearest first."""
    crossings = {0.0, BLOCK_REACH}
    for start, step in zip(eyes, ray, strict=True):
        low, high = sorted((start, start + step * BLOCK_REACH))
        crossings |= {(plane - start) / step for plane in range(math.floor(low) + 1, math.ceil(high))}
    for enters, leaves in itertools.pairwise(sorted(crossings)):
        x, y, z = (math.floor(at + step * (enters + leaves) / 2) for at, step in zip(eyes, ray, strict=True))
        yield x, y, z


def _hit(eyes: Point, ray: Point, box: Box) -> tuple[float, int]:
    """How far along the ray the box begins, and with which face."""
    enters, leaves, side = -math.inf, math.inf, NO_DIRECTION
    for start, step, low, high, faces in zip(eyes, ray, *box, _FACES, strict=True):
        if step == 0:
            if not low <= start <= high:
                return _MISS
            continue
        near, far = sorted(((low - start) / step, (high - start) / step))
        if near > enters:
            enters, side = near, faces[step < 0]
        leaves = min(leaves, far)
    return (max(enters, 0.0), side) if leaves > 0 and enters <= leaves + 1e-9 else _MISS


def _boxes_at(level: Level, cell: Cell) -> list[Box]:
    state, tables = level.state_at(cell), level.tables
    if state == AIR or tables.flags[state] & EMPTY:
        return []
    shape = tables.shapes[tables.states[state].shape]
    solid = [(box.low, box.high) for box in tables.boxes[shape.start : shape.stop]]
    placed = np.clip(solid, 0, 1) + cell if solid else np.add([_drawn_box(state)], cell)
    return [(tuple(low), tuple(high)) for low, high in placed.tolist()]


@functools.cache
def _drawn_box(state: int) -> Box:
    """Of a block that has no collision shape."""
    assets = vanilla_assets()
    model = assets.blocks[assets.contents[state] >> appearance.MODEL_SHIFT]
    if model.form == appearance.BOXES:
        boxes = assets.boxes[model.boxes.start : model.boxes.stop]
        return _around([(tuple(box.low), tuple(box.high)) for box in boxes])  # type: ignore[misc]
    if model.form == appearance.CROSS:
        size = appearance.TEXELS
        texels = as_array(assets.textures[model.textures[NO_DIRECTION]].texels)[: size * size]
        rows, columns = np.nonzero(texels.reshape(size, size) >> 24 != appearance.HOLE)
        margin = max(0.125, min(columns.min(), size - 1 - columns.max()) / size)
        return (margin, 1 - (rows.max() + 1) / size, margin), (1 - margin, 1 - rows.min() / size, 1 - margin)
    return (0, 0, 0), (1, 1, 1)


def _around(boxes: list[Box]) -> Box:
    corners = np.reshape(boxes, (-1, 3))
    return tuple(corners.min(axis=0).tolist()), tuple(corners.max(axis=0).tolist())


def _bodies_near(level: Level, player: s.Entity) -> Iterator[tuple[int, Box]]:
    """The rows of the living mobs and players that may be in reach, and their bounding boxes."""
    rows = level.entity_rows()
    is_near = np.maximum(abs(rows["x"] - player.x), abs(rows["z"] - player.z)) < PLAYER_REACH + rows["width"]
    for row in np.flatnonzero(is_near & (rows["id"] != 0) & (rows["health"] > 0)).tolist():
        body = level.entities[row]
        is_spectator = body.player and level.player_of(body).mode == s.SPECTATOR
        if body.living and body.id != player.id and not is_spectator:
            x, y, z, half = body.x, body.y, body.z, body.width / 2
            yield row, ((x - half, y, z - half), (x + half, y + body.height, z + half))
