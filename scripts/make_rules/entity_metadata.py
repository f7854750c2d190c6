"""The indexes of the entity metadata that the sandbox sends, and other ids for packets about entities."""

import json
from typing import Any

from gymcraft.formats.java.entity_metadata import VALUE_TYPES
from gymcraft.formats.java.server_packets import PROTOCOL

from .source import Source

_ATTRIBUTES = ("generic.armor", "generic.armor_toughness", "generic.movement_speed")
_PARTICLES = ("explosion", "explosion_emitter")
_AMBIGUOUS = {"flags": "arrow", "item": "item"}  # keys that mean something else for the other entity types


def encode(data: Source) -> bytes:
    protocol = data.protocols[PROTOCOL]
    types = protocol["types"] | protocol["play"]["toClient"]["types"]
    groups: dict[str, list[str]] = {}
    for row in data.entities:
        indexes = {
            key: index
            for index, key in enumerate(row["metadataKeys"])
            if key in VALUE_TYPES and _AMBIGUOUS.get(key, row["name"]) == row["name"]
        }
        groups.setdefault(json.dumps(indexes), []).append(row["name"])
    attribute = _field(types["packet_entity_update_attributes"], "properties")[1]["type"]
    ids = {
        "value_type": _ids(_field(types["entityMetadataEntry"], "type"), tuple(VALUE_TYPES.values())),
        "attribute": _ids(_field(attribute, "key"), _ATTRIBUTES),
        "particle": {row["name"]: row["id"] for row in data.particles if row["name"] in _PARTICLES},
    }
    rows = ",\n".join(f'["{" ".join(names)}", {indexes}]' for indexes, names in groups.items())
    return f'{{"ids": {json.dumps(ids)},\n"indexes": [\n{rows}\n]}}\n'.encode("ascii")


def _field(container: Any, name: str) -> Any:
    return next(field["type"] for field in container[1] if field["name"] == name)


def _ids(mapper: Any, names: tuple[str, ...]) -> dict[str, int]:
    return {name: int(number) for number, name in mapper[1]["mappings"].items() if name in names}
