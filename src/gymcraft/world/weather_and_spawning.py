"""The day-night cycle, weather, lightning, and natural monster spawning in the dark."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import flags_at, state_at
from gymcraft.world.blocks.light import is_dark
from gymcraft.world.entities.lifecycle import spawn
from gymcraft.world.physics.collision import Box, flags_in, is_free
from gymcraft.world.player.players import distance_to_players
from gymcraft.world.state.records import NONE, World
from gymcraft.world.state.rng import next_float, next_int
from gymcraft.world.tables.schema import DANGEROUS, SOLID, WATER

SPAWN_TICKS = 40
SPAWN_DISTANCE = 24  # from every player, at the least
COLUMNS_PER_MONSTER = 512
STRIKE_CHANCE = 1 / 100_000 / 256  # for each column in each tick of a thunderstorm


@kernel
def _change_weather(w: World) -> None:
    header = w.header
    if header.weather_ticks == 1:
        header.raining = not header.raining
        header.thundering = header.raining and next_float(w) < 0.2
    if header.weather_ticks <= 1:
        header.weather_ticks = 12000 + int(next_float(w) * (12000 if header.raining else 168_000))
    header.weather_ticks -= 1


@kernel
def _random_ground(w: World, height: float) -> tuple[int, int, int]:
    """The first cell above solid ground in a random column, from a fraction of the world's height down."""
    area = w.header.area
    x, z = area.x + int(next_float(w) * area.size_x), area.z + int(next_float(w) * area.size_z)
    y = area.y + int(height * area.size_y)
    while y > area.y and (flags_at(w, x, y, z) & SOLID or not flags_at(w, x, y - 1, z) & SOLID):
        y -= 1
    return x, y, z


@kernel
def _spawn_monster(w: World) -> None:
    monsters = 0
    for index in range(w.header.entity_count):
        monsters += w.entities[index].mind.wild
    if monsters * COLUMNS_PER_MONSTER >= w.header.area.size_x * w.header.area.size_z:
        return
    x, y, z = _random_ground(w, min(1.0, 2 * next_float(w)))  # half of the tries are under the open sky
    entity_type = w.tables.ids.night_monsters[next_int(w, 0, 3)]
    distance = distance_to_players(w, x + 0.5, y + 0.0, z + 0.5)
    half, height = w.tables.entities[entity_type].width / 2, w.tables.entities[entity_type].height
    body = Box(x + 0.5 - half, y + 0.0, z + 0.5 - half, x + 0.5 + half, y + height, z + 0.5 + half)
    floor = w.tables.states[state_at(w, x, y - 1, z)]
    if not SPAWN_DISTANCE <= distance < math.inf or not w.tables.blocks[floor.block].opaque:
        return
    if is_free(w, body) and not flags_in(w, body) & (WATER | DANGEROUS) and is_dark(w, x, y, z):
        index = spawn(w, entity_type, x + 0.5, y, z + 0.5)
        if index != NONE:
            w.entities[index].mind.wild = True


@kernel
def tick_weather(w: World) -> None:
    header = w.header
    header.day_time += header.settings.daylight_cycle
    if header.settings.weather_cycle:
        _change_weather(w)
    if header.thundering and next_float(w) < STRIKE_CHANCE * header.area.size_x * header.area.size_z:
        x, y, z = _random_ground(w, 1.0)
        spawn(w, w.tables.ids.lightning_bolt, x + 0.5, y, z + 0.5)
    if header.settings.spawning and header.tick % SPAWN_TICKS == 0:
        _spawn_monster(w)
