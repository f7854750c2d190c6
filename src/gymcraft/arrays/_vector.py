"""Many worlds, as a Gymnasium vector env. Where a world has several agents, each is one of its envs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import psutil
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gymcraft.arrays._env import METADATA, ArrayEnvBase, copy_actions
from gymcraft.arrays._outputs import Observations, Outputs, OutputWriter
from gymcraft.arrays._settings import NO_LIMIT, reject_reset_options, to_python_scalar
from gymcraft.arrays._worker_pool import MAX_THREADS
from gymcraft.arrays._worlds import Worlds
from gymcraft.tasks import Option, Task
from gymcraft.tasks.registry import find_task
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.types import Array

MAX_WORLDS = 65_536
_WORLDS_PER_THREAD = 32  # with fewer, waking a thread takes longer than its work
_RENDERED_WORLDS_PER_THREAD = 1
_SHARED_ATTRIBUTES = (
    "action_space", "observation_space", "metadata", "render_mode", "spec", "vocabulary", "action_names",
    "milestone_names", "self_names", "np_random", "np_random_seed",
)  # fmt: skip


class ArrayVectorEnv(ArrayEnvBase, VectorEnv[Observations, Any, Array]):
    metadata: dict[str, Any] = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        task: str | Task,
        num_envs: int = 1,
        *,
        threads: int | None = None,
        copy: bool = True,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self.num_envs = _count("num_envs", num_envs, MAX_WORLDS)
        chosen = {"agents": to_python_scalar(options["agents"])} if "agents" in options else {}
        self.agents: int = find_task(task).read_options(chosen)["agents"]
        if self.num_envs % self.agents:
            raise BadInputError(
                f"num_envs counts agents, so it must be a multiple of {self.agents}, unlike {self.num_envs}"
            )
        self.num_worlds = self.num_envs // self.agents
        if threads is None:
            renders = options.get("pixels") or options.get("depth")
            per_thread = _RENDERED_WORLDS_PER_THREAD if renders else _WORLDS_PER_THREAD
            threads = min(_cores(), self.num_envs // per_thread) or 1
        self.threads = min(self.num_worlds, _count("threads", threads, MAX_THREADS))
        self.copy = bool(Option("copy", True, "").read(copy))
        self.autoreset_mode = _mode(autoreset_mode)
        self.metadata = {**METADATA, "autoreset_mode": self.autoreset_mode}
        if max_episode_steps is not None:
            limits = (max_episode_steps, options.get("max_steps", NO_LIMIT))
            options["max_steps"] = min(_count("max_episode_steps", each, NO_LIMIT) for each in limits)

        self._worlds = worlds = Worlds(task, options, self.num_worlds, self.threads)
        self._writer = OutputWriter(worlds, self.copy)
        self._user_attributes: dict[str, tuple[Any, ...]] = {}
        self.render_mode = worlds.settings.render_mode
        self.single_action_space = worlds.action_space
        self.single_observation_space = worlds.observation_space
        self.action_space = batch_space(worlds.action_space, self.num_envs)
        self.observation_space = batch_space(worlds.observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """World i gets `seed + i`. With `options={"reset_mask": mask}`, only those worlds are reset."""
        others, worlds = dict(options or {}), self._worlds
        chosen = self._read_mask(others.pop("reset_mask", None))
        reject_reset_options(others)
        if seed is None and worlds.settings.seeds and not self._has_reset:
            seed = int(self.np_random.integers(2**31))  # one start for all, so that no two begin alike
        is_one_seed = isinstance(seed, int | np.integer)
        seeds: Sequence[Any] = [seed] * self.num_worlds if is_one_seed else self._read_seeds(seed)
        for index in np.flatnonzero(chosen).tolist():
            self._seed_world(index, seeds[index], self.np_random, index if is_one_seed else 0)
        super().reset(seed=None if seeds[0] is None else int(seeds[0]))
        still_due = worlds.due & ~chosen
        worlds.due[:], self._has_reset = chosen, True
        outputs = self._writer.run(stepping=False)
        worlds.due[:], outputs.present[:] = still_due, chosen.repeat(self.agents)
        return outputs.observations, outputs.infos

    def step(self, actions: Any) -> tuple[Observations, Array, Array, Array, dict[str, Any]]:
        self._require_reset()
        worlds = self._worlds
        if self.autoreset_mode is AutoresetMode.DISABLED and np.count_nonzero(worlds.due):
            raise ResetNeeded(f"world {worlds.due.argmax()} has ended; reset it with the option reset_mask")
        copy_actions(actions, worlds.actions)
        outputs = self._writer.run(stepping=True)
        rewards, terminated, truncated = outputs.outcomes
        if self.autoreset_mode is AutoresetMode.SAME_STEP and np.count_nonzero(worlds.due):
            outputs = self._autoreset_same_step(outputs)
        return outputs.observations, rewards, terminated, truncated, outputs.infos

    def action_masks(self) -> Array:
        """`infos["action_mask"]` as booleans."""
        self._require_reset()
        return self._worlds.action_masks()

    def render(self) -> Any:
        self._require_reset()
        return tuple(map(self._worlds.cameras.render, range(self.num_envs))) if self.render_mode else None

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As in `SyncVectorEnv`: each env's attribute, or the result of calling it if it is a method."""
        if name == "action_masks":
            return tuple(self.action_masks(*args, **kwargs))
        if name == "render":
            return tuple(self.render(*args, **kwargs) or [None] * self.num_envs)
        if name == "get_wrapper_attr":
            return self._attributes(*args, **kwargs)
        return tuple(each(*args, **kwargs) if callable(each) else each for each in self._attributes(name))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Stores a value of the caller's for each env. A list or a tuple has one for each."""
        if name in _SHARED_ATTRIBUTES or hasattr(self, name) or name in self._worlds.settings.option_names:
            raise BadInputError(f"{name} cannot be set once the envs exist; give options to make_vec")
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise BadInputError(f"set_attr takes one value, or a list of {self.num_envs}, not {len(values)}")
        self._user_attributes[name] = tuple(values)

    def _attributes(self, name: str) -> tuple[Any, ...]:
        if name in self._user_attributes:
            return self._user_attributes[name]
        if name in ("reset", "step", "close"):
            raise BadInputError(f"the envs of a batch {name} together; use envs.{name}(...)")
        if name not in _SHARED_ATTRIBUTES:
            known = [*_SHARED_ATTRIBUTES, "action_masks", "render", *self._user_attributes]
            raise AttributeError(str(unknown("attribute", str(name), known)))
        if name == "metadata":
            return (METADATA,) * self.num_envs
        return (getattr(self, f"single_{name}" if name.endswith("_space") else name),) * self.num_envs

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_worlds"):
            self._worlds.close()

    def _autoreset_same_step(self, final: Outputs) -> Outputs:
        ended, last = final.present, np.full(self.num_envs, None, object)
        ended[:] = self._worlds.due.repeat(self.agents)
        for index in np.flatnonzero(ended):
            last[index] = {name: array[index].copy() for name, array in final.observations.items()}
        outputs = self._writer.run(stepping=False)
        outputs.infos.update(final_obs=last, _final_obs=ended, final_info=final.infos, _final_info=ended)
        return outputs

    def _read_seeds(self, seed: Any) -> Sequence[Any]:
        seeds = [None] * self.num_envs if seed is None else seed
        if not isinstance(seeds, Sequence | np.ndarray) or len(seeds) != self.num_envs:
            raise BadInputError(f"seed must be a whole number or a list of {self.num_envs}, not {seed!r:.80}")
        return list(seeds)[:: self.agents]  # a world takes its first agent's

    def _read_mask(self, mask: Any) -> Array:
        """The worlds to reset: those of which any agent is chosen."""
        if mask is None:
            return np.ones(self.num_worlds, bool)
        self._require_reset()
        chosen = np.array(mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise BadInputError(f"reset_mask must hold {self.num_envs} booleans, not {mask!r:.80}")
        return np.asarray(chosen.reshape(self.num_worlds, self.agents).any(axis=1))


def _count(name: str, value: Any, most: int) -> int:
    return int(Option(name, 1, "", most=most).read(to_python_scalar(value)))


def _cores() -> int:
    process = psutil.Process()
    usable = process.cpu_affinity() if hasattr(process, "cpu_affinity") else None
    return min(MAX_THREADS, len(usable) if usable else psutil.cpu_count() or 1)


def _mode(mode: AutoresetMode | str) -> AutoresetMode:
    modes = {each.value.lower(): each for each in AutoresetMode}
    key = str(getattr(mode, "value", mode)).lower().replace("_", "")
    if key not in modes:
        raise unknown("autoreset_mode", str(mode), [each.name.lower() for each in AutoresetMode])
    return modes[key]
