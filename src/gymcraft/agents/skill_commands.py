"""The skills as commands. Their parsing, their help and their MCP tools come from this table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gymcraft.agents import skills
from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.planning.heuristics import is_common
from gymcraft.agents.skills.fighting import mob_with_id
from gymcraft.agents.skills.menus import equip_actions
from gymcraft.protocol.actions import CELL, ENTITY_ID
from gymcraft.protocol.arguments import Argument, IdArgument, IntegerArgument, TargetArgument
from gymcraft.rules import vanilla
from gymcraft.rules.ids import short


@dataclass(frozen=True)
class SkillCommand:
    name: str
    run: Callable[..., Skill[object]]  # takes the body, and the arguments by name
    help: str
    arguments: tuple[Argument, ...] = ()
    targets: tuple[TargetArgument, ...] = ()
    default_target: str = ""


def check_names(fields: dict[str, Any]) -> None:
    """Raises `BadInputError` for an item or a block that the game does not have."""
    for field, known in (("item", vanilla().items), ("block", vanilla().blocks)):
        if field in fields:
            known[fields[field]]


def _mine(body: Body, block: str, count: int) -> Skill[None]:
    block = body.rules.blocks[block].name
    if body.rules.blocks[block].hardness < 0:
        raise SkillError(f"{short(block)} cannot be broken")
    if body.memory.count(block) < count and not is_common(block):
        yield from skills.watch(body, [block])
    yield from skills.mine(body, block, count)


def _place(body: Body, block: str, at: dict[str, int] | None = None) -> Skill[object]:
    return skills.place(body, block, (at["x"], at["y"], at["z"]) if at else None)


def _equip(body: Body, item: str) -> Skill[None]:
    item = body.rules.items[item].name
    inventory = yield from skills.check_inventory(body)
    if not inventory.counts[item]:
        raise SkillError(f"you have no {short(item)}")
    if actions := equip_actions(body, item):
        yield from body.do(*actions)


def _travel(body: Body, x: int, y: int, z: int) -> Skill[None]:
    return (skills.go_to if body.memory.in_arena else skills.travel)(body, (x, y, z))


def _fight(body: Body, entity_id: int) -> Skill[None]:
    if mob_with_id(body, entity_id) is None:
        raise SkillError(f"no living entity with the id {entity_id} is near")
    yield from _or_fail(skills.fight, "it cannot be got at")(body, entity_id)


def _or_fail(skill: Callable[..., Skill[bool]], why: str) -> Callable[..., Skill[None]]:
    def run(*arguments: Any) -> Skill[None]:
        if not (yield from skill(*arguments)):
            raise SkillError(why)

    return run


_ITEM, _BLOCK, _COUNT = IdArgument("item"), IdArgument("block"), IntegerArgument("count", 1, 256, default=1)
_TABLE = (
    SkillCommand(
        "mine",
        _mine,
        "Find blocks, also far off or underground, mine them with your best tool and pick up the drops.",
        (_BLOCK, _COUNT),
    ),
    SkillCommand(
        "craft",
        skills.craft,
        "Craft at least count more from what you hold. It walks to a crafting table or places "
        "yours, and names what is missing.",
        (_ITEM, _COUNT),
    ),
    SkillCommand(
        "smelt",
        skills.smelt,
        "Make an item, such as iron_ingot, with your coal or planks. It walks to a furnace or places yours.",
        (_ITEM, _COUNT),
    ),
    SkillCommand(
        "place",
        _place,
        "Place a block that you hold, on free floor nearby or in a cell.",
        (_BLOCK,),
        targets=(TargetArgument("nearby", nested=False), TargetArgument("at", CELL)),
        default_target="nearby",
    ),
    SkillCommand("collect", skills.collect, "Pick up every dropped stack of an item in sight.", (_ITEM,)),
    SkillCommand("equip", _equip, "Take an item in your main hand.", (_ITEM,)),
    SkillCommand("inventory", skills.check_inventory, "Show your items in the observations from now on."),
    SkillCommand("travel", _travel, "Get to a cell, digging and bridging where walking fails.", CELL),
    SkillCommand(
        "explore",
        _or_fail(skills.explore, "no floor is left to look around from"),
        "Walk to the nearest floor that you have not looked around from.",
    ),
    SkillCommand("fight", _fight, "Chase and kill an entity with your best weapon.", (ENTITY_ID,)),
    SkillCommand("eat", _or_fail(skills.eat, "you have no food, or are full"), "Eat your most filling food."),
    SkillCommand("shelter", skills.shelter, "Dig in, and close every side against monsters."),
    SkillCommand(
        "wait",
        skills.wait,
        "Let ticks pass (20 a second), defending yourself.",
        (IntegerArgument("ticks", 1, 24_000),),
    ),
)

SKILLS = {command.name: command for command in _TABLE}
