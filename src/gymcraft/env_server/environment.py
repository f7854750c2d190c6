"""One world of the protocol: its resets, and its agents' steps and observations, whatever the transport."""

import functools
import random
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from gymcraft.env_server.batch import UNLIMITED, ActionRequest, ActionRunner, ActionState
from gymcraft.env_server.clock import Clock
from gymcraft.env_server.context import EnvContext
from gymcraft.env_server.observations import WRITERS
from gymcraft.gym.observation.observation_pb2 import ProtoObservationHeader
from gymcraft.jit.decorators import compile_all
from gymcraft.protocol import spaces
from gymcraft.protocol.wire import varint_field
from gymcraft.tasks import Task
from gymcraft.tasks.options import MAX_AGENTS
from gymcraft.tasks.task_state import TaskState
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.world.player.players import player_in_turn
from gymcraft.world.state.level import Level
from gymcraft.world.storage import snapshot
from gymcraft.world.storage.state_hash import state_hash

_NAMESPACE = uuid.UUID("6f1d5c0e-3b7a-4c8e-9a41-2d6b8e0f7c35")


class EncodedObservation(NamedTuple):
    """An observation as wire bytes: its header, and each component's message."""

    header: bytes
    components: list[tuple[str, bytes]]


ResetResult = tuple[EncodedObservation, bytes]  # with the info
StepResult = tuple[EncodedObservation, float, bool, bool, bytes]


class Environment:
    """Not thread-safe. Its UUIDs depend only on the task and `copy`. Agents are numbered from 0."""

    def __init__(
        self, task: Task, copy: int = 0, clock: Clock | None = None, options: Mapping[str, Any] | None = None
    ) -> None:
        chosen = task.read_options(options)
        compile_all(rare="use_item" in task.actions)
        self.task, self.clock = task, clock or Clock()
        self.uuids = [
            str(uuid.uuid5(_NAMESPACE, f"agent/{task.name}/{copy}" + (f"/{agent}" if agent else "")))
            for agent in range(MAX_AGENTS)
        ]
        self._env_id = str(uuid.uuid5(_NAMESPACE, f"env/{task.name}/{copy}"))
        self._writers = [(f"gymcraft:{name}", WRITERS[f"gymcraft:{name}"]) for name in task.observations]
        self._state = TaskState(task, chosen)
        self._contexts: list[EnvContext] = []
        self.running: dict[int, ActionRunner] = {}  # the steps that have begun, by agent
        self._next_seed = random.SystemRandom().getrandbits(31)
        self.reset(None, chosen)

    @property
    def level(self) -> Level:
        """A different object after a restore, or after a reset with other options."""
        return self._state.level

    @property
    def options(self) -> dict[str, Any]:
        return self._state.options

    def metadata(self, agent: int) -> dict[str, Any]:
        return {
            "env_type_id": f"gymcraft:{self.task.name}",
            "entity_type": self._contexts[agent].agent_type,
            **self._settings(agent),
        }

    def action_space(self) -> dict[str, Any]:
        return spaces.action_space(self._contexts[0].action_ids)

    def observation_space(self) -> dict[str, Any]:
        space = spaces.observation_space(name for name, _ in self._writers)
        for component in space["spaces"].values():
            if "blocks" in component["spaces"]:
                component["spaces"]["blocks"]["max_length"] = self.task.sight.max_blocks
        return space

    def reset(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        """Without a seed, the episode continues the sequence of seeds that the last seed began."""
        chosen = self.task.read_options(options)
        if chosen != self._state.options:
            self._state, self._contexts = TaskState(self.task, chosen), []
        self.seed = seed = self._next_seed if seed is None else seed
        self._next_seed = (seed * 1103515245 + 12345) % 2**31
        self._state.start(seed)
        try:
            if chosen["commands"]:
                from gymcraft.env_server.reset_commands import run_commands  # most resets do not need it

                run_commands(self._state, chosen["commands"], seed)
        except BadInputError:
            self._begin(
                [("FAILED", "reset")] * chosen["agents"]
            )  # later steps must not report on the old world
            raise
        self._begin([("COMPLETED", "reset")] * chosen["agents"])

    def first_observation(self, agent: int) -> ResetResult:
        rest = orjson.dumps({**self.task.progress(self._state.agents[agent]), **self._settings(agent)})
        return self._observe(agent), self._info_starts[agent] + rest[1:]

    def begin_step(
        self, agent: int, requests: Sequence[ActionRequest], timeout: float, is_active: Callable[[], bool]
    ) -> None:
        """Its first action starts in the next `advance`."""
        self.catch_up()
        self.running[agent] = ActionRunner(self._contexts[agent], requests, timeout, is_active)

    def advance(self) -> dict[int, StepResult]:
        """Starts the actions that are due, and runs ticks until one of them ends. Returns the ended steps."""
        runners, limit, ended = self._runners_in_turn(), self._state.limit_to_budget(UNLIMITED), {}
        if limit == 0:
            return self._end_steps({}, runners)
        for _, runner in runners:
            runner.start()
            limit = min(limit, runner.ticks_left)
        ticks = self.clock.run(self._state.level, limit)
        self._state.count_events()
        for agent, runner in runners:
            if state := runner.poll(ticks):
                ended[agent] = state
                self._contexts[agent].menus.close_if_invalid()
        return self._end_steps(ended, runners) if ended or self._is_out_of_ticks() else {}

    def interrupt(self, agent: int, reason: str) -> StepResult:
        """Ends an agent's step, or an empty one if it has none, without a tick."""
        runner = self.running.get(agent) or ActionRunner(self._contexts[agent], (), 0, bool)
        self.running[agent] = runner
        return self._end_step(agent, runner.interrupt(reason))

    def has_ended(self, agent: int) -> bool:
        """Whether the task has terminated or truncated this agent's episode."""
        return self._state.agents[agent].has_ended

    def catch_up(self) -> None:
        if not self.running:
            self.clock.catch_up(self._state)

    def snapshot(self) -> bytes:
        if self.running:
            raise GymCraftError("a snapshot cannot be taken while an agent is in the middle of a step")
        return self._state.snapshot({"next_seed": self._next_seed, "last_actions": self._last_actions})

    def state_hash(self) -> str:
        progress = [[each.steps, each.goal.reached, each.goal.failure] for each in self._state.agents]
        return state_hash(self._state.level, progress)

    def restore(self, data: bytes) -> None:
        with snapshot.reading():
            state, notes = TaskState.restored(self.task, data)
            saved = notes["last_actions"] if notes["version"] > 1 else [notes["last_action"]]
            last_actions = [(str(status), str(description)) for status, description in saved]
            contexts, seed = self._new_contexts(state), int(notes["next_seed"])
            if len(last_actions) != len(contexts):
                raise ValueError("it lacks an agent")
        self._state, self._contexts, self._next_seed = state, contexts, seed
        self._begin(last_actions)

    def _runners_in_turn(self) -> list[tuple[int, ActionRunner]]:
        if len(self.running) == 1:
            return list(self.running.items())
        order = [player_in_turn(self.level.world, turn) for turn in range(len(self._contexts))]
        return [(agent, self.running[agent]) for agent in order if agent in self.running]

    def _new_contexts(self, state: TaskState) -> list[EnvContext]:
        uuids = self.uuids[: len(state.agents)]
        return [EnvContext(state, agent, uuids) for agent in range(len(uuids))]

    def _settings(self, agent: int) -> dict[str, Any]:
        switches = {name: self.options[name] for name in ("disable_vanilla_ai", "allow_multiple_actions")}
        return {"env_id": self._env_id, "entity_uuid": self.uuids[agent], **switches}

    def _begin(self, last_actions: list[tuple[str, str]]) -> None:
        for ctx in self._contexts:
            ctx.sync_with_level()
        self._contexts = self._contexts or self._new_contexts(self._state)
        self._last_actions, self.running = last_actions, {}
        self.clock.restart()
        # The facts are the longer part of each step's info, so they are encoded only once.
        facts = [self._facts(ctx) for ctx in self._contexts]
        self._info_starts = [orjson.dumps(each)[:-1] + (b"," if each else b"") for each in facts]

    def _facts(self, ctx: EnvContext) -> dict[str, Any]:
        if len(self._contexts) == 1:
            return ctx.episode.facts
        entity_ids = {each.agent_name: each.agent.id for each in self._contexts}
        return {**ctx.episode.facts, "agent": ctx.agent_name, "agents": entity_ids}

    def _is_out_of_ticks(self) -> bool:
        return self._state.limit_to_budget(1) == 0

    def _end_steps(
        self, ended: dict[int, ActionState], runners: list[tuple[int, ActionRunner]]
    ) -> dict[int, StepResult]:
        """Evaluates the goals, and also ends the step of each agent whose episode is over."""
        for episode in self._state.agents:
            if episode.agent in ended or not episode.has_ended:
                episode.evaluate()
        for agent, runner in runners:
            if agent not in ended and self._state.agents[agent].has_ended:
                reason = "the ticks have run out" if self._is_out_of_ticks() else "the episode has ended"
                ended[agent] = runner.interrupt(reason)
        return {agent: self._end_step(agent, state) for agent, state in ended.items()}

    def _end_step(self, agent: int, state: ActionState) -> StepResult:
        del self.running[agent]
        episode = self._state.agents[agent]
        reward, terminated, truncated = episode.end_step()
        self._last_actions[agent] = state["status"].upper(), state["description"]
        rest = orjson.dumps({**self.task.progress(episode), "action_state": state})
        return self._observe(agent), reward, terminated, truncated, self._info_starts[agent] + rest[1:]

    def _observe(self, agent: int) -> EncodedObservation:
        ctx = self._contexts[agent]
        tick = varint_field(ProtoObservationHeader.GAME_TICK_FIELD_NUMBER, ctx.level.header.tick)
        components = [(name, write(ctx)) for name, write in self._writers]
        return EncodedObservation(tick + _header(ctx.uuid, *self._last_actions[agent]), components)


@functools.lru_cache(maxsize=1024)
def _header(agent_id: str, status: str, description: str) -> bytes:
    return ProtoObservationHeader(
        schema_version=1, agent_id=agent_id, last_action_status=status, last_action_description=description
    ).SerializeToString()
