"""Beds: lying down, waking, and skipping the night."""

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.get_block import block_of, state_at
from gymcraft.world.blocks.light import DAY_TICKS
from gymcraft.world.entities.lifecycle import begin_action, end_action
from gymcraft.world.player.players import is_in_play
from gymcraft.world.state.entity_index import is_creative
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import (
    BED_OBSTRUCTED,
    BED_OCCUPIED,
    DONE,
    NOT_NIGHT,
    NOT_SAFE,
    OTHERS_AWAKE,
    SLEEPING,
    SLEPT,
    WOKEN,
    Entity,
    World,
)
from gymcraft.world.state.resting import wake_all
from gymcraft.world.tables.schema import STEP_X, STEP_Z

FALL_ASLEEP_TICKS = 100
WAIT_TICKS = 600  # how long whoever cannot leave a bed by a key waits for the other players
_MONSTER_RANGE, _MONSTER_HEIGHT = 8.0, 5.0

BED_MESSAGES = {
    BED_OCCUPIED: "This bed is occupied",
    BED_OBSTRUCTED: "This bed is obstructed",
    NOT_NIGHT: "You can sleep only at night or during thunderstorms",
    NOT_SAFE: "You may not rest now; there are monsters nearby",
}


@kernel
def _is_bedtime(w: World) -> bool:
    time = w.header.day_time % DAY_TICKS
    return w.header.thundering or (12010 <= time <= 23991 if w.header.raining else 12542 <= time <= 23459)


@kernel
def _has_monsters_near(w: World, x: int, y: int, z: int) -> bool:
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.living and e.health > 0 and not e.player and w.tables.entities[e.type].monster:
            is_beside = max(abs(e.x - x - 0.5), abs(e.z - z - 0.5)) < _MONSTER_RANGE + e.width / 2
            if is_beside and -_MONSTER_HEIGHT - e.height < e.y - y < _MONSTER_HEIGHT:
                return True
    return False


@kernel
def _is_occupied(w: World, x: int, y: int, z: int) -> bool:
    for number in range(w.header.player_count):
        job = w.entities[w.header.players[number].entity].job
        if is_in_play(w, number) and job.kind == SLEEPING and (job.x, job.y, job.z) == (x, y, z):
            return True
    return False


@kernel
def lie_down(w: World, e: Entity, x: int, y: int, z: int) -> int:
    """Uses either half of a bed. As in the game, that sets the spawn point even by day."""
    row = w.tables.states[state_at(w, x, y, z)]
    other_x, other_z = x + STEP_X[row.other_half], z + STEP_Z[row.other_half]
    if row.partner != 0 and w.tables.states[state_at(w, other_x, y, other_z)].block == row.block:
        x, z, other_x, other_z = other_x, other_z, x, z  # the head stands for the whole bed
    if _is_occupied(w, x, y, z):
        return BED_OCCUPIED
    if (
        block_of(w, state_at(w, x, y + 1, z)).opaque
        or block_of(w, state_at(w, other_x, y + 1, other_z)).opaque
    ):
        return BED_OBSTRUCTED
    player = w.header.players[e.player - 1]
    player.has_spawn, player.spawn[0], player.spawn[1], player.spawn[2] = True, x, y, z
    if not _is_bedtime(w):
        return NOT_NIGHT
    if not is_creative(w, e) and _has_monsters_near(w, x, y, z):
        return NOT_SAFE
    begin_action(e, SLEEPING, x, y, z)
    e.job.target, e.job.duration = row.block, WAIT_TICKS
    return DONE


@kernel
def _are_enough_asleep(w: World) -> bool:
    players, asleep = 0, 0
    for number in range(w.header.player_count):
        if is_in_play(w, number):
            job = w.entities[w.header.players[number].entity].job
            players, asleep = (
                players + 1,
                asleep + (job.kind == SLEEPING and job.strokes >= FALL_ASLEEP_TICKS),
            )
    return asleep > 0 and 100 * asleep >= players * w.header.settings.sleeping_percentage


@kernel
def _wake_up(w: World, e: Entity) -> None:
    if e.job.strokes >= FALL_ASLEEP_TICKS:
        log_event(w, SLEPT, e.job.target, e.id, 0)
    end_action(e, DONE)


@kernel
def _skip_night(w: World) -> None:
    header = w.header
    wake_all(w)
    if header.settings.daylight_cycle:
        header.day_time += DAY_TICKS - header.day_time % DAY_TICKS
    if header.settings.weather_cycle and header.raining:
        header.raining, header.thundering, header.weather_ticks = False, False, 0
    for number in range(header.player_count):
        body = w.entities[header.players[number].entity]
        if is_in_play(w, number) and body.job.kind == SLEEPING:
            _wake_up(w, body)


@kernel
def tick_sleeping(w: World, e: Entity) -> None:
    job = e.job
    x, y, z = int(job.x), int(job.y), int(job.z)
    clear(e.keys)
    job.strokes += 1
    if w.tables.states[state_at(w, x, y, z)].block != job.target:
        end_action(e, WOKEN)
    elif not _is_bedtime(w):
        _wake_up(w, e)
    elif _are_enough_asleep(w):
        _skip_night(w)
    elif 0 < job.duration <= job.strokes:
        end_action(e, OTHERS_AWAKE)
