"""Chooses a recipe for an item and for all that goes into it, so that the choices hold no cycle.

A recipe costs more the more steps lie behind it, and the less usual they are. Amounts hardly count, or the
cheapest iron would come from a dozen machines that multiply ore. Since no recipe costs less than its
ingredients, Dijkstra's algorithm finds the cheapest one for every material.
"""

import fnmatch
import functools
import heapq
import itertools
import re
import tomllib
from collections import deque
from collections.abc import Callable, Container, Iterator
from importlib import resources
from typing import NamedTuple

from gymcraft.rules.catalog.cache import gc_disabled
from gymcraft.rules.catalog.catalog import Catalog
from gymcraft.rules.catalog.model import RecipeFile
from gymcraft.rules.catalog.recipes import NOT_UNDERSTOOD, RecipeParts, parts_of
from gymcraft.rules.catalog.stacks import ALL_OF, EACH_TICK, WITH_DATA, Form, RecipeStack
from gymcraft.rules.ids import full
from gymcraft.util.errors import GymCraftError

MAX_RECIPES, MAX_CYCLES = 200_000, 500  # behind one item

# What a raw material costs, by its group in raw_materials.toml.
_RAW_COSTS = {"usual": 0.98, "common": 1.0, "ores": 3.9, "rare": 4.0}
_RARE = _RAW_COSTS["rare"]
_CARRIED = 0.9  # a factor
_UNMADE = 300.0  # no recipe makes it and it is not known to be raw, so it may be rare loot
_DERIVED = re.compile(r"nugget|tiny|small|dust|powder|plate|molten|brick")


class Material(NamedTuple):
    name: str  # an id; or a #tag or a description, where no id is known
    form: Form = "item"
    variant: str = ""


class Method(NamedTuple):
    """One recipe as a way to make one material."""

    recipe: RecipeFile
    parts: RecipeParts
    needs: list[RecipeStack]  # the inputs that are used up, each made plain by `_need`
    amounts: list[float]
    gives: float  # on average
    cost: float


_Node = Material | RecipeStack  # a stack stands for the choice among its alternatives


class Route:
    """`methods` has no entry for a raw material, and `order` has each material before all that it needs."""

    def __init__(
        self,
        catalog: Catalog,
        goal: Material,
        rejected: Container[str],
        carried: Container[str],
    ) -> None:
        self._catalog, self._goal, self._rejected, self._carried = catalog, goal, rejected, carried
        self.methods: dict[Material, Method] = {}
        self.chosen: dict[RecipeStack, Material] = {}
        self.choices: dict[RecipeStack, dict[Material, float]] = {}  # with how many serve as one
        self.cut: set[Material] = set()  # counted as raw, since they are made only from what they make
        self._candidates: dict[Material, list[Method]] = {}
        self._raw_costs: dict[Material, float] = {}
        self._users: dict[_Node, list[tuple[_Node, Method | None]]] = {}
        self._costs: dict[_Node, float] = {}
        self._queue: list[tuple[float, int, _Node, Method | Material | None]] = []
        self._ticket = itertools.count()
        with gc_disabled():
            self._explore()
            self._solve()
        self.order = [each for each in reversed(self._costs) if isinstance(each, Material)]

    def _explore(self) -> None:
        waiting, seen, recipes = deque([self._goal]), {self._goal}, 0
        while waiting:
            material = waiting.popleft()
            methods = self._candidates[material] = self._ways_to_get(material)
            if (recipes := recipes + len(methods)) > MAX_RECIPES:
                raise GymCraftError(f"more than {MAX_RECIPES:,} recipes lead to this item; use get_recipe")
            for method in methods:
                for need in dict.fromkeys(method.needs):
                    self._users.setdefault(need, []).append((material, method))
                    if need not in self.choices:
                        self.choices[need] = self._materials(need)
                        for each in self.choices[need]:
                            self._users.setdefault(each, []).append((need, None))
                            if each not in seen:
                                seen.add(each)
                                waiting.append(each)

    def _ways_to_get(self, material: Material) -> list[Method]:
        """Its recipes. Where it may be found in the world instead, it is also offered as raw."""
        tags = self._catalog.tags.of(material.name) if material.form == "item" else []
        cost = self._raw_costs[material] = _raw_cost(material, tags)
        methods = [] if cost < _RARE else list(self._methods(material, tags))
        # What only other mods can make, its own mod lets players find.
        if not methods or (
            material != self._goal and not any(self._is_own(material, each.recipe) for each in methods)
        ):
            self._offer(cost * (_CARRIED if material.name in self._carried else 1), material)
        return methods

    def _is_own(self, material: Material, recipe: RecipeFile) -> bool:
        mod = recipe.name.partition(":")[0]
        return mod in ("", material.name.partition(":")[0]) or self._catalog.is_from_pack(recipe)

    def _solve(self) -> None:
        while self._goal not in self._costs:
            if not self._queue:
                self._cut_cycle()
            cost, _, node, way = heapq.heappop(self._queue)
            if node in self._costs:
                continue
            self._costs[node] = cost
            if isinstance(node, Material) and isinstance(way, Method):
                self.methods[node] = way
            elif isinstance(node, RecipeStack) and isinstance(way, Material):
                self.chosen[node] = way
            for user, method in self._users.get(node, ()):
                if isinstance(user, RecipeStack) and isinstance(node, Material):
                    # Among equals, the first alternative wins.
                    self._offer(cost + (1e-6 if node != next(iter(self.choices[user])) else 0), user, node)
                elif method and all(each in self._costs for each in method.needs):
                    self._offer(
                        method.cost + sum(self._costs[each] for each in set(method.needs)), user, method
                    )

    def _offer(self, cost: float, node: _Node, way: Method | Material | None = None) -> None:
        if node not in self._costs:
            heapq.heappush(self._queue, (cost, next(self._ticket), node, way))

    def _cut_cycle(self) -> None:
        """Counts one material of the deepest cycle as raw: the ingot rather than its block or nugget."""
        if len(self.cut) == MAX_CYCLES:
            raise GymCraftError(f"more than {MAX_CYCLES} cycles of recipes lead to this item; use get_recipe")
        start: _Node = self._goal
        while True:
            below = _reachable(start, self._open_needs)
            cycle = _reachable(start, functools.partial(self._users_among, below))
            if len(cycle) == len(below):
                break
            start = next(node for node in reversed(below) if node not in cycle)
        raw = min((each for each in cycle if isinstance(each, Material)), key=self._rank_as_raw)
        self.cut.add(raw)
        self._offer(_UNMADE, raw)

    def _rank_as_raw(self, material: Material) -> tuple[float, bool, bool, int]:
        """The lowest is likeliest to be found in the world."""
        is_packed = any(each.gives == 1 and sum(each.amounts) >= 4 for each in self._candidates[material])
        is_derived = is_packed if "block" in material.name else bool(_DERIVED.search(material.name))
        return self._raw_costs[material], is_derived, "ingot" not in material.name, len(material.name)

    def _users_among(self, nodes: Container[_Node], node: _Node) -> list[_Node]:
        return [user for user, _ in self._users.get(node, ()) if user in nodes]

    def _open_needs(self, node: _Node) -> list[_Node]:
        needs: list[_Node] = []
        if isinstance(node, RecipeStack):
            needs += self.choices[node]
        else:
            needs += (need for method in self._candidates[node] for need in method.needs)
        return [each for each in needs if each not in self._costs]

    def _materials(self, need: RecipeStack) -> dict[Material, float]:
        found: dict[Material, float] = {}
        for stack in (need, *need.others):
            groups = [self._members(name, stack.form) for name in stack.options]
            names = [name for group in groups for name in group]
            if stack.note == ALL_OF:
                names = [name for name in names if all(name in group for group in groups)]
            excluded = {name for each in stack.without for name in self._members(each, stack.form)}
            for name in (name for name in names if name not in excluded):
                found.setdefault(Material(name, stack.form, stack.variant), stack.amount)
        return found or {Material(" or ".join(need.options) or need.note, need.form, need.variant): 1}

    def _members(self, name: str, form: Form) -> list[str]:
        if not name.startswith("#"):
            return [name]
        if form == "item":
            return self._catalog.tags.members(name)
        members = self._catalog.substance_tags.members(f"#{form} {name[1:]}")
        return members or ([name[1:]] if name.startswith("#minecraft:") else [])

    def _methods(self, material: Material, tags: list[str]) -> Iterator[Method]:
        names = [material.name, *tags]
        for recipe in dict.fromkeys(each for name in names for each in self._catalog.listing_as_result(name)):
            if recipe.name in self._rejected or self._catalog.loads(recipe) is False:
                continue
            parts = parts_of(recipe)
            made = [each for each in parts.outputs if _is_made(material, names, each)]
            returned = {
                (each.options, each.amount, each.variant) for each in parts.outputs if each.chance == 1
            }
            used = [
                each
                for each in parts.inputs
                if each.note != EACH_TICK and (each.options, each.amount, each.variant) not in returned
            ]
            gives = sum(each.amount * abs(each.chance) for each in made)
            # What is needed to make itself, as a smithing template is, has to be found first.
            is_copy = any(
                each.options == (material.name,) and each.variant == material.variant
                for each in parts.inputs
                if each.form == material.form
            )
            if gives > 0 and used and not is_copy and all(each.amount > 0 for each in used):
                amounts = [each.amount * min(abs(each.chance), 1) for each in used]
                cost = self._cost(material, recipe, parts, made) + min(sum(amounts) / gives, 10) / 100
                yield Method(recipe, parts, list(map(_need, used)), amounts, gives, cost)

    def _cost(
        self, material: Material, recipe: RecipeFile, parts: RecipeParts, made: list[RecipeStack]
    ) -> float:
        mod = recipe.kind.partition(":")[0]
        if recipe.kind == "smelting" or self._catalog.machine(recipe.kind) == "minecraft:crafting_table":
            cost = 1.0
        elif ":" not in recipe.kind:
            cost = 1.5
        else:  # who asks for a mod's item is likely to have that mod's machines
            cost = (
                3.0
                if self._goal.name.startswith(f"{mod}:")
                else 7.0
                if material.name.startswith(f"{mod}:")
                else 12.0
            )
        return (
            cost
            + 3 * (not self._is_own(material, recipe))
            + 10 * all(each.chance < 1 for each in made)
            + 10 * (parts.outputs[0] not in made)
            + 10 * (self._catalog.loads(recipe) is None)
            + 20 * any(each.variant != material.variant for each in made)
            + 50 * any(each.note == EACH_TICK for each in parts.inputs)
            + _UNMADE * (NOT_UNDERSTOOD in recipe.text)
        )


def _need(stack: RecipeStack) -> RecipeStack:
    """For one unit, so that recipes share the choice."""
    if stack.others:
        stack = stack._replace(
            others=tuple(each._replace(amount=each.amount / stack.amount) for each in stack.others)
        )
    return RecipeStack(stack.options, 1, "", 1, *stack[4:])


def _is_made(material: Material, names: list[str], output: RecipeStack) -> bool:
    is_plain = not material.variant and output.variant.startswith(WITH_DATA)
    has_variant = is_plain or output.variant == material.variant
    return output.form == material.form and has_variant and any(each in names for each in output.options)


def _reachable(start: _Node, neighbours: Callable[[_Node], list[_Node]]) -> dict[_Node, None]:
    found, nodes = {start: None}, [start]
    for node in nodes:
        for each in neighbours(node):
            if each not in found:
                found[each] = None
                nodes.append(each)
    return found


def _raw_cost(material: Material, tags: list[str]) -> float:
    if material.name.startswith("#"):  # a tag with nothing in it
        return 2 * _UNMADE
    if material.form == "chemical" or material.variant or _raw_patterns()["made"].match(material.name):
        return _UNMADE
    return min(map(_listed_cost, (material.name, *tags)))


@functools.lru_cache(4096)
def _listed_cost(name: str) -> float:
    return next((cost for group, cost in _RAW_COSTS.items() if _raw_patterns()[group].match(name)), _UNMADE)


@functools.cache
def _raw_patterns() -> dict[str, re.Pattern[str]]:
    groups = tomllib.loads((resources.files(__package__) / "raw_materials.toml").read_text(encoding="utf-8"))
    return {
        group: re.compile("|".join(fnmatch.translate(full(each)) for each in patterns))
        for group, patterns in groups.items()
    }
