"""The steps that plans consist of."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from gymcraft.agents.planning.recipe_index import Crafting, Hunting, Mining, Smelting


class Collect(NamedTuple):
    item: str


class SearchAndMine(NamedTuple):
    """Find a block that has not been seen, then mine it."""

    mining: Mining


class PlaceStation(NamedTuple):
    block: str


PlanAction = Crafting | Mining | Smelting | Hunting | Collect | SearchAndMine | PlaceStation


@dataclass(frozen=True)
class PlanStep:
    action: PlanAction  # a Crafting or Smelting here has one choice for each thing that goes in
    why: tuple[str, ...]  # the items that it leads to, the goal last
    times: int = 1
    also_for: tuple[str, ...] = field(default=(), compare=False)  # what the steps merged into it are for


def merge_steps(steps: list[PlanStep], held: Mapping[str, int]) -> list[PlanStep]:
    """Merges each step into an equal earlier one if the ingredients allow: three logs in one trip."""
    result: list[PlanStep] = []
    for step in steps:
        result = next(_merge_candidates(result, step, held), [*result, step])
    return result


def _merge_candidates(
    steps: list[PlanStep], new: PlanStep, held: Mapping[str, int]
) -> Iterator[list[PlanStep]]:
    for index, earlier in enumerate(steps):
        if earlier.action == new.action:
            before, after = steps[:index], steps[index + 1 :]
            joined = _join(earlier, new)
            if isinstance(new.action, Smelting):  # smelt the whole load later, if no step needs part of it
                if not any(uses(each.action, new.action.item) for each in after):
                    yield [*before, *after, joined]
            elif not isinstance(new.action, Crafting) or _has_ingredients([*before, joined, *after], held):
                yield [*before, joined, *after]


def _join(earlier: PlanStep, new: PlanStep) -> PlanStep:
    is_known = new.why[:1] == earlier.why[:1] or set(new.why[:1]) <= set(earlier.also_for)
    also_for = earlier.also_for if is_known else earlier.also_for + new.why[:1]
    return replace(earlier, times=earlier.times + 1, also_for=also_for)


def uses(action: PlanAction, item: str) -> bool:
    if isinstance(action, Crafting):
        return any(item in each.choices for each in action.grid)
    return isinstance(action, Smelting) and item in action.inputs + action.fuels


def _has_ingredients(steps: list[PlanStep], held: Mapping[str, int]) -> bool:
    stock: dict[str, float] = Counter(held)  # type: ignore[assignment]
    for step in steps:
        match step.action:
            case Crafting(item, amount, grid):
                for ingredient in grid:
                    stock[ingredient.choices[0]] -= step.times
                    if stock[ingredient.choices[0]] < -1e-6:
                        return False
                stock[item] += amount * step.times
            case Smelting(item, (raw,), (fuel,)):
                stock[raw] -= step.times
                stock[fuel] -= step.times  # at most
                stock[item] += step.times
            case Mining(item, amount) | Hunting(item, amount) | SearchAndMine(Mining(item, amount)):
                stock[item] += amount * step.times
            case Collect(item):
                stock[item] += 1  # at least
            case PlaceStation(block):
                stock[block] -= 1
    return True
