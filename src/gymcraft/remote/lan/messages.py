"""Turns the game's text components into English, whatever the language of the player's game."""

import re
from typing import Any, NamedTuple

from gymcraft.formats.java.packets import PacketError
from gymcraft.rules import vanilla
from gymcraft.rules.words import fill_placeholders, say

MAX_LENGTH = 4 << 20  # characters of one message

_MAX_DEPTH = 200
_FORMATTING = re.compile("§[0-9a-fk-orx]", re.IGNORECASE)
_NAME_KEY = re.compile(r"(block|item|entity|effect|enchantment|biome|attribute\.name)\.(?:(\w+)\.)?(\w+)")
# What the game tells everybody, as opposed to its replies to a command.
_BROADCASTS = ("chat.type.", "multiplayer.player.", "death.", "sleep.", "commands.message.display.incoming")


class GameMessage(NamedTuple):
    text: str
    key: str = ""  # of the translation, if the whole message is one
    is_failure: bool = False

    @property
    def is_broadcast(self) -> bool:
        return self.key.startswith(_BROADCASTS)


def read_message(component: Any) -> GameMessage:
    text, key, is_failure = _text_of(component, 0), _key_of(component), False
    match component:
        case {"color": "red", "extra": [child, *_]} if not component.get("text", component.get("translate")):
            key, is_failure = _key_of(child), True
    if not key.startswith("commands.data."):  # in NBT the codes are data
        text = _FORMATTING.sub("", text)
    return GameMessage(text, key, is_failure)


def _key_of(component: Any) -> str:
    return str(component.get("translate", "")) if isinstance(component, dict) else ""


def _text_of(component: Any, depth: int) -> str:
    if depth > _MAX_DEPTH:
        raise PacketError(f"a message is nested more than {_MAX_DEPTH} deep")
    if isinstance(component, list):
        text = "".join(_text_of(each, depth + 1) for each in component)
    elif isinstance(component, dict):
        text = _own_text(component, depth) + _text_of(component.get("extra", ""), depth + 1)
    elif isinstance(component, bool):
        text = str(component).lower()
    else:
        text = str(component)
    if len(text) > MAX_LENGTH:
        raise PacketError(f"a message is over the limit of {MAX_LENGTH:,} characters")
    return text


def _own_text(component: dict[str, Any], depth: int) -> str:
    if not (key := _key_of(component)):
        # In NBT, a list of mixed types wraps each of its elements in a compound with an empty key.
        return _text_of(component.get("text", component.get("", component.get("keybind", ""))), depth + 1)
    given = component.get("with")
    values = [_text_of(each, depth + 1) for each in given] if isinstance(given, list) else []
    if say(key) != key:
        return say(key, *values)
    if name := _NAME_KEY.fullmatch(key):
        return _display_name(*name.groups())
    template = str(component.get("fallback", key))
    if template.count("%") * max(map(len, values), default=0) > MAX_LENGTH:
        raise PacketError(f"a message is over the limit of {MAX_LENGTH:,} characters")
    if "%" in template or not values:
        return fill_placeholders(template, *values)
    return f"{template} ({', '.join(values)})"  # a mod's key, which says roughly what happened


def _display_name(kind: str, namespace: str | None, name: str) -> str:
    if namespace == "minecraft" and kind in ("block", "item", "entity"):
        registry = vanilla().entities if kind == "entity" else vanilla().items
        if known := registry.get(name):
            return str(known.title)
    return name.replace("_", " ").title()
