"""The clauses of `execute` that need the world. Those that only move the source are in `formats`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gymcraft.commands.arguments.coordinates import is_loaded
from gymcraft.commands.arguments.nbt_paths import NbtPath
from gymcraft.commands.data.accessors import TARGET, DataAccessor
from gymcraft.commands.data.entity_data import create
from gymcraft.commands.data.nbt_values import number_as
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import DISPATCHER, modifier, unsupported
from gymcraft.commands.vanilla.scoreboard import Objective, ScoreHolder
from gymcraft.formats.commands.execute import register_clauses
from gymcraft.jit.structs import as_array
from gymcraft.rules.model import EntityType
from gymcraft.util.geometry import Point, cell_of
from gymcraft.world.state.records import Entity
from gymcraft.world.tables import schema

_NUMBERS = "byte|short|int|long|float|double"
_HEIGHTMAPS = "world_surface,motion_blocking,motion_blocking_no_leaves,ocean_floor"

register_clauses(DISPATCHER)
unsupported(
    "execute on controller|leasher|origin|owner|passengers|vehicle", "execute store result|success bossbar"
)


def position_of(entity: Entity, anchor: str = "feet") -> Point:
    return entity.x, entity.y + (entity.eye_height if anchor == "eyes" else 0.0), entity.z


@modifier(f"execute positioned over <heightmap:choice:argument.enum.invalid:{_HEIGHTMAPS}>")
def positioned_over(source: CommandSourceStack, heightmap: str) -> list[CommandSourceStack]:
    level, (x, _, z) = source.level, cell_of(source.position)
    if not is_loaded(level, (x, 0, z)):
        raise CommandError("argument.pos.unloaded")
    column = level.blocks[x - level.corner[0], :, z - level.corner[2]]
    wanted = schema.SOLID if heightmap == "ocean_floor" else schema.SOLID | schema.WATER | schema.LAVA
    if heightmap == "world_surface":
        counts = column != schema.AIR
    else:
        counts = as_array(level.tables.flags)[column] & wanted != 0
    if heightmap.endswith("no_leaves"):
        leaves = list(level.rules.block_tag("leaves"))
        counts &= ~np.isin(as_array(level.tables.states)["block"][column], leaves)
    top = level.corner[1] + int(np.flatnonzero(counts).max(initial=-1)) + 1
    return [replace(source, position=(source.position[0], float(top), source.position[2]))]


@modifier("execute on relation=attacker|target", forks=True)
def on(source: CommandSourceStack, relation: str) -> list[CommandSourceStack]:
    other = source.console.find(getattr(entity.mind, relation)) if (entity := source.entity) else None
    return [source.with_entity(other)] if other else []


@modifier("execute summon <entity=kind:entity_type>")
def summon(source: CommandSourceStack, kind: EntityType) -> list[CommandSourceStack]:
    return [source.with_entity(create(source.console, kind, source.position))]


@modifier("execute store what=result|success score <targets:scorers> <objective:objective>")
def store_score(
    source: CommandSourceStack, what: str, targets: list[ScoreHolder], objective: Objective
) -> list[CommandSourceStack]:
    return _storing(source, what, lambda value: objective.scores.update({key: value for key, _ in targets}))


@modifier(f"execute store what=result|success {TARGET} <path:path> kind={_NUMBERS} <scale:double>")
def store_data(
    source: CommandSourceStack, what: str, target: DataAccessor, path: NbtPath, kind: str, scale: float
) -> list[CommandSourceStack]:
    def store(value: int) -> None:
        data = path.copy_along(target.read())
        path.set(data, number_as(kind, value * scale))
        target.write(data)

    return _storing(source, what, store)


def _storing(source: CommandSourceStack, what: str, store: Callable[[int], None]) -> list[CommandSourceStack]:
    def on_result(is_success: bool, result: int) -> None:
        store(int(is_success) if what == "success" else result)

    return [replace(source, stores=(*source.stores, on_result))]
