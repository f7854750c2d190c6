"""The Python side of a batch of worlds: it owns the memory of the records, and calls the kernels."""

import ctypes
import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import psutil

from gymcraft.arrays._dense_reward import dense_reward_lines
from gymcraft.arrays._seed_cycle import SeedCycle
from gymcraft.arrays._settings import read_settings
from gymcraft.arrays._spaces import action_space, observation_space
from gymcraft.arrays._vocabulary import PART_NAMES, discrete_actions, vocabulary_of, vocabulary_tables
from gymcraft.arrays._worker_pool import WorkerPool
from gymcraft.arrays.kernels import records as r
from gymcraft.arrays.kernels.step import are_actions_valid, run_worlds
from gymcraft.jit.structs import as_array, lazy_zeros
from gymcraft.tasks import Task
from gymcraft.tasks.goal import Op
from gymcraft.tasks.kernels.goals import GoalRows
from gymcraft.tasks.registry import find_task
from gymcraft.tasks.task_state import TaskState
from gymcraft.util.errors import BadInputError
from gymcraft.util.types import Array
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import BATCH_LIMITS
from gymcraft.world.state.memory import batch_memory
from gymcraft.world.state.resting import wake_all
from gymcraft.world.state.side_store import PlayerState
from gymcraft.world.storage import snapshot

if TYPE_CHECKING:
    from gymcraft.arrays._pixels import Cameras


IMAGES = ("pixels", "depth")
_OBSERVATION_COPIES = 5  # those of three calls, and the two bounds of the batch's space
_GOAL_STATE = [name for name in GoalRows.__annotations__ if name not in ("rows", "own_rows")]
# A goal made only of these changes only with the inventory, an event or the agent's health.
_EVENT_OPS = {Op.NUMBER, Op.HOLDS, Op.IN_HAND, Op.HEALTH, Op.PLACED, Op.KILLED, Op.DIED, Op.OPENED, Op.BROKEN}
_EVENT_OPS |= {Op.ATE, Op.BRED, Op.SHEARED, Op.SLEPT, Op.SHOT, Op.HARVESTED, Op.WEARING}
_EVENT_OPS |= {Op.NOT, Op.FLOOR, Op.BEST, Op.AND, Op.OR, Op.TIMES, Op.ABOVE, Op.PLUS}


class Worlds:
    """The arrays have a row for each agent, and a world's agents follow each other."""

    def __init__(self, task: str | Task, options: Mapping[str, Any], count: int, threads: int) -> None:
        """`count` is the number of worlds."""
        self.arguments = task, dict(options), count, threads
        task = find_task(task)
        self.settings = settings = read_settings(task, options)
        goal = task.goal(settings.task_options)
        full_goal = goal + dense_reward_lines(goal) if settings.dense_reward else goal
        rewarded_task = dataclasses.replace(task, goal=lambda _: full_goal)
        self._state = state = TaskState(rewarded_task, settings.task_options, limits=BATCH_LIMITS)
        self.agents = agents = len(state.agents)
        rules = state.scene_rows.settings
        rules.dig_boost, rules.pickup_on_touch, rules.spill_shulker_boxes = (
            settings.break_speed - 1,
            True,
            True,
        )
        bodies = [state.rules.entities[state.body_type].name] if agents > 1 else []
        self.vocabulary = vocabulary_of(state.scene, goal, settings.lists, state.template, bodies)
        actions = None
        if settings.actions == "discrete":
            actions = discrete_actions(self.vocabulary, settings.lists.get("usable"), agents > 1)
        self._tables = vocabulary_tables(self.vocabulary, actions, agents > 1, state.template_side)
        self.action_names = tuple(actions) if actions else PART_NAMES
        places = [at for at, line in enumerate(goal) if line.op in (Op.MILESTONE, Op.SUCCESS)]
        self.milestone_names = tuple(goal[at].name for at in places)
        self.failure_names = ("", *(line.name for line in goal))
        self.action_space = action_space(self._tables)
        self.observation_space = observation_space(
            settings, self.vocabulary, len(places), Op.BUILT in state.ops
        )

        self._check_memory(count)
        self._pool = WorkerPool(count, threads)
        self.batch = self._new_batch(count, places)
        self._make_worlds(count)
        self._make_arrays(count)
        self._seed_cycle = SeedCycle(settings.seeds, count) if settings.seeds else None
        self._cameras: Cameras | None = None
        self._renders = settings.pixels or settings.depth

    def _check_memory(self, count: int) -> None:
        """NumPy commits pages on first write, so a batch that is too large would be killed at its reset."""
        spaces = self.observation_space.values()
        observation = sum(math.prod(each.shape or ()) * np.dtype(each.dtype).itemsize for each in spaces)
        needed = count * (self._state.level.blocks.size + self.agents * _OBSERVATION_COPIES * observation)
        if needed > (total := psutil.virtual_memory().total):
            raise BadInputError(
                f"{count} worlds with their observations need over {needed / 1e9:.1f} GB of memory, and this "
                f"machine has {total / 1e9:.1f}; lower num_envs, size or picture_size"
            )

    def _new_batch(self, count: int, milestone_places: list[int]) -> r.WorldBatch:
        state, settings = self._state, self.settings
        rows = {"scene": state.scene_rows, "fresh_goal": state.fresh_goal, "vocab": self._tables}
        rows |= {"terrain": state.terrain_rows} if state.terrain_rows else {}
        batch = r.WorldBatch(**{name: ctypes.addressof(each) for name, each in rows.items()})
        batch.count, batch.agents = count * self.agents, self.agents
        for name in ("ticks_per_step", "max_ticks", "max_steps", "view_radius"):
            setattr(batch, name, getattr(settings, name))
        places = [row for row in state.fresh_goal.own_rows[: state.fresh_goal.count] if row.op == Op.DISTANCE]
        if places:  # a target that the seed chooses overrides this one
            state.fresh_goal.target = places[-1].low
        batch.has_target = bool(places) or Op.TO_TARGET in state.ops
        batch.has_blueprint = Op.BUILT in state.ops
        is_sparse = state.ops <= _EVENT_OPS and all(op != Op.REWARD for op, _ in state.goal_lines)
        batch.goal_is_sparse = is_sparse and self.agents == 1
        batch.milestone_count = len(milestone_places)
        batch.milestone_places[: len(milestone_places)] = milestone_places
        return batch

    def _make_worlds(self, count: int) -> None:
        corner, size, limits = self._state.level.corner, self._state.level.size, self._state.limits
        try:
            memory = batch_memory(count, math.prod(size), limits, self._pool.workers[0].scratch)
        except MemoryError:
            raise BadInputError(f"there is too little memory for {count} worlds of this size") from None
        self.levels = [Level(corner, size, limits, *each) for each in memory]
        self._state.template_side.players = [PlayerState() for _ in range(self.agents)]
        for level in self.levels:
            level.side = self._state.template_side
            level.set_rules(self._state.rules, level.tables)
        self.goals = lazy_zeros(GoalRows * (count * self.agents))
        self.episodes = lazy_zeros(r.EpisodeRow * len(self.goals))
        for index, (episode, goal) in enumerate(zip(self.episodes, self.goals, strict=True)):
            episode.world = ctypes.addressof(self.levels[index // self.agents].world)
            episode.goal = ctypes.addressof(goal)
        self.batch.episodes = ctypes.addressof(self.episodes)  # type: ignore[assignment]

    def _make_arrays(self, count: int) -> None:
        def zeros(dtype: Any, *shape: int) -> Array:
            return np.zeros((count * self.agents, *shape), dtype)

        spaces = self.observation_space.spaces
        self.observation = {name: zeros(space.dtype, *space.shape or ()) for name, space in spaces.items()}
        self.actions = zeros(np.int64, *self.action_space.shape or ())
        self.due, self.next_seeds = np.zeros(count, bool), np.zeros(count, np.int64)
        self.results = {
            "reward": zeros(np.float64),
            "action_mask": zeros(np.int8, self._tables.mask_size),
            "milestones": np.zeros((len(self.milestone_names), count * self.agents), bool),
            **{name: zeros(bool) for name in ("terminated", "truncated", "active", "success")},
            **{name: zeros(np.int64) for name in ("failure", "ticks", "seed")},
        }
        side = 2 * self.settings.view_radius + 1
        self._column_cache = np.zeros(count * self.agents * side * side + 1, np.int64)  # read a byte too far
        inputs = {
            "actions": self.actions,
            "due": self.due,
            "next_seeds": self.next_seeds,
            "column_cache": self._column_cache,
        }
        for name, array in (self.observation | self.results | inputs).items():
            setattr(self.batch, name, array.ctypes.data)

    def set_seed(self, world: int, seed: int, offset: int = 0) -> None:
        """Chooses a world's next episode: that of the seed which comes `offset` after this one."""
        if self._seed_cycle:
            self._seed_cycle.start(world, seed, offset)
        else:
            self.next_seeds[world] = (seed + offset) % 2**63

    def run(
        self,
        stepping: bool,
        meanwhile: Callable[[], None] | None = None,
        images: Mapping[str, Array] | None = None,
    ) -> None:
        """Restarts the worlds that are `due`, steps the others if `stepping`, and observes them all.

        `meanwhile` is called while the other threads are at work. The arrays in `images` get copies of
        the observed images of the same names.
        """
        if stepping and not are_actions_valid(self.batch):
            raise self._invalid_action()
        self.batch.stepping = stepping
        if self._seed_cycle:
            self._seed_cycle.deal(self.due, self.next_seeds)
        self._pool.run(run_worlds, self.batch, meanwhile=meanwhile)
        if self._renders:
            self.cameras.observe(self._pool, self.batch, images or {})

    def _invalid_action(self) -> BadInputError:
        tables = self._tables
        at = ((self.actions < 0) | (self.actions >= tables.limits[: tables.choice_count])).argmax()
        part = at % tables.choice_count
        what = "an action" if tables.discrete else f"an action's {PART_NAMES[part]}"
        return BadInputError(f"{what} runs from 0 to {tables.limits[part] - 1}, not {self.actions.flat[at]}")

    def action_masks(self) -> Array:
        masks: Array = as_array(self.episodes)["holdings"]["action_mask"]
        return masks[:, : self._tables.mask_size].astype(bool)

    @property
    def cameras(self) -> "Cameras":
        if self._cameras is None:
            from gymcraft.arrays._pixels import Cameras

            self._cameras = Cameras(self.levels, self.agents, self.settings, self.observation)
        return self._cameras

    def __reduce__(self) -> tuple[Any, ...]:
        for level in self.levels:
            wake_all(level.world)
        snapshots = [
            snapshot.save(level, {}, self._episode_arrays(world))
            for world, level in enumerate(self.levels)
            if level.header.player_count  # there are none before the first reset
        ]
        return Worlds, self.arguments, {"snapshots": snapshots, "arrays": self._pickled_arrays()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, array in self._pickled_arrays().items():
            array[...] = state["arrays"][name]
        for world, data in enumerate(state["snapshots"]):
            with snapshot.reading():
                saved, _, arrays = snapshot.load(data)
            level = self.levels[world]
            snapshot.copy_level(saved, level)
            for name, target in self._episode_arrays(world).items():
                snapshot.copy_fields(arrays[name], target)
            for agent in range(self.agents):
                episode = self.episodes[world * self.agents + agent]
                self.goals[world * self.agents + agent].rows = self._state.fresh_goal.rows
                episode.body = ctypes.addressof(level.body(agent))

    def _episode_arrays(self, world: int) -> dict[str, Array]:
        arrays = {}
        for agent in range(self.agents):
            index = world * self.agents + agent
            arrays[f"goal_{agent}"] = as_array(self.goals[index])[_GOAL_STATE]
            arrays[f"progress_{agent}"] = as_array(self.episodes[index].progress)
            arrays[f"holdings_{agent}"] = as_array(self.episodes[index].holdings)
        return arrays

    def _pickled_arrays(self) -> dict[str, Any]:
        """The other arrays are written anew by every call."""
        images = {name: array for name, array in self.observation.items() if name in IMAGES}
        positions = {"seed_positions": self._seed_cycle.positions} if self._seed_cycle else {}
        return {"due": self.due, "next_seeds": self.next_seeds, **positions, **images}

    def close(self) -> None:
        self._pool.close()
