"""The entities as a game client has them, from the packets that it has received since it joined."""

import functools
import json
import math
from dataclasses import dataclass, field

from support import node_peer


@dataclass
class SeenEntity:
    id: int
    type: str
    uuid: str = ""
    position: list = field(default_factory=list)
    yaw: int = 0
    head_yaw: int = 0
    velocity: dict = field(default_factory=dict)
    metadata: dict = field(default_factory=dict)  # by minecraft-data's keys
    equipment: dict = field(default_factory=dict)  # item ids by slot
    attributes: dict = field(default_factory=dict)
    statuses: list = field(default_factory=list)


class SeenWorld:
    def __init__(self, client):
        self.player, self.entities, self.modes = SeenEntity(client.entity_id, "player"), {}, {}
        for name, fields in client.sync().packets:
            self._receive(name, fields)

    def all(self, entity_type):
        return [each for each in self.entities.values() if each.type == entity_type]

    def one(self, entity_type):
        (found,) = self.all(entity_type)
        return found

    def _receive(self, name, fields):
        if name == "player_info" and fields["action"]["update_game_mode"]:
            self.modes |= {each["uuid"]: each["gamemode"] for each in fields["data"]}
        elif name == "player_remove":
            for uuid in fields["players"]:
                del self.modes[uuid]
        elif name == "entity_destroy":
            for entity_id in fields["entityIds"]:
                del self.entities[entity_id]
        elif name == "spawn_entity":
            assert fields["entityId"] not in self.entities
            entity_type = list(_metadata_keys())[fields["type"]]
            entity = SeenEntity(
                fields["entityId"], entity_type, fields["objectUUID"], head_yaw=fields["headPitch"]
            )
            self.entities[entity.id] = entity
        if "entityId" in fields and ("entity" in name or name == "animation"):
            is_own = fields["entityId"] == self.player.id
            _update(self.player if is_own else self.entities[fields["entityId"]], fields)


def entries(client, registry):
    """The names of a registry's entries, in the order of their numbers."""
    sent = {
        fields["id"]: fields["entries"] for name, fields in client.setup_packets if name == "registry_data"
    }
    return [each["key"] for each in sent[f"minecraft:{registry}"]]


def play(box, *clients, ticks=1):
    """Runs ticks after the server has handled what the clients sent."""
    for client in clients:
        client.sync()
    box.step(ticks)
    for client in clients:
        client.sync()


def _update(entity, fields):
    if "x" in fields:
        entity.position = [fields[axis] for axis in "xyz"]
    if "dX" in fields:
        entity.position = [
            at + fields[f"d{axis}"] / 4096 for at, axis in zip(entity.position, "XYZ", strict=True)
        ]
    entity.yaw, entity.head_yaw = fields.get("yaw", entity.yaw), fields.get("headYaw", entity.head_yaw)
    entity.velocity = fields.get("velocity", entity.velocity)
    for each in fields.get("metadata", ()):
        entity.metadata[_metadata_keys()[entity.type][each["key"]]] = each.get("value")
    for each in fields.get("equipments", ()):
        entity.equipment[each["slot"]] = each["item"].get("itemId")
    for each in fields.get("properties", ()):
        factor = math.prod(1 + modifier["amount"] for modifier in each["modifiers"])
        entity.attributes[each["key"].removeprefix("generic.")] = each["value"] * factor
    if "entityStatus" in fields:
        entity.statuses.append(fields["entityStatus"])


@functools.cache
def _metadata_keys():
    path = node_peer.HOME / "node_modules/minecraft-data/minecraft-data/data/pc/1.20.5/entities.json"
    return {row["name"]: row["metadataKeys"] for row in json.loads(path.read_bytes())}
