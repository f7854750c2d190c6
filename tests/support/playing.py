"""Ways to play in tests: with a list of records, with one skill, and as a scripted model."""

import json
import math
import re

import gymcraft
from gymcraft.agents import Body, Game, perform
from gymcraft.protocol.info import Info
from gymcraft.runs import Setup, play


def played(agent, task="iron_mining", *, env=None, **setup):
    """The steps and the result of one episode."""
    records = []
    with env or gymcraft.make(task) as opened:
        result = play(opened, agent, Setup(task, **setup), records.append)
    return records[1:-1], result


class Altered:
    """An environment whose observations, info and batches pass through functions."""

    def __init__(self, env, observation=None, info=None, batch=None):
        self._env = env
        self._observation, self._info, self._batch = (each or _same for each in (observation, info, batch))

    def __getattr__(self, name):
        return getattr(self._env, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._env.close()

    def reset(self, **arguments):
        return self._altered(*self._env.reset(**arguments))

    def step(self, batch):
        return self._altered(*self._env.step(self._batch(batch)))

    def _altered(self, observation, *rest):
        *middle, info = rest
        return self._observation(observation), *middle, Info(json.dumps(self._info(json.loads(info))))


def _same(value):
    return value


class Hands:
    """Runs skills one after another in one episode."""

    def __init__(self, env, **reset):
        self.game = Game(env, *env.reset(**reset))
        self.body = Body(self.game)

    def use(self, skill, *arguments):
        turns = perform(self.game, skill(self.body, *arguments))
        while True:
            try:
                next(turns)
            except StopIteration as stop:
                return stop.value


def reply(*commands, thought="Next step."):
    return "\n".join([thought, "```gymcraft-action", *commands, "```"])


IRON_BY_SKILLS = (
    "/mine oak_log 3", "/craft oak_planks 12", "/craft stick", "/craft crafting_table",
    "/craft wooden_pickaxe", "/mine stone 3", "/craft stone_pickaxe", "/mine iron_ore",
)  # fmt: skip


class IronMiner:
    """A scripted model for the fixed arena. It takes every id from the text of the latest observation."""

    def __init__(self):
        self._replies = self._script()

    def __call__(self, messages):
        self._seen = messages[-1]["content"]
        return next(self._replies)

    def _script(self):
        self._origin = [math.floor(float(self._find(rf"self:.*? {axis}=(\S+)"))) for axis in "xyz"]
        yield reply("/open_menu self")
        yield from self._mine("oak_log", [(2, -1), (2, 0), (2, 1)])
        yield self._craft({36: "oak_log"}, into=20, amount=4, times=3)
        yield self._craft({36: "oak_planks", 38: "oak_planks"}, into=21, amount=4)
        yield self._craft(dict.fromkeys(range(36, 40), "oak_planks"), into=22)
        table = self._at(0, -2)
        yield reply(f"/set_block {table} minecraft:crafting_table", f"/open_menu block {table}")
        handle = {40: "stick", 43: "stick"}
        yield self._craft(dict.fromkeys(range(36, 39), "oak_planks") | handle, into=0)
        yield from self._mine("cobblestone", [(-2, -1), (-2, 0), (-2, 1)])
        yield reply(self._move(0, 23))
        yield self._craft(dict.fromkeys(range(36, 39), "cobblestone") | handle, into=0)
        yield from self._mine("raw_iron", [(0, 3)])

    def _mine(self, item, places):
        for place in places:
            yield reply(f"/move_to {self._at(*place)} 2", f"/break_block {self._at(*place)}")
            yield reply("/pick_up_item " + self._find(rf"entity_id=(\d+) item_id=minecraft:{item} "))

    def _craft(self, grid, into, amount=1, times=1):
        sources = {
            cell: self._find(rf"slot_id=(\d+) \S+ item_id=minecraft:{item} ") for cell, item in grid.items()
        }
        filling = [self._move(source, cell, times) for cell, source in sources.items()]
        return reply(*filling, self._move(35, into, amount, times))

    def _move(self, source, target, count=1, repeat=1):
        session = self._find(r"session=(\d+)")
        return f"/move_menu_item {session} {source} {target} {count} {repeat}"

    def _at(self, dx, dz):
        x, y, z = self._origin
        return f"{x + dx} {y} {z + dz}"

    def _find(self, pattern):
        return re.search(pattern, self._seen)[1]
