"""Obtains items: makes a plan, runs its first steps with skills, and plans again."""

import math
from collections import Counter
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace

from gymcraft.agents import skills
from gymcraft.agents.block_kinds import is_built
from gymcraft.agents.body import Body, NotOfferedError, Skill, SkillError, perform
from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.agents.planning.heuristics import SPARE_LOGS, SPARE_TOOLS, TUNNEL_TOOL, habitat, is_common
from gymcraft.agents.planning.plan_steps import Collect, PlaceStation, PlanStep, SearchAndMine
from gymcraft.agents.planning.plans import NoPlanError, Situation, plan, useful_blocks
from gymcraft.agents.planning.recipe_index import CRAFTING_TABLE, FURNACE, Crafting, Hunting, Mining, Smelting
from gymcraft.agents.skills.crafting import follow_recipe
from gymcraft.agents.skills.hunting import find_mob
from gymcraft.agents.skills.placing import NEARBY
from gymcraft.agents.skills.prospecting import look_for
from gymcraft.agents.skills.smelting import follow_smelting
from gymcraft.rules.ids import short

FOR_THE_GOAL = "for the goal"

_MAX_FAILURES = 8  # in a row
_STATIONS = (CRAFTING_TABLE, FURNACE)
_WORTH_RETURNING = 24  # blocks to an ore
_WORTH_FETCHING = 6  # blocks to a dropped item


class _NotFoundError(SkillError):
    """There is nowhere left to look."""


def obtain(game: Game, body: Body, item: str, count: int = 1) -> Turns:
    try:
        yield from acquire(game, body, item, count)
    except NoPlanError as error:
        return str(error)
    except SkillError as error:
        return f"cannot get {short(item)}: {error}"
    return f"holds {short(item)}"


def acquire(
    game: Game, body: Body, item: str, count: int = 1, purpose: str = FOR_THE_GOAL
) -> Generator[Turn, None, None]:
    """Plays until the agent holds `count` of an item or a `#tag`. Raises `NoPlanError` or `SkillError`."""
    goal = item if item.startswith("#") else body.rules.items[item].name
    yield from perform(
        game, skills.watch(body, _worth_watching(body, goal)), "Look around", "to find materials"
    )
    failures = 0
    while True:
        yield from perform(game, skills.check_inventory(body), "Look around", "to see what it holds")
        if not (steps := _plan(body, goal, count)):
            return
        try:
            yield from _follow(game, body, steps, purpose)
            failures = 0
        except (NotOfferedError, _NotFoundError):
            raise
        except SkillError:
            # The skill has blacklisted what failed, so the next plan avoids it.
            if (failures := failures + 1) == _MAX_FAILURES:
                raise


def _plan(body: Body, goal: str, count: int) -> list[PlanStep]:
    """In the open, it takes blocks from buildings only if nothing else gives the goal."""
    situation = _situation(body, goal)
    if not body.memory.in_arena:
        spared = {
            block: seen
            for block, seen in situation.blocks.items()
            if block in _STATIONS or not is_built(block)
        }
        with suppress(NoPlanError):
            return plan(body.recipes, goal, situation._replace(blocks=spared), count)
    return plan(body.recipes, goal, situation, count)


def _follow(game: Game, body: Body, steps: list[PlanStep], purpose: str) -> Generator[Turn, None, None]:
    """Runs the steps up to the first one whose outcome may call for a new plan."""
    for index, planned in enumerate(steps):
        step, why = _supply_step(body, steps[index:], purpose) or (planned, _why(planned, purpose))
        doing, skill = _skill_for(body, step)
        yield from perform(game, skill, doing, why)
        if step != planned or not isinstance(step.action, Crafting | PlaceStation | Smelting):
            return


def _why(step: PlanStep, purpose: str) -> str:
    """The items that the step leads to, and what the last of them is for, unless it is the episode's goal."""
    why = purpose
    if step.why:
        chain = "for " + " > ".join(map(short, step.why))
        why = chain if purpose == FOR_THE_GOAL else f"{chain}, {purpose}"
    return f"{why}; also for {', '.join(map(short, step.also_for))}" if step.also_for else why


def _worth_watching(body: Body, goal: str) -> list[str]:
    blocks = sorted({*useful_blocks(body.recipes, goal), CRAFTING_TABLE})
    if body.memory.in_arena:
        return blocks
    return [block for block in blocks if not is_common(block)]


def _fetching_range(body: Body) -> float:
    return math.inf if body.memory.in_arena else _WORTH_FETCHING


def _situation(body: Body, goal: str) -> Situation:
    memory, dropped = body.memory, Counter[str]()
    for stack in body.dropped_items(_fetching_range(body)):
        dropped[stack.item.item_id] += stack.item.count
    blocks = {block: _count_worth_mining(body, block) for block in useful_blocks(body.recipes, goal)}
    for station in _STATIONS:
        blocks[station] = sum(math.dist(cell, body.cell) <= NEARBY for cell in memory.find([station]))
    return Situation(body.inventory.counts, dropped, blocks)


def _count_worth_mining(body: Body, block: str) -> int:
    """A new tunnel finds an ore sooner than the agent gets back to one that is far away."""
    known, here = habitat(block), body.cell
    if body.memory.in_arena or known is None or known.height is None or known.common:
        return body.memory.count(block)
    return sum(math.dist(cell, here) <= _WORTH_RETURNING for cell in body.memory.find([block]))


def _supply_step(body: Body, steps: list[PlanStep], purpose: str) -> tuple[PlanStep, str] | None:
    """A step that stocks spare logs or pickaxes, and why. Plans ignore that tunnels wear tools out."""
    if body.memory.in_arena or not any(map(_takes_tunnels, steps)):
        return None
    if isinstance(steps[0].action, Mining) and _is_logging(body, steps[0]):
        why = f"{_why(steps[0], purpose)}; {SPARE_LOGS} of them to spare"
        return replace(steps[0], times=steps[0].times + SPARE_LOGS), why
    if not (_takes_tunnels(steps[0]) and body.inventory.visible and _pickaxes(body) < 2):
        return None
    wanted = body.inventory.counts[TUNNEL_TOOL] + SPARE_TOOLS
    spares = _plan(body, TUNNEL_TOOL, wanted)
    is_easy = not any(isinstance(step.action, SearchAndMine) or _is_logging(body, step) for step in spares)
    return (spares[0], _why(spares[0], "to have spare tools in the tunnel")) if is_easy else None


def _is_logging(body: Body, step: PlanStep) -> bool:
    return bool((mining := _mining(step)) and mining.item in body.recipes.members("#logs"))


def _mining(step: PlanStep) -> Mining | None:
    action = step.action.mining if isinstance(step.action, SearchAndMine) else step.action
    return action if isinstance(action, Mining) else None


def _takes_tunnels(step: PlanStep) -> bool:
    known = habitat(mining.block) if (mining := _mining(step)) else None
    return bool(known and known.height is not None and not known.common)


def _pickaxes(body: Body) -> int:
    return sum(body.inventory.counts.get(tool, 0) for tool in body.recipes.members("#pickaxes"))


def _skill_for(body: Body, step: PlanStep) -> tuple[str, Skill[object]]:
    times = step.times
    match step.action:
        case Mining(block=block, tools=tools):
            return f"Mine {times} {short(block)}", skills.mine(body, block, times, tools, search=False)
        case Crafting(item, amount) as recipe:
            return f"Craft {times * amount} {short(item)}", follow_recipe(body, recipe, times)
        case Smelting(item) as source:
            return f"Smelt {times} {short(item)}", follow_smelting(body, source, times)
        case Hunting(mob=mob):
            return f"Hunt {short(mob)}", _hunt(body, mob)
        case Collect(item):
            return f"Collect {short(item)}", skills.collect(body, item, _fetching_range(body))
        case PlaceStation(block):
            return f"Place {short(block)}", skills.place(body, block)
        case SearchAndMine(mining):
            return f"Search for {short(mining.block)}", _search(body, mining)


def _hunt(body: Body, mob: str) -> Skill[None]:
    """Hunts only one, since the amount that it drops is random."""
    if not (yield from find_mob(body, [mob])):
        raise _NotFoundError(f"no {short(mob)} is left to find")
    yield from skills.hunt(body, mob)


def _search(body: Body, mining: Mining) -> Skill[None]:
    """Searches only to the next waypoint, since anything newly seen may allow a better plan."""
    blocks = [source.block for source in body.recipes.sources(mining.item) if isinstance(source, Mining)]
    seen, tools = sum(map(body.memory.count, blocks)), _pickaxes(body)

    def is_over() -> bool:
        has_lost_a_tool = body.inventory.visible and _pickaxes(body) < tools
        return has_lost_a_tool or sum(map(body.memory.count, blocks)) > seen

    if not (yield from look_for(body, [mining.block], is_over)):
        raise _NotFoundError(
            f"it takes more {short(mining.item)}, and no {short(mining.block)} is left to find"
        )
