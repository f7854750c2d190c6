"""Breeding cows, pigs, sheep and chickens: love mode, courting, and babies that grow up."""

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.structs import clear
from gymcraft.world.entities.lifecycle import distance_between, spawn
from gymcraft.world.pathfinding.navigation import start_walking
from gymcraft.world.physics.collision import Box, is_free
from gymcraft.world.state.entity_index import entities_near, entity_index
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import BRED, NONE, Entity, World
from gymcraft.world.state.resting import wake_all

LOVE_TICKS = 600
COURTING_TICKS = 60
COOLDOWN_TICKS = 6000
BABY_TICKS = 24_000
PARTNER_RANGE, BREEDING_RANGE = 8.0, 3.0


@entry_on_demand
def set_age(w: World, e: Entity, age: int) -> None:
    """The game's Age: below 0 the ticks until a baby grows up, above 0 those until it may breed again."""
    kind, scale = w.tables.entities[e.type], 0.5 if age < 0 else 1.0
    e.mind.is_baby, e.breeding.ready_at = age < 0, w.header.tick + abs(age) if age != 0 else 0
    e.width, e.height, e.eye_height = kind.width * scale, kind.height * scale, kind.eye_height * scale
    clear(e.footprint)
    wake_all(w)


@kernel
def feed(w: World, animal: Entity, feeder: Entity) -> bool:
    """Returns whether it eats. A baby then grows by a tenth of the time left, and an adult falls in love."""
    breeding, now = animal.breeding, w.header.tick
    if animal.mind.is_baby:
        breeding.ready_at -= max(0, breeding.ready_at - now) // 200 * 20  # in whole seconds
        return True
    if now < breeding.ready_at or (animal.mind.in_love and now < breeding.love_ends_at):
        return False
    animal.mind.in_love = True
    breeding.love_ends_at, breeding.fed_by, breeding.courting_ticks = now + LOVE_TICKS, feeder.id, 0
    return True


@kernel
def grow_up(w: World, baby: Entity) -> None:
    """Once its time has come, and there is room for an adult."""
    kind = w.tables.entities[baby.type]
    half = kind.width / 2
    adult = Box(baby.x - half, baby.y, baby.z - half, baby.x + half, baby.y + kind.height, baby.z + half)
    if w.header.tick >= baby.breeding.ready_at and is_free(w, adult):
        set_age(w, baby, 0)


@kernel
def _nearest_partner(w: World, e: Entity) -> int:
    found, within = NONE, PARTNER_RANGE + e.width
    for at in range(*entities_near(w, e.x, within)):
        other = w.entities[entity_index(w, at)]
        is_willing = other.type == e.type and other.mind.in_love and not other.mind.is_baby
        if is_willing and other.id != e.id and other.health > 0 and distance_between(e, other) < within:
            found, within = entity_index(w, at), distance_between(e, other)
    return found


@kernel
def _breed(w: World, e: Entity, partner: Entity) -> None:
    index = spawn(w, e.type, e.x, e.y, e.z)
    if index == NONE:
        return
    set_age(w, w.entities[index], -BABY_TICKS)
    e.mind.in_love = partner.mind.in_love = False
    e.breeding.ready_at = partner.breeding.ready_at = w.header.tick + COOLDOWN_TICKS
    feeder = e.breeding.fed_by if e.breeding.fed_by != 0 else partner.breeding.fed_by
    log_event(w, BRED, e.type, feeder, w.entities[index].id)


@kernel
def court(w: World, e: Entity, ticks: int) -> bool:
    """Spends some ticks of love mode. Returns whether it has a partner, to whom it then walks."""
    e.mind.in_love = w.header.tick < e.breeding.love_ends_at and not e.mind.is_baby
    index = _nearest_partner(w, e) if e.mind.in_love else NONE
    if index == NONE:
        e.breeding.courting_ticks = 0
        return False
    partner = w.entities[index]
    if e.breeding.courting_ticks >= COURTING_TICKS and distance_between(e, partner) < BREEDING_RANGE:
        _breed(w, e, partner)
    else:
        e.breeding.courting_ticks += ticks
        start_walking(w, e, partner.x, partner.y, partner.z, 1.5)
    return True
