"""Finds players, and the entities near a point, without visiting all entities.

During a tick, a crowded world's entities are sorted by their x. At other times, and in a world with few
entities, all of them count as near. One that spawns during a tick is found from the next tick on.
"""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.state.records import CREATIVE, NONE, SORTED_COLUMNS, SPECTATOR, Entity, World

FEW_ENTITIES = 96


@kernel
def _column_at(w: World, x: float) -> int:
    return max(0, min(math.floor(x) - w.header.area.x, SORTED_COLUMNS - 1))


@kernel
def sort_entities(w: World) -> None:
    """A counting sort. The caller clears `scratch.is_sorted` when the tick ends."""
    scratch, starts = w.scratch, w.scratch.column_starts
    clear(starts)
    scratch.is_sorted, scratch.widest = True, 0.0
    for index in range(w.header.entity_count):
        e = w.entities[index]
        starts[_column_at(w, e.x) + 2] += e.id != 0
        scratch.widest = max(scratch.widest, e.width)
    for column in range(2, SORTED_COLUMNS + 2):
        starts[column] += starts[column - 1]
    for index in range(w.header.entity_count):
        if w.entities[index].id != 0:
            column = _column_at(w, w.entities[index].x) + 1
            scratch.by_column[starts[column]] = index
            starts[column] += 1


@kernel
def entities_near(w: World, x: float, distance: float) -> tuple[int, int]:
    """A range of arguments for `entity_index`. It has every entity that reaches within `distance` of x."""
    if not w.scratch.is_sorted:
        return 0, w.header.entity_count
    reach, starts = distance + w.scratch.widest / 2, w.scratch.column_starts
    return starts[_column_at(w, x - reach)], starts[_column_at(w, x + reach) + 1]


@kernel
def entity_index(w: World, at: int) -> int:
    return w.scratch.by_column[at] if w.scratch.is_sorted else at


@kernel
def find_player(w: World, entity_id: int) -> int:
    """The index of the entity if it is a player's body, or else NONE."""
    for number in range(w.header.player_count):
        player = w.header.players[number]
        if player.used and w.entities[player.entity].id == entity_id:
            return player.entity
    return NONE


@kernel
def can_collide(w: World, e: Entity) -> bool:
    """Whether it is a living mob, or a living player who is no spectator."""
    return e.living and e.health > 0 and (e.player == 0 or w.header.players[e.player - 1].mode != SPECTATOR)


@kernel
def is_creative(w: World, e: Entity) -> bool:
    return e.player != 0 and w.header.players[e.player - 1].mode == CREATIVE
