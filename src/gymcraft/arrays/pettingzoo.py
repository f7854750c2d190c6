"""One world with several agents, by PettingZoo's parallel API. It needs the extra `pettingzoo`."""

import copy
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import MultiDiscrete, Space

from gymcraft.arrays._agent_row import AgentRow, ArrayObservation
from gymcraft.arrays._env import METADATA, ArrayEnvBase, copy_actions
from gymcraft.arrays._settings import reject_reset_options
from gymcraft.arrays._worlds import Worlds
from gymcraft.tasks import Task
from gymcraft.tasks.options import MAX_AGENTS
from gymcraft.tasks.registry import find_task
from gymcraft.tasks.task import agent_name
from gymcraft.util.errors import BadInputError, missing_extra

try:
    from pettingzoo import ParallelEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(str(missing_extra(__name__, "pettingzoo")), name=error.name) from error

__all__ = ["ArrayParallelEnv"]

_Observations = dict[str, ArrayObservation]
_Infos = dict[str, dict[str, Any]]


class ArrayParallelEnv(ArrayEnvBase, ParallelEnv):  # type: ignore[misc]
    """Get one from `gymcraft.parallel_env`. An agent leaves `agents` when its own episode ends."""

    def __init__(self, task: str | Task, agents: int = 2, **options: Any) -> None:
        task = find_task(task)
        self._worlds = worlds = Worlds(task, {**options, "agents": agents}, 1, 1)
        if worlds.agents < 2:
            raise BadInputError(f"a parallel env has 2 to {MAX_AGENTS} agents; for one, use gymnasium.make")
        self.metadata = {
            **METADATA,
            "name": f"gymcraft_{task.name}_v{task.version - 1}",
            "is_parallelizable": True,
        }
        self.render_mode = worlds.settings.render_mode
        self.possible_agents = [agent_name(number) for number in range(worlds.agents)]
        self.agents: list[str] = []
        # Each agent has spaces of its own, since a space holds the random state for its samples.
        self.observation_spaces = dict.fromkeys(self.possible_agents, worlds.observation_space)
        self.action_spaces = {name: copy.deepcopy(worlds.action_space) for name in self.possible_agents}
        self._rows = {name: AgentRow(worlds, row) for row, name in enumerate(self.possible_agents)}
        sizes = worlds.action_space.nvec.tolist() if isinstance(worlds.action_space, MultiDiscrete) else []
        self._mask_parts = [slice(*ends) for ends in itertools.pairwise([0, *itertools.accumulate(sizes)])]

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[_Observations, _Infos]:
        """It takes no options, but for the key "options", which PettingZoo's own API test passes."""
        reject_reset_options({name: value for name, value in (options or {}).items() if name != "options"})
        self._seed_world(0, seed, np.random.default_rng())
        self._worlds.due[0] = self._has_reset = True
        self._worlds.run(stepping=False)
        self.agents = list(self.possible_agents)
        observations = {name: row.observation() for name, row in self._rows.items()}
        return observations, {name: self._info(row) for name, row in self._rows.items()}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[_Observations, dict[str, float], dict[str, bool], dict[str, bool], _Infos]:
        if not self.agents:
            raise ResetNeeded("call reset() first")
        if not isinstance(actions, Mapping) or not {*self.agents} <= {*actions} <= {*self.possible_agents}:
            raise BadInputError(f"step takes a dict with an action for each of {', '.join(self.agents)}")
        rows = [(name, self._rows[name]) for name in self.agents]
        for name, row in rows:
            copy_actions(actions[name], row.action)
        self._worlds.run(stepping=True)
        self.agents = [name for name, row in rows if row.result("active")]
        terminated = {name: name not in self.agents and row.is_terminated() for name, row in rows}
        return (
            {name: row.observation() for name, row in rows},
            {name: row.result("reward") for name, row in rows},
            terminated,
            {name: name not in self.agents and not terminated[name] for name, _ in rows},
            {name: self._info(row) for name, row in rows},
        )

    def render(self) -> Any:
        """The views of all agents, side by side."""
        self._require_reset()
        views = map(self._worlds.cameras.render, range(self._worlds.agents))
        return np.hstack(list(views)) if self.render_mode else None

    def close(self) -> None:
        self._worlds.close()

    def _info(self, row: AgentRow) -> dict[str, Any]:
        """The mask is as `sample` takes it: for the full action space, a tuple with one for each part."""
        info = row.info()
        if self._mask_parts:
            info["action_mask"] = tuple(map(info["action_mask"].__getitem__, self._mask_parts))
        return info
