"""The player list, the entities that the client knows, and chat, which depends on that list."""

import math

from support.strict_client.facts import by_name, require, require_id, require_identifier, state_count, table
from support.strict_client.items import check_stack
from support.strict_client.metadata import check_entry
from support.strict_client.text import check_text

_STACK_INDEX = 8
_EQUIPMENT_SLOTS, _GAME_MODES, _MAX_NAME, _MAX_CHAT = 7, 4, 16, 256
_SWINGS, _WAKE_UP = (0, 3), 2


class Entities:
    def __init__(self, registries):
        self._registries = registries
        self._own_id = self._own_uuid = None
        self._listed = set()
        self._types, self._uuids = {}, {}  # by entity id
        self._empty_drops = set()

    def check_settled(self):
        empty, self._empty_drops = self._empty_drops, set()
        require(not empty, f"the drops {sorted(empty)} have no stack, and vanish")

    def check_joined(self):
        require(self._own_uuid in self._listed, "the player is missing from its own player_info")

    def on_success(self, fields):
        self._own_uuid = fields["uuid"]

    def on_login(self, fields):
        self._own_id = fields["entityId"]
        self._add(self._own_id, by_name("entities")["player"], self._own_uuid)

    def on_player_info(self, fields):
        for row in fields["data"]:
            if fields["action"]["add_player"]:
                require(len(row["player"]["name"]) <= _MAX_NAME, "a player's name is too long")
                self._listed.add(row["uuid"])
            require(row["uuid"] in self._listed, f"{row['uuid']} is updated before it is added")
            require_id(row["gamemode"] or 0, _GAME_MODES, "the game mode")
            check_text(row["displayName"] or "")

    def on_player_remove(self, fields):
        self._listed -= set(fields["players"])

    def on_player_chat(self, fields):
        require(fields["senderUuid"] in self._listed, "the sender is not in player_info")
        require(len(fields["plainMessage"]) <= _MAX_CHAT, "the message is too long")
        self.on_profileless_chat(fields)

    def on_profileless_chat(self, fields):
        if "chatType" in fields["type"]:
            self._registries.require_id("chat_type", fields["type"]["chatType"])

    def on_spawn_entity(self, fields):
        require_id(fields["type"], len(table("entities")), "the entity type")
        kind, uuid = table("entities")[fields["type"]], fields["objectUUID"]
        require(fields["entityId"] != self._own_id, "the entity has the player's own id")
        require(kind["name"] != "player" or uuid in self._listed, "a player spawns before its player_info")
        self._remove(fields["entityId"])
        require(uuid not in self._uuids.values(), f"two entities have the UUID {uuid}")
        self._add(fields["entityId"], kind, uuid)
        self.on_entity_teleport(fields)
        if kind["name"] == "item":
            self._empty_drops.add(fields["entityId"])
        elif kind["name"] == "falling_block":
            require_id(fields["objectData"], state_count(), "the block state")

    def on_spawn_entity_experience_orb(self, fields):
        self._add(fields["entityId"], by_name("entities")["experience_orb"], None)

    def on_entity_destroy(self, fields):
        require(self._own_id not in fields["entityIds"], "the player's own entity is removed")
        for number in fields["entityIds"]:
            self._remove(number)

    def on_entity_metadata(self, fields):
        kind = self._type_of(fields)
        for entry in fields["metadata"]:
            check_entry(kind, entry, self._registries)
            if entry["key"] == _STACK_INDEX and kind["name"] == "item" and entry["value"]["itemCount"]:
                self._empty_drops.discard(fields["entityId"])

    def on_entity_teleport(self, fields):
        self._type_of(fields)
        require(all(math.isfinite(fields[axis]) for axis in "xyz"), "a coordinate is not finite")

    def on_rel_entity_move(self, fields):
        self._type_of(fields)

    on_entity_move_look = on_entity_look = on_entity_head_rotation = on_entity_velocity = on_rel_entity_move

    def on_entity_equipment(self, fields):
        self._require_living(self._type_of(fields))
        for each in fields["equipments"]:
            require_id(each["slot"], _EQUIPMENT_SLOTS, "the equipment slot")
            check_stack(each["item"], self._registries)

    def on_entity_update_attributes(self, fields):
        self._require_living(self._type_of(fields))
        for attribute in fields["properties"]:
            require(isinstance(attribute["key"], str), f"the attribute {attribute['key']} does not exist")
            names = [modifier["uuid"] for modifier in attribute["modifiers"]]
            require(len(set(names)) == len(names), "a modifier is applied twice")
            for name in names:
                require_identifier(name)

    def on_entity_effect(self, fields):
        require_id(fields["effectId"], len(table("effects")), "the effect")

    on_remove_entity_effect = on_entity_effect

    def on_damage_event(self, fields):
        self._registries.require_id("damage_type", fields["sourceTypeId"])

    def on_animation(self, fields):
        if kind := self._types.get(fields["entityId"]):
            require(fields["animation"] != _WAKE_UP or kind["name"] == "player", "only a player can wake up")
            if fields["animation"] in _SWINGS:
                self._require_living(kind)

    def on_collect(self, fields):
        if kind := self._types.get(fields["collectorEntityId"]):
            self._require_living(kind)

    def on_death_combat_event(self, fields):
        require(fields["playerId"] == self._own_id, "the death screen is for another entity")

    def _add(self, number, kind, uuid):
        self._types[number], self._uuids[number] = kind, uuid

    def _remove(self, number):
        self._types.pop(number, None)
        self._uuids.pop(number, None)
        self._empty_drops.discard(number)

    def _type_of(self, fields):
        require(fields["entityId"] in self._types, f"the entity {fields['entityId']} has not been spawned")
        return self._types[fields["entityId"]]

    def _require_living(self, kind):
        require("health" in kind["metadataKeys"], f"{kind['name']} is no living entity")
