"""Putting on armour."""

from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.inventory import ARMOR_SLOTS
from gymcraft.agents.skills.menus import check_inventory, held_item, use_action
from gymcraft.rules.ids import short


def wear(body: Body, item: str | None = None) -> Skill[None]:
    """Puts on a piece of armour, or else the best piece that the agent holds for each part of the body."""
    held = (yield from check_inventory(body)).counts
    names = list(held) if item is None else [(yield from held_item(body, item))]
    pieces = [known for name in names if (known := body.rules.items.get(name)) and known.slot in ARMOR_SLOTS]
    if not pieces:
        raise SkillError(f"{short(item)} is not armour" if item else "there is no armour in the inventory")
    for slot in ARMOR_SLOTS:
        best = max((each for each in pieces if each.slot == slot), key=lambda each: each.armor, default=None)
        if best and best.name != body.inventory.worn(slot):
            yield from body.do(use_action(body, best.name))


def armor_points(body: Body) -> float:
    """The protection of what the agent wears. It is 0 unless a menu is open."""
    worn = (body.rules.items.get(body.inventory.worn(slot)) for slot in ARMOR_SLOTS)
    return sum(item.armor for item in worn if item)
