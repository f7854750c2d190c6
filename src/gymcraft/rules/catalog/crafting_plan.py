"""Adds up a route for a number of items, and describes it: raw materials, machines and steps."""

import functools
import math
from collections.abc import Mapping
from typing import NamedTuple

from gymcraft.rules.catalog.catalog import Catalog
from gymcraft.rules.catalog.descriptions import RecipeFormatter
from gymcraft.rules.catalog.recipes import NOT_UNDERSTOOD, options_text
from gymcraft.rules.catalog.routes import Material, Method, Route
from gymcraft.rules.catalog.stacks import EACH_TICK
from gymcraft.rules.ids import short

Amounts = dict[Material, float]

_ROUNDING = 1e-9


class Step(NamedTuple):
    material: Material
    method: Method
    times: int
    takes: Amounts
    spare: float


class Totals(NamedTuple):
    raw: Amounts
    used: Amounts  # of what is carried
    steps: list[Step]  # each after those that make what it takes


def describe_plan(
    formatter: RecipeFormatter, goal: Material, count: int, carried: Mapping[str, int]
) -> list[str]:
    route = _route(formatter.catalog, goal, frozenset(formatter.rejected), frozenset(carried))
    if goal not in route.methods:
        why = (
            "is made only from what it makes"
            if goal in route.cut
            else "is mined, grown or dropped, or no recipe makes it from other things"
        )
        return [f"It counts as a raw material: it {why}. get_recipe lists any recipes for it."]
    whole, rest = add_up(route, goal, count, {}), add_up(route, goal, count, carried)
    lines = [f"Raw materials in all: {_listed(formatter, whole.raw)}"]
    if rest.used:
        lines.append(f"Carried, and used below: {_listed(formatter, rest.used)}")
        lines.append(f"Still to gather: {_listed(formatter, rest.raw) or 'nothing'}")
    if cut := [short(each.name) for each in whole.raw if each in route.cut]:
        lines.append(f"Counted as raw, being made only from what they make: {', '.join(cut)}")
    machines = (each for step in rest.steps for each in _machines(formatter, step.method))
    lines += [
        f"Machines: {', '.join(dict.fromkeys(machines))}",
        "Steps (get_recipe has grids and other ways):",
    ]
    lines += [f"{at}. {_step_text(formatter, route, step)}" for at, step in enumerate(rest.steps, 1)]
    if spare := {step.material: step.spare for step in rest.steps if step.spare >= 1}:
        lines.append(f"Left over: {_listed(formatter, spare)}")
    return lines


@functools.lru_cache(1)
def _route(catalog: Catalog, goal: Material, rejected: frozenset[str], carried: frozenset[str]) -> Route:
    """The last one is kept, for the plan's other pages and for other counts."""
    return Route(catalog, goal, rejected, carried)


def add_up(route: Route, goal: Material, count: int, carried: Mapping[str, int]) -> Totals:
    """All need for a material is known before its turn comes, so that batches are shared."""
    stock: Amounts = {Material(name): amount for name, amount in carried.items()}
    wanted: Amounts = {goal: count}
    totals = Totals({}, {}, [])
    for material in route.order:
        if (amount := wanted.get(material, 0)) <= _ROUNDING:
            continue
        if not (method := route.methods.get(material)):
            totals.raw[material] = _whole(amount)
            continue
        times = _whole(amount / method.gives)
        takes: Amounts = {}
        for need, each in zip(method.needs, method.amounts, strict=True):
            units, choices, chosen = each * times, route.choices[need], route.chosen[need]
            for held in [chosen, *(one for one in stock if one in choices and one != chosen)]:
                if taken := min(stock.get(held, 0), _whole(units * choices[held])):
                    _add(stock, held, -taken)
                    _add(totals.used, held, taken)
                    _add(takes, held, taken)
                    units = max(0, units - taken / choices[held])
            if units > _ROUNDING:
                _add(wanted, chosen, units * choices[chosen])
                _add(takes, chosen, units * choices[chosen])
        totals.steps.insert(0, Step(material, method, times, takes, times * method.gives - amount))
    return totals


def _add(amounts: Amounts, material: Material, amount: float) -> None:
    amounts[material] = amounts.get(material, 0) + amount


def _whole(amount: float) -> int:
    return math.ceil(amount - _ROUNDING)


def _machines(formatter: RecipeFormatter, method: Method) -> list[str]:
    return [*map(formatter.label, formatter.machines(method.recipe))] or [method.recipe.kind]


def _step_text(formatter: RecipeFormatter, route: Route, step: Step) -> str:
    recipe, parts = step.method.recipe, step.method.parts
    made = _listed(formatter, {step.material: step.times * step.method.gives})
    rolled = [each for each in parts.outputs if each.chance != 1]
    is_average = len(rolled) == len(parts.outputs) or any(each.chance != 1 for each in parts.inputs)
    is_average = is_average or any(step.material.name in each.options for each in rolled)
    notes = [f"{step.times}x {recipe.kind}: {_listed(formatter, step.takes, ' + ')} → {made}"]
    notes[0] += " on average" if is_average else ""
    if parts.steps:
        notes.append(next(each for each in recipe.text.split("; ") if each.startswith("steps")))
    open_needs = (each for each in step.method.needs if len(route.choices[each]) > 1 and not each.without)
    tags = (each.options[0] for each in open_needs if len(each.options) == 1)
    if any_of := [short(each) for each in dict.fromkeys(tags) if each.startswith("#")]:
        notes.append(f"takes any {', '.join(any_of)}")
    if extras := parts.tools + [each for each in parts.inputs if each.note == EACH_TICK]:
        notes.append(f"also needs, not counted: {', '.join(dict.fromkeys(map(options_text, extras)))}")
    if recipe.kind in ("smelting", "blasting", "smoking"):
        notes.append("plus fuel")
    notes += (each for each in recipe.text.split("; ") if each.lower().startswith("heat"))
    if NOT_UNDERSTOOD in recipe.text:
        notes.append(f"a part of this recipe was {NOT_UNDERSTOOD}, so see get_recipe {recipe.name}")
    if formatter.catalog.loads(recipe) is None:
        notes.append("only under a condition")
    return "; ".join(notes)


def _listed(formatter: RecipeFormatter, amounts: Amounts, separator: str = ", ") -> str:
    def text(material: Material, amount: float) -> str:
        form = "" if material.form == "item" else f"{material.form} "
        variant = f" ({material.variant})" if material.variant else ""
        return f"{round(amount, 2):.12g} {form}{formatter.label(material.name, material.form)}{variant}"

    return separator.join(text(*each) for each in amounts.items())
