"""What a client knows of its own player: game mode, effects, attributes, metadata, health and food."""

from typing import TYPE_CHECKING, Any

from gymcraft.formats.java.entity_metadata import id_of
from gymcraft.formats.java.packets import Fields
from gymcraft.sandbox._java.handler import Handler
from gymcraft.sandbox._java.metadata import changed_metadata, metadata_of
from gymcraft.sandbox._java.tracked_entity import LEAVE_BED
from gymcraft.world.entities.hazards import MAX_AIR
from gymcraft.world.entities.health import FEET, HEAD
from gymcraft.world.entities.hunger import MAX_FOOD
from gymcraft.world.state import records as s

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

_CHANGE_GAME_MODE, _IMMEDIATE_RESPAWN = 3, 11  # reasons of `game_state_change`
_INVULNERABLE, _FLYING, _MAY_FLY, _INSTANT_BUILD = 1, 2, 4, 8  # bits of `abilities`
_ABILITIES = {
    s.CREATIVE: _INVULNERABLE | _MAY_FLY | _INSTANT_BUILD,
    s.SPECTATOR: _INVULNERABLE | _MAY_FLY | _FLYING,
}
_FLYING_SPEED, _WALKING_SPEED = 0.05, 0.1
_PARTICLES_AND_ICON = 6  # flags of `entity_effect`
_INFINITE = -1
_MULTIPLY_TOTAL = 2  # an operation of an attribute's modifier


class Status(Handler):
    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self._mode, self._respawns_at_once = player.mode, self.console.rule("doImmediateRespawn")
        self._effects: dict[int, tuple[int, int]] = {}  # the level, and the tick at which it ends
        self._metadata: Fields = {}
        self._sent: dict[str, Any] = {}

    def start(self) -> None:
        """mineflayer keeps its effects and its sleep through a respawn, so their ends must still be sent."""
        self._mode, self._sent = self.player.mode, {}
        self._metadata = {"sleeping_pos": self._metadata.get("sleeping_pos")}
        self._send_abilities()
        self.send("experience", experienceBar=0, level=0, totalExperience=0)  # the world has none

    def send_changes(self) -> None:
        """The health goes last, since a bot spawns when it gets it."""
        body = self.body
        if self._mode != self.player.mode:
            self._mode = self.player.mode
            self.send("game_state_change", reason=_CHANGE_GAME_MODE, gameMode=self._mode)
            self._send_abilities()
        if self._respawns_at_once != (rule := self.console.rule("doImmediateRespawn")):
            self._respawns_at_once = rule
            self.send("game_state_change", reason=_IMMEDIATE_RESPAWN, gameMode=rule)
        if body.health > 0:
            self._send_effects()
            self._send_attributes()
        self._send_metadata()
        if self._has_changed("health", (body.health, body.hunger, body.saturation)):
            food = MAX_FOOD - body.hunger
            self.send("update_health", health=body.health, food=food, foodSaturation=body.saturation)

    def _has_changed(self, name: str, value: object) -> bool:
        before, self._sent[name] = self._sent.get(name), value
        return bool(before != value)

    def _send_abilities(self) -> None:
        flags = _ABILITIES.get(self._mode, 0) | _FLYING * self.console.is_flying(self.body)
        self.send("abilities", flags=flags, flyingSpeed=_FLYING_SPEED, walkingSpeed=_WALKING_SPEED)

    def _send_effects(self) -> None:
        """The client counts the ticks down by itself."""
        body, tick, before = self.body, self.level.header.tick, self._effects
        self._effects = {}
        for effect, level in enumerate(bytes(body.effect_levels)):
            if level:
                ticks = body.effect_ticks[effect]
                self._effects[effect] = level, _INFINITE if ticks == _INFINITE else tick + ticks
                if self._effects[effect] != before.get(effect):
                    fields = {"amplifier": level - 1, "duration": ticks, "flags": _PARTICLES_AND_ICON}
                    self.send("entity_effect", entityId=body.id, effectId=effect, **fields)
            elif effect in before:
                self.send("remove_entity_effect", entityId=body.id, effectId=effect)

    def _send_attributes(self) -> None:
        """A client applies neither effects nor armour to them. It replaces all modifiers, even its own."""
        levels, slots = self.body.effect_levels, self.level.inventory_of(self.body).slots
        factors = {
            "minecraft:effect.speed": 0.2 * levels[s.SPEED],
            "minecraft:effect.slowness": -0.15 * levels[s.SLOWNESS],
            "minecraft:sprinting": 0.3 * self.player.movement.is_sprinting,
        }
        pieces = [self.level.tables.items[slots[slot].item] for slot in range(FEET, HEAD + 1)]
        self._send_attribute("generic.movement_speed", _WALKING_SPEED, factors)
        self._send_attribute("generic.armor", sum(piece.armor for piece in pieces), {})
        self._send_attribute("generic.armor_toughness", sum(piece.toughness for piece in pieces), {})

    def _send_attribute(self, name: str, value: float, factors: dict[str, float]) -> None:
        if self._has_changed(name, (value, factors)):
            modifiers = [
                {"uuid": key, "amount": amount, "operation": _MULTIPLY_TOTAL}
                for key, amount in factors.items()
                if amount
            ]
            attribute = {"key": id_of("attribute", name), "value": value, "modifiers": modifiers}
            self.send("entity_update_attributes", entityId=self.body.id, properties=[attribute])

    def _send_metadata(self) -> None:
        body, known = self.body, self._metadata
        self._metadata = metadata_of(self.server, body) | {"air_supply": MAX_AIR - body.breath_used}
        has_woken = known.get("sleeping_pos") and not self._metadata["sleeping_pos"]
        if has_woken:
            self.send("animation", entityId=body.id, animation=LEAVE_BED)
        if data := changed_metadata(self.level, body, self._metadata, known):
            self.player.send(data)
        if has_woken:  # the client has chosen its own place beside the bed
            self.player.movement.teleport()
