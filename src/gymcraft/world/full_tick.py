"""The full tick: weather, fluids, furnaces, hazards, mob AI and combat, which simple worlds skip."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.furnaces import tick_furnace
from gymcraft.world.blocks.scheduled_ticks import settle_blocks
from gymcraft.world.entities.combat import bury, fight
from gymcraft.world.entities.hazards import HAZARDS, endure, is_at_ease
from gymcraft.world.entities.hunger import digest, eat
from gymcraft.world.entities.mob_ai import think
from gymcraft.world.entities.projectiles import tick_thing
from gymcraft.world.physics.pushing import drift, jostle
from gymcraft.world.state.records import AGENT, ATTACKING, EATING, World
from gymcraft.world.tables.rows import PLAYER, STORAGE
from gymcraft.world.weather import tick_sky


@kernel
def is_calm(w: World) -> bool:
    """Whether `tick_life` would change nothing."""
    header, agent = w.header, w.entities[AGENT]
    settings = header.settings
    busy = settings.daylight_cycle | settings.weather_cycle | settings.spawning | settings.hunger
    busy |= settings.agent_ai | header.thundering | (header.update_count > 0)
    for index in range(header.container_count):
        busy |= w.containers[index].kind != STORAGE
    for index in range(AGENT + 1, header.entity_count):
        e = w.entities[index]
        busy |= e.id != 0 and (e.type != w.tables.item_type or e.touching & HAZARDS != 0)
    return not busy and agent.job.kind < ATTACKING and is_at_ease(w, agent)


@kernel
def tick_life(w: World, acting: bool) -> None:
    tick_sky(w)
    settle_blocks(w)
    for index in range(w.header.container_count):
        if w.containers[index].kind != STORAGE:
            tick_furnace(w, w.containers[index])
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.id == 0 or (e.living and e.health <= 0):
            continue
        drift(w, e)
        if not e.living:
            tick_thing(w, e)
            continue
        if not is_at_ease(w, e):
            endure(w, e)
        jostle(w, index)
        if not e.mindless and (index != AGENT or (w.header.settings.agent_ai and not acting)):
            think(w, e)
        if e.job.kind == ATTACKING:
            fight(w, e)
        elif e.job.kind == EATING:
            eat(w, e)
    if w.header.settings.hunger:
        digest(w, w.entities[AGENT])
    for index in range(AGENT + 1, w.header.entity_count):
        e = w.entities[index]
        if e.living and e.health <= 0 and w.tables.entities[e.type].mind != PLAYER:
            bury(w, e)
