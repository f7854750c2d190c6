"""Says why there is no plan for an item."""

from gymcraft.agents.planning.costs import Costs, Means, costs, needs
from gymcraft.agents.planning.recipe_index import ItemSource, OtherSource, RecipeIndex
from gymcraft.rules.ids import short


def obstacle(book: RecipeIndex, goal: str, means: Means) -> str:
    """Follows the cheapest way down, counting those that there is no skill for, to where it breaks off."""
    possible = costs(book, goal, means._replace(may_search=True))
    wished = costs(book, goal, means._replace(may_search=True, may_wish=True))
    chain, cause = [goal], "is neither crafted nor mined from a solid natural block"
    while ways := wished.best_ways(book.members(chain[-1])):
        if isinstance(ways[0], OtherSource):
            cause = f"comes from {ways[0].method}, and the planner has no skill for that"
            break
        if not (lacking := _lacking(ways[0], possible, wished)):
            cause = "takes more than there is"
            break
        if lacking in chain:
            chain, cause = chain[: chain.index(lacking) + 1], "is crafted only from things made of it"
            break
        chain.append(lacking)
    return f"cannot get {', which takes '.join(map(short, chain))}, which {cause}"


def _lacking(way: ItemSource, possible: Costs, wished: Costs) -> str | None:
    for choices, _ in needs(way):
        if not any(possible.best_ways((item,)) or possible.of_item[item] == 0 for item in choices):
            return min(choices, key=wished.of_item.__getitem__)
    return None
