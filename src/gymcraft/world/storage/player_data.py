"""Players who join and leave. An offline player is plain data in the side store, and in no table."""

from typing import Any

from gymcraft.world.command_kernels import teleport
from gymcraft.world.player.players import add_player, remove_player
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import WorldFullError, full_table
from gymcraft.world.state.records import MAX_PLAYERS, NONE, PLAYER_SLOTS, Entity, Stack
from gymcraft.world.state.side_store import PlayerState

_BODY_FIELDS = (
    "yaw", "pitch", "health", "hunger", "saturation", "exhaustion", "food_timer", "fire_ticks", "breath_used",
    "fall_distance", "invulnerable", "vx", "vy", "vz", "on_ground", "hurt_cooldown", "last_damage",
)  # fmt: skip
_PLAYER_FIELDS = ("mode", "dead", "has_spawn")


def join(level: Level, name: str) -> Entity:
    """Brings a player into the world, as they left it. A new one is at the world's spawn point."""
    number = add_player(
        level.world, level.rules.entities["player"].id, PLAYER_SLOTS, *map(float, level.header.spawn)
    )
    if number == NONE:
        is_crowded = len(level.bodies()) == MAX_PLAYERS
        raise WorldFullError(MAX_PLAYERS, "players at a time") if is_crowded else full_table(level.header)
    body, players = level.body(number), level.side.players
    players += [PlayerState() for _ in range(number + 1 - len(players))]
    players[number] = PlayerState(name)
    if name in level.side.offline_players:
        try:
            _restore(level, body, level.side.offline_players[name])
        except WorldFullError:
            _remove(level, body)
            raise
        del level.side.offline_players[name]
    return body


def leave(level: Level, body: Entity) -> None:
    player, inventory, texts = level.player_of(body), level.inventory_of(body), level.side.texts
    effects = enumerate(zip(body.effect_levels, body.effect_ticks, strict=True))
    level.side.offline_players[level.player_state(body).name] = {
        "position": [body.x, body.y, body.z],
        **{name: getattr(body, name) for name in _BODY_FIELDS},
        **{name: getattr(player, name) for name in _PLAYER_FIELDS},
        "spawn": list(player.spawn),
        "effects": [[effect, strength, ticks] for effect, (strength, ticks) in effects if strength],
        "hand": inventory.hand,
        "slots": [
            [slot, level.rules.items[stack.item].name, stack.count, stack.damage, texts[stack.components]]
            for slot, stack in enumerate(inventory.slots)
            if stack.item
        ],
        "notes": level.side.notes.get("entities", {}).pop(str(body.id), {}),
    }
    _remove(level, body)


def _remove(level: Level, body: Entity) -> None:
    level.side.players[body.player - 1] = PlayerState()
    remove_player(level.world, body)
    del level.side.players[level.header.player_count :]


def _restore(level: Level, body: Entity, data: dict[str, Any]) -> None:
    player, inventory = level.player_of(body), level.inventory_of(body)
    for slot, item, count, damage, components in data["slots"]:
        inventory.slots[slot] = Stack(level.rules.items[item].id, count, damage, level.text_index(components))
    inventory.hand, player.spawn[:] = min(max(data["hand"], 0), PLAYER_SLOTS - 1), data["spawn"]
    teleport(level.world, body, *data["position"])
    for name in _BODY_FIELDS:
        setattr(body, name, data[name])
    for name in _PLAYER_FIELDS:
        setattr(player, name, data[name])
    for effect, strength, ticks in data["effects"]:
        body.effect_levels[effect], body.effect_ticks[effect] = strength, ticks
    level.side.notes.setdefault("entities", {})[str(body.id)] = data["notes"]
