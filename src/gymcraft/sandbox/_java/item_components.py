"""Item components in packets: for each that is sent, its id, its layout, and how its NBT maps to that."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gymcraft.commands.arguments import text_components
from gymcraft.formats.java.packets import Fields, Kind
from gymcraft.formats.snbt import Byte, IntArray
from gymcraft.rules.ids import full_name
from gymcraft.rules.words import RichText, ids_of
from gymcraft.sandbox._java.text import component

_MAX_INT = 2**31 - 1
_MAX_LORE_LINES, _MAX_PAGES, _MAX_PAGE_LENGTH, _MAX_TITLE_LENGTH = 256, 100, 1024, 32
_RARITIES = ("common", "uncommon", "rare", "epic")
_FIREWORK_SHAPES = ("small_ball", "large_ball", "star", "creeper", "burst")
_POTION_NAMES = """
water mundane thick awkward night_vision long_night_vision invisibility long_invisibility leaping long_leaping
strong_leaping fire_resistance long_fire_resistance swiftness long_swiftness strong_swiftness slowness
long_slowness strong_slowness turtle_master long_turtle_master strong_turtle_master water_breathing
long_water_breathing healing strong_healing harming strong_harming poison long_poison strong_poison
regeneration long_regeneration strong_regeneration strength long_strength strong_strength weakness
long_weakness luck slow_falling long_slow_falling wind_charged weaving oozing infested
"""
POTIONS = tuple(map(full_name, _POTION_NAMES.split()))  # in the order of their ids
_STYLES = ("bold", "italic", "underlined", "strikethrough", "obfuscated")


class Codec(NamedTuple):
    """Both functions raise ValueError, TypeError, LookupError or AttributeError for an invalid value."""

    layout: Kind
    to_packet: Callable[[Any], Any]
    from_packet: Callable[[Any], Any]


def _checked(layout: Kind, is_valid: Callable[[Any], bool]) -> Codec:
    def check(value: Any) -> Any:
        if not is_valid(value):
            raise ValueError(value)
        return value

    return Codec(layout, check, check)


def _number(low: int = -_MAX_INT - 1, high: int = _MAX_INT, layout: str = "varint") -> Codec:
    return _checked(layout, lambda value: isinstance(value, int) and low <= value <= high)


def _string(max_length: int) -> Codec:
    return _checked("string", lambda text: len(text.encode("utf-16-le")) <= 2 * max_length)


def _one_of(names: Sequence[str], normalize: Callable[[str], str] = full_name) -> Codec:
    return Codec("varint", lambda name: names.index(normalize(name)), dict(enumerate(names)).__getitem__)


def _optional(codec: Codec) -> Codec:
    return Codec(
        f"?{codec.layout}",
        lambda value: None if value is None else codec.to_packet(value),
        lambda value: None if value is None else codec.from_packet(value),
    )


def _list_of(codec: Codec, max_length: int = _MAX_INT, kind: type = list) -> Codec:
    check = _checked("", lambda values: isinstance(values, list) and len(values) <= max_length).to_packet
    return Codec(
        [codec.layout],
        lambda values: [codec.to_packet(each) for each in check(values)],
        lambda values: kind(codec.from_packet(each) for each in check(values)),
    )


def _compound(shorthand: str = "", /, **parts: tuple[Codec, Any]) -> Codec:
    """Each part has a default, which NBT leaves out. A value that is no compound is the part `shorthand`."""

    def to_packet(value: Any) -> Fields:
        given = {shorthand: value} if shorthand and not isinstance(value, dict) else value
        return {name: codec.to_packet(given.get(name, default)) for name, (codec, default) in parts.items()}

    def from_packet(fields: Fields) -> dict[str, Any]:
        values = {name: codec.from_packet(fields[name]) for name, (codec, _) in parts.items()}
        return {name: value for name, value in values.items() if value != parts[name][1]}

    return Codec({name: codec.layout for name, (codec, _) in parts.items()}, to_packet, from_packet)


def _shortest_text(text: Any) -> Any:
    """A text component, from JSON or from NBT, as JSON in which a plain part is only a string."""
    if isinstance(text, list):
        return list(map(_shortest_text, text))
    if not isinstance(text, dict):
        return text
    if list(text) in (["text"], [""]):  # NBT wraps the elements of a list that has several types
        return _shortest_text(*text.values())
    return {
        key: bool(value) if key in _STYLES and isinstance(value, int) else _shortest_text(value)
        for key, value in text.items()
    }


def _text_to_packet(text: str) -> Any:
    parsed = _shortest_text(text_components.parse(text))
    tag = component(RichText(text_components.plain(parsed), parsed))
    return tag["text"] if list(tag) == ["text"] else tag


def _text_from_packet(tag: Any) -> str:
    text_components.check(text := _shortest_text(tag))
    return json.dumps(text, ensure_ascii=False, separators=(",", ":"))


_INT, _COUNT, _RGB = _number(), _number(0), _number(layout="i32")
_FLAG = Codec("bool", bool, Byte)
_UNIT = _compound()
_TEXT = Codec("nbt", _text_to_packet, _text_from_packet)
_NBT = _checked("nbt", lambda value: isinstance(value, dict))
_NBT_WITH_ID = _checked("nbt", lambda value: isinstance(value["id"], str))
_EFFECT = _one_of(ids_of("mob_effect"))

_LEVELS = _list_of(_compound(id=(_one_of(ids_of("enchantment")), None), level=(_number(0, 255), None)))
_ENCHANTMENTS = _compound(
    levels=(
        Codec(
            _LEVELS.layout,
            lambda levels: _LEVELS.to_packet([{"id": key, "level": levels[key]} for key in sorted(levels)]),
            lambda rows: {row["id"]: row["level"] for row in _LEVELS.from_packet(rows)},
        ),
        None,
    ),
    show_in_tooltip=(_FLAG, True),
)
_CUSTOM_EFFECT = _compound(
    id=(_EFFECT, None),
    amplifier=(_number(0, 255), 0),
    duration=(_INT, 0),
    ambient=(_FLAG, False),
    show_particles=(_FLAG, True),
    show_icon=(_FLAG, True),
    hidden_effect=(_checked("bool", lambda is_present: not is_present), False),
)
_POTION_CONTENTS = _compound(
    "potion",
    potion=(_optional(_one_of(POTIONS)), None),
    custom_color=(_optional(_RGB), None),
    custom_effects=(_list_of(_CUSTOM_EFFECT), []),
)
_EXPLOSION = _compound(
    shape=(_one_of(_FIREWORK_SHAPES, str), None),
    colors=(_list_of(_RGB, kind=IntArray), []),
    fade_colors=(_list_of(_RGB, kind=IntArray), []),
    has_trail=(_FLAG, False),
    has_twinkle=(_FLAG, False),
)
_PROPERTIES = Codec(
    [{"name": "string", "value": "string"}],
    lambda properties: [{"name": name, "value": properties[name]} for name in sorted(properties)],
    lambda rows: {row["name"]: row["value"] for row in rows},
)


def _filterable(codec: Codec) -> Codec:
    return _compound("raw", raw=(codec, None), filtered=(_optional(codec), None))


_WRITTEN_BOOK = _compound(
    title=(_filterable(_string(_MAX_TITLE_LENGTH)), None),
    author=(_string(32767), None),
    generation=(_number(0, 3), 0),
    pages=(_list_of(_filterable(_TEXT)), []),
    resolved=(_FLAG, False),
)
_PAGES = _list_of(_filterable(_string(_MAX_PAGE_LENGTH)), _MAX_PAGES)

_CODECS = {
    "custom_data": (0, _NBT),
    "max_stack_size": (1, _number(1, 99)),
    "max_damage": (2, _number(1)),
    "damage": (3, _COUNT),
    "unbreakable": (4, _compound(show_in_tooltip=(_FLAG, True))),
    "custom_name": (5, _TEXT),
    "item_name": (6, _TEXT),
    "lore": (7, _list_of(_TEXT, _MAX_LORE_LINES)),
    "rarity": (8, _one_of(_RARITIES, str)),
    "enchantments": (9, _ENCHANTMENTS),
    "custom_model_data": (13, _INT),
    "hide_additional_tooltip": (14, _UNIT),
    "hide_tooltip": (15, _UNIT),
    "repair_cost": (16, _COUNT),
    "enchantment_glint_override": (18, _FLAG),
    "fire_resistant": (21, _UNIT),
    "stored_enchantments": (23, _ENCHANTMENTS),
    "dyed_color": (24, _compound("rgb", rgb=(_RGB, None), show_in_tooltip=(_FLAG, True))),
    "map_color": (25, _RGB),
    "map_id": (26, _INT),
    "potion_contents": (31, _POTION_CONTENTS),
    "suspicious_stew_effects": (32, _list_of(_compound(id=(_EFFECT, None), duration=(_INT, 160)))),
    "writable_book_content": (33, _compound(pages=(_PAGES, []))),
    "written_book_content": (34, _WRITTEN_BOOK),
    "entity_data": (37, _NBT_WITH_ID),
    "bucket_entity_data": (38, _NBT),
    "block_entity_data": (39, _NBT_WITH_ID),
    "ominous_bottle_amplifier": (41, _number(0, 4)),
    "firework_explosion": (45, _EXPLOSION),
    "fireworks": (
        46,
        _compound(flight_duration=(_number(0, 255), 0), explosions=(_list_of(_EXPLOSION, 256), [])),
    ),
    "block_state": (53, _PROPERTIES),
    "lock": (55, _checked("nbt", lambda value: isinstance(value, str))),
}
CODECS = {full_name(name): codec for name, (_, codec) in _CODECS.items()}

# These hold stacks, and are encoded in item_stacks.py.
CHARGED_PROJECTILES, BUNDLE_CONTENTS = "minecraft:charged_projectiles", "minecraft:bundle_contents"
CONTAINER = "minecraft:container"

COMPONENT_IDS = {full_name(name): number for name, (number, _) in _CODECS.items()}
COMPONENT_IDS |= {CHARGED_PROJECTILES: 29, BUNDLE_CONTENTS: 30, CONTAINER: 52}
