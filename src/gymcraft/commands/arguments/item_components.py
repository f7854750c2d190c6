"""Item components. The common ones are validated and normalized; the rest are kept as written."""

import json
from collections.abc import Callable
from typing import Any

from gymcraft.commands.arguments import text_components
from gymcraft.commands.data.nbt_values import matches, same
from gymcraft.commands.errors import UnsupportedError
from gymcraft.commands.parser.tree import ArgumentReader
from gymcraft.formats import snbt
from gymcraft.rules.ids import full_name
from gymcraft.rules.words import ids_of

_NAMES = """
attribute_modifiers banner_patterns base_color bees block_entity_data block_state bucket_entity_data
bundle_contents can_break can_place_on charged_projectiles container container_loot custom_data
custom_model_data custom_name damage debug_stick_state dyed_color enchantment_glint_override enchantments
entity_data fire_resistant firework_explosion fireworks food hide_additional_tooltip hide_tooltip instrument
intangible_projectile item_name jukebox_playable lock lodestone_tracker lore map_color map_decorations map_id
max_damage max_stack_size note_block_sound ominous_bottle_amplifier pot_decorations potion_contents profile
rarity recipes repair_cost stored_enchantments suspicious_stew_effects tool trim unbreakable
writable_book_content written_book_content
"""
COMPONENTS = frozenset(map(full_name, _NAMES.split()))

_NOUNS = {dict: "map", list: "list", str: "string", int: "number"}
_Test = Callable[[int, dict[str, Any]], bool]  # of a stack's count and components


def normalize_component(name: str, value: Any) -> Any:
    """Raises ValueError for a value that the game would reject."""
    match name.removeprefix("minecraft:"):
        case "damage" | "repair_cost" | "max_damage" | "max_stack_size" | "custom_model_data":
            if _require_type(value, int) < 0:
                raise ValueError("Value must be non-negative")
            return int(value)
        case "custom_name" | "item_name":
            return _text(value)
        case "lore":
            return [_text(line) for line in _require_type(value, list)]
        case "enchantments" | "stored_enchantments":
            return _enchantments(_require_type(value, dict))
        case "potion_contents" if isinstance(value, str):
            return {"potion": full_name(value)}
        case "custom_data" | "unbreakable" | "potion_contents":
            return _require_type(snbt.parse(value) if isinstance(value, str) else value, dict)
    return value


def read_test(reader: ArgumentReader) -> _Test:
    """One of `name`, `name=value` and `name~predicate`, perhaps after `!`."""
    is_negated, start = reader.take("!"), reader.at
    name = reader.id()
    reader.skip_spaces()
    sign = reader.match("[=~]?")
    if name not in COMPONENTS and name != "minecraft:count":
        raise reader.error("arguments.item.component.unknown", name, at=start)
    try:
        test = _test(name, sign, reader.nbt() if sign else None)
    except ValueError as error:
        raise reader.error("arguments.item.component.malformed", name, error, at=start) from None
    return lambda count, components: test(count, components) != is_negated


def _test(name: str, sign: str, value: Any) -> _Test:
    if name == "minecraft:count":
        bounds = value if isinstance(value, dict) else {"min": value or 0, "max": value or 99}
        low = _require_type(bounds.get("min", 0), int)
        high = _require_type(bounds.get("max", 99), int)
        return lambda count, _: low <= count <= high
    if not sign:
        return lambda _, components: name in components
    if sign == "=" or name == "minecraft:custom_data":
        wanted, compare = normalize_component(name, value), same if sign == "=" else matches
        return lambda _, components: compare(
            wanted, components.get(name, 0 if name == "minecraft:damage" else None)
        )
    raise UnsupportedError(f"the item predicate {name}~")


def _require_type(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"Not a {_NOUNS[kind]}")
    return value


def _text(value: Any) -> str:
    try:
        component = json.loads(_require_type(value, str))
    except (json.JSONDecodeError, RecursionError):
        if not value.isalnum():  # the game's lenient JSON takes one bare word
            raise ValueError("Failed to parse JSON") from None
        component = value
    text_components.check(component)
    is_plain = isinstance(component, dict) and list(component) == ["text"]
    return json.dumps(component["text"] if is_plain else component, ensure_ascii=False, separators=(",", ":"))


def _enchantments(value: dict[str, Any]) -> dict[str, Any]:
    levels = {full_name(key): level for key, level in _require_type(value.get("levels", value), dict).items()}
    for name, level in levels.items():
        if name not in ids_of("enchantment") or not 0 <= _require_type(level, int) <= 255:
            raise ValueError(f"Failed to get element {name}")
    return {
        **(value if "levels" in value else {}),
        "levels": {name: int(level) for name, level in levels.items()},
    }
