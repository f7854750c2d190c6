"""Item stacks as commands see them, and the arguments that name or test one.

Common item components are validated and normalized; the rest are kept as written.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from gymcraft.commands import unsimulated
from gymcraft.commands.arguments import text_components
from gymcraft.commands.arguments.text_components import plain_name
from gymcraft.commands.data.nbt_values import matches, same, to_text
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.tree import ArgumentReader, argument_type
from gymcraft.formats import snbt
from gymcraft.rules import Rules
from gymcraft.rules.ids import full_name
from gymcraft.rules.model import Item
from gymcraft.rules.words import ids_of
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Stack
from gymcraft.world.storage.block_entities import components_text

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
_DAMAGE = "minecraft:damage"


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
    unsimulated.check_component_test(reader.console, name)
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


@dataclass(frozen=True)
class ItemStack:
    item: Item
    count: int = 1
    components: dict[str, Any] = field(default_factory=dict)  # those that differ from the item's defaults

    def __bool__(self) -> bool:
        return bool(self.item.id and self.count > 0)

    def __str__(self) -> str:
        return f"[{self.title}]"

    @property
    def title(self) -> str:
        names = (self.components.get(f"minecraft:{key}", "") for key in ("custom_name", "item_name"))
        return next(filter(None, (plain_name(str(each)) for each in names)), self.item.title)

    @property
    def all_components(self) -> dict[str, Any]:
        """With those of the item's defaults that the rules know."""
        wear = {_DAMAGE: 0, "minecraft:max_damage": self.item.durability} if self.item.durability else {}
        merged = {"minecraft:max_stack_size": self.item.stack_size, **wear, **self.components}
        return {name: value for name, value in merged.items() if f"!{name}" not in merged}

    def with_count(self, count: int) -> "ItemStack":
        return replace(self, count=count)

    def is_same_item(self, other: "ItemStack") -> bool:
        return self.item.id == other.item.id and snbt.dump(self.components) == snbt.dump(other.components)

    def to_nbt(self) -> dict[str, Any]:
        components = {"components": self.components} if self.components else {}
        return {"count": self.count, **components, "id": self.item.name}


ItemTest = Callable[[ItemStack], bool]


def empty_stack(rules: Rules) -> ItemStack:
    return ItemStack(rules.items[0], 0)


def from_nbt(rules: Rules, data: Any) -> ItemStack:
    """As in the game, invalid data gives an empty stack."""
    if not isinstance(data, dict) or (item := rules.items.get(str(data.get("id")))) is None:
        return empty_stack(rules)
    count, given = data.get("count", 1), data.get("components", {})
    try:
        components = {
            full_name(key): normalize_component(full_name(key), value) for key, value in given.items()
        }
        return ItemStack(item, max(0, min(int(count), item.stack_size)), components)
    except (AttributeError, TypeError, ValueError, OverflowError):
        return empty_stack(rules)


def load(level: Level, stack: Stack) -> ItemStack:
    text = components_text(stack.damage, level.side.texts[stack.components])
    return ItemStack(level.rules.items[stack.item], stack.count, snbt.parse(text) if text else {})


def to_record(level: Level, stack: ItemStack) -> Stack:
    """The record that the world stores in a slot."""
    if not stack:
        return Stack()
    rest = {key: value for key, value in stack.components.items() if key != _DAMAGE}
    damage = min(stack.components.get(_DAMAGE, 0), stack.item.durability)
    return Stack(stack.item.id, stack.count, damage, level.text_index(to_text(rest) if rest else ""))


@argument_type("item")
def read_item(reader: ArgumentReader) -> ItemStack:
    item, components = _read_id(reader), dict[str, Any]()
    for _ in _entries(reader, ","):
        start, is_removed = reader.at, reader.take("!")
        known = reader.id()
        name = f"!{known}" if is_removed else known
        if known not in COMPONENTS:
            raise reader.error("arguments.item.component.unknown", known, at=start)
        if name in components:
            raise reader.error("arguments.item.component.repeated", known)
        components[name] = {} if is_removed else _read_component(reader, known)
    unsimulated.check_components(reader.console, components)
    return ItemStack(
        item, 1, {name: value for name, value in components.items() if (name, value) != (_DAMAGE, 0)}
    )


@argument_type("item_test")
def _read_item_test(reader: ArgumentReader) -> ItemTest:
    start, ids = reader.at, frozenset[int]()
    if reader.take("#"):
        if (tag := reader.id()) not in reader.rules.items.tags:
            raise reader.error("arguments.item.tag.unknown", tag, at=start)
        ids = reader.rules.item_tag(tag)
    elif not reader.take("*"):
        ids = frozenset([_read_id(reader).id])
    is_any = reader.text[start] == "*"
    groups: list[list[Callable[[int, dict[str, Any]], bool]]] = []
    for separator in _entries(reader, ",|"):
        if separator != "|":
            groups.append([])
        groups[-1].append(read_test(reader))
    return lambda stack: (
        bool(stack)
        and (is_any or stack.item.id in ids)
        and all(any(test(stack.count, stack.all_components) for test in group) for group in groups)
    )


def require_stack_size(stack: ItemStack, count: int) -> ItemStack:
    if count > stack.item.stack_size:
        raise CommandError("arguments.item.overstacked", stack.item.name, stack.item.stack_size)
    return stack.with_count(count)


def _read_id(reader: ArgumentReader) -> Item:
    start, name = reader.at, reader.id()
    if (item := reader.rules.items.get(name)) is None:
        raise reader.error("argument.item.id.invalid", name, at=start)
    return item


def _entries(reader: ArgumentReader, separators: str) -> Any:
    """Yields the preceding separator at each entry in square brackets. The caller reads the entry."""
    if not reader.take("["):
        return
    separator = ","
    reader.skip_spaces()
    while separator and reader.peek() != "]":
        if not reader.peek():
            raise reader.error("arguments.item.component.expected")
        yield separator
        reader.skip_spaces()
        separator = reader.match(f"[{separators}]?")
        reader.skip_spaces()
    reader.expect("]")


def _read_component(reader: ArgumentReader, name: str) -> Any:
    reader.skip_spaces()
    reader.expect("=")
    start = reader.at
    try:
        return normalize_component(name, reader.nbt())
    except ValueError as error:
        raise reader.error("arguments.item.component.malformed", name, error, at=start) from None
