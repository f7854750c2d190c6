"""An index from each item to the ways of getting it. Everything is keyed by name, as in observations."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from gymcraft.agents.planning.heuristics import FARM_ANIMALS, habitat
from gymcraft.rules import Rules, vanilla
from gymcraft.rules.ids import short
from gymcraft.rules.model import Block, Recipe

HAND = ""  # the bare hand, in lists of tools
CRAFTING_TABLE = "minecraft:crafting_table"
FURNACE = "minecraft:furnace"
WILD_MOBS = "monsters or wild animals"  # as the method of an OtherSource
_SHEARS = "minecraft:shears"
_FUEL_TAGS = ("coals", "planks")  # other items burn too, but are worth more


class GridIngredient(NamedTuple):
    row: int
    column: int
    choices: tuple[str, ...]


class Crafting(NamedTuple):
    item: str
    amount: int
    grid: tuple[GridIngredient, ...]

    @property
    def width(self) -> int:
        """The width of the smallest square grid that it fits in."""
        return 1 + max(max(each.row, each.column) for each in self.grid)


class Mining(NamedTuple):
    item: str
    amount: float  # on average
    block: str
    tools: tuple[str, ...]  # those worth using, fastest first; HAND is last if it will do
    hardness: float
    natural: bool  # nobody crafts this block, so it is worth searching for


class Smelting(NamedTuple):
    item: str
    inputs: tuple[str, ...]  # any one of them
    fuels: tuple[str, ...]  # likewise
    ticks: int


class Hunting(NamedTuple):
    item: str
    amount: float  # on average
    mob: str


class OtherSource(NamedTuple):
    """A source that no skill covers. It only serves to explain why an item cannot be obtained."""

    item: str
    method: str  # "smithing"
    choices: tuple[str, ...] = ()  # what goes in


ItemSource = Crafting | Mining | Smelting | Hunting | OtherSource


class RecipeIndex:
    """Made once for a set of rules, and shared."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._recipes: defaultdict[str, list[Recipe]] = defaultdict(list)
        for recipe in rules.recipes:
            self._recipes[self._name(recipe.result)].append(recipe)
        self._dropped_by: defaultdict[str, list[Block]] = defaultdict(list)
        for block in rules.blocks:
            # The mod's scans do not show what has no collision, so only plants with a habitat count.
            if block.hardness >= 0 and (any(block.shapes) or habitat(block.name)):
                for item in {each.item for drop in block.drops for each in drop.outcomes}:
                    self._dropped_by[self._name(item)].append(block)
        self._loot = {each.item for mob in rules.entities for drop in mob.drops for each in drop.outcomes}
        self._tools = [item for item in rules.items if item.tool]
        self.members = cache(self._members)
        self._fuels = tuple(
            item for tag in _FUEL_TAGS for item in self.members(f"#{tag}") if self.burn_ticks(item)
        )
        self.dig_seconds = cache(self._dig_seconds)
        self.sources = cache(self._sources)
        self.tools_for = cache(self._tools_for)

    def craftings(self, item: str) -> list[Crafting]:
        return [self._crafting(each) for each in self._recipes.get(item, ()) if _is_crafting(each)]

    def smeltings(self, item: str) -> Iterator[Smelting]:
        for recipe in self._recipes.get(item, ()):
            # Tools and armour melt down to a nugget, which is never worth it.
            if recipe.kind == "smelting" and not self.rules.items[recipe.ingredients[0][0]].durability:
                yield Smelting(item, tuple(map(self._name, recipe.ingredients[0])), self._fuels, recipe.ticks)

    def _members(self, goal: str) -> tuple[str, ...]:
        """The items that an item's name, or a `#tag`, stands for."""
        if goal.startswith("#"):
            return tuple(map(self._name, sorted(self.rules.item_tag(goal))))
        return (self.rules.items[goal].name,)

    def block_members(self, name: str) -> tuple[str, ...]:
        """The blocks that a block's name, or a `#tag`, stands for. An ore stands for both of its forms."""
        blocks = self.rules.blocks
        if name.startswith("#"):
            return tuple(blocks[each].name for each in sorted(self.rules.block_tag(name)))
        block = blocks[name].name
        plain = short(block).removeprefix("deepslate_")
        if plain.endswith("_ore") and f"deepslate_{plain}" in blocks:
            return blocks[plain].name, blocks[f"deepslate_{plain}"].name
        return (block,)

    def _dig_seconds(self, block_name: str, tool: str) -> float:
        block = self.rules.blocks.get(block_name) or self.rules.blocks["stone"]
        item = self.rules.items[tool].id if tool else 0
        factor = 1.5 if self.rules.harvests(item, block.id) else 5
        return factor * block.hardness / self.rules.dig_speed(item, block.id)

    def burn_ticks(self, fuel: str) -> int:
        return known.fuel_ticks if (known := self.rules.items.get(fuel)) else 0

    def cooks(self, item: str, kind: str) -> bool:
        """Whether a recipe of this kind, such as smelting, takes the item."""
        recipes = (recipe for recipe in self.rules.recipes if recipe.kind == kind)
        return any(item in map(self._name, recipe.ingredients[0]) for recipe in recipes)

    def stack_size(self, item: str) -> int:
        return known.stack_size if (known := self.rules.items.get(item)) else 1

    def _sources(self, item: str) -> tuple[ItemSource, ...]:
        return (
            *self.craftings(item),
            *self._minings(item),
            *self.smeltings(item),
            *self._huntings(item),
            *self._other_sources(item),
        )

    def _tools_for(self, block_name: str) -> tuple[str, ...]:
        """The tools that harvest a block faster than the hand, fastest first, then HAND if that does."""
        if (block := self.rules.blocks.get(block_name)) is None:  # a mod's, or a later version's
            return (HAND,)
        speeds = {
            tool.name: self.rules.dig_speed(tool.id, block.id)
            for tool in self._tools
            if self.rules.harvests(tool.id, block.id)
        }
        useful = [name for name, speed in speeds.items() if speed > 1 or block.needs_tool]
        return (*sorted(useful, key=lambda name: -speeds[name]), *([] if block.needs_tool else [HAND]))

    def _crafting(self, recipe: Recipe) -> Crafting:
        width = recipe.width or (2 if len(recipe.ingredients) <= 4 else 3)
        grid = tuple(
            GridIngredient(index // width, index % width, tuple(map(self._name, choices)))
            for index, choices in enumerate(recipe.ingredients)
            if choices
        )
        return Crafting(self._name(recipe.result), recipe.amount, grid)

    def _minings(self, item: str) -> Iterator[Mining]:
        for block in self._dropped_by.get(item, ()):
            yields = {
                tool: self._yields(block, tool)[item] for tool in (*self.tools_for(block.name), _SHEARS)
            }
            if best := max(yields.values()):
                tools = tuple(tool for tool, amount in yields.items() if amount == best)
                tools = tuple(tool for tool in tools if tool in self.tools_for(block.name)) or tools
                natural = bool(block.item) and not self.craftings(self._name(block.item))
                yield Mining(item, best, block.name, tools, block.hardness, natural)

    def _yields(self, block: Block, tool: str) -> dict[str, float]:
        amounts: defaultdict[str, float] = defaultdict(float)
        if self.rules.harvests(self.rules.items[tool].id if tool else 0, block.id):
            kind = {"shears": tool == _SHEARS, "pickaxe": tool.endswith("_pickaxe")}
            for drop in self.rules.drops_of(block.default_state, **kind):
                for outcome in drop.outcomes:
                    amounts[self._name(outcome.item)] += outcome.amount * outcome.chance
        return amounts

    def _huntings(self, item: str) -> Iterator[Hunting]:
        wanted = self.rules.items[item].id
        for mob in FARM_ANIMALS:
            rolls = [roll for roll in self.rules.entities[mob].drops if not roll.burning]
            outcomes = [each for roll in rolls for each in roll.outcomes if each.item == wanted]
            if outcomes:
                yield Hunting(item, sum(each.amount * each.chance for each in outcomes), mob)

    def _other_sources(self, item: str) -> Iterator[OtherSource]:
        for recipe in self._recipes.get(item, ()):
            if recipe.kind == "stonecutting":
                yield OtherSource(item, recipe.kind, tuple(map(self._name, recipe.ingredients[0])))
            elif recipe.kind == "smithing":
                yield OtherSource(item, recipe.kind)
        if self.rules.items[item].id in self._loot:
            yield OtherSource(item, WILD_MOBS)

    def _name(self, item_id: int) -> str:
        return self.rules.items[item_id].name


def _is_crafting(recipe: Recipe) -> bool:
    return recipe.kind in ("shaped", "shapeless")


@cache
def vanilla_recipe_index() -> RecipeIndex:
    return RecipeIndex(vanilla())
