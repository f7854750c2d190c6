"""Breaking blocks that are in reach, with a tool that suits them."""

from collections.abc import Sequence

from gymcraft.agents import skills
from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.planning.recipe_index import HAND
from gymcraft.agents.skills.digging import break_action, seconds_to_dig
from gymcraft.agents.skills.menus import equip_actions
from gymcraft.rules.ids import short
from gymcraft.util.geometry import Cell

_UNDER_WATER = 5  # times as slow
_CHEAP_TOOLS = ("minecraft:stone_", "minecraft:wooden_")


def break_blocks(body: Body, cells: Sequence[Cell], block: str, must_drop: bool) -> Skill[bool]:
    """False if one of the blocks was no longer there."""
    yield from skills.check_inventory(body)
    tool = tool_for(body, block, must_drop)
    try:
        equipping = equip_actions(body, tool)
    except SkillError:
        raise SkillError("the inventory is too full to change tools, so /drop something") from None
    seconds = _UNDER_WATER * seconds_to_dig(body, cells, tool)
    failure = yield from body.attempt(*equipping, *map(break_action, cells), seconds=seconds)
    if failure and not failure.found_air:
        raise SkillError(failure.description)
    return not failure


def tool_for(body: Body, block: str, must_drop: bool) -> str:
    """The fastest, except that iron and diamond tools are spared where a cheaper one will do."""
    tools = body.recipes.tools_for(block)
    held = [tool for tool in tools if tool == HAND or body.inventory.counts[tool]]
    if HAND in held:  # shears would drop leaves and grass in place of saplings and seeds
        held = [tool for tool in held if not tool.endswith(("shears", "_sword"))]
    if held:
        return next((tool for tool in held if tool.startswith(_CHEAP_TOOLS)), held[0])
    if must_drop and tools:
        raise SkillError(f"{short(block)} needs {short(tools[-1])} or better")
    return HAND
