"""Says how to get an item."""

from collections import Counter
from collections.abc import Iterator

from gymcraft.agents.body import Body, Skill
from gymcraft.agents.planning.recipe_index import HAND, Crafting, Mining, RecipeIndex, Smelting
from gymcraft.rules.ids import short

_TAGS = ("#planks", "#logs", "#wool", "#wooden_slabs")
_SEEDS = {"wheat": "wheat_seeds", "beetroot": "beetroot_seeds", "carrot": "carrot", "potato": "potato"}
_MAX_WAYS, _MAX_CHOICES = 5, 3


def recipe(body: Body, item: str) -> Skill[str]:
    """Takes no step."""
    yield from ()
    members = body.recipes.members(item)
    name = next((each for each in members if ":oak_" in each or ":white_" in each), members[0])
    ways = list(dict.fromkeys(_ways(body.recipes, name)))
    digs = [way for way in ways if way.startswith("dig ")]
    while len(ways) > _MAX_WAYS and len(digs) > 1:  # or ten kinds of leaves would crowd out a stick's recipe
        ways.remove(digs.pop())
    return (
        ", or ".join(ways[:_MAX_WAYS]) or f"no recipe makes {short(name)}, and no solid block or mob drops it"
    )


def _ways(index: RecipeIndex, item: str) -> Iterator[str]:
    sources = index.sources(item)
    if seeds := _SEEDS.get(short(item)):
        yield f"plant {seeds} on farmland, and dig it once it is listed as ripe"
    for mining in (each for each in sources if isinstance(each, Mining) and each.natural):
        tool = "" if HAND in mining.tools else f" with {short(mining.tools[-1])} or better"
        yield f"dig {short(mining.block)}{tool}"
    rules, number = index.rules, index.rules.items[item].id
    mobs = [
        mob.name
        for mob in rules.entities
        if any(o.item == number for d in mob.drops for o in d.outcomes if not d.burning)
    ]
    for smelting in (each for each in sources if isinstance(each, Smelting)):
        yield f"smelt {_any_of(index, smelting.inputs)} in a furnace"
    for crafting in (each for each in sources if isinstance(each, Crafting)):
        needs = Counter(each.choices for each in crafting.grid)
        parts = " + ".join(f"{count} {_any_of(index, choices)}" for choices, count in needs.items())
        table = " at a crafting_table" if crafting.width > 2 else ""
        yield f"craft {crafting.amount} {short(item)} from {parts}{table}"
    if mobs:
        yield f"kill {'/'.join(map(short, mobs[: 2 * _MAX_CHOICES]))}"


def _any_of(index: RecipeIndex, choices: tuple[str, ...]) -> str:
    tag = next((tag for tag in _TAGS if set(index.members(tag)) == set(choices)), None)
    return tag or "/".join(map(short, choices[:_MAX_CHOICES]))
