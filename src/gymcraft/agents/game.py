"""The agent interface: a generator function that plays a running episode, turn by turn."""

import math
from collections.abc import Callable, Generator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from gymcraft.protocol.env import ProtocolEnv
from gymcraft.protocol.info import Info
from gymcraft.providers.replies import Usage
from gymcraft.type_info import ActionBatch, Observation
from gymcraft.util.errors import BadInputError

if TYPE_CHECKING:
    from gymcraft.agents.text.executor import ReplyExecutor


class Turn(NamedTuple):
    """An agent's notes on the turn that it has just played."""

    doing: str = ""
    why: str = ""
    text: str = ""  # all that a model or a person wrote
    error: str = ""  # why that text was refused, in which case the world did not move
    usage: Usage | None = None
    reasoning: str = ""
    feedback: str = ""  # what a model was told of its reply, once all of that had run
    continues: bool = False  # this step still executes the reply of an earlier one
    folded: bool = False  # the model's history was folded before this reply
    kept_messages: int = 0  # how many messages the model's request repeated from the start of its last one
    new_messages: list[dict[str, str]] | None = None  # the rest of that request
    lookup: bool = False  # the reply only looked something up, so the world did not move


class Stop(NamedTuple):
    """Why an agent stopped, where that was not its own choice."""

    reason: Literal["out_of_time", "context_overflow", "invalid_replies"]
    message: str = ""


class Exchange(NamedTuple):
    """A turn as a model sees it."""

    observation: str
    reply: str
    result: str
    picture: str = ""  # the view that came with the observation, as a data URL


class Game(ProtocolEnv):
    """A running episode, with its latest observation, reward and info."""

    def __init__(self, env: ProtocolEnv, observation: Observation, info: Info) -> None:
        self._env = env
        self.entity_uuid = env.entity_uuid
        self.remote_metadata = env.remote_metadata
        self.action_space_spec = env.action_space_spec
        self.observation_space_spec = env.observation_space_spec
        self.observation, self.info = observation, info
        self.batch: ActionBatch = {"actions": []}  # the one that runs, or the latest, which earned `reward`
        self.upcoming: Turn | None = None  # the notes on the next or running step, if known in advance
        self.on_step: Callable[[], object] = lambda: None  # called as each step begins
        self.reward = self.total_reward = 0.0
        self.terminated = self.truncated = False
        self.steps = 0
        self.past: list[Exchange] = []  # in a fork, the turns before this agent took over
        self.past_executor: ReplyExecutor | None = None  # which knows what was seen in them
        self.deadline = math.inf  # of the time budget, by `time.monotonic`
        self.uncounted_tokens = 0  # an estimate, for the token budget
        self.is_reply_running = False  # a reply has steps left, so the token budget lets it finish

    @property
    def is_over(self) -> bool:
        return self.terminated or self.truncated

    @property
    def actions(self) -> list[str]:
        """The component ids that this environment offers."""
        return list(self.action_space_spec["spaces"])

    def reset(  # type: ignore[override]
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Changes nothing, so that a wrapper, which begins with a reset, joins the episode where it is."""
        return self.observation, self.info

    def step(self, action: ActionBatch) -> tuple[Observation, float, bool, bool, Info]:  # type: ignore[override]
        self.batch = action
        self.on_step()
        result = self._env.step(action)
        self.upcoming = None
        self.observation, self.reward, self.terminated, self.truncated, self.info = result
        self.steps += 1
        self.total_reward += self.reward
        return result

    def render(self) -> Any:
        """What the agent sees, as an array of height x width x 3."""
        if self._env.render_mode is None:
            raise BadInputError("a server sends no pictures; play in this process, or without images")
        return self._env.render()

    def close(self) -> None:
        """Does nothing: whoever opened the environment closes it."""


Turns = Generator[Turn, None, str | Stop]
"""Yields once after each `game.step`, invalid reply or look-up. An agent that stops returns the reason."""

Agent = Callable[[Game], Turns]


def agent_name_of(info: Info) -> str:
    """Such as agent_1, in a world of several agents. Otherwise it is empty."""
    return str(info.get("agent", "")) if isinstance(info.get("agents"), dict) else ""


def action_results(info: Info) -> list[dict[str, Any]]:
    """The status, description and details of each action that a step started."""
    return list(info.get("action_state", {}).get("details", {}).get("actions", []))


def reached_milestones(info: Info) -> list[str]:
    return [name for name, state in info.get("milestones", {}).items() if state in (True, "achieved")]
