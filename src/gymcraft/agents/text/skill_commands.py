"""The commands above the tier raw. Their parsing, their help and their MCP tools come from these tables."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gymcraft.agents import skills
from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.planning.recipe_index import vanilla_recipe_index
from gymcraft.agents.text.assisted import acting, containers, digging, tunnels
from gymcraft.agents.text.assisted.recipes import recipe
from gymcraft.agents.text.tiers import ASSISTED, RAW, SKILLS
from gymcraft.protocol.actions import CELL, ENTITY_ID
from gymcraft.protocol.arguments import Argument, IdArgument, IntegerArgument, TargetArgument
from gymcraft.util.errors import unknown

MAX_TICKS = 1_000_000


@dataclass(frozen=True)
class SkillCommand:
    name: str
    run: Callable[..., Skill[object]]  # takes the body, and the arguments by name. It may return a note
    help: str
    arguments: tuple[Argument, ...] = ()
    targets: tuple[TargetArgument, ...] = ()
    default_target: str = ""
    ticks: int = 1200  # its default budget. A command with none takes no time
    needs: str = "open_menu"  # it is listed only where the task has this action
    loss_verb: str = "used up"  # what its result says of the items that left the inventory
    heeds_danger: bool = True  # whether danger stops it at the tier assisted


def check_names(command: SkillCommand, fields: dict[str, Any]) -> None:
    """Raises `BadInputError` for a name or a tag that the game does not have."""
    index = vanilla_recipe_index()
    checks: dict[str, Callable[[str], object]] = {
        "item": index.members,
        "food": index.members,
        "block": index.block_members,
        "crop": index.block_members,
        "mob": index.rules.entities.__getitem__,
    }
    defaults = {each.field: each.default for each in command.arguments}
    for name, value in fields.items():
        if name in CHOICES and value not in CHOICES[name]:
            raise unknown(name, value, CHOICES[name])
        if name in checks and isinstance(value, str) and value != defaults[name]:
            checks[name](value)


def commands_of(tier: str) -> dict[str, SkillCommand]:
    return _BY_TIER[tier]


def offered_commands(tier: str, actions: Collection[str]) -> dict[str, SkillCommand]:
    """Those that can work with a task's actions."""
    return {name: each for name, each in commands_of(tier).items() if each.needs in actions}


def _travel(body: Body, x: int, y: int, z: int) -> Skill[None]:
    return skills.travel(body, (x, y, z))


def _wear(body: Body, item: str) -> Skill[None]:
    return skills.wear(body, None if item == acting.ANY else item)


def _breed(body: Body, mob: str) -> Skill[object]:
    return skills.breed(body, mob)


def _explore(body: Body) -> Skill[None]:
    if not (yield from skills.explore(body)):
        raise SkillError("no floor is left to look around from")


CHOICES = {"direction": tunnels.DIRECTIONS.keys(), "slope": tunnels.SLOPES.keys()}
_ITEM, _BLOCK, _MOB = IdArgument("item"), IdArgument("block"), IdArgument("mob")
_ANY_ITEM, _DIRECTION = IdArgument("item", default=acting.ANY), IdArgument("direction")
_COUNT, _STACK = IntegerArgument("count", 1, 256, default=1), IntegerArgument("count", 1, 2304, default=64)
_STEPS = IntegerArgument("steps", 1, 16, default=4)
_EAT = SkillCommand(
    "eat", acting.eat, "Eat one piece of food.", (IdArgument("food"),), needs="use_item", heeds_danger=False
)

_ASSISTED = (
    SkillCommand(
        "walk",
        acting.walk,
        "Walk or swim to a cell, or next to a block. It uses doors and mends your stairs and tunnels, but "
        "digs no new way. On open ground, y may be a guess.",
        CELL,
        needs="move_to",
    ),
    SkillCommand(
        "dig",
        digging.dig,
        "Walk to a block that you have seen, break it with the right tool, and pick up its drops. With a "
        "count of up to 16, go on with its neighbours of the same kind, as for a tree or a vein.",
        (*CELL, IntegerArgument("count", 1, 16, default=1)),
        ticks=2400,
        needs="break_block",
    ),
    SkillCommand(
        "tunnel",
        tunnels.tunnel,
        "Go up to 16 steps north, south, east or west, digging what is in the way. It keeps ores, and "
        "one stack each of dirt and cobblestone. It bridges gaps with those, and stops at water or lava.",
        (_DIRECTION, _STEPS),
        ticks=2400,
        needs="break_block",
    ),
    SkillCommand(
        "stairs",
        tunnels.tunnel,
        "Like /tunnel, but each step also goes one block down or up, as in /stairs east down 8.",
        (_DIRECTION, IdArgument("slope"), _STEPS),
        ticks=2400,
        needs="break_block",
    ),
    SkillCommand(
        "craft",
        skills.craft,
        "Craft at least count more from what you hold, or be told what is missing. It does not craft the "
        "ingredients. It walks to a crafting table nearby, or places yours.",
        (_ITEM, _COUNT),
        needs="move_menu_item",
    ),
    SkillCommand(
        "smelt",
        skills.smelt,
        "Make an item, such as iron_ingot or cooked_beef, in 200 ticks each, burning your coal or planks. It "
        "walks to a furnace nearby, or places yours. If it is stopped, your things stay in the furnace.",
        (_ITEM, _COUNT),
        ticks=14_000,
        needs="move_menu_item",
    ),
    SkillCommand(
        "place",
        acting.place,
        "Place a block that you hold, next to you or in an empty cell.",
        (_BLOCK,),
        targets=(TargetArgument("nearby", nested=False), TargetArgument("at", CELL)),
        default_target="nearby",
        needs="move_to",
    ),
    SkillCommand(
        "use",
        acting.use,
        "Right-click with an item: by itself (armour, shield), or after walking to a block (hoe on soil, "
        "seeds on farmland, bone meal, bucket) or a mob (food to breed it, shears, bucket). A bow shoots "
        "one arrow at a mob. Two animals breed if they are within 8 blocks and both were just fed.",
        (_ITEM,),
        targets=(
            TargetArgument("self", nested=False),
            TargetArgument("block", CELL),
            TargetArgument("entity", (ENTITY_ID,)),
        ),
        default_target="self",
        needs="use_item",
    ),
    _EAT,
    SkillCommand(
        "fight",
        acting.fight,
        "Chase and kill an entity with your best weapon, and pick up its drops.",
        (ENTITY_ID,),
        ticks=600,
        needs="attack_once",
        heeds_danger=False,
    ),
    SkillCommand(
        "collect", acting.collect, "Pick up the dropped items in sight.", (_ANY_ITEM,), needs="pick_up_item"
    ),
    SkillCommand(
        "drop",
        skills.drop,
        "Throw items away.",
        (_ITEM, _STACK),
        ticks=20,
        needs="drop_item",
        loss_verb="dropped",
    ),
    SkillCommand(
        "sleep",
        skills.sleep,
        "Sleep until morning, in a bed that you have seen or in the one that you carry.",
        ticks=14_000,
        needs="break_block",
    ),
    SkillCommand(
        "wait",
        skills.wait,
        "Let ticks pass.",
        (IntegerArgument("ticks", 1, 24_000),),
        ticks=24_000,
        needs="noop",
    ),
    SkillCommand("open", containers.open_container, "Walk to a chest or furnace, and look inside.", CELL),
    SkillCommand(
        "take", containers.take, "Take from the open one.", (_ITEM, _STACK), ticks=100, needs="move_menu_item"
    ),
    SkillCommand(
        "store",
        containers.store,
        "Put into the open one.",
        (_ITEM, _STACK),
        ticks=100,
        needs="move_menu_item",
        loss_verb="stored",
    ),
    SkillCommand("recipe", recipe, "Say how to get an item. No time passes.", (_ITEM,), ticks=0),
)

_LONG = partial(SkillCommand, ticks=12_000)
_SKILLS = (
    replace(
        _EAT,
        help="Eat a food, or your most filling one.",
        arguments=(IdArgument("food", default=acting.ANY),),
    ),
    _LONG(
        "mine",
        skills.mine,
        "Find blocks, also far off or underground, mine them with your best tool and pick up the drops. "
        "An ore stands for its deepslate form too.",
        (_BLOCK, _COUNT),
        needs="break_block",
    ),
    _LONG(
        "travel", _travel, "Get to a cell, digging and bridging where walking fails.", CELL, needs="move_to"
    ),
    SkillCommand(
        "explore",
        _explore,
        "Walk to the nearest floor that you have not looked around from.",
        needs="move_to",
    ),
    SkillCommand(
        "shelter", skills.shelter, "Dig in, and close every side against monsters.", needs="break_block"
    ),
    _LONG(
        "hunt",
        skills.hunt,
        "Find and kill mobs, and pick up their drops.",
        (_MOB, _COUNT),
        needs="attack_once",
    ),
    SkillCommand(
        "shoot", skills.shoot, "Shoot arrows at a mob until it dies.", (ENTITY_ID,), needs="attack_once"
    ),
    _LONG("breed", _breed, "Find two animals of a kind, and feed them.", (_MOB,), needs="attack_once"),
    _LONG(
        "plant",
        skills.plant,
        "Plant saplings or seeds, tilling with your hoe.",
        (_ITEM, _COUNT),
        needs="break_block",
    ),
    _LONG(
        "harvest",
        skills.harvest,
        "Reap the ripe crops that you have seen.",
        (IdArgument("crop", default="#crops"),),
        needs="break_block",
    ),
    SkillCommand(
        "wear", _wear, "Put on a piece of armour, or your best.", (_ANY_ITEM,), ticks=100, needs="use_item"
    ),
    SkillCommand(
        "equip", skills.equip, "Take an item in your main hand.", (_ITEM,), ticks=20, needs="move_menu_item"
    ),
    # Every observation has the inventory, so no task lists this.
    SkillCommand("inventory", skills.check_inventory, "Show your items.", ticks=20, needs=""),
)

_BY_TIER = {
    RAW: {},
    ASSISTED: {command.name: command for command in _ASSISTED},
    SKILLS: {command.name: command for command in (*_ASSISTED, *_SKILLS)},
}
