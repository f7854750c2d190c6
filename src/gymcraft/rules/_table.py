"""The file format of vanilla.json: one record per line, as a JSON array of its fields."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from gymcraft.rules._rules import Registry, Rules
from gymcraft.rules.model import (
    Block,
    EntityType,
    Food,
    Item,
    LootOutcome,
    LootRoll,
    Recipe,
    ToolProperties,
    ToolRule,
)
from gymcraft.util.errors import GymCraftError

FORMAT = 1
VANILLA = Path(__file__).with_name("vanilla.json")

_Row = list[Any]


def encode(rules: Rules) -> bytes:
    sections: dict[str, Iterable[object]] = {
        "blocks": rules.blocks,
        "items": rules.items,
        "entities": rules.entities,
        "shapes": rules.shapes,
        "recipes": rules.recipes,
        "block_tags": _tag_rows(rules.blocks.tags),
        "item_tags": _tag_rows(rules.items.tags),
        "entity_tags": _tag_rows(rules.entities.tags),
    }
    parts = [f'"format":{FORMAT}']
    for name, rows in sections.items():
        lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
        parts.append(f'"{name}":[\n{lines}\n]')
    return ("{" + ",\n".join(parts) + "}\n").encode("ascii")


def decode(data: bytes) -> Rules:
    table = json.loads(data)
    if table.get("format") != FORMAT:
        raise GymCraftError(
            f"the rules table has format {table.get('format')}, not {FORMAT}; reinstall gymcraft"
        )
    return Rules(
        blocks=Registry("block", map(_block, table["blocks"]), dict(table["block_tags"])),
        items=Registry("item", map(_item, table["items"]), dict(table["item_tags"])),
        entities=Registry("entity type", map(_entity, table["entities"]), dict(table["entity_tags"])),
        shapes=tuple(_tuples(boxes) for boxes in table["shapes"]),
        recipes=tuple(Recipe(kind, _tuples(cells), *rest) for kind, cells, *rest in table["recipes"]),
    )


def _tag_rows(tags: Mapping[str, frozenset[int]]) -> list[object]:
    return [(name, sorted(tags[name])) for name in sorted(tags)]


def _tuples(rows: list[_Row]) -> tuple[Any, ...]:
    return tuple(map(tuple, rows))


def _drops(rows: Iterable[Any]) -> tuple[LootRoll, ...]:
    return tuple(
        LootRoll(tuple(map(LootOutcome._make, outcomes)), _tuples(properties), *rest)
        for outcomes, properties, *rest in rows
    )


def _block(row: _Row) -> Block:
    block = Block._make(row)
    return block._replace(
        properties=tuple((name, tuple(values)) for name, values in block.properties),
        shapes=tuple(block.shapes),
        light=tuple(block.light),
        drops=_drops(block.drops),
    )


def _item(row: _Row) -> Item:
    item = Item._make(row)
    if item.tool:
        rules, *wear = row[Item._fields.index("tool")]
        tool = ToolProperties(tuple(ToolRule(tuple(blocks), *rest) for blocks, *rest in rules), *wear)
        item = item._replace(tool=tool)
    return item._replace(food=Food._make(item.food)) if item.food else item


def _entity(row: _Row) -> EntityType:
    entity = EntityType._make(row)
    return entity._replace(drops=_drops(entity.drops))
