"""An entity's metadata: how it looks, apart from its place and its equipment."""

import functools
from typing import TYPE_CHECKING

import numpy as np

from gymcraft.commands.arguments.text_components import plain_name
from gymcraft.formats import snbt
from gymcraft.formats.java.entity_metadata import encode_metadata, indexes_of
from gymcraft.formats.java.packets import Fields
from gymcraft.formats.java.server_packets import packet
from gymcraft.sandbox._java.item_stacks import encode_stack
from gymcraft.sandbox._java.text import component
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.physics.explosions import TNT_FUSE
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level

if TYPE_CHECKING:
    from gymcraft.sandbox._java.server import JavaServer

_ON_FIRE, _SNEAKING, _SPRINTING, _INVISIBLE, _GLOWING = 1, 2, 8, 32, 64  # bits of shared_flags
_USING_ITEM, _OFF_HAND = 1, 2  # of living_entity_flags
_NO_AI, _AGGRESSIVE = 1, 4  # of mob_flags
_SHEARED = 16  # of wool
_ALL_SKIN_PARTS = 127
_STANDING_POSE, _SLEEPING_POSE, _CROUCHING_POSE = 0, 2, 5
_INVISIBILITY_EFFECT, _GLOWING_EFFECT = 13, 23
_UNEMPLOYED_IN_PLAINS = {"type": 2, "profession": 0, "level": 1}
_MAX_NAME = 1024


def metadata_of(server: "JavaServer", entity: s.Entity) -> Fields:
    """Without the air supply: mineflayer takes any entity's for its own."""
    console, level = server.console, server.level
    name = plain_name(note)[:_MAX_NAME] if (note := console.get_note(entity, "name")) else ""
    switches = _switches(console.get_note(entity, "nbt"))
    is_invisible = entity.effect_levels[_INVISIBILITY_EFFECT] > 0 or "Invisible" in switches
    is_glowing = entity.effect_levels[_GLOWING_EFFECT] > 0 or "Glowing" in switches
    values: Fields = {
        "shared_flags": _ON_FIRE * (entity.fire_ticks > 0)
        | _INVISIBLE * is_invisible
        | _GLOWING * is_glowing,
        "custom_name": component(name) if name else None,
        "custom_name_visible": "CustomNameVisible" in switches,
    }
    if entity.player:
        values |= _player_metadata(server, entity, values["shared_flags"])
    else:
        values |= _mob_metadata(entity) if entity.living else _object_metadata(level, entity)
    keys = indexes_of(level.rules.entities[entity.type].name)
    return {key: value for key, value in values.items() if key in keys}


def metadata_sources(rows: Array) -> list[Array]:
    """Integer columns of all that a mob's or an object's metadata depends on, but for its notes."""
    mind, effects = rows["mind"], rows["effect_levels"]
    return [
        rows["health"].view(np.int64),
        rows["stack"].view(np.int64),
        rows["fire_ticks"] > 0,
        rows["mindless"],
        rows["job"]["kind"] == s.ATTACKING,
        effects[:, _INVISIBILITY_EFFECT],
        effects[:, _GLOWING_EFFECT],
        *(mind[field] for field in ("is_baby", "sheared", "charged", "timer")),
    ]


def changed_metadata(level: Level, entity: s.Entity, values: Fields, known: Fields) -> bytes:
    """The packet with those values that are not known, or nothing."""
    if not (changed := {key: value for key, value in values.items() if known.get(key, ...) != value}):
        return b""
    data = encode_metadata(level.rules.entities[entity.type].name, changed)
    return packet("entity_metadata", entityId=entity.id, metadata=data)


def bed_of(entity: s.Entity) -> Cell | None:
    job = entity.job
    return (int(job.x), int(job.y), int(job.z)) if job.kind == s.SLEEPING else None


def _player_metadata(server: "JavaServer", body: s.Entity, flags: int) -> Fields:
    client = server.players.get(server.console.player_name(body))
    settings, bed = client.settings if client else {}, bed_of(body)
    flags |= _SNEAKING * (client.movement.is_sneaking if client else body.crouching)
    flags |= _SPRINTING * bool(client and client.movement.is_sprinting)
    flags |= _INVISIBLE * (server.level.player_of(body).mode == s.SPECTATOR)
    is_using = body.job.kind in (s.EATING, s.DRAWING, s.BLOCKING)
    return {
        "shared_flags": flags,
        "pose": _SLEEPING_POSE if bed else _CROUCHING_POSE if body.crouching else _STANDING_POSE,
        "living_entity_flags": _USING_ITEM | _OFF_HAND * (body.job.slot == s.OFF_HAND) if is_using else 0,
        "health": body.health,
        "sleeping_pos": bed,
        "player_mode_customisation": settings.get("skinParts", _ALL_SKIN_PARTS) & _ALL_SKIN_PARTS,
        "player_main_hand": int(settings.get("mainHand") != 0),
    }


def _mob_metadata(mob: s.Entity) -> Fields:
    """With the keys of all types."""
    is_attacking = mob.job.kind == s.ATTACKING
    return {
        "health": mob.health,
        "mob_flags": _NO_AI * mob.mindless | _AGGRESSIVE * is_attacking,
        "baby": mob.mind.is_baby,
        "swell_dir": 1 if is_attacking and mob.mind.timer > 0 else -1,
        "is_powered": mob.mind.charged,
        "wool": _SHEARED * mob.mind.sheared,
        "villager_data": _UNEMPLOYED_IN_PLAINS,
    }


def _object_metadata(level: Level, entity: s.Entity) -> Fields:
    """A client would let an object fall that the world does not move, such as a boat."""
    if entity.type == level.tables.item_type:
        return {"item": encode_stack(level, entity.stack)}
    if entity.type == level.tables.ids.primed_tnt:
        return {"fuse": TNT_FUSE - entity.age}
    return {"flags": int(entity.critical), "no_gravity": entity.mind.attacker == 0}


@functools.lru_cache(maxsize=256)
def _switches(nbt: str) -> frozenset[str]:
    """The keys of an entity's stored NBT that are true."""
    return frozenset(key for key, value in snbt.parse(nbt or "{}").items() if value == 1)
