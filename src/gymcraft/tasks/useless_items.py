"""Finds the items that a task hands out although they do nothing in the embedded world."""

from collections.abc import Iterator

from gymcraft.formats import snbt
from gymcraft.rules import Rules, vanilla
from gymcraft.rules.ids import short
from gymcraft.rules.model import Item
from gymcraft.tasks.goal import Op
from gymcraft.tasks.scene import Drop, Give
from gymcraft.tasks.task import Options, Task
from gymcraft.world.tables import schema
from gymcraft.world.tables.build import vanilla_tables

_ITEM_OPS = (Op.HOLDS, Op.LYING, Op.WEARING)


def useless_item_warnings(task: Task, options: Options) -> Iterator[str]:
    """An item that the goal asks for has a use in that."""
    rules = vanilla()
    terms = [term for line in task.goal(options) for term in line.measure.terms if term.op in _ITEM_OPS]
    wanted = {each for term in terms for name in term.subjects for each in _ids(rules, name)}
    handed_out = [each for each in task.scene(options).placements if isinstance(each, Give | Drop)]
    for item in dict.fromkeys(rules.items[each.item] for each in handed_out):
        if item.id not in wanted and _does_nothing(rules, item):
            yield f"the task hands out {item.name}, which does nothing in the embedded world"
    for name in dict.fromkeys(rules.items[each.item].name for each in handed_out if _is_enchanted(each)):
        yield f"the task hands out an enchanted {name}, but enchantments do nothing in the embedded world"


def _ids(rules: Rules, name: str) -> frozenset[int]:
    return rules.item_tag(name) if name.startswith("#") else frozenset([rules.items[name].id])


def _is_enchanted(placement: Give | Drop) -> bool:
    if not (isinstance(placement, Give) and placement.components):
        return False
    return "enchantments" in map(short, snbt.parse(placement.components))


def _does_nothing(rules: Rules, item: Item) -> bool:
    """That a fishing rod or a boat burns is no use of it, so only stackable items count as materials."""
    row = vanilla_tables().items[item.id]
    if row.use == schema.EQUIP:
        return item.armor == 0
    if row.use not in (schema.NO_USE, schema.HOLD) or item.tool or row.is_arrow or row.tempts:
        return False
    is_ingredient = any(item.id in choices for recipe in rules.recipes for choices in recipe.ingredients)
    return item.stack_size == 1 or not (is_ingredient or item.fuel_ticks)
