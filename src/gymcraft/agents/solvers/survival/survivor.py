"""The planner in `survival`: what it holds and has reached, and the upkeep between achievements."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import TypeVar

from gymcraft.agents import skills
from gymcraft.agents.block_kinds import tagged
from gymcraft.agents.body import Body, Skill, perform
from gymcraft.agents.game import Game, Turn
from gymcraft.agents.planning.heuristics import SPARE_LOGS, SPARE_TOOLS, TUNNEL_TOOL
from gymcraft.agents.skills.armor import armor_points
from gymcraft.agents.skills.surviving import GOOD_ARMOR, heal, stay_alive
from gymcraft.agents.skills.walking import is_underground, unwatch
from gymcraft.agents.solvers.obtain import acquire
from gymcraft.rules.ids import short

_T = TypeVar("_T")
Play = Generator[Turn, None, _T]

_FREE_SLOTS = 5
_JUNK = (
    "spider_eye", "gunpowder", "leather", "egg", "gravel", "#saplings", "torch", "gold_ingot", "obsidian",
    "wooden_pickaxe", "apple", "dirt", "stone_sword", "feather", "flint", "rotten_flesh", "cobbled_deepslate",
)  # fmt: skip
_ALWAYS_WATCHED = ("coal_ores", "iron_ores", "gold_ores", "diamond_ores", "crops")
_FEWEST_PLANKS = 32  # counting a log as four
_PLANKS_FOR_TOOLS = 6  # a table and handles
_HEALTHY = 12
_WELL_FED = 18  # enough to heal


class Survivor:
    def __init__(self, game: Game, body: Body) -> None:
        self.game, self.body = game, body
        self.purpose = ""  # of the steps that it takes now

    @contextmanager
    def aside(self, purpose: str) -> Iterator[None]:
        """For steps that the current achievement does not need."""
        before, self.purpose = self.purpose, purpose
        try:
            yield
        finally:
            self.purpose = before

    def has_reached(self, *achievements: str) -> bool:
        return all(map(self.game.info["milestones"].get, achievements))

    def count(self, *items: str) -> int:
        """How many it holds of these items and `#tags`."""
        counts, members = self.body.inventory.counts, self.body.recipes.members
        return sum(counts[member] for item in items for member in members(item))

    @property
    def is_fit_to_fight(self) -> bool:
        is_equipped = armor_points(self.body) >= GOOD_ARMOR and self.count("#swords") > 0
        return is_equipped and self.body.me.health >= _HEALTHY

    def do(self, skill: Skill[_T], doing: str) -> Play[_T]:
        result = yield from perform(self.game, skill, doing, self.purpose)
        yield from perform(self.game, skills.check_inventory(self.body), "Look around", self.purpose)
        return result

    def get(self, item: str, count: int = 1) -> Play[None]:
        if self.count(item) < count:
            yield from acquire(self.game, self.body, item, count, self.purpose)

    def keep_up(self) -> Play[None]:
        """Defends itself and eats, keeps the scan for ores free, and makes room in the inventory."""
        body, self.purpose = self.body, "to stay alive"
        yield from self.do(stay_alive(body), "Recover")
        if body.me.health < _HEALTHY and body.food >= _WELL_FED:
            yield from self.do(skills.shelter(body), "Dig in")
            yield from self.do(heal(body), "Rest")
        self.purpose = "to notice ores"
        wanted = tagged(*_ALWAYS_WATCHED)
        yield from self.do(unwatch(body, body.watched.difference(wanted)), "Look around")
        yield from self.do(skills.watch(body, wanted), "Look around")
        self.purpose = "to make room in the inventory"
        for item in _JUNK:
            if (
                self.count(item)
                and sum(not slot.item.count for slot in body.inventory.storage()) < _FREE_SLOTS
            ):
                yield from self.do(skills.drop(body, item), f"Drop {short(item)}")
        yield from self._restock()

    def _restock(self) -> Play[None]:
        """Without wood and pickaxes, the way up from a mine takes a whole day."""
        body, self.purpose = self.body, "for the tunnels to come"
        if not self.has_reached("make_stone_sword"):
            return
        planks = self.count("#planks") + 4 * self.count("#logs")
        if planks < _FEWEST_PLANKS and not body.is_night and not is_underground(body):
            yield from self.get("#logs", self.count("#logs") + SPARE_LOGS)
        has_materials = planks >= _PLANKS_FOR_TOOLS and self.count("#stone_tool_materials") >= 3 * SPARE_TOOLS
        if has_materials and self.count(TUNNEL_TOOL) < SPARE_TOOLS:
            yield from self.get(TUNNEL_TOOL, self.count(TUNNEL_TOOL) + SPARE_TOOLS)
