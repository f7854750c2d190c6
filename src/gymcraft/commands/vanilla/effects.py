"""`effect`."""

from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command
from gymcraft.rules.words import ids_of, say
from gymcraft.world.command_kernels import apply_effect
from gymcraft.world.state.records import INSTANT_DAMAGE, INSTANT_HEALTH, Entity
from gymcraft.world.tables.schema import EffectInstance

_INFINITE = 2**31 - 1


def _title(effect: str) -> str:
    return say(f"effect.{effect.replace(':', '.')}")


@command(
    "effect give <targets:entities> <effect:known:mob_effect> [(<seconds:int:1:1000000> | span=infinite)"
    " [<amplifier:int:0:255> [<hideParticles:bool>]]]"
)
def give(
    source: CommandSourceStack,
    targets: list[Entity],
    effect: str,
    seconds: int = 30,
    span: str = "",
    amplifier: int = 0,
    **_: bool,
) -> int:
    at, changed = ids_of("mob_effect").index(effect), 0
    is_instant = at in (INSTANT_HEALTH, INSTANT_DAMAGE)
    instance = EffectInstance(
        at, min(amplifier + 1, 20 if is_instant else 255), _INFINITE if span else 20 * seconds
    )
    for entity in (each for each in targets if each.living):
        before = entity.effect_levels[at], entity.effect_ticks[at]
        apply_effect(source.level.world, entity, instance)
        if entity.effect_ticks[at] == _INFINITE:
            entity.effect_ticks[at] = -1
        changed += is_instant or before != (entity.effect_levels[at], entity.effect_ticks[at])
    if not changed:
        raise CommandError("commands.effect.give.failed")
    source.report_on(targets, "commands.effect.give.success", _title(effect))
    return changed


@command("effect clear [<targets:entities> [<effect:known:mob_effect>]]")
def clear(source: CommandSourceStack, targets: list[Entity] | None = None, effect: str = "") -> int:
    targets, scope = targets or [source.require_entity()], "specific" if effect else "everything"
    places = [at for at, name in enumerate(ids_of("mob_effect")) if effect in ("", name)]
    if not (affected := [entity for entity in targets if any(entity.effect_levels[at] for at in places)]):
        raise CommandError(f"commands.effect.clear.{scope}.failed")
    for entity in affected:
        for at in places:
            entity.effect_levels[at] = entity.effect_ticks[at] = 0
    titles = [_title(effect)] if effect else []
    source.report_on(targets, f"commands.effect.clear.{scope}.success", *titles)
    return len(affected)
