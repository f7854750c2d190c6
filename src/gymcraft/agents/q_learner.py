"""Tabular Q-learning on parkour_mob, with one primitive action a step."""

import math
import random
from collections.abc import Mapping
from typing import Any, NamedTuple

from gymcraft.client import single_action
from gymcraft.gym.action.components.jump_pb2 import ProtoJump
from gymcraft.gym.action.components.noop_pb2 import ProtoNoop
from gymcraft.gym.action.components.set_block_pb2 import ProtoSetBlock
from gymcraft.gym.action.components.step_move_pb2 import ProtoStepMove
from gymcraft.protocol.env import ProtocolEnv
from gymcraft.type_info import (
    ACTION_JUMP,
    ACTION_NOOP,
    ACTION_SET_BLOCK,
    ACTION_STEP_MOVE,
    OBS_NEARBY_BLOCKS,
    OBS_SELF,
    ActionBatch,
    Observation,
)
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell, cell_of

_FIXED_ACTIONS = {
    "wait": single_action(ACTION_NOOP, ProtoNoop()),
    "jump": single_action(ACTION_JUMP, ProtoJump()),
    "forward": single_action(ACTION_STEP_MOVE, ProtoStepMove(forward=1)),
    "back": single_action(ACTION_STEP_MOVE, ProtoStepMove(forward=-1)),
    "left": single_action(ACTION_STEP_MOVE, ProtoStepMove(strafe_right=1)),  # the protocol's sign
    "right": single_action(ACTION_STEP_MOVE, ProtoStepMove(strafe_right=-1)),
}
_PLACINGS = {  # cells from the feet
    "place_below": (0, -1, 0),
    "place_at_feet": (0, 0, 0),
    "place_east": (1, 0, 0),
    "place_west": (-1, 0, 0),
    "place_north": (0, 0, -1),
    "place_south": (0, 0, 1),
}
_ACTIONS = (*_FIXED_ACTIONS, *_PLACINGS)


class TrainingEpisode(NamedTuple):
    success: bool
    reward: float
    steps: int
    height: float  # at the end, above the start


class _State(NamedTuple):
    height: int  # in quarters of a block
    on_ground: bool
    rising: bool
    block_below: bool


class QLearner:
    """It reads no `info`, which the mod delivers a step late. The seed determines all its choices."""

    def __init__(
        self, *, alpha: float = 0.2, gamma: float = 0.95, epsilon: float = 0.2, seed: int = 0
    ) -> None:
        for name, value in (("alpha", alpha), ("gamma", gamma), ("epsilon", epsilon)):
            if not 0 <= value <= 1:  # false for NaN
                raise BadInputError(f"{name} must be from 0 to 1, not {value}")
        self._alpha, self._gamma, self._epsilon, self._seed = alpha, gamma, epsilon, seed
        self._rng = random.Random(seed)
        self._table: dict[_State, dict[str, float]] = {}

    def train(self, env: ProtocolEnv, options: Mapping[str, Any] | None = None) -> TrainingEpisode:
        """Plays one episode with these reset options, exploring and learning."""
        return self._play(env, options or {}, self._rng, learning=True)

    def evaluate(self, env: ProtocolEnv, options: Mapping[str, Any] | None = None) -> TrainingEpisode:
        """Plays one episode greedily, which changes nothing in the table or in later training."""
        return self._play(env, options or {}, random.Random(self._seed), learning=False)

    def _play(
        self, env: ProtocolEnv, options: Mapping[str, Any], rng: random.Random, *, learning: bool
    ) -> TrainingEpisode:
        obs, _ = env.reset(seed=self._seed, options=options)
        block, start = options.get("block", "minecraft:stone"), obs[OBS_SELF].y
        state = _state(obs, start)
        total, steps, terminated, truncated = 0.0, 0, False, False
        while not (terminated or truncated):
            exploring = learning and rng.random() < self._epsilon
            action = rng.choice(_ACTIONS if exploring else self._best_actions(state))
            obs, reward, terminated, truncated, _ = env.step(_batch(action, obs, block))
            before, state = state, _state(obs, start)
            if learning:
                future = 0.0 if terminated else max(self._values(state).values())
                values = self._table.setdefault(before, self._values(before))
                values[action] += self._alpha * (reward + self._gamma * future - values[action])
            total, steps = total + reward, steps + 1
        me = obs[OBS_SELF]
        # Only the target height and death terminate the task.
        return TrainingEpisode(terminated and me.alive, total, steps, me.y - start)

    def _values(self, state: _State) -> dict[str, float]:
        return self._table.get(state) or dict.fromkeys(_ACTIONS, 0.0)

    def _best_actions(self, state: _State) -> list[str]:
        values = self._values(state)
        best = max(values.values())
        return [action for action, value in values.items() if value == best]


def _feet(obs: Observation) -> Cell:
    me = obs[OBS_SELF]
    return cell_of((me.x, me.y, me.z))


def _state(obs: Observation, start: float) -> _State:
    me, (x, y, z) = obs[OBS_SELF], _feet(obs)
    below = any(block.y == y - 1 and block.x == x and block.z == z for block in obs[OBS_NEARBY_BLOCKS].blocks)
    return _State(math.floor(4 * (me.y - start)), me.on_ground, me.vy > 0, below)


def _batch(action: str, obs: Observation, block: str) -> ActionBatch:
    if action in _FIXED_ACTIONS:
        return _FIXED_ACTIONS[action]
    x, y, z = (at + offset for at, offset in zip(_feet(obs), _PLACINGS[action], strict=True))
    return single_action(ACTION_SET_BLOCK, ProtoSetBlock(x=x, y=y, z=z, block=block))
