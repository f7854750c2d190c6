"""Gets hold of items: makes a plan, does its first chores with skills, and plans again."""

import math
from collections import Counter
from collections.abc import Generator
from dataclasses import replace

from gymcraft.agents import skills
from gymcraft.agents.body import Body, NotOfferedError, Skill, SkillError, perform
from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.agents.planning.heuristics import SPARE_LOGS, SPARE_TOOLS, TUNNEL_TOOL, habitat
from gymcraft.agents.planning.plan_steps import Collect, PlaceStation, PlanStep, SearchAndMine
from gymcraft.agents.planning.plans import NoPlanError, Situation, blocks_of_use, plan
from gymcraft.agents.planning.recipe_index import CRAFTING_TABLE, FURNACE, Crafting, Mining, Smelting
from gymcraft.agents.skills.crafting import follow_recipe
from gymcraft.agents.skills.placing import NEARBY
from gymcraft.agents.skills.prospecting import look_for
from gymcraft.agents.skills.smelting import follow_smelting
from gymcraft.rules.ids import short

_MAX_FAILURES = 8  # in a row
_WORTH_FETCHING = 6  # blocks to a dropped item


class _NotFoundError(SkillError):
    """There is nowhere left to look."""


def obtain(game: Game, body: Body, item: str, count: int = 1) -> Turns:
    try:
        yield from get(game, body, item, count)
    except NoPlanError as error:
        return str(error)
    except SkillError as error:
        return f"cannot get {short(item)}: {error}"
    return f"holds {short(item)}"


def get(game: Game, body: Body, item: str, count: int = 1) -> Generator[Turn, None, None]:
    """Plays until the agent holds `count` of an item or a `#tag`. Raises `NoPlanError` or `SkillError`."""
    goal = item if item.startswith("#") else body.book.rules.items[item].name
    yield from perform(game, skills.watch(body, _worth_watching(body, goal)), "Look around")
    failures = 0
    while True:
        yield from perform(game, skills.check_inventory(body), "Look around")
        if not (chores := plan(body.book, goal, _situation(body, goal), count)):
            return
        try:
            yield from _follow(game, body, chores)
            failures = 0
        except (NotOfferedError, _NotFoundError):
            raise
        except SkillError:
            # What failed has been noted, so the next plan goes round it.
            if (failures := failures + 1) == _MAX_FAILURES:
                raise


def _follow(game: Game, body: Body, chores: list[PlanStep]) -> Generator[Turn, None, None]:
    """Does the chores up to the first whose outcome may call for another plan."""
    for index, planned in enumerate(chores):
        chore = _provision(body, chores[index:]) or planned
        doing, skill = _how(body, chore)
        why = "for " + " > ".join(map(short, chore.why)) if chore.why else "the goal"
        yield from perform(game, skill, doing, why)
        if chore != planned or not isinstance(chore.job, Crafting | PlaceStation | Smelting):
            return


def _worth_watching(body: Body, goal: str) -> list[str]:
    blocks = sorted({*blocks_of_use(body.book, goal), CRAFTING_TABLE})
    if body.memory.in_arena:
        return blocks
    return [block for block in blocks if not ((known := habitat(block)) and known.common)]


def _fetching_range(body: Body) -> float:
    return math.inf if body.memory.in_arena else _WORTH_FETCHING


def _situation(body: Body, goal: str) -> Situation:
    memory, dropped = body.memory, Counter[str]()
    for stack in body.dropped_items(_fetching_range(body)):
        dropped[stack.item.item_id] += stack.item.count
    blocks = {block: memory.count(block) for block in blocks_of_use(body.book, goal)}
    for station in (CRAFTING_TABLE, FURNACE):
        blocks[station] = sum(math.dist(cell, body.cell) <= NEARBY for cell in memory.find([station]))
    return Situation(body.inventory.counts, dropped, blocks)


def _provision(body: Body, chores: list[PlanStep]) -> PlanStep | None:
    """What a plan leaves out: that tunnels wear tools out, far from any tree."""
    if body.memory.in_arena or not any(map(_takes_tunnels, chores)):
        return None
    if isinstance(chores[0].job, Mining) and _is_logging(body, chores[0]):
        return replace(chores[0], times=chores[0].times + SPARE_LOGS)
    if not (_takes_tunnels(chores[0]) and body.inventory.visible and _pickaxes(body) < 2):
        return None
    wanted = body.inventory.counts[TUNNEL_TOOL] + SPARE_TOOLS
    spares = plan(body.book, TUNNEL_TOOL, _situation(body, TUNNEL_TOOL), wanted)
    is_easy = not any(isinstance(chore.job, SearchAndMine) or _is_logging(body, chore) for chore in spares)
    return spares[0] if is_easy else None


def _is_logging(body: Body, chore: PlanStep) -> bool:
    return bool((mining := _mining(chore)) and mining.item in body.book.members("#logs"))


def _mining(chore: PlanStep) -> Mining | None:
    job = chore.job.mining if isinstance(chore.job, SearchAndMine) else chore.job
    return job if isinstance(job, Mining) else None


def _takes_tunnels(chore: PlanStep) -> bool:
    known = habitat(mining.block) if (mining := _mining(chore)) else None
    return bool(known and known.height is not None and not known.common)


def _pickaxes(body: Body) -> int:
    return sum(body.inventory.counts.get(tool, 0) for tool in body.book.members("#pickaxes"))


def _how(body: Body, chore: PlanStep) -> tuple[str, Skill[object]]:
    times = chore.times
    match chore.job:
        case Mining(block=block, tools=tools):
            return f"Mine {times} {short(block)}", skills.mine(body, block, times, tools, search=False)
        case Crafting(item, amount) as recipe:
            return f"Craft {times * amount} {short(item)}", follow_recipe(body, recipe, times)
        case Smelting(item) as way:
            return f"Smelt {times} {short(item)}", follow_smelting(body, way, times)
        case Collect(item):
            return f"Collect {short(item)}", skills.collect(body, item, _fetching_range(body))
        case PlaceStation(block):
            return f"Place {short(block)}", skills.place(body, block)
        case SearchAndMine(mining):
            return f"Search for {short(mining.block)}", _search(body, mining)


def _search(body: Body, mining: Mining) -> Skill[None]:
    """One stretch only, since any new sight may allow a better plan."""
    blocks = [way.block for way in body.book.ways(mining.item) if isinstance(way, Mining)]
    seen, tools = sum(map(body.memory.count, blocks)), _pickaxes(body)

    def is_over() -> bool:
        has_lost_a_tool = body.inventory.visible and _pickaxes(body) < tools
        return has_lost_a_tool or sum(map(body.memory.count, blocks)) > seen

    if not (yield from look_for(body, mining.block, is_over)):
        raise _NotFoundError(
            f"it takes more {short(mining.item)}, and no {short(mining.block)} is left to find"
        )
