"""Derives milestones from the shortest chain of items that leads from an empty inventory to a target."""

import functools
from collections.abc import Iterator, Sequence

from gymcraft.rules import vanilla
from gymcraft.tasks import goal as g

Choice = tuple[int, ...]  # interchangeable items
ItemChoices = tuple[Choice, ...]  # everything that one recipe or drop requires

_NATURAL_BLOCKS = (
    "oak_log", "birch_log", "spruce_log", "oak_leaves", "dirt", "sand", "gravel", "clay", "stone",
    "deepslate", "coal_ore", "copper_ore", "iron_ore", "gold_ore", "lapis_ore", "redstone_ore",
    "diamond_ore", "obsidian",
)  # fmt: skip
_NATURAL_MOBS = ("cow", "pig", "sheep", "chicken", "zombie", "skeleton", "creeper", "spider")
_PICKAXES = ("wooden_pickaxe", "stone_pickaxe", "iron_pickaxe", "diamond_pickaxe")
_STATIONS = ("minecraft:crafting_table", "minecraft:furnace")
_WOODS = {"log": "#logs", "planks": "#planks"}
_COMMON_DROP = 0.05  # rarer drops, such as a zombie's ingot, are too unlikely to plan on
_MAX_MILESTONES = 24


def milestones_towards(item: str) -> list[g.GoalLine]:
    """A milestone for each prerequisite of `item`, an id or a #tag. Empty if it cannot be obtained."""
    return [_milestone(*step) for step in list(_steps_to(item).items())[:-1][-_MAX_MILESTONES:]]


def prerequisites_of(item: str) -> list[str]:
    """The prerequisites of `item`, easiest first. Any kind of wood is `#logs` or `#planks`."""
    steps = list(_steps_to(item).items())[:-1]
    return [_WOODS.get(_wood_family(*step)) or vanilla().items[step[0]].name for step in steps]


def obtainable_choices(items: Sequence[str]) -> list[str]:
    """Those of the interchangeable `items` that can be obtained from scratch. Wood becomes its tag."""
    if len(items) < 2 or any(item.startswith("#") for item in items):
        return list(items)
    ids = tuple(vanilla().items[item].id for item in items)
    found = [(item, each) for item, each in zip(items, ids, strict=True) if each in _shortest_sources()]
    return [_WOODS.get(_wood_family(each, ids)) or item for item, each in found] or list(items)


def _steps_to(item: str) -> dict[int, Choice]:
    rules = vanilla()
    wanted = tuple(sorted(rules.item_tag(item))) if item.startswith("#") else (rules.items[item].id,)
    steps: dict[int, Choice] = {}
    _visit(wanted, steps)
    return steps


def _visit(choice: Choice, steps: dict[int, Choice]) -> None:
    sources = _shortest_sources()
    item = next((each for each in sources if each in choice), None)
    if item is not None and item not in steps:
        for need in sources[item]:
            _visit(need, steps)
        steps[item] = choice


def _milestone(item: int, choice: Choice) -> g.GoalLine:
    items = vanilla().items
    name = items[item].name
    measure = g.holds(*(items[each].name for each in choice))
    if name in _STATIONS:
        measure |= g.placed(name)
    family = _wood_family(item, choice)
    name = family or name.removeprefix("minecraft:")
    return g.milestone(name, 1, g.holds(_WOODS[family]) if family == "log" else measure)


def _wood_family(item: int, choice: Choice) -> str:
    """The key in `_WOODS` if `choice` is a choice between kinds of wood, else an empty string."""
    name = vanilla().items[item].name
    return next((family for family in _WOODS if name.endswith(f"_{family}") and len(choice) > 1), "")


@functools.cache
def _shortest_sources() -> dict[int, ItemChoices]:
    """For each obtainable item, what its source with the fewest stages requires. Easiest items first."""
    found: dict[int, ItemChoices] = {}
    waiting = list(_all_sources())
    while ready := [
        (item, source) for item, source in waiting if not any(map(found.keys().isdisjoint, source))
    ]:
        for item, source in ready:
            found.setdefault(item, source)
        waiting = [(item, source) for item, source in waiting if item not in found]
    return found


def _all_sources() -> Iterator[tuple[int, ItemChoices]]:
    rules = vanilla()
    table, furnace = ((rules.items[name].id,) for name in _STATIONS)
    tools = [0, *(rules.items[name].id for name in _PICKAXES)]
    for block in (rules.blocks[name] for name in _NATURAL_BLOCKS):
        tool = next(each for each in tools if rules.harvests(each, block.id))
        for drop in rules.drops_of(block.default_state):
            yield from (
                (o.item, ((tool,),) if tool else ()) for o in drop.outcomes if o.chance > _COMMON_DROP
            )
    for mob in (rules.entities[name] for name in _NATURAL_MOBS):
        for drop in (each for each in mob.drops if not each.burning):
            yield from ((o.item, ()) for o in drop.outcomes if o.chance > _COMMON_DROP)
    for recipe in rules.recipes:
        needs = tuple(dict.fromkeys(choice for choice in recipe.ingredients if choice))
        if recipe.kind == "smelting":
            yield recipe.result, (*needs, furnace)
        elif recipe.kind in ("shaped", "shapeless"):
            cells = len(recipe.ingredients)
            is_small = cells <= 4 and (not recipe.width or max(recipe.width, cells // recipe.width) <= 2)
            yield recipe.result, needs if is_small else (*needs, table)
