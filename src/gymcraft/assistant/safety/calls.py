"""Finds the pack resources that a command or a JSON file triggers, and their execution contexts."""

from collections.abc import Iterator
from typing import Any

from gymcraft.assistant.safety.pack_files import PackFiles, Resource, resource_named
from gymcraft.assistant.safety.selector_reach import ExecutionContext, SelectorReach, selector_reach_of
from gymcraft.formats.commands.selectors import parse_selector

Call = tuple[Resource, ExecutionContext]

_AT_LOAD = ExecutionContext(at_requester=False, near_others=True)
_SCHEDULED = _AT_LOAD._replace(repeats=True)
_BY_ANY_PLAYER = ExecutionContext(SelectorReach.PLAYERS, at_requester=False, near_others=True)


def calls_of_command(
    words: list[str], context: ExecutionContext, player: str, files: PackFiles
) -> Iterator[Call]:
    """Raises `UnreadableError` if all advancements must be listed and cannot be."""
    match words:
        case ["function", name, *_]:
            yield resource_named("function", name), context
        case ["schedule", "function", name, *_]:
            yield resource_named("function", name), _SCHEDULED
        case ["dialog", "show", _, name] if not name.startswith("{"):
            yield resource_named("dialog", name.strip("\"'")), context
        case ["loot", *_, "loot", name] | ["item", "modify", *_, name] if name[:1] not in "{[":
            kind = "loot_table" if words[0] == "loot" else "item_modifier"
            yield resource_named(kind, name.strip("\"'")), context
        case ["advancement", "grant", target, how, *rest]:
            reach = selector_reach_of(parse_selector(target), context, player)
            is_own = reach == SelectorReach.OWN
            inner = ExecutionContext(reach, is_own, context.repeats or not is_own, near_others=not is_own)
            if how == "only" and rest:
                yield resource_named("advancement", rest[0]), inner
            else:  # parents and children are not resolved, so every advancement counts
                yield from ((each, inner) for each in files.all("advancement"))


def calls_of_json(resource: Resource, data: Any, context: ExecutionContext) -> Iterator[Call]:
    if resource.kind == "tags/function":
        inner = {"minecraft:tick": _SCHEDULED, "minecraft:load": _AT_LOAD}.get(resource.id, context)
        values = data.get("values") if isinstance(data, dict) else None
        for value in values if isinstance(values, list) else []:
            name = value.get("id") if isinstance(value, dict) else value
            yield resource_named("function", str(name)), inner
        return
    parts = list(_objects(data))
    triggers = {str(each["trigger"]).rpartition(":")[2] for each in parts if "trigger" in each}
    if triggers & {"tick", "location"}:  # these fire repeatedly, without any player action
        context = _BY_ANY_PLAYER._replace(repeats=True)
    elif triggers - {"impossible"} or resource.kind == "enchantment":
        context = _BY_ANY_PLAYER._replace(repeats=context.repeats)
    for part in parts:
        call = part if str(part.get("type")).endswith("run_function") else part.get("rewards")
        if isinstance(call, dict) and "function" in call:
            yield resource_named("function", str(call["function"])), context


def _objects(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else []:
        yield from _objects(each)
