"""An entity as NBT. The keys named here map to simulated state; others are stored but have no effect."""

import math
import uuid
from typing import Any

from gymcraft.commands import unsimulated
from gymcraft.commands.arguments import items, slots
from gymcraft.commands.arguments.coordinates import require_in_bounds
from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.data.nbt_values import elements_of, to_float32, to_text, wrap_int
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.game_rules import MODES
from gymcraft.formats import snbt
from gymcraft.formats.block_volume import DATA_VERSION
from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.formats.snbt import Byte, Short
from gymcraft.jit.structs import clear
from gymcraft.rules.ids import full_name
from gymcraft.rules.model import EntityType
from gymcraft.rules.words import ids_of
from gymcraft.util.geometry import Point
from gymcraft.util.types import Compound
from gymcraft.world import command_kernels
from gymcraft.world.entities.breeding import set_age
from gymcraft.world.entities.hazards import MAX_AIR
from gymcraft.world.entities.hunger import MAX_FOOD
from gymcraft.world.entities.lifecycle import is_full, remove_entity
from gymcraft.world.inventory.player_slots import selected_slot
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import WorldFullError, full_table
from gymcraft.world.state.records import Entity

_OFF_HAND_SLOT = -106
_HELD = {"HandItems": (slots.HAND, slots.OTHER_HAND), "ArmorItems": tuple(slots.ARMOR)}
_FLAGS = {"powered": "charged", "Sheared": "sheared"}  # fields of `Entity.mind`
_MAX_MOTION = 10.0


def entity_data(console: ConsoleState, entity: Entity) -> Compound:
    number = uuid.UUID(console.uuid_of(entity)).int
    data: Compound = {
        "Pos": [entity.x, entity.y, entity.z],
        "Motion": [entity.vx, entity.vy, entity.vz],
        "Rotation": [to_float32(entity.yaw), to_float32(entity.pitch)],
        "UUID": snbt.IntArray(wrap_int(number >> shift & 0xFFFFFFFF) for shift in (96, 64, 32, 0)),
        "OnGround": Byte(entity.on_ground),
        "Invulnerable": Byte(entity.invulnerable and not console.is_player(entity)),
        "FallDistance": to_float32(entity.fall_distance),
        "Fire": Short(entity.fire_ticks or (-20 if console.is_player(entity) else -1)),
        "Air": Short(MAX_AIR - entity.breath_used),
    }
    if tags := console.get_note(entity, "tags"):
        data["Tags"] = list(tags)
    if name := console.get_note(entity, "name"):
        data["CustomName"] = name
    if entity.living:
        data |= _living_data(console, entity)
    elif entity.type == console.level.tables.item_type and entity.stack.item:
        data["Item"] = items.load(console.level, entity.stack).to_nbt()
        data["Age"] = Short(min(entity.age, 32767))
        data["PickupDelay"] = Short(entity.pickup_delay)
    return {**snbt.parse(console.get_note(entity, "nbt") or "{}"), **data}


def _living_data(console: ConsoleState, entity: Entity) -> Compound:
    held = slots.EntitySlots(console.level, entity)
    data: Compound = {"Health": to_float32(entity.health), "HurtTime": Short(entity.hurt_cooldown)}
    if effects := [
        {"id": name, "amplifier": Byte(wrap_int(level - 1, 8)), "duration": entity.effect_ticks[at]}
        for at, (name, level) in enumerate(zip(ids_of("mob_effect"), entity.effect_levels, strict=False))
        if level
    ]:
        data["active_effects"] = effects
    if not console.is_player(entity):
        data |= {
            key: [held[n].to_nbt() if held[n] else {} for n in numbers] for key, numbers in _HELD.items()
        }
        if entity.mindless:
            data["NoAI"] = Byte(1)
        if console.level.tables.entities[entity.type].appetite:
            data |= _breeding_data(console.level, entity)
        return data | {key: Byte(1) for key, field in _FLAGS.items() if getattr(entity.mind, field)}
    mode = console.mode_of(entity)
    carried = {_OFF_HAND_SLOT if n == slots.OTHER_HAND else n: held[n] for n in slots.INVENTORY if n in held}
    abilities = {"invulnerable": entity.invulnerable, "mayfly": entity.invulnerable}
    abilities["flying"] = console.is_flying(entity)
    abilities |= {"instabuild": mode == "creative", "mayBuild": mode in ("survival", "creative")}
    return data | {
        "DataVersion": DATA_VERSION,
        "Dimension": OVERWORLD,
        "playerGameType": MODES.index(mode),
        "abilities": {key: Byte(value) for key, value in abilities.items()},
        "foodLevel": MAX_FOOD - entity.hunger,
        "foodSaturationLevel": to_float32(entity.saturation),
        "XpLevel": 0,
        "SelectedItemSlot": selected_slot(console.level, entity),
        **({"SelectedItem": held[slots.HAND].to_nbt()} if held[slots.HAND] else {}),
        "Inventory": [{"Slot": Byte(slot), **stack.to_nbt()} for slot, stack in carried.items() if stack],
        "EnderItems": [],
        **_spawn_data(console, entity),
    }


def _breeding_data(level: Level, animal: Entity) -> Compound:
    left = max(0, animal.breeding.ready_at - level.header.tick)
    love = max(0, animal.breeding.love_ends_at - level.header.tick) if animal.mind.in_love else 0
    return {"Age": -max(1, left) if animal.mind.is_baby else left, "InLove": love}


def _set_breeding_data(level: Level, animal: Entity, data: Compound) -> None:
    age = data.get("Age")
    set_age(level.world, animal, wrap_int(age) if isinstance(age, int) else 0)
    love = int(_number(data, "InLove", 2**31 - 1))
    animal.mind.in_love, animal.breeding.love_ends_at = love > 0, level.header.tick + love if love else 0


def _spawn_data(console: ConsoleState, body: Entity) -> Compound:
    if not (player := console.level.player_of(body)).has_spawn:
        return {}
    return {
        **dict(zip(("SpawnX", "SpawnY", "SpawnZ"), player.spawn, strict=True)),
        "SpawnAngle": to_float32(console.get_note(body, "spawn_angle", 0.0)),
        "SpawnDimension": OVERWORLD,
        "SpawnForced": Byte(1),
    }


def set_entity_data(console: ConsoleState, entity: Entity, data: Compound) -> None:
    """Replaces all of its NBT. As in the game, a value of the wrong type counts as missing."""
    if console.is_player(entity):
        raise CommandError("commands.data.entity.invalid")
    if "Passengers" in data:
        raise UnsupportedError("riding")
    level = console.level
    known = {*entity_data(console, entity), *_FLAGS, "NoAI", "active_effects"}
    known -= snbt.parse(console.get_note(entity, "nbt") or "{}").keys()
    if level.tables.entities[entity.type].appetite:
        known |= {"Age", "InLove"}
    kept = {
        key: value for key, value in data.items() if key not in known | {"Tags", "CustomName", "Item", "id"}
    }
    text = to_text(kept) if kept else ""
    can_move = entity.living or entity.type == level.tables.item_type
    unsimulated.check_entity_keys(console, (key for key in kept if can_move or key != "NoGravity"))
    unsimulated.check_stored_text(console, kept)
    x, y, z = _numbers(data.get("Pos"), (entity.x, entity.y, entity.z))
    if (x, y, z) != (entity.x, entity.y, entity.z):
        require_in_bounds(level, (x, y, z), "commands.teleport.invalidPosition")
        command_kernels.teleport(level.world, entity, x, y, z)
    entity.vx, entity.vy, entity.vz = (
        each * (abs(each) <= _MAX_MOTION) for each in _numbers(data.get("Motion"), (0, 0, 0))
    )
    turn(entity, *_numbers(data.get("Rotation"), (0, 0)))
    entity.invulnerable = bool(_number(data, "Invulnerable", 1))
    entity.fire_ticks = int(_number(data, "Fire", 32767))
    tags, name = elements_of(data.get("Tags"), str), data.get("CustomName")
    for key, value in {
        "tags": list(dict.fromkeys(tags))[:1024],
        "name": name if isinstance(name, str) else "",
        "nbt": text,
    }.items():
        if value or console.get_note(entity, key):
            console.notes_of(entity)[key] = value
    if entity.living:
        _set_living_data(console, entity, data)
    elif entity.type == level.tables.item_type:
        entity.stack = items.to_record(level, items.from_nbt(level.rules, data.get("Item")))
        entity.age = int(_number(data, "Age", 32767))
        entity.pickup_delay = int(_number(data, "PickupDelay", 32767))
        if not entity.stack.item:
            remove_entity(level.world, entity)


def _set_living_data(console: ConsoleState, entity: Entity, data: Compound) -> None:
    rules, held = console.level.rules, slots.EntitySlots(console.level, entity)
    if "Health" in data:
        entity.health = _number(data, "Health", rules.entities[entity.type].max_health)
    entity.mindless = bool(_number(data, "NoAI", 1))
    if entity.mindless:
        clear(entity.job)
    if console.level.tables.entities[entity.type].appetite:
        _set_breeding_data(console.level, entity, data)
    for key, field in _FLAGS.items():
        setattr(entity.mind, field, bool(_number(data, key, 1)))
    for key, numbers in _HELD.items():
        for number, item in zip(numbers, elements_of(data.get(key), object), strict=False):
            held[number] = items.from_nbt(rules, item)
    clear(entity.effect_levels)
    clear(entity.effect_ticks)
    for effect in elements_of(data.get("active_effects"), dict):
        if (name := full_name(str(effect.get("id")))) in ids_of("mob_effect"):
            at, is_endless = ids_of("mob_effect").index(name), effect.get("duration") == -1
            entity.effect_levels[at] = int(_number(effect, "amplifier", 254)) + 1
            entity.effect_ticks[at] = -1 if is_endless else int(_number(effect, "duration", 2**31 - 1))


def turn(entity: Entity, yaw: float, pitch: float) -> None:
    entity.yaw, entity.pitch = (yaw + 180) % 360 - 180, max(-90.0, min(pitch, 90.0))


def spawn_entity(level: Level, entity_type: int, point: Point) -> Entity:
    if is_full(level.world):
        raise full_table(level.header)
    entity: Entity = level.entities[command_kernels.summon(level.world, entity_type, *point)]
    return entity


def create(console: ConsoleState, kind: EntityType, point: Point, data: Compound | None = None) -> Entity:
    level = console.level
    if kind.name in ("minecraft:player", "minecraft:fishing_bobber"):
        raise CommandError("commands.summon.failed")
    require_in_bounds(level, point, "commands.summon.invalidPosition")
    chosen_uuid = _uuid_in(data or {})
    if chosen_uuid and any(map(console.find, console.ids_with_uuid(chosen_uuid))):
        raise CommandError("commands.summon.failed.uuid")
    entity = spawn_entity(level, kind.id, point)
    if data or kind.id == level.tables.item_type:
        try:
            given = {key: value for key, value in (data or {}).items() if key != "Pos"}
            set_entity_data(console, entity, entity_data(console, entity) | given)
        except (CommandError, WorldFullError):
            level.side.notes.get("entities", {}).pop(str(entity.id), None)
            remove_entity(level.world, entity)
            raise
    if chosen_uuid and entity.id:
        console.notes_of(entity)["uuid"] = chosen_uuid
        for objective in level.side.notes.get("objectives", {}).values():
            objective["scores"].pop(chosen_uuid, None)  # left by an earlier entity with this UUID
    unsimulated.check_entity(console, entity)
    return entity


def _uuid_in(data: Compound) -> str:
    parts = data.get("UUID")
    if not isinstance(parts, snbt.IntArray) or len(parts) != 4:
        return ""
    return str(uuid.UUID(bytes=b"".join((each & 0xFFFFFFFF).to_bytes(4) for each in parts)))


def drop(console: ConsoleState, stack: items.ItemStack, point: Point) -> None:
    """Drops any number of items, as whole stacks."""
    level, size = console.level, stack.item.stack_size
    require_in_bounds(level, point, "commands.summon.invalidPosition")
    record = items.to_record(level, stack.with_count(min(size, stack.count)))
    for start in range(0, stack.count if stack else 0, size):
        item = spawn_entity(level, level.tables.item_type, point)
        item.stack, item.pickup_delay = record, 10
        item.stack.count = min(size, stack.count - start)


def _numbers(value: Any, default: tuple[float, ...]) -> list[float]:
    is_valid = isinstance(value, list) and len(value) == len(default)
    is_valid = is_valid and all(isinstance(each, float) and math.isfinite(each) for each in value)
    return [float(each) for each in (value if is_valid else default)]


def _number(data: Compound, key: str, most: float) -> float:
    value = data.get(key)
    if not isinstance(value, int | float) or math.isnan(value):
        return 0.0
    return float(max(0, min(value, most)))
