"""Parses a recipe of any mod, type and version by the conventions that they share.

Nothing is put on a side by guessing. Each id that no rule accounts for is kept, as it stands, in `unclear`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from gymcraft.rules.catalog.conditions import CONDITION_KEYS, is_load_condition
from gymcraft.rules.catalog.keys import RecipeType, Side, recipe_type, side_of, words_of
from gymcraft.rules.catalog.stacks import (
    EACH_TICK,
    MAX_DEPTH,
    UNKNOWN_STACK,
    RecipeStack,
    StackReader,
    any_of,
    as_json,
    in_container,
)
from gymcraft.rules.ids import full, short

MAX_STACKS, MAX_GRID, MAX_WRAPPERS, MAX_STEPS = 200, 16, 4, 64
UNSURE_LIST = "not understood whether it takes all of these"

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_UNITS = {"cookingtime": "{} ticks", "experience": "{} XP"}
_ID_IN_JSON = re.compile(
    r'(?<!"type":)(?<!:type":)(?<!ingredient_type":)"#?([a-z0-9_.-]+:[a-z0-9_./-]+)(?:#\d+)?\\?"(?!:)'
)
_NUMBER_KEY = re.compile(r"(.+?)_?(count|amount|size|chance)", re.IGNORECASE)
_NEVER_STACKS = ("transitional", "dummy", "icon", "render", "nbt", "components")
_MAX_FACT = 100  # characters; a longer fact is a detail


@dataclass
class CatalogRecipe:
    kind: str
    inputs: list[RecipeStack] = field(default_factory=list)
    outputs: list[RecipeStack] = field(default_factory=list)
    tools: list[RecipeStack] = field(default_factory=list)  # needed, but not used up
    grid: str = ""
    facts: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    unclear: dict[str, Any] = field(default_factory=dict)  # by key
    steps: list["CatalogRecipe"] = field(default_factory=list)
    loops: int = 1  # of the steps
    only_as: str = ""  # the key of a second form, which the mod's code may choose in place of the first

    def stacks(self, side: Side) -> list[RecipeStack]:
        return self.outputs if side == "output" else self.tools if side == "tool" else self.inputs


def parse_recipes(data: dict[str, Any], kind: str = "", depth: int = 0) -> list[CatalogRecipe]:
    """Most files hold one recipe. `kind` serves for a nested recipe that names no type."""
    if depth > MAX_WRAPPERS:
        raise ValueError("nested too deeply")
    if "type" in data or not kind:
        kind = short(full(data["type"][:100]))
    if ":" in kind and (nested := _nested_in(data)):
        return _unwrapped(data, kind, nested, depth)
    parts = [keys for keys in recipe_type(kind).directions if not data.keys().isdisjoint(keys)]
    if len(parts) < 2:
        return [_parse(data, kind)]
    shared = data.keys() - {key for keys in parts for key in keys}
    return [_parse({key: data[key] for key in data if key in shared or key in keys}, kind) for keys in parts]


def ids_in(value: Any) -> list[str]:
    """The namespaced ids in a value, other than the names of types."""
    return _ID_IN_JSON.findall(as_json(value))


def letter_grid(rows: list[list[RecipeStack | None]]) -> tuple[str, list[RecipeStack]]:
    """A grid of letters, and what each stands for."""
    counts = Counter(cell for row in rows for cell in row if cell)
    letters = {cell: _LETTERS[at] for at, cell in enumerate(counts)}
    grid = "\n".join(" ".join(letters[cell] if cell else "." for cell in row) for row in rows)
    return grid, [scaled(cell, n)._replace(role=letters[cell]) for cell, n in counts.items()]


def scaled(stack: RecipeStack, factor: float) -> RecipeStack:
    if factor == 1:
        return stack
    others = tuple(scaled(each, factor) for each in stack.others)
    return stack._replace(amount=stack.amount * factor, others=others)


def _nested_in(data: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """The whole recipes that this one wraps, with their keys. The usual form comes first."""
    nested = [
        (key, each)
        for key, value in data.items()
        if isinstance(value, dict | list) and key not in ("sequence", "steps")
        if side_of(key) == "unknown" or key == "base"
        for each in (value if isinstance(value, list) else [value])
        if isinstance(each, dict) and _is_recipe(each)
    ]
    if nested and any(side_of(key) == "input" for key in data.keys() - dict(nested).keys()):
        return []
    return sorted(nested[:MAX_STEPS], key=lambda each: each[0] not in ("base", "default", "recipe"))


def _is_recipe(data: dict[str, Any]) -> bool:
    if "pattern" in data and "key" in data:
        return True
    if isinstance(inner := data.get("recipe"), dict) and "type" in inner:
        return True
    return {"input", "output"} <= set(map(side_of, data))


def _unwrapped(
    data: dict[str, Any], kind: str, nested: list[tuple[str, dict[str, Any]]], depth: int
) -> list[CatalogRecipe]:
    keys = dict(nested).keys()
    outer = _parse({key: value for key, value in data.items() if key not in keys}, kind)
    if extra := data.get("nbt"):  # which such a wrapper adds to the result
        outer.facts.append(f"nbt {extra if isinstance(extra, str) else as_json(extra)}"[:_MAX_FACT])
    recipes = []
    for at, (key, body) in enumerate(nested):
        for recipe in parse_recipes(body, kind, depth + 1):
            recipe.only_as = key[:40] if at else recipe.only_as
            recipe.outputs += outer.outputs
            recipe.tools += outer.tools
            recipe.facts += outer.facts
            recipe.details += outer.details + ([f"wrapped in {kind}"] if recipe.kind != kind else [])
            recipe.unclear |= outer.unclear | {key: body[key] for key in CONDITION_KEYS if body.get(key)}
            recipes.append(recipe)
    return recipes


def _parse(data: dict[str, Any], kind: str) -> CatalogRecipe:
    recipe, known, rest = CatalogRecipe(kind), recipe_type(kind), dict(data)
    rest.pop("type", None)
    sides = known.sides | known.modes.get(str(data.get("mode")).lower(), {}) if known.modes else known.sides
    if known.used_up_if:
        sides = sides | {key: "input" for key, flag in known.used_up_if.items() if data.get(flag)}
    if "pattern" in data and "key" in data:
        recipe.grid, recipe.inputs = _shaped(rest.pop("pattern"), rest.pop("key"))
        _keep_the_rest(recipe, "key", data["key"], recipe.inputs)
    steps = next((rest.pop(key) for key in ("sequence", "steps") if _are_steps(rest.get(key))), None)
    found: dict[str, tuple[Side, list[RecipeStack]]] = {}
    others: dict[str, tuple[Side, Any]] = {}
    for key, value in rest.items():
        side = sides.get(key) or side_of(key)
        # The game's own recipes have only items in their strings, and those may lack a namespace.
        side = "input" if side == "unknown" and ":" not in kind else side
        stacks = _stacks(key, value, side, known) if side in ("input", "output", "tool") else []
        if stacks:
            found[key] = side, stacks
            _keep_the_rest(recipe, key, value, stacks)
        else:
            others[key] = side, value
    for key, (side, value) in others.items():
        if not _apply_number(recipe, key, value, found, data):
            _add_fact(recipe, key, value, side)
    for side, stacks in found.values():
        recipe.stacks(side).extend(stacks)
    _refine_inputs(recipe, data, known, sides)
    if steps:
        _add_steps(recipe, steps, data)
    if len(recipe.inputs) + len(recipe.outputs) + len(recipe.tools) > MAX_STACKS:
        raise ValueError("too many ingredients")
    return recipe


def _stacks(key: str, value: Any, side: Side, known: RecipeType) -> list[RecipeStack]:
    reader = StackReader(side, "fluid" if key in known.fluids else known.amounts)
    if key != "input" or not isinstance(value, list) or known.input_list == "any":
        return reader.read(key, value)
    # Some mods list all that a machine takes under this key, and others the alternatives for one slot.
    stacks = reader.entries(key, value)
    has_repeats = len(set(stacks)) < len(stacks) or any(isinstance(each, list) for each in value)
    if known.input_list == "all" or len(stacks) < 2 or has_repeats:
        return stacks
    return [stacks[0]._replace(others=tuple(stacks[1:]), role=UNSURE_LIST)]


def _shaped(pattern: list[str], key: dict[str, Any]) -> tuple[str, list[RecipeStack]]:
    if not isinstance(pattern, list) or max(len(pattern), *map(len, pattern)) > MAX_GRID:
        raise ValueError("no grid")
    reader = StackReader("input")
    cells = {
        letter: in_container((any_of(reader.read("", value)) or [UNKNOWN_STACK])[0])
        for letter, value in key.items()
    }
    return letter_grid([[None if letter == " " else cells[letter] for letter in row] for row in pattern])


def _apply_number(
    recipe: CatalogRecipe,
    key: str,
    value: Any,
    found: dict[str, tuple[Side, list[RecipeStack]]],
    data: dict[str, Any],
) -> bool:
    """Gives a count or a chance that stands beside a stack to that stack. False if it is no such number."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    if key in ("count", "amount"):
        owners, is_chance = _owners_of_count(found, data), False
        if not owners and value != 1 and len(found) > 1:
            recipe.unclear[key] = value
            return True
    elif parts := _NUMBER_KEY.fullmatch(key):
        owners = [each for each in found if words_of(parts[1]) and words_of(parts[1]) <= words_of(each)]
        is_chance = parts[2].lower() == "chance"
    else:
        return False
    if len(owners) != 1 or len(stacks := found[owners[0]][1]) != 1 or not value:
        return False
    if (stacks[0].chance if is_chance else stacks[0].amount) != 1:
        return False
    stacks[0] = stacks[0]._replace(chance=value) if is_chance else scaled(stacks[0], value)
    return True


def _owners_of_count(found: dict[str, tuple[Side, list[RecipeStack]]], data: dict[str, Any]) -> list[str]:
    """A result that is only an id has its count beside it. One that is a whole stack has its own."""
    inputs, outputs = ([key for key in found if found[key][0] == side] for side in ("input", "output"))
    if len(outputs) != 1:
        return []
    if isinstance(result := data[outputs[0]], str):
        return outputs
    is_stack = isinstance(result, dict) and ("count" in result or "id" in result)
    is_modded = ":" in short(str(data.get("type", ":")))
    return inputs if is_stack and is_modded and len(inputs) == 1 else []


def _add_fact(recipe: CatalogRecipe, key: str, value: Any, side: Side) -> None:
    if not value or key in ("group", "show_notification") or (key == "category" and side == "detail"):
        if key == "group" and ids_in(value):
            recipe.details.append(f"group {value}")
        return
    if key in CONDITION_KEYS:
        if all(map(is_load_condition, value if isinstance(value, list) else [value])):
            return
        side = "fact"
    has_ids = not isinstance(value, int | float) and bool(ids_in(value))
    is_nested = isinstance(value, dict | list)
    text = as_json(value) if is_nested else short(str(value))
    if side in ("fact", "detail"):  # its name may mislead, as that of `spell_ingredients` does
        is_unclear = '"item":' in text and words_of(key).isdisjoint(_NEVER_STACKS)
    else:
        is_unclear = has_ids or '"item":' in text or (side != "unknown" and is_nested)
    if is_unclear:
        recipe.unclear[key[:40]] = value
        return
    fact = _UNITS.get(key, "{1} {0}").format(text, key[:40])
    if side != "detail" and len(fact) <= _MAX_FACT:
        recipe.facts.append(fact)
    elif has_ids or side != "detail":
        recipe.details.append(fact)


def _keep_the_rest(recipe: CatalogRecipe, key: str, value: Any, stacks: list[RecipeStack]) -> None:
    """Keeps the parts of a value whose ids are in none of the stacks that were read from it."""
    every = [one for each in stacks for one in (each, *each.others)]
    missing = set(ids_in(value)) - {
        name.lstrip("#") for each in every for name in each.options + each.without
    }
    if missing:
        notes = " ".join(f"{each.note} {each.variant}" for each in every)
        missing -= set(map(full, re.findall(r"[\w.-]+(?::[\w./-]+)?", notes)))
    for path, part, is_detail in _parts_with(missing, key[:40], value) if missing else ():
        if is_detail:
            recipe.details.append(f"{path} {as_json(part)}")
        else:
            recipe.unclear[path] = part
    if not recipe.unclear and any(each.note == UNKNOWN_STACK.note for each in every):
        recipe.unclear[key[:40]] = value


def _parts_with(ids: set[str], path: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any, bool]]:
    """Each with its path, and whether it is known to be only a detail of a stack."""
    if depth > MAX_DEPTH or ids.isdisjoint(ids_in(value)):
        return
    if not isinstance(value, dict | list):
        yield path, value, False
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(key, str) and side_of(key) == "detail":
            if not ids.isdisjoint(ids_in(inner)):
                yield f"{path}.{key[:40]}", inner, True
        else:
            yield from _parts_with(ids, f"{path}.{str(key)[:40]}", inner, depth + 1)


def _refine_inputs(
    recipe: CatalogRecipe, data: dict[str, Any], known: RecipeType, sides: dict[str, Side]
) -> None:
    """Sets apart the inputs that are not used up, and those that are taken in a container or each tick."""
    inputs, recipe.inputs = recipe.inputs, []
    keeps_second = data.get("keepHeldItem") or data.get("keep_held_item")
    for at, each in enumerate(inputs):
        is_kept = each.chance == 0 or sides.get(each.role) == "tool" or (keeps_second and at == 1)
        if is_kept or (known.kept and each.options and re.search(known.kept, each.options[0])):
            recipe.tools.append(each._replace(chance=1, role=""))
        elif each.form == "chemical" and data.get("per_tick_usage"):
            recipe.inputs.append(each._replace(note=EACH_TICK))
        else:
            recipe.inputs.append(in_container(each) if "shapeless" in recipe.kind else each)


def _are_steps(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(each, dict) and ("type" in each or _is_recipe(each)) for each in value
    )


def _add_steps(recipe: CatalogRecipe, steps: list[dict[str, Any]], data: dict[str, Any]) -> None:
    """In Create's sequences an unfinished item passes through each step, and chances are weights."""
    if len(steps) > MAX_STEPS:
        raise ValueError("too many steps")
    passed_on = StackReader("input").read("", data.get("transitionalItem") or data.get("transitional_item"))
    unfinished = {each.options for each in passed_on}
    if isinstance(loops := data.get("loops"), int) and loops > 0:
        recipe.loops = loops
        recipe.facts = [each for each in recipe.facts if not each.startswith("loops ")]
    recipe.details += [each for each in recipe.facts if each.startswith("transitional")]
    recipe.facts = [each for each in recipe.facts if not each.startswith("transitional")]
    for number, body in enumerate(steps, 1):
        plain = {key: value for key, value in body.items() if key not in ("sequence", "steps")}
        step = _parse(plain, short(full(str(body.get("type", recipe.kind))[:100])))
        step.inputs = [each for each in step.inputs if each.options not in unfinished]
        step.outputs = [each for each in step.outputs if each.options not in unfinished]
        unfinished |= {each.options for each in step.outputs}
        step.unclear |= {key: body[key] for key in body.keys() - plain.keys()}
        recipe.steps.append(step)
        recipe.inputs += [scaled(each, recipe.loops)._replace(role="in all steps") for each in step.inputs]
        recipe.tools += step.tools
        recipe.details += step.details
        recipe.unclear |= {f"step {number} {key}": value for key, value in step.unclear.items()}
    if passed_on:
        total = sum(each.chance for each in recipe.outputs) or 1
        recipe.outputs = [each._replace(chance=each.chance / total) for each in recipe.outputs]
