"""Finds the items and fluids in a recipe's JSON, by the conventions that the game and its mods share."""

import functools
import re
from typing import Any, Literal, NamedTuple

from gymcraft.rules.ids import full, short

Side = Literal["input", "output", "tool", "other", "fact", "nothing"]

MAX_DEPTH = 12

_ID = re.compile(r"#?(?:[a-z0-9_.-]{1,64}:)?[a-z0-9_./-]{1,200}")
_SIDES: dict[Side, str] = {  # by the words of a key; the first that has one of them counts
    "nothing": "type group category condition conditions render sound sounds particle model texture color "
    "notification tab transitional nbt components data comment contents",
    "fact": "entity entities biome biomes dimension effect effects enchantment loot advancement structure "
    "pattern research stage",
    "tool": "tool tools catalyst catalysts mold soil",
    "input": "input inputs ingredient ingredients in reagent reagents",
    "output": "result results output outputs out secondary secondaries byproduct byproducts product products "
    "drop drops disassembly upgraded",
}
_FLUIDS = frozenset({"fluid", "fluids", "gas", "chemical", "slurry", "pigment", "infuse", "liquid"})
_NAMES = ("item", "id", "tag", "fluid", "FluidName", "fluidTag", "fluid_tag", "gas", "chemical", "slurry",
          "pigment", "infuse_type", "block")  # fmt: skip
# Keys that only wrap a stack, and so tell nothing of its role.
_WRAPPERS = re.compile(
    r"(item|fluid)?_?(ingredient|input|result|output|item|fluid|value|content|stack|block)s?|children"
    r"|base_?(predicate|ingredient)|secondaries",
    re.IGNORECASE,
)


class RecipeStack(NamedTuple):
    options: tuple[str, ...] = ()  # ids and #tags, of which any will do
    amount: float = 1
    role: str = ""  # "top", "base"
    chance: float = 1
    fluid: bool = False
    note: str = ""


@functools.lru_cache(4096)
def words_of(key: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+", key))


@functools.lru_cache(4096)
def side_of(key: str) -> Side:
    return next((side for side, words in _SIDES.items() if words_of(key) & set(words.split())), "other")


_NO_DEFAULTS = RecipeStack()


def stacks_in(
    key: str, value: Any, side: Side, outer: RecipeStack = _NO_DEFAULTS, depth: int = 0
) -> list[RecipeStack]:
    """`outer` holds the amount, role and chance inherited from the enclosing JSON objects."""
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    if key:
        role = outer.role if _WRAPPERS.fullmatch(key) else key[:40]
        is_fluid = outer.fluid or not _FLUIDS.isdisjoint(words_of(key))
        outer = RecipeStack((), outer.amount, role, outer.chance, is_fluid, outer.note)
    if isinstance(value, str):
        is_id = (":" in value or (side != "other" and (depth == 0 or not key))) and _ID.fullmatch(value)
        return [RecipeStack((full(value),), *outer[1:])] if is_id else []
    if isinstance(value, dict):
        return _in_object(key, value, side, outer, depth)
    if not isinstance(value, list):
        return []
    inner = "item" if "item" in key.lower() else ""
    found = [stack for each in value for stack in stacks_in(inner, each, side, outer, depth + 1)]
    are_several = side == "output" or (key.endswith(("s", "sequence")) and not (key == "items" and depth))
    are_several = are_several or any(isinstance(each, dict) and "content" in each for each in value)
    return found if are_several else any_of(found)


def any_of(found: list[RecipeStack]) -> list[RecipeStack]:
    """Merges alternatives into one stack. Stacks of different sizes are separate ingredients, and stay."""
    if len(found) < 2 or len({(each.amount, each.fluid) for each in found}) > 1:
        return found
    options = tuple(dict.fromkeys(option for each in found for option in each.options))
    return [found[0]._replace(options=options, note=" or ".join(each.note for each in found if each.note))]


def _in_object(
    key: str, data: dict[str, Any], side: Side, outer: RecipeStack, depth: int
) -> list[RecipeStack]:
    if len(data) > 1:
        outer = _with_numbers(data, outer)
    for name in _NAMES:
        if isinstance(value := data.get(name), str) and _ID.fullmatch(value):
            by_amount = name in ("id", "tag") and "amount" in data and "item" not in key.lower()
            is_fluid = name != "item" and (outer.fluid or by_amount or bool(_FLUIDS & words_of(name)))
            option = full("#" + value.lstrip("#") if "tag" in words_of(name) else value)
            return [RecipeStack((option,), outer.amount, outer.role, outer.chance, is_fluid, _detail(data))]
    kind = str(data.get("type") or data.get("fabric:type") or "").rpartition(":")[2]
    if isinstance(action := data.get("action") or data.get("ability"), str):
        return [outer._replace(note=f"any that can {action[:40]}")]
    if kind == "difference":
        excluded = stacks_in("", data.get("subtracted"), side, depth=depth + 1)
        note = "but not " + ", ".join(short(option) for each in excluded for option in each.options)
        return [each._replace(note=note) for each in stacks_in("", data["base"], side, outer, depth + 1)]
    found = [
        stack
        for inner, value in data.items()
        if side_of(inner) in (side, "input", "other")
        for stack in stacks_in(inner, value, side, outer, depth + 1)
    ]
    if kind in ("intersection", "all"):
        return [each._replace(note="only what is all of these") for each in any_of(found)]
    return any_of(found) if kind in ("compound", "any") else found


def _with_numbers(data: dict[str, Any], outer: RecipeStack) -> RecipeStack:
    amount = _number(data, "count", "Count", "amount", "Amount")
    chance = _number(data, "chance", "probability") / _number(data, "maxChance")
    return RecipeStack((), outer.amount * amount, outer.role, outer.chance * chance, outer.fluid, outer.note)


def _number(data: dict[str, Any], *keys: str) -> float:
    for key in keys:
        if isinstance(value := data.get(key), int | float):
            return value
    return 1


def _detail(data: dict[str, Any]) -> str:
    """All potions share an id, so their kind is named."""
    extra = data.get("potion_contents") or data.get("components") or data.get("nbt")
    if not extra:
        return ""
    potion = re.search(r"""potion(?:s|_contents)?['"]?: ?\[?['"]([\w:]{1,80})""", str(extra), re.IGNORECASE)
    return short(potion[1]) if potion else "with data"
