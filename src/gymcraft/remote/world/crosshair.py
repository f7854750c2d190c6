"""Finds what a player's crosshair points at, without making the server save."""

import contextlib
from typing import NamedTuple

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote import sandbox_facts
from gymcraft.remote.blocks.kinds import is_air, is_thin, is_water, vanilla_block
from gymcraft.remote.interfaces import WorldReader
from gymcraft.remote.world.blocks import BlockInfo, live_block
from gymcraft.remote.world.entities import MAY_BE_PLAYER, EntityInfo, EntitySearch, inspect_entity
from gymcraft.remote.world.geometry import LookRay, RayEntry, format_position
from gymcraft.remote.world.outlines import outline_of
from gymcraft.remote.world.probes import OutOfProbesError, Probe
from gymcraft.rules import vanilla
from gymcraft.rules.ids import short
from gymcraft.rules.model import ShapeBox
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell, Point

_CUBE: ShapeBox = (0, 0, 0, 1, 1, 1)
_USUAL, _LARGE, _HUGE = (0.6, 1.8), (1.5, 3.0), (4.2, 4.2)  # the width and height of entities
_MAX_ENTITIES = 8  # that are inspected


class BlockHit(NamedTuple):
    block: BlockInfo
    entry: RayEntry


class CrosshairResult(NamedTuple):
    unsure: BlockHit | None  # the first thin block on the way whose outline is unknown
    hit: BlockHit | None
    water: Cell | None  # where the ray enters water
    reach: float  # how far it was followed


def raycast_blocks(probe: Probe, ray: LookRay, reach: float) -> CrosshairResult:
    is_sandbox = bool(probe.folder and sandbox_facts.is_sandbox(probe.folder.world))
    path = list(ray.cells(reach))
    medium, unsure, water = "minecraft:air", None, None
    with contextlib.suppress(OutOfProbesError):
        while path:
            tests = [f"if block {format_position(cell)} {short(medium)}" for cell, _ in path]
            if (at := probe.first_failure(tests)) is None:
                return CrosshairResult(unsure, None, water, reach)
            path = path[at:]
            cell, entry = path[0]
            if not probe.is_loaded(cell):
                may_be_above_world = ray.direction[1] < 0 and cell[1] > 0
                if not (may_be_above_world and probe.holds(f"if loaded {format_position(cell)}")):
                    break
                path = [step for step in path if step[0][1] < cell[1]]
                continue
            state = BlockState(probe.name(cell, "minecraft:air"))
            if is_air(state) or is_water(state) or state.name == "minecraft:light":
                medium, water = state.name, water or (cell if is_water(state) else None)
            else:
                block = live_block(probe, cell)
                if not (boxes := _outline(block, is_sandbox=is_sandbox)):
                    unsure = unsure or BlockHit(block, entry)
                elif hit := _first_hit(ray, cell, boxes, entry):
                    return CrosshairResult(unsure, BlockHit(block, hit), water, hit.distance)
            path = path[1:]
    return CrosshairResult(unsure, None, water, path[0][1].distance if path else reach)


def raycast_entities(
    world: WorldReader, probe: Probe, ray: LookRay, reach: float, own: str, sees_players: bool
) -> tuple[EntityInfo, float] | None:
    """The nearest entity that the ray hits within reach, and its distance. `own` is the viewer's UUID."""
    points = EntitySearch(probe, ray.at(reach / 2), reach / 2 + _HUGE[1] + 1).positions()
    # Sizes are not known until types are, so those that would be hit at a usual size come first.
    ranked = [
        point
        for size in (_USUAL, _LARGE, _HUGE)
        for far, point in sorted((_distance_to_hit(ray, each, *size), each) for each in points)
        if far <= reach
    ]
    best, seen = None, {own}
    with contextlib.suppress(OutOfProbesError):
        for point in list(dict.fromkeys(ranked))[:_MAX_ENTITIES]:
            if _distance_to_hit(ray, point, *_HUGE) > reach:
                continue
            # It may have moved, or share its position with another.
            for listed in EntitySearch(probe, point, 1.5).entities(most=2):
                if listed.uuid in seen or (listed.kind in MAY_BE_PLAYER and not sees_players):
                    continue
                seen.add(listed.uuid)
                entity = inspect_entity(world, listed)
                if entity and (far := _distance_to_hit(ray, entity.position, *_size(entity))) < reach:
                    best, reach = (entity, far), far
    return best


def _first_hit(ray: LookRay, cell: Cell, boxes: list[ShapeBox], entry: RayEntry) -> RayEntry | None:
    """None if the ray passes by the boxes."""
    if boxes == [_CUBE]:
        return entry
    return min(filter(None, (ray.intersect(cell, box) for box in boxes)), default=None)


def _outline(block: BlockInfo, *, is_sandbox: bool) -> list[ShapeBox]:
    """Empty if it is not known."""
    if not is_thin(block.state):
        return _boxes(block.state)
    box = sandbox_facts.PLANT_OUTLINE if is_sandbox else outline_of(block.state, block.cell)
    return [box] if box else []


def _boxes(state: BlockState) -> list[ShapeBox]:
    """The block's collision boxes within its cell, or the whole cell if none are known."""
    rules = vanilla()
    if state.name == "minecraft:snow":  # a body sinks one layer into it
        return [(0, 0, 0, 1, int(dict(state.properties).get("layers", 1)) / 8, 1)]
    if not (block := vanilla_block(state.name)):
        return [_CUBE]
    try:
        number = rules.state_of(block.name, dict(state.properties))
    except BadInputError:
        return [_CUBE]
    shape = rules.shapes[block.shapes[(number - block.first_state) % len(block.shapes)]]
    return [(x, y, z, far_x, min(top, 1), far_z) for x, y, z, far_x, top, far_z in shape] or [_CUBE]


def _size(entity: EntityInfo) -> tuple[float, float]:
    kind = vanilla().entities.get(entity.kind)
    width, height = (kind.width, kind.height) if kind else _USUAL
    return (width / 2, height / 2) if entity.is_baby else (width, height)


def _distance_to_hit(ray: LookRay, feet: Point, width: float, height: float) -> float:
    hit = ray.intersect(feet, (-width / 2, 0, -width / 2, width / 2, height, width / 2))
    return hit.distance if hit and width else float("inf")
