"""Status effects (potion effects). Speed, strength and resistance are read by the code that they affect."""

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import is_zero
from gymcraft.world.entities.health import heal, hurt
from gymcraft.world.state.records import (
    INSTANT_DAMAGE,
    INSTANT_HEALTH,
    MAX_EFFECTS,
    POISON,
    REGENERATION,
    Entity,
    World,
)
from gymcraft.world.tables.rows import EffectInstance


@kernel
def has_effects(e: Entity) -> bool:
    return not is_zero(e.effect_levels)


@kernel
def give_effect(w: World, e: Entity, given: EffectInstance, strength: float) -> None:
    """`strength` is below 1 for a splash. A weaker or shorter effect does not replace the current one."""
    effect, undead = given.effect, w.tables.entities[e.type].undead
    if given.level == 0 or (undead and (effect == POISON or effect == REGENERATION)):  # noqa: SIM109
        return
    ticks, level = int(given.ticks * strength + 0.5), e.effect_levels[effect]
    if effect == INSTANT_HEALTH or effect == INSTANT_DAMAGE:  # noqa: SIM109
        if (effect == INSTANT_HEALTH) != undead:
            heal(w, e, int((2 << given.level) * strength + 0.5))
        else:
            hurt(w, e, int((3 << given.level) * strength + 0.5), 0)
    elif ticks > 0 and (
        given.level > level or (given.level == level and 0 <= e.effect_ticks[effect] < ticks)
    ):
        e.effect_levels[effect], e.effect_ticks[effect] = given.level, ticks


@kernel
def _is_due(e: Entity, effect: int, period: int) -> bool:
    level, ticks = e.effect_levels[effect], e.effect_ticks[effect]
    return level > 0 and (ticks if ticks > 0 else e.age) % max(1, period >> min(level - 1, 8)) == 0


@kernel
def tick_effects(w: World, e: Entity) -> None:
    if _is_due(e, REGENERATION, 50):
        heal(w, e, 1.0)
    if _is_due(e, POISON, 25) and e.health > 1:
        hurt(w, e, 1.0, 0)
    for effect in range(MAX_EFFECTS):
        e.effect_ticks[effect] -= e.effect_ticks[effect] > 0
        if e.effect_ticks[effect] == 0:
            e.effect_levels[effect] = 0
