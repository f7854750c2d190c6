"""A player who has only an array env's observations and actions."""

import dataclasses
import math

import gymnasium
import numpy as np

from gymcraft.arrays import ArrayEnv
from gymcraft.tasks import meadow
from gymcraft.tasks.registry import find_task

IDS = [name for name, spec in gymnasium.registry.items() if spec.namespace == "gymcraft"]
DEGREES = [0, -5, 5, -15, 15, -45, 45]
_WORDS = {"back": ("forward", 2), "left": ("sideways", 1), "right": ("sideways", 2)}
_WORDS |= {"attack": ("hand", 1), "use": ("hand", 2)}


def yard(*placements, goal=(), scene=None, **options):
    """On a meadow. The agent starts at (0, 0, 0) and faces south, towards greater z."""
    scene = scene or meadow(9, 14, *placements)
    task = dataclasses.replace(find_task("simple_mob"), scene=lambda _: scene, goal=lambda _: goal)
    return Hands(ArrayEnv(task, **options))


class Hands:
    def __init__(self, env, seed=0):
        self.env, self.names = env, env.unwrapped
        self.obs, self.info = env.reset(seed=seed)
        self.earned, self.reached = 0.0, []

    def act(self, action):
        self.obs, self.reward, self.terminated, self.truncated, self.info = self.env.step(action)
        assert self.obs in self.env.observation_space
        self.earned += self.reward
        self.reached += [
            name for name, done in self.info["milestones"].items() if done and name not in self.reached
        ]

    def pick(self, name):
        """An action of the discrete set."""
        self.act(self.names.action_names.index(name))

    def press(self, *keys, turn=0, tilt=0, item="other", recipe="nothing", ticks=1):
        parts = dict(_WORDS.get(key, (key, 1)) for key in keys)
        parts |= {"turn": DEGREES.index(turn), "tilt": DEGREES.index(tilt)}
        words = self.names.vocabulary
        parts |= {"item": words.items.index(item), "recipe": words.recipes.index(recipe)}
        for _ in range(ticks):
            self.act([parts.get(name, 0) for name in self.names.action_names])

    def press_until(self, condition, *keys, most=2000):
        """Returns the ticks that it took."""
        for ticks in range(most):
            if condition():
                return ticks
            self.press(*keys)
        raise AssertionError(f"not within {most} ticks")

    def face(self, yaw=None, pitch=None):
        """As near as steps of 5 degrees allow."""
        yaw, pitch = self.yaw if yaw is None else yaw, self.pitch if pitch is None else pitch
        while True:
            misses = (yaw - self.yaw + 180) % 360 - 180, pitch - self.pitch
            turn, tilt = (
                min(DEGREES, key=lambda step: abs(miss - step) + abs(step) * 1e-3) for miss in misses
            )
            if not (turn or tilt):
                return
            self.press(turn=turn, tilt=tilt)

    def look_at(self, right, ahead, up):
        """A point in the frame of the block view, from the middle of the agent's cell's floor."""
        right, ahead = right - self["cell_right"] / 2, ahead - self["cell_ahead"] / 2
        yaw = self.yaw - 45 * self["yaw_in_view"] + math.degrees(math.atan2(right, ahead))
        self.face(yaw, math.degrees(math.atan2(1.62 + self["cell_up"] - up, math.hypot(right, ahead))))

    def __getitem__(self, name):
        return float(self.obs["self"][self.names.self_names.index(name)])

    @property
    def yaw(self):
        return math.degrees(math.atan2(self["yaw_sin"], self["yaw_cos"]))

    @property
    def pitch(self):
        return 90 * self["pitch"]

    @property
    def aim(self):
        return self.names.vocabulary.blocks[self.obs["aim"]]

    @property
    def held(self):
        return self.names.vocabulary.items[self.obs["held"]]

    def count(self, item):
        return int(self.obs["inventory"][self.names.vocabulary.items.index(item)])

    def cells(self, block, key="blocks"):
        """Right, ahead and up from the agent's cell, the nearest first."""
        view = self.obs[key]
        found = np.argwhere(view == self.names.vocabulary.blocks.index(block)) - np.array(view.shape) // 2
        return sorted(map(tuple, found.tolist()), key=lambda cell: math.hypot(*cell))

    def entities(self, kind):
        """Their item, and how far they are to the right, ahead and up."""
        words = self.names.vocabulary
        rows = [row for row in self.obs["entities"].tolist() if words.entities[int(row[0])] == kind]
        return [
            (words.items[int(item)], 16 * right, 16 * ahead, 16 * up) for _, item, right, ahead, up, _ in rows
        ]

    def allows(self, name):
        """A recipe or an item of the full set, or an action of the discrete one."""
        words = self.names.vocabulary
        is_discrete = isinstance(self.env.action_space, gymnasium.spaces.Discrete)
        names = self.names.action_names if is_discrete else words.items + words.recipes
        return bool(self.info["action_mask"][names.index(name) - len(names)])


def assert_same(a, b):
    if isinstance(a, dict):
        assert a.keys() == b.keys()
        for key in a:
            assert_same(a[key], b[key])
    elif isinstance(a, tuple | list) or getattr(a, "dtype", None) == np.dtype(object):
        for one, other in zip(a, b, strict=True):
            assert_same(one, other)
    else:
        np.testing.assert_array_equal(a, b)
