"""Formats ids and player-written text safely: on one line, and quoted so it cannot pass for our output."""

import json
import re
from typing import Any

_ID = re.compile(r"[a-z0-9_./:-]{1,120}")
_MAX_LENGTH = 60
_MAX_DEPTH = 16


def short(name: Any) -> str:
    """An id without `minecraft:`. NBT can hold anything where an id belongs, and that is quoted."""
    text = str(name)
    return text.removeprefix("minecraft:") if _ID.fullmatch(text) else quoted(text)


def quoted(text: str) -> str:
    text = "".join(each if each.isprintable() else " " for each in re.sub("§.?", "", text))
    return json.dumps(text if len(text) <= _MAX_LENGTH else text[:_MAX_LENGTH] + "…", ensure_ascii=False)


def component_text(component: Any) -> str:
    """The words of a text component. It is JSON in a string before 1.21.5, and NBT from then on."""
    if isinstance(component, str) and component.startswith(('"', "{", "[")):
        try:
            component = json.loads(component)
        except (ValueError, RecursionError):
            return str(component)
    return _words(component, _MAX_DEPTH)


def _words(component: Any, depth: int) -> str:
    if not depth or component is None:
        return ""
    if isinstance(component, list):
        return "".join(_words(each, depth - 1) for each in component)
    if isinstance(component, dict):
        own = next((component[key] for key in ("text", "", "fallback", "translate") if key in component), "")
        return _words([own, component.get("extra")], depth - 1)
    return str(component)


def nbt_at(data: Any, *keys: str) -> Any:
    """The value at a path of nested compounds, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def compounds(data: Any) -> list[dict[str, Any]]:
    """The compounds in a list. Players and mods can put anything where one is expected."""
    return [each for each in data if isinstance(each, dict)] if isinstance(data, list) else []
