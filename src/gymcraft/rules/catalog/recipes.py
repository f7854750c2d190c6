"""Puts a parsed recipe into the index: its line of text, its links to items, and its stacks for planning."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import orjson

from gymcraft.rules.catalog.conditions import variants_of
from gymcraft.rules.catalog.model import RecipeFile, SourceContents
from gymcraft.rules.catalog.parsing import UNSURE_LIST, CatalogRecipe, ids_in, parse_recipes, scaled
from gymcraft.rules.catalog.stacks import ALL_OF, RecipeStack, as_json
from gymcraft.rules.ids import short

NOT_UNDERSTOOD = "not understood"
CHEMICAL = "~"  # before an id in `RecipeFile.mentions`, since a gas and its liquid share an id
MAX_TEXT = 4000  # characters of what is shown as it stands

_SHOWN_OPTIONS, _SHOWN_FACTS = 6, 8
_PLAIN = RecipeStack()[3:]


class RecipeParts(NamedTuple):
    inputs: list[RecipeStack]
    outputs: list[RecipeStack]
    tools: list[RecipeStack]
    steps: list[str]  # their kinds


def add_file(contents: SourceContents, name: str, data: Any) -> None:
    recipes = [(each, recipe) for each, body in variants_of(data) for recipe in parse_recipes(body)]
    for at, (conditions, recipe) in enumerate(recipes):
        if recipe.only_as:
            conditions = [*conditions, {"type": f"the mod's choice of its {recipe.only_as} form"}]
        add_recipe(contents, name, recipe, as_json(conditions) if conditions else "", at)


def add_recipe(
    contents: SourceContents, name: str, recipe: CatalogRecipe, conditions: str = "", variant: int = 0
) -> None:
    made, taken = _ids(recipe.outputs), _ids(recipe.inputs + recipe.tools)
    unclear = dict.fromkeys(ids_in(list(recipe.unclear.values())) if recipe.unclear else ())
    for links, ids in ((contents.makes, made), (contents.takes, taken), (contents.unclear, unclear)):
        for each in ids:
            links.setdefault(each.removeprefix(CHEMICAL), []).append(len(contents.recipes))
    stacks = [list(map(_packed, each)) for each in (recipe.inputs, recipe.outputs, recipe.tools)]
    parts = orjson.dumps([*stacks, [each.kind for each in recipe.steps]], default=list).decode()
    text, mentions, details = _summary(recipe), " ".join(taken | made), _details(recipe)
    contents.recipes.append(
        RecipeFile(name, recipe.kind, text, recipe.grid, mentions, conditions, details, parts, variant)
    )


def parts_of(entry: RecipeFile) -> RecipeParts:
    inputs, outputs, tools, steps = orjson.loads(entry.parts)
    return RecipeParts([*map(_unpacked, inputs)], [*map(_unpacked, outputs)], [*map(_unpacked, tools)], steps)


def options_text(stack: RecipeStack) -> str:
    text = (" and " if stack.note == ALL_OF else " or ").join(map(short, stack.options[:_SHOWN_OPTIONS]))
    if len(stack.options) > _SHOWN_OPTIONS:
        text += f" or {len(stack.options) - _SHOWN_OPTIONS} more"
    if stack.form != "item":
        text = f"{stack.form} {text}"
    without = "but not " + ", ".join(map(short, stack.without)) if stack.without else ""
    notes = ", ".join(filter(None, [stack.variant, without, stack.note]))
    return f"{text} ({notes})" if text and notes else text or notes


def _packed(stack: RecipeStack) -> tuple[Any, ...]:
    return stack[:2] if stack[3:] == _PLAIN else tuple(stack)


def _unpacked(fields: list[Any]) -> RecipeStack:
    if len(fields) == 2:
        return RecipeStack(tuple(fields[0]), fields[1])
    stack = RecipeStack(tuple(fields[0]), *fields[1:])
    return stack._replace(without=tuple(stack.without), others=tuple(map(_unpacked, fields[-1])))


def _with_alternatives(stacks: Iterable[RecipeStack]) -> list[RecipeStack]:
    return [one for each in stacks for one in (each, *each.others)]


def _ids(stacks: list[RecipeStack]) -> dict[str, None]:
    """Leaves out the tags of fluids and chemicals, which are distinct from item tags of the same name."""
    return {
        CHEMICAL + one if each.form == "chemical" else one: None
        for each in _with_alternatives(stacks)
        for one in each.options
        if each.form == "item" or one[0] != "#"
    }


def _summary(recipe: CatalogRecipe) -> str:
    inputs, outputs = _inputs_text(recipe.inputs), " + ".join(map(_stack_text, recipe.outputs))
    facts = list(dict.fromkeys(map(_tool_text, recipe.tools)))
    if recipe.steps:
        steps = ", ".join(f"{at}. {_step_text(each)}" for at, each in enumerate(recipe.steps, 1))
        facts.append(f"steps, {recipe.loops} times over: {steps}" if recipe.loops > 1 else f"steps: {steps}")
    facts += recipe.facts[:_SHOWN_FACTS]
    if recipe.kind.startswith("crafting_special") and (inputs or outputs):
        facts.append("code decides amounts, and which parts are optional")
    if recipe.unclear:
        facts.append(f"{NOT_UNDERSTOOD}: {_cut(as_json(recipe.unclear))}")
    if not inputs and not outputs:
        return "; ".join(facts if recipe.unclear else ["code decides what it takes and gives", *facts])
    return "; ".join([f"{inputs or '(no listed input)'} → {outputs or '(no listed result)'}", *facts])


def _details(recipe: CatalogRecipe) -> str:
    stacks = _with_alternatives(recipe.inputs + recipe.outputs + recipe.tools)
    more = [
        f"the {len(rest)} more: {', '.join(map(short, rest))}"
        for each in stacks
        if (rest := each.options[_SHOWN_OPTIONS:])
    ]
    return _cut("; ".join(dict.fromkeys([*more, *recipe.facts[_SHOWN_FACTS:], *recipe.details])))


def _cut(text: str) -> str:
    if len(text) <= MAX_TEXT:
        return text
    rest = dict.fromkeys(re.findall(r'"#?([\w.-]+:[\w./-]+)"', text[MAX_TEXT - 300 :]))
    return f"{text[:MAX_TEXT]}… (cut; the rest names {', '.join(rest)[:MAX_TEXT] or 'no id'})"


def _inputs_text(stacks: list[RecipeStack]) -> str:
    counts: dict[RecipeStack, int] = {}
    for each in stacks:
        counts[each] = counts.get(each, 0) + 1
    return " + ".join(_stack_text(scaled(each, count), "used up ") for each, count in counts.items())


def _step_text(step: CatalogRecipe) -> str:
    added = f" with {_inputs_text(step.inputs)}" if step.inputs else ""
    given = f" giving {' + '.join(map(_stack_text, step.outputs))}" if step.outputs else ""
    return step.kind + added + given + (f" ({', '.join(step.facts)})" if step.facts else "")


def _tool_text(stack: RecipeStack) -> str:
    texts = (
        f"{each.amount:.10g} " * (each.amount != 1) + options_text(each) for each in (stack, *stack.others)
    )
    return f"{stack.role or 'tool'}: {' or '.join(texts)}"


def _stack_text(stack: RecipeStack, event: str = "") -> str:
    text = f"{stack.amount:.10g} {options_text(stack)}"
    if stack.chance != 1:
        is_share = 0 <= stack.chance < 1
        text += f" ({event}{stack.chance * 100:.3g}%)" if is_share else f" (chance {stack.chance:g})"
    for each in stack.others:
        text += (", " if stack.role == UNSURE_LIST else " or ") + _stack_text(each._replace(role=""), event)
    return f"{text} [{stack.role}]" if stack.role else text
