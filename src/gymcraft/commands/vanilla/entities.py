"""`summon`, `kill`, `damage`, `teleport`, `tag`, `gamemode` and `effect`."""

from gymcraft.commands import unsimulated
from gymcraft.commands.arguments.basic import read_known
from gymcraft.commands.arguments.coordinates import require_in_bounds
from gymcraft.commands.data.entity_data import create, turn
from gymcraft.commands.data.nbt_values import java_number, to_float32
from gymcraft.commands.errors import CommandError
from gymcraft.commands.game_rules import MODES
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader, argument_type, command, redirect
from gymcraft.commands.vanilla.execute import position_of
from gymcraft.formats.commands.source import rotation_towards
from gymcraft.rules.ids import full_name
from gymcraft.rules.model import EntityType
from gymcraft.rules.words import ids_of, say
from gymcraft.util.geometry import Point
from gymcraft.util.types import Compound
from gymcraft.world import command_kernels
from gymcraft.world.command_kernels import apply_effect
from gymcraft.world.entities.lifecycle import remove_entity
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import FIRE_RESISTANCE, INSTANT_DAMAGE, INSTANT_HEALTH, KILLED, Entity
from gymcraft.world.tables.schema import EffectInstance

_MAX_TAGS = 1024
_FIRE_DAMAGE = "campfire fireball hot_floor in_fire lava on_fire unattributed_fireball"
_BYPASSES_ARMOR = """
cramming dragon_breath drown fall fly_into_wall freeze generic generic_kill in_wall indirect_magic magic
on_fire out_of_world outside_border sonic_boom stalagmite starve wither
"""
_OTHER_DAMAGE = """
arrow bad_respawn_point cactus dry_out explosion falling_anvil falling_block falling_stalactite fireworks
lightning_bolt mob_attack mob_attack_no_aggro mob_projectile player_attack player_explosion spit sting
sweet_berry_bush thorns thrown trident wind_charge wither_skull
"""
_DAMAGE_RULES = dict.fromkeys(_FIRE_DAMAGE.split(), "fireDamage")
_DAMAGE_RULES |= {"fall": "fallDamage", "stalagmite": "fallDamage", "drown": "drowningDamage"}
DAMAGE_TYPES = frozenset(map(full_name, f"{_FIRE_DAMAGE} {_BYPASSES_ARMOR} {_OTHER_DAMAGE}".split()))

redirect("tp", "teleport")
_INFINITE = 2**31 - 1


@argument_type("damage_type")
def _damage_type(reader: ArgumentReader) -> str:
    return read_known(reader, "damage_type", DAMAGE_TYPES).removeprefix("minecraft:")


@command("summon <entity=kind:entity_type> [<pos:point> [<nbt:compound>]]")
def summon(
    source: CommandSourceStack, kind: EntityType, pos: Point | None = None, nbt: Compound | None = None
) -> int:
    entity = create(source.console, kind, pos or source.position, nbt)
    unsimulated.check_items_in(source.console, nbt)
    source.report("commands.summon.success", source.console.name_of(entity) if entity.id else kind.title)
    return 1


@command("kill [<targets:entities>]")
def kill(source: CommandSourceStack, targets: list[Entity] | None = None) -> int:
    """The dead drop their loot in the next tick."""
    targets = targets or [source.require_entity()]
    count = source.report_on(targets, "commands.kill.success")
    for entity in targets:
        if not entity.living:
            remove_entity(source.level.world, entity)
        elif entity.health > 0:
            entity.health = 0.0
            log_event(source.level.world, KILLED, entity.type, 0, entity.id)
    return count


@command(
    "damage <target:entity> <amount:float:0> [<damageType=kind:damage_type>"
    " [at <location:point> | by <entity=direct:entity> [from <cause:entity>]]]"
)
def damage(
    source: CommandSourceStack,
    target: Entity,
    amount: float,
    kind: str = "generic",
    direct: Entity | None = None,
    cause: Entity | None = None,
    location: Point | None = None,
) -> int:
    level, health, was_invulnerable = source.level, target.health, target.invulnerable
    is_fireproof = level.rules.entities[target.type].fire_immune or target.effect_levels[FIRE_RESISTANCE]
    is_spared = target.player and kind in _DAMAGE_RULES and not source.console.rule(_DAMAGE_RULES[kind])
    if not target.living or is_spared or (is_fireproof and kind in _FIRE_DAMAGE.split()):
        raise CommandError("commands.damage.invulnerable")
    if (attacker := cause or direct) and source.console.spares(attacker, target):
        raise CommandError("commands.damage.invulnerable")
    target.invulnerable &= kind not in ("out_of_world", "generic_kill")
    is_new_hit = command_kernels.damage_entity(
        level.world, target, amount, attacker.id if attacker else 0, kind in _BYPASSES_ARMOR.split()
    )
    target.invulnerable = was_invulnerable
    if not is_new_hit and target.health == health:
        raise CommandError("commands.damage.invulnerable")
    source.report("commands.damage.success", java_number(to_float32(amount)), source.console.name_of(target))
    return 1


@command("teleport [<targets:entities>] <destination:entity>")
def teleport_to_entity(
    source: CommandSourceStack, destination: Entity, targets: list[Entity] | None = None
) -> int:
    targets = targets or [source.require_entity()]
    point, rotation = position_of(destination), (destination.yaw, destination.pitch)
    for entity in targets:
        command_kernels.teleport(source.level.world, entity, *point)
        turn(entity, *rotation)
    return _report_teleport(source, targets, "entity", source.console.name_of(destination))


@command("teleport <location:point>")
@command(
    "teleport <targets:entities> <location:point> [<rotation:rotation> | facing <facingLocation=aim:point>"
    " | facing entity <facingEntity=other:entity> [<facingAnchor=anchor:anchor>]]"
)
def teleport(
    source: CommandSourceStack,
    location: Point,
    targets: list[Entity] | None = None,
    rotation: tuple[float, float] | None = None,
    aim: Point | None = None,
    other: Entity | None = None,
    anchor: str = "feet",
) -> int:
    targets = targets or [source.require_entity()]
    require_in_bounds(source.level, location, "commands.teleport.invalidPosition")
    for entity in targets:
        command_kernels.teleport(source.level.world, entity, *location)
        if facing := position_of(other, anchor) if other else aim:
            rotation = rotation_towards(position_of(entity, "eyes" if source.is_at_eyes else "feet"), facing)
        turn(entity, *rotation or (entity.yaw, entity.pitch))
    return _report_teleport(source, targets, "location", *(f"{each:f}" for each in location))


def _report_teleport(source: CommandSourceStack, targets: list[Entity], kind: str, *where: str) -> int:
    form, who = source.describe_targets(targets)
    source.report(f"commands.teleport.success.{kind}.{form}", who, *where)
    return len(targets)


@command("tag <targets:entities> verb=add|remove <name:word>")
def change_tag(source: CommandSourceStack, targets: list[Entity], verb: str, name: str) -> int:
    changed = 0
    for entity in targets:
        tags = source.console.get_note(entity, "tags", [])
        if (name in tags) if verb == "remove" else (name not in tags and len(tags) < _MAX_TAGS):
            new_tags = [*tags, name] if verb == "add" else [tag for tag in tags if tag != name]
            source.console.notes_of(entity)["tags"] = new_tags
            changed += 1
    if not changed:
        raise CommandError(f"commands.tag.{verb}.failed")
    source.report_on(targets, f"commands.tag.{verb}.success", name)
    return changed


@command("tag <targets:entities> list")
def list_tags(source: CommandSourceStack, targets: list[Entity]) -> int:
    tags = sorted({tag for entity in targets for tag in source.console.get_note(entity, "tags", ())})
    form, who = source.describe_targets(targets)
    source.answer(
        f"commands.tag.list.{form}.{'success' if tags else 'empty'}", who, len(tags), ", ".join(tags)
    )
    return len(tags)


@command(
    f"gamemode <gamemode=mode:choice:argument.gamemode.invalid:{','.join(MODES)}> [<target=targets:players>]"
)
def gamemode(source: CommandSourceStack, mode: str, targets: list[Entity] | None = None) -> int:
    console, title = source.console, say(f"gameMode.{mode}")
    targets = targets or [source.require_player()]
    changed = [each for each in targets if console.mode_of(each) != mode]
    for player in changed:
        console.set_mode(player, mode)
        if player.id == source.entity_id:
            source.report("commands.gamemode.success.self", title)
        else:
            console.host.show(console.name_of(player), "chat", say("gameMode.changed", title))
            source.report("commands.gamemode.success.other", console.name_of(player), title)
    return len(changed)


def _effect_title(effect: str) -> str:
    return say(f"effect.{effect.replace(':', '.')}")


@command(
    "effect give <targets:entities> <effect:known:mob_effect> [(<seconds:int:1:1000000> | span=infinite)"
    " [<amplifier:int:0:255> [<hideParticles:bool>]]]"
)
def give_effect(
    source: CommandSourceStack,
    targets: list[Entity],
    effect: str,
    seconds: int = 30,
    span: str = "",
    amplifier: int = 0,
    **_: bool,
) -> int:
    unsimulated.check_effect(source.console, effect)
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
    source.report_on(targets, "commands.effect.give.success", _effect_title(effect))
    return changed


@command("effect clear [<targets:entities> [<effect:known:mob_effect>]]")
def clear_effects(source: CommandSourceStack, targets: list[Entity] | None = None, effect: str = "") -> int:
    targets, scope = targets or [source.require_entity()], "specific" if effect else "everything"
    places = [at for at, name in enumerate(ids_of("mob_effect")) if effect in ("", name)]
    if not (affected := [entity for entity in targets if any(entity.effect_levels[at] for at in places)]):
        raise CommandError(f"commands.effect.clear.{scope}.failed")
    for entity in affected:
        for at in places:
            entity.effect_levels[at] = entity.effect_ticks[at] = 0
    titles = [_effect_title(effect)] if effect else []
    source.report_on(targets, f"commands.effect.clear.{scope}.success", *titles)
    return len(affected)
