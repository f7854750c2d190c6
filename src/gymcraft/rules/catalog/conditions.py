"""Recipe load conditions of Forge, NeoForge and Fabric."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, NamedTuple

from gymcraft.rules.ids import full

ConditionResult = bool | None  # None where only a mod's code could tell

MAX_VARIANTS = 32

CONDITION_KEYS = (
    "conditions",
    "forge:condition",
    "forge:conditions",
    "neoforge:conditions",
    "fabric:load_conditions",
)


class ConditionContext(NamedTuple):
    mods: Container[str]
    has_item: Callable[[str], bool]
    members: Callable[[str], list[str]]  # of a #tag


def variants_of(data: dict[str, Any]) -> Iterator[tuple[list[Any], dict[str, Any]]]:
    """The recipes in a file, each with its conditions. Of several, the first whose conditions hold loads."""
    own = _conditions_in(data)
    if data.get("type") not in ("forge:conditional", "neoforge:conditional"):
        yield own, data
        return
    for variant in data["recipes"][:MAX_VARIANTS]:
        needs = _conditions_in(variant)
        yield own + needs + _conditions_in(variant["recipe"]), variant["recipe"]
        own = [*own, {"type": "forge:not", "value": {"type": "forge:and", "values": needs}}]


def all_hold(conditions: Iterable[Any], context: ConditionContext) -> ConditionResult:
    return _all(_holds(each, context) for each in conditions)


def is_load_condition(value: Any) -> bool:
    """Some machines have `conditions` of their own, which name no type."""
    return isinstance(value, dict) and bool(_type_of(value))


def _conditions_in(data: dict[str, Any]) -> list[Any]:
    lists = (
        value if isinstance(value := data[key], list) else [value] for key in CONDITION_KEYS if key in data
    )
    return [each for some in lists for each in some if is_load_condition(each)]


def _type_of(condition: dict[str, Any]) -> str:
    return str(condition.get("type") or condition.get("condition") or "")


def _holds(condition: dict[str, Any], context: ConditionContext) -> ConditionResult:
    loader, _, kind = _type_of(condition).partition(":")
    values = condition.get("values", [])
    of_items = full(condition.get("registry", "item")) == "minecraft:item"
    match kind if loader in ("forge", "neoforge", "fabric") else "":
        case "true" | "always":
            return True
        case "false" | "never":
            return False
        case "not":
            return _not(_holds(condition["value"], context))
        case "and":
            return all_hold(values, context)
        case "or":
            return _not(_all(_not(_holds(each, context)) for each in values))
        case "mod_loaded":
            return condition["modid"] in context.mods
        case "all_mods_loaded":
            return all(each in context.mods for each in values)
        case "any_mod_loaded" | "any_mods_loaded":
            return any(each in context.mods for each in values)
        case "item_exists" | "registered" if of_items:
            return context.has_item(full(condition.get("item") or condition["value"]))
        case "registry_contains" if of_items:
            return all(context.has_item(full(each)) for each in values)
        case "tag_empty" if of_items:
            return not context.members(full("#" + condition["tag"]))
        case "tags_populated" | "item_tags_populated" if of_items:
            return all(context.members(full("#" + each)) for each in values)
    return None


def _all(results: Iterable[ConditionResult]) -> ConditionResult:
    seen = set(results)
    return False if False in seen else None if None in seen else True


def _not(result: ConditionResult) -> ConditionResult:
    return None if result is None else not result
