"""Parses a recipe of any mod, type and version by the conventions that they share, and describes it."""

import functools
import re
from collections import Counter
from typing import Any, Literal, NamedTuple

import orjson

from gymcraft.rules.catalog.conditions import variants_of
from gymcraft.rules.catalog.model import RecipeFile, SourceContents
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

MAX_STACKS, MAX_GRID = 200, 16

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_UNITS = {"cookingtime": "{} ticks", "experience": "{} XP"}
_PRESSES = ("squeezer", "fermenter")  # their `fluid` comes out, where other machines' goes in
_SHOWN_OPTIONS, _SHOWN_FACTS = 6, 5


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


class CatalogRecipe(NamedTuple):
    kind: str
    inputs: list[RecipeStack]
    outputs: list[RecipeStack]
    tools: list[RecipeStack]  # needed, but not used up
    grid: str
    facts: list[str]


def add_file(contents: SourceContents, name: str, data: Any) -> None:
    for conditions, recipe in [(each, read_recipe(body)) for each, body in variants_of(data)]:
        add_recipe(contents, name, recipe, orjson.dumps(conditions).decode() if conditions else "")


def add_recipe(contents: SourceContents, name: str, recipe: CatalogRecipe, conditions: str = "") -> None:
    made, taken = _ids(recipe.outputs), _ids(recipe.inputs + recipe.tools)
    for links, ids in ((contents.makes, made), (contents.takes, taken)):
        for each in ids:
            links.setdefault(each, []).append(len(contents.recipes))
    mentions = " ".join(taken | made)
    contents.recipes.append(
        RecipeFile(name, recipe.kind, _summary(recipe), recipe.grid, mentions, conditions)
    )


def read_recipe(data: dict[str, Any]) -> CatalogRecipe:
    kind = short(full(data["type"][:100]))
    found: dict[Side, list[RecipeStack]] = {"input": [], "output": [], "tool": []}
    grid, facts, rest = "", [], dict(data)
    if "pattern" in data and "key" in data:
        grid, found["input"] = _shaped(rest.pop("pattern"), rest.pop("key"))
    if isinstance(data.get("result"), str) and "count" in data:  # the stonecutter, before 1.20.5
        rest["result"] = {"id": data["result"], "count": rest.pop("count")}
    for key, value in rest.items():
        side = "output" if key == "fluid" and kind.endswith(_PRESSES) else side_of(key)
        if side == "nothing":
            continue
        # The game's own recipes have only items in their strings, and those may lack a namespace.
        side = "input" if side == "other" and ":" not in kind else side
        if side != "fact" and (stacks := stacks_in(key, value, side)):
            found["input" if side == "other" else side] += stacks
        elif isinstance(value, str | int | float) and value:
            facts.append(_UNITS.get(key, "{1} {0}").format(short(str(value)[:60]), key[:40]))
    if sum(map(len, found.values())) > MAX_STACKS:
        raise ValueError("too many ingredients")
    recipe = CatalogRecipe(kind, found["input"], found["output"], found["tool"], grid, facts[:_SHOWN_FACTS])
    return _as_assembly(recipe, data) if "sequence" in data else recipe


def letter_grid(rows: list[list[RecipeStack | None]]) -> tuple[str, list[RecipeStack]]:
    """A grid of letters, and what each stands for."""
    counts = Counter(cell for row in rows for cell in row if cell)
    letters = {cell: _LETTERS[at] for at, cell in enumerate(counts)}
    grid = "\n".join(" ".join(letters[cell] if cell else "." for cell in row) for row in rows)
    return grid, [cell._replace(amount=cell.amount * n, role=letters[cell]) for cell, n in counts.items()]


def _shaped(pattern: list[str], key: dict[str, Any]) -> tuple[str, list[RecipeStack]]:
    if not isinstance(pattern, list) or max(len(pattern), *map(len, pattern)) > MAX_GRID:
        raise ValueError("no grid")
    unknown = [RecipeStack(note="something that the mod decides")]
    cells = {letter: (stacks_in("", value, "input") or unknown)[0] for letter, value in key.items()}
    return letter_grid([[None if letter == " " else cells[letter] for letter in row] for row in pattern])


def _as_assembly(recipe: CatalogRecipe, data: dict[str, Any]) -> CatalogRecipe:
    """In Create's sequences an unfinished item passes through each step, and chances are weights."""
    unfinished = _ids(stacks_in("", data.get("transitionalItem") or data.get("transitional_item"), "input"))
    inputs = [
        each
        for each in recipe.inputs
        if each.role != "sequence" or unfinished.keys().isdisjoint(each.options)
    ]
    total = sum(each.chance for each in recipe.outputs) or 1
    outputs = [each._replace(chance=each.chance / total) for each in recipe.outputs]
    return recipe._replace(inputs=inputs, outputs=outputs)


def _ids(stacks: list[RecipeStack]) -> dict[str, None]:
    """Leaves out fluid tags, which are distinct from item tags of the same name."""
    return {one: None for each in stacks for one in each.options if not (each.fluid and one[0] == "#")}


def _summary(recipe: CatalogRecipe) -> str:
    amounts: dict[RecipeStack, float] = {}
    for each in recipe.inputs:
        one = RecipeStack(each.options, 1, *each[2:])
        amounts[one] = amounts.get(one, 0) + each.amount
    inputs = " + ".join(_stack_text(each, amount) for each, amount in amounts.items())
    outputs = " + ".join(_stack_text(each, each.amount) for each in recipe.outputs)
    facts = [f"{each.role or 'tool'}: {_options_text(each)}" for each in recipe.tools] + recipe.facts
    if not inputs and not outputs:
        return "; ".join(["code decides what it takes and gives", *facts])
    if recipe.kind.startswith("crafting_special"):
        facts.append("code decides amounts, and which parts are optional")
    return "; ".join([f"{inputs or '(no listed input)'} → {outputs or '(no listed result)'}", *facts])


def _stack_text(stack: RecipeStack, amount: float) -> str:
    text = f"{amount:.10g} {'fluid ' if stack.fluid else ''}{_options_text(stack)}"
    if stack.chance != 1:
        text += f" ({stack.chance * 100:.3g}%)" if 0 <= stack.chance < 1 else f" (chance {stack.chance:g})"
    return f"{text} [{stack.role}]" if stack.role else text


def _options_text(stack: RecipeStack) -> str:
    text = " or ".join(map(short, stack.options[:_SHOWN_OPTIONS]))
    if len(stack.options) > _SHOWN_OPTIONS:
        text += f" or {len(stack.options) - _SHOWN_OPTIONS} more"
    return f"{text} ({stack.note})" if text and stack.note else text or stack.note
