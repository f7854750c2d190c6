"""Parses a recipe of any mod, type and version, and describes it as text."""

from collections import Counter
from typing import Any, NamedTuple

import orjson

from gymcraft.rules.catalog.conditions import variants_of
from gymcraft.rules.catalog.model import RecipeFile, SourceContents
from gymcraft.rules.catalog.stacks import RecipeStack, Side, side_of, stacks_in
from gymcraft.rules.ids import full, short

MAX_STACKS, MAX_GRID = 200, 16

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_UNITS = {"cookingtime": "{} ticks", "experience": "{} XP"}
_PRESSES = ("squeezer", "fermenter")  # their `fluid` comes out, where other machines' goes in
_SHOWN_OPTIONS, _SHOWN_FACTS = 6, 5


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
