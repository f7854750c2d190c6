"""Text components, as JSON, and their plain text."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from gymcraft.rules.words import RichText, component_of, fill_placeholders, say

MAX_DEPTH, MAX_LENGTH = 64, 262_144
COLOURS = (
    "black", "dark_blue", "dark_green", "dark_aqua", "dark_red", "dark_purple", "gold", "gray", "dark_gray",
    "blue", "green", "aqua", "red", "light_purple", "yellow", "white",
)  # fmt: skip
_CONTENTS = ("text", "translate", "score", "selector", "keybind", "nbt")

Lookup = Callable[[dict[str, Any]], str]
"""Returns the text of a score, selector or nbt component."""


def check(component: Any, depth: int = 0) -> None:
    """Raises ValueError for an invalid component."""
    if depth > MAX_DEPTH:
        raise ValueError("it is nested too deeply")
    if isinstance(component, list) and component:
        parts = component
    elif isinstance(component, dict) and (kind := next((key for key in _CONTENTS if key in component), None)):
        if not isinstance(component[kind], dict if kind == "score" else str):
            raise ValueError(f"Not a string: {json.dumps(component[kind]):.60}")
        extra, given = component.get("extra", [""]), component.get("with", [])
        if not (isinstance(extra, list) and extra and isinstance(given, list)):
            raise ValueError("List must have contents")
        parts = [
            *extra,
            *(each for each in given if isinstance(each, dict | list)),
            component.get("separator", ""),
            _hover_text(component),
        ]
    elif isinstance(component, str):
        return
    else:
        raise ValueError(f"Not a component: {json.dumps(component):.60}")
    for part in parts:
        check(part, depth + 1)


def parse(text: str) -> Any:
    """Reads a component that NBT holds as JSON. Raises ValueError for an invalid one."""
    is_word = text.isalpha() and text not in ("true", "false", "null")  # the game's lenient JSON takes one
    check(component := text if is_word else json.loads(text, strict=False))
    return component


def resolve(component: Any, look_up: Lookup) -> RichText:
    """Fills in the scores, selectors and NBT of a valid component."""
    resolved = _resolve(component, look_up)
    text = plain(resolved)
    try:
        check(resolved)
    except ValueError:  # stored components have made it too deep
        return RichText(text)
    return RichText(text, resolved if len(text) < MAX_LENGTH else None)


def plain(component: Any) -> str:
    """Leaves out the scores, selectors and NBT."""
    return "".join(_text_parts(component))[:MAX_LENGTH]


def plain_name(text: str) -> str:
    """The plain text of a name that NBT holds as JSON. Empty if the JSON is invalid."""
    with suppress(ValueError, RecursionError):
        return plain(parse(text))
    return ""


def _hover_text(component: dict[str, Any]) -> Any:
    match component.get("hoverEvent"):
        case {"action": "show_text", "contents": text} | {"action": "show_text", "value": text}:
            return text
    return ""


def _resolve(component: Any, look_up: Lookup) -> Any:
    if isinstance(component, list):
        return [_resolve(each, look_up) for each in component]
    if not isinstance(component, dict):
        return component
    resolved = {key: value for key, value in component.items() if key not in ("score", "selector", "nbt")}
    resolved |= {key: _resolve(component[key], look_up) for key in ("with", "extra") if key in component}
    if text := _hover_text(component):
        resolved["hoverEvent"] = {"action": "show_text", "contents": _resolve(text, look_up)}
    if not resolved.keys() & {"text", "translate", "keybind"}:
        resolved |= {"text": "", "extra": [component_of(look_up(component)), *resolved.get("extra", ())]}
    return resolved


def _text_parts(component: Any) -> Iterator[str]:
    if isinstance(component, list):
        yield from (plain(each) for each in component)
    elif not isinstance(component, dict):
        yield component if isinstance(component, str) else json.dumps(component)
    else:
        if "text" in component or "keybind" in component:
            yield str(component.get("text", component.get("keybind")))
        elif key := component.get("translate"):
            values = [plain(each)[:1024] for each in component.get("with", ())]
            if say(key) != key:  # a key that the game knows
                yield say(key, *values)
            else:
                yield fill_placeholders(str(component.get("fallback", key)), *values)
        yield plain(component.get("extra", []))
