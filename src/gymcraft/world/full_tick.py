"""The full tick: weather, fluids, furnaces, hazards, mob AI and combat, which simple worlds skip."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.furnaces import tick_furnace
from gymcraft.world.blocks.scheduled_ticks import run_scheduled_ticks
from gymcraft.world.entities.combat import drop_loot_and_remove, tick_fight
from gymcraft.world.entities.hazards import HAZARDS, is_unaffected, tick_hazards
from gymcraft.world.entities.hunger import tick_eating, tick_hunger
from gymcraft.world.entities.mob_ai import tick_mob_ai
from gymcraft.world.entities.projectiles import tick_non_living
from gymcraft.world.physics.pushing import push_by_current, push_entities
from gymcraft.world.state.records import AGENT, ATTACKING, EATING, World
from gymcraft.world.tables.rows import PLAYER, STORAGE
from gymcraft.world.weather_and_spawning import tick_weather


@kernel
def is_physics_only(w: World) -> bool:
    """Whether `tick_full` would change nothing."""
    header, agent = w.header, w.entities[AGENT]
    settings = header.settings
    busy = settings.daylight_cycle | settings.weather_cycle | settings.spawning | settings.hunger
    busy |= settings.agent_ai | header.thundering | (header.update_count > 0)
    for index in range(header.container_count):
        busy |= w.containers[index].kind != STORAGE
    for index in range(AGENT + 1, header.entity_count):
        e = w.entities[index]
        busy |= e.id != 0 and (e.type != w.tables.item_type or e.touching & HAZARDS != 0)
    return not busy and agent.job.kind < ATTACKING and is_unaffected(w, agent)


@kernel
def tick_full(w: World, acting: bool) -> None:
    tick_weather(w)
    run_scheduled_ticks(w)
    for index in range(w.header.container_count):
        if w.containers[index].kind != STORAGE:
            tick_furnace(w, w.containers[index])
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.id == 0 or (e.living and e.health <= 0):
            continue
        push_by_current(w, e)
        if not e.living:
            tick_non_living(w, e)
            continue
        if not is_unaffected(w, e):
            tick_hazards(w, e)
        push_entities(w, index)
        if not e.mindless and (index != AGENT or (w.header.settings.agent_ai and not acting)):
            tick_mob_ai(w, e)
        if e.job.kind == ATTACKING:
            tick_fight(w, e)
        elif e.job.kind == EATING:
            tick_eating(w, e)
    if w.header.settings.hunger:
        tick_hunger(w, w.entities[AGENT])
    for index in range(AGENT + 1, w.header.entity_count):
        e = w.entities[index]
        if e.living and e.health <= 0 and w.tables.entities[e.type].mind != PLAYER:
            drop_loot_and_remove(w, e)
