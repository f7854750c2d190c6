"""Says why there is no plan for an item."""

from gymcraft.agents.planning.costs import Costs, Resources, costs, needs
from gymcraft.agents.planning.recipe_index import ItemSource, OtherSource, RecipeIndex
from gymcraft.rules.ids import short


def explain_no_plan(recipes: RecipeIndex, goal: str, resources: Resources) -> str:
    """Follows the cheapest chain of sources, including unsupported ones, to the point where it fails."""
    possible = costs(recipes, goal, resources._replace(may_search=True))
    unrestricted = costs(recipes, goal, resources._replace(may_search=True, unsupported=True))
    chain, cause = [goal], "is neither crafted nor mined from a solid natural block"
    while sources := unrestricted.best_sources(recipes.members(chain[-1])):
        if isinstance(sources[0], OtherSource):
            cause = f"comes from {sources[0].method}, and the planner has no skill for that"
            break
        if not (lacking := _lacking(sources[0], possible, unrestricted)):
            cause = "takes more than there is"
            break
        if lacking in chain:
            chain, cause = chain[: chain.index(lacking) + 1], "is crafted only from things made of it"
            break
        chain.append(lacking)
    return f"cannot get {', which takes '.join(map(short, chain))}, which {cause}"


def _lacking(source: ItemSource, possible: Costs, unrestricted: Costs) -> str | None:
    for choices, _ in needs(source):
        if not any(possible.best_sources((item,)) or possible.of_item[item] == 0 for item in choices):
            return min(choices, key=unrestricted.of_item.__getitem__)
    return None
