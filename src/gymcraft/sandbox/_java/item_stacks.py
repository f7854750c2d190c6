"""Item stacks in packets. A component that cannot be encoded exactly is left out."""

import contextlib
import functools
from typing import Any

from gymcraft.commands.arguments.items import ItemStack, empty_stack, from_nbt
from gymcraft.formats import snbt
from gymcraft.formats.java.packets import PacketError, PacketReader, encode_value, encode_varint
from gymcraft.rules import Rules
from gymcraft.sandbox._java.item_components import CODECS, COMPONENT_IDS, CONTAINER
from gymcraft.util.errors import GymCraftError
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Stack
from gymcraft.world.storage.block_entities import components_text

EMPTY_STACK = b"\0"
MAX_READ_BYTES = 1 << 15  # of the stacks in one packet of a client

_MAX_BYTES = 20_000  # of a stack's components, so that the largest menu fits into a packet
_MAX_NESTING, _MAX_CONTENTS = 4, 256  # of stacks in a stack
_NAMES = {number: name for name, number in COMPONENT_IDS.items()}
_INVALID = (AttributeError, GymCraftError, LookupError, RecursionError, TypeError, ValueError)
_POTION, _CUSTOM_DATA = "minecraft:potion_contents", "minecraft:custom_data"

# minecraft-data gives 1.21.1 the layout of `potion_contents` from 1.21.2, which ends with an optional name,
# so mineflayer cannot read the game's own potions. We follow that component with bytes that both can read.
# To the game they are the `custom_data` {"":0b}, which the same stack then replaces or removes.
# To mineflayer they are an absent name and a `can_place_on` that names no block.
_AFTER_POTION = bytes([0, 10, 1, 0, 0, 0, 0])


class UnreadableStackError(GymCraftError):
    """A client's stack is invalid, or has a component that is not known here."""


def encode_stack(level: Level, stack: Stack) -> bytes:
    if not stack.item or stack.count <= 0:
        return EMPTY_STACK
    text = level.side.texts[stack.components]
    return encode_varint(stack.count) + _encode_stored(level.rules, stack.item, stack.damage, text)


def encode_item(rules: Rules, stack: ItemStack, depth: int = 0) -> bytes:
    """A stack without its count. The results are equal for stacks that a client cannot tell apart."""
    added: dict[str, bytes] = {}
    for name in sorted(stack.components.keys() & COMPONENT_IDS, key=_order):
        with contextlib.suppress(*_INVALID):
            data = _encode_component(rules, name, stack.components[name], depth)
            if len(data) + sum(map(len, added.values())) <= _MAX_BYTES:
                added[name] = encode_varint(COMPONENT_IDS[name]) + data
    removed = {number for name, number in COMPONENT_IDS.items() if f"!{name}" in stack.components}
    parts = list(added.values())
    if _POTION in added:
        parts.insert(1, _AFTER_POTION)
        if _CUSTOM_DATA not in added:
            removed.add(COMPONENT_IDS[_CUSTOM_DATA])
    head = map(encode_varint, (stack.item.id, len(parts), len(removed)))
    return b"".join([*head, *parts, *map(encode_varint, sorted(removed))])


def read_stack(rules: Rules, reader: PacketReader) -> ItemStack:
    """After an `UnreadableStackError`, the rest of the packet cannot be read either."""
    try:
        return _read_stack(rules, reader, 0)
    except _INVALID as error:
        raise UnreadableStackError(f"cannot read an item stack: {error!r:.100}") from None


def _order(name: str) -> tuple[bool, int]:
    return name != _POTION, COMPONENT_IDS[name]


@functools.lru_cache(maxsize=1024)
def _encode_stored(rules: Rules, item: int, damage: int, components: str) -> bytes:
    text = components_text(damage, components)
    return encode_item(rules, ItemStack(rules.items[item], 1, snbt.parse(text) if text else {}))


def _encode_component(rules: Rules, name: str, value: Any, depth: int) -> bytes:
    if codec := CODECS.get(name):
        return encode_value(codec.layout, codec.to_packet(value))
    by_slot = {each["slot"]: each["item"] for each in value} if name == CONTAINER else dict(enumerate(value))
    if depth >= _MAX_NESTING or (size := max(by_slot, default=-1) + 1) > _MAX_CONTENTS:
        raise ValueError("too many stacks")
    stacks = [from_nbt(rules, by_slot.get(slot)) for slot in range(size)]
    parts = [
        encode_varint(stack.count) + encode_item(rules, stack, depth + 1) if stack else EMPTY_STACK
        for stack in stacks
        if stack or name == CONTAINER
    ]
    return encode_value(["rest"], parts)


def _read_stack(rules: Rules, reader: PacketReader, depth: int) -> ItemStack:
    if (count := reader.varint()) <= 0:
        return empty_stack(rules)
    item, added, removed = rules.items[reader.varint()], reader.varint(), reader.varint()
    if max(added, removed) > len(_NAMES):
        raise PacketError("too many components")
    components = {}
    for _ in range(added):
        name = _NAMES[reader.varint()]
        components[name] = _read_component(rules, reader, name, depth)
    for _ in range(removed):
        name = _NAMES[reader.varint()]
        if components.pop(name, None) is None:
            components[f"!{name}"] = {}
    return ItemStack(item, count, components)


def _read_component(rules: Rules, reader: PacketReader, name: str, depth: int) -> Any:
    if codec := CODECS.get(name):
        return codec.from_packet(reader.read(codec.layout))
    if depth >= _MAX_NESTING or (size := reader.varint()) > _MAX_CONTENTS:
        raise PacketError("too many stacks")
    stacks = [_read_stack(rules, reader, depth + 1) for _ in range(size)]
    if name == CONTAINER:
        return [{"slot": slot, "item": stack.to_nbt()} for slot, stack in enumerate(stacks) if stack]
    return [stack.to_nbt() for stack in stacks if stack]
