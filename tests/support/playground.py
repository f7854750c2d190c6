"""A player in a scene of the test's own, driven through the protocol with the LLM commands."""

import dataclasses
import math
from collections import Counter

import gymcraft
from gymcraft.client import single_action
from gymcraft.llm import ActionDslParser, encode_action_batch
from gymcraft.tasks import goal
from gymcraft.tasks.registry import find_task
from gymcraft.tasks.scene import Scene, meadow
from gymcraft.world.tick import advance

ELEVEN = [  # the mobs that behave as themselves
    "zombie", "skeleton", "creeper", "spider", "cow", "pig", "sheep", "chicken", "villager", "iron_golem",
    "warden",
]  # fmt: skip
_PARSER = ActionDslParser()


def batch(*lines, timeout=0.0):
    parsed = _PARSER.parse("```gymcraft-action\n" + "\n".join(lines) + "\n```")
    return {**encode_action_batch(parsed.batch), "timeout_seconds": timeout}


def short(name):
    return name.removeprefix("minecraft:")


class Player:
    """Remembers the last step of an environment."""

    def __init__(self, env, seed=0, **options):
        self.env = env
        self.obs, self.info = env.reset(seed=seed, options=options)

    def step(self, actions):
        """Returns the report of the last action that started."""
        return self.remember(self.env.step(actions))

    def remember(self, result):
        self.obs, self.reward, self.terminated, self.truncated, self.info = result
        self.state = self.info["action_state"]
        return (self.state["details"]["actions"] or [self.state])[-1]

    def send(self, name, payload):
        return self.step(single_action(f"gymcraft:{name}", payload))

    def attempt(self, *lines, timeout=0.0):
        return self.step(batch(*lines, timeout=timeout))

    def do(self, *lines):
        """Returns the last action's details, and insists on success."""
        report = self.attempt(*lines)
        assert self.state["status"] == "completed", report
        return report["details"]

    def fail(self, *lines):
        """Returns why the last action failed."""
        report = self.attempt(*lines)
        assert report["status"] == "failed", report
        return report["description"]

    def wait(self, ticks):
        self.step({"actions": batch("/noop")["actions"] * ticks})

    def moves(self, *moves):
        """Lines that move items in the open menu. A move is source, target, count and perhaps repeat."""
        return [f"/move_menu_item {self.menu.session_id} {' '.join(map(str, move))}" for move in moves]

    @property
    def me(self):
        return self.obs["gymcraft:self"]

    @property
    def place(self):
        return self.me.x, self.me.y, self.me.z

    @property
    def tick(self):
        return self.obs["header"].game_tick

    @property
    def menu(self):
        return self.obs["gymcraft:menu"]

    @property
    def drops(self):
        return list(self.obs["gymcraft:nearby_items"].items)

    def mobs(self, kind=None):
        found = self.obs["gymcraft:nearby_entities"].entities
        return [mob for mob in found if kind in (None, short(mob.entity_type))]

    def wait_until(self, condition, ticks):
        """Returns whether the condition came true in time."""
        for _ in range(ticks):
            self.wait(1)
            if condition():
                return True
        return False

    def distance_to(self, x, z):
        return math.hypot(self.me.x - x, self.me.z - z)

    def slots(self):
        """The open menu's stacks, by slot."""
        return {
            s.slot_id: (short(s.item.item_id), s.item.count) for s in self.menu.slots if s.HasField("item")
        }

    def lying(self):
        return sum((Counter({short(drop.item.item_id): drop.item.count}) for drop in self.drops), Counter())

    def blocks(self, component="nearby_blocks"):
        return {(b.x, b.y, b.z): short(b.block_id) for b in self.obs[f"gymcraft:{component}"].blocks}


def task_in(scene):
    return dataclasses.replace(find_task("simple_mob"), scene=lambda options: scene)


def playground(*placements, radius=9, height=14, seed=0, counted=None, **options):
    """A meadow whose origin is (0, 0, 0), so that the scene and the protocol name cells alike.

    With the measure `counted`, each step's reward is its value.
    """
    task = task_in(dataclasses.replace(meadow(radius, height, *placements), origin=(0, 0, 0)))
    if counted is not None:
        task = dataclasses.replace(task, goal=lambda options: (goal.reward(counted),))
    return Player(gymcraft.make(task), seed, **options)


def void(*placements, depth=4):
    """The same with no ground."""
    return Player(gymcraft.make(task_in(Scene((-9, -depth, -9), (9, 14, 9), placements, (0, 0, 0)))))


def level_of(player):
    """The world itself, for setting up what no scene or action can."""
    return player.env.level


def block_at(player, *cell):
    level = level_of(player)
    return short(level.rules.format_state(level.state_at(cell)))


def skip(player, ticks):
    """Like `wait`, but fast, and without counting events for the goal."""
    level = level_of(player)
    while ticks > 1:
        ticks -= advance(level, ticks - 1)
        level.header.event_count = 0
    player.wait(1)
