"""Text components as a client is sent them. The real client disconnects at one that it cannot read."""

import re
import uuid
from contextlib import suppress
from typing import Any

from gymcraft.commands.arguments.text_components import COLOURS, MAX_LENGTH
from gymcraft.formats import nbt
from gymcraft.rules import vanilla
from gymcraft.rules.words import component_of
from gymcraft.util.errors import BadInputError

_MAX_BYTES = 1 << 20
_MAX_STRING = 10_000  # characters, each of which takes up to six of the 65,535 bytes that NBT allows
_FLAGS = ("bold", "italic", "underlined", "strikethrough", "obfuscated")
_PATTERNS = {
    "color": "|".join([*COLOURS, "#[0-9a-fA-F]{6}"]),
    "font": "([a-z0-9_.-]+:)?[a-z0-9_./-]+",
    "insertion": "(?s).*",
    "fallback": "(?s).*",
}
_CLICKS = ("open_url", "run_command", "suggest_command", "change_page", "copy_to_clipboard")


def component(text: str) -> Any:
    """With the translation key or the styles of a `RichText`, but for those that the game would refuse."""
    with suppress(BadInputError, RecursionError):  # too deep or too long
        value = _convert(component_of(text))
        if len(nbt.encode(value).data) <= _MAX_BYTES:
            return value if isinstance(value, dict) else {"text": value}
    return {"text": "", "extra": _pieces(text[:MAX_LENGTH]) or [""]}


def _convert(part: Any) -> Any:
    if isinstance(part, list):  # the first element is the parent of the others
        first = _convert(part[0])
        parent = first if isinstance(first, dict) else {"text": first}
        return _with_children(parent, [*parent.get("extra", ()), *map(_convert, part[1:])])
    if not isinstance(part, dict):
        text = str(part)
        return text if len(text) <= _MAX_STRING else {"text": "", "extra": _pieces(text)}
    children = [_convert(each) for each in part.get("extra", ())]
    if "translate" in part and "text" not in part:
        content: dict[str, Any] = {"translate": str(part["translate"])}
        if values := part.get("with"):
            content["with"] = _uniform([_argument(each) for each in values])
    elif "keybind" in part and "text" not in part:
        content = {"keybind": str(part["keybind"])}
    elif len(text := str(part.get("text", ""))) > _MAX_STRING:
        content, children = {"text": ""}, [*_pieces(text), *children]
    else:
        content = {"text": text}
    return _with_children(content | _style(part), children)


def _pieces(text: str) -> list[str]:
    return [text[at : at + _MAX_STRING] for at in range(0, len(text), _MAX_STRING)]


def _argument(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, int) and abs(value) < 2**31 else _convert(value)


def _with_children(parent: dict[str, Any], children: list[Any]) -> dict[str, Any]:
    return {**parent, "extra": _uniform(children)} if children else parent


def _uniform(values: list[Any]) -> list[Any]:
    """A list of NBT has one type. So the game wraps the others in a compound with an empty key."""
    if len(set(map(type, values))) == 1:
        return values
    return [each if isinstance(each, dict) else {"": each} for each in values]


def _style(part: dict[str, Any]) -> dict[str, Any]:
    style = {key: part[key] for key in _FLAGS if isinstance(part.get(key), bool)}
    for key, pattern in _PATTERNS.items():
        if isinstance(value := part.get(key), str) and re.fullmatch(pattern, value):
            style[key] = value
    match part.get("clickEvent"):
        case {"action": action, "value": str(value)} if action in _CLICKS:
            style["clickEvent"] = {"action": action, "value": value}
    if (contents := _hover_contents(part.get("hoverEvent"))) is not None:
        style["hoverEvent"] = {"action": part["hoverEvent"]["action"], "contents": contents}
    return style


def _hover_contents(event: Any) -> Any:
    match event:
        case {"action": "show_text", "contents": text} | {"action": "show_text", "value": text}:
            return _convert(text)
        case {"action": "show_item", "contents": str(name) | {"id": str(name)}}:
            item = vanilla().items.get(name)
            return {"id": item.name} if item and item.name != "minecraft:air" else None
        case {"action": "show_entity", "contents": {"type": str(name), "id": str(entity_id)}}:
            with suppress(ValueError):
                if kind := vanilla().entities.get(name):
                    return {"type": kind.name, "id": str(uuid.UUID(entity_id))}
    return None
