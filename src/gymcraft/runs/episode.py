"""The episode loop, the same for every agent and environment."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from google.protobuf.json_format import MessageToDict

from gymcraft.agents.game import Agent, Game, Stop, Turn, action_results, agent_name_of, reached_milestones
from gymcraft.agents.inventory import Inventory
from gymcraft.formats.json_lines import build
from gymcraft.protocol.env import ProtocolEnv
from gymcraft.protocol.info import Info
from gymcraft.providers import ProviderError
from gymcraft.rules.version import RULES_VERSION
from gymcraft.runs.records import Reason, Result, Setup, Step, TraceRecord, json_fields
from gymcraft.runs.versions import current_release
from gymcraft.type_info import Action, Observation
from gymcraft.util.errors import GymCraftError
from gymcraft.util.types import Json

Watcher = Callable[[TraceRecord], None]


class GameWatcher(ABC):
    """A watcher that also reads the games directly, including during a step."""

    games: list[Game]  # one for each agent, set before each setup

    @abstractmethod
    def __call__(self, record: TraceRecord) -> None: ...


def play(env: ProtocolEnv, agent: Agent, setup: Setup, *watchers: Watcher) -> Result:
    """Resets `env` and lets `agent` play. Each watcher receives the setup, every step and the result.

    Any other agents of the world stand still, or are played by a server's other clients.
    After an exception, including Ctrl-C, the watchers receive a result that says so, and it is raised again.
    """
    return Episode(env, replace(setup, agents=[]), watchers).play(agent)


def ending_of(error: BaseException) -> tuple[Reason, str]:
    if isinstance(error, KeyboardInterrupt):
        return "interrupted", ""
    message = str(error) if isinstance(error, GymCraftError) else repr(error)
    return "provider_error" if isinstance(error, ProviderError) else "error", message


class Episode:
    """Accumulates an episode's totals, and notifies the watchers."""

    def __init__(
        self,
        env: ProtocolEnv,
        setup: Setup,
        watchers: tuple[Watcher, ...],
        start: tuple[Observation, Info] | None = None,
    ) -> None:
        """Resets `env`, unless `start` is the observation and info at which it stands."""
        self.game = Game(env, *(start or env.reset(seed=setup.seed, options=setup.options)))
        self.result: Result | None = None
        self._env, self._watchers = env, watchers
        self._first_tick = self.game.observation["header"].game_tick
        self.reward = 0.0
        self.milestones: list[str] = []
        self._tokens: Counter[str] = Counter()
        self._recorded_steps = self._replies = self.invalid_replies = 0
        for watcher in watchers:
            if isinstance(watcher, GameWatcher):
                watcher.games = [self.game]
        state_hash = self._hash()
        rules_version = RULES_VERSION if state_hash else None  # a server reports neither
        self.setup = replace(
            setup, state_hash=state_hash, rules_version=rules_version, release=current_release()
        )
        self._notify(self.setup)
        self.start_clock()

    def start_clock(self) -> None:
        if self.setup.max_seconds is not None:
            self.game.deadline = time.monotonic() + self.setup.max_seconds

    def play(self, agent: Agent) -> Result:
        try:
            with closing(agent(self.game)) as turns:
                stop = self.run(turns)
        except (KeyboardInterrupt, Exception) as error:
            self.end(*ending_of(error))
            raise
        return self.stop(stop)

    def stop(self, stop: str | Stop | None) -> Result:
        """Ends the episode for the reason that its agent returned, unless it has ended."""
        if isinstance(stop, Stop):
            return self.end(*stop)
        return self.end("agent_stopped", str(stop or ""))

    def run(self, turns: Iterator[Turn]) -> str | Stop | None:
        """Runs until the episode has a `result` or `turns` stops, and returns the return value of `turns`."""
        while not (ending := self._end_reason()):
            try:
                turn = next(turns)
            except StopIteration as stop:
                self.expect_steps(0)
                why: str | Stop | None = stop.value
                return why
            self._notify(self._record(Turn() if turn is None else turn))
        self.end(*ending)
        return None

    def end(self, reason: Reason, message: str = "") -> Result:
        if self.result is None:
            self.result = Result(
                success=reason == "success",
                reward=round(self.reward, 9),
                steps=self.game.steps,
                ticks=self.ticks,
                reason=reason,
                message=message,
                milestones=self.milestones,
                tokens=dict(self._tokens) or None,
                replies=self._replies,
                invalid_replies=self.invalid_replies,
            )
            self._notify(self.result)
        return self.result

    def save(self) -> Json:
        """The totals so far."""
        return {
            "first_tick": self._first_tick,
            "steps": self.game.steps,
            "reward": self.reward,
            "milestones": self.milestones,
            "replies": self._replies,
            "invalid_replies": self.invalid_replies,
            "result": self.result and json_fields(self.result),
        }

    def load(self, saved: Json) -> None:
        self._first_tick = int(saved["first_tick"])
        self.game.steps = self._recorded_steps = int(saved["steps"])
        self.reward = self.game.total_reward = float(saved["reward"])
        self.milestones = list(map(str, saved["milestones"]))
        self._replies, self.invalid_replies = int(saved["replies"]), int(saved["invalid_replies"])
        self.result = build(Result, saved["result"], "the snapshot") if saved["result"] else None

    def _end_reason(self) -> tuple[Reason, str] | None:
        game, setup = self.game, self.setup
        if Inventory(game.observation).counts[setup.goal] if setup.goal else game.info.get("success"):
            return "success", ""
        if game.terminated:
            return "failure", game.info.get("failure_reason") or ""
        # The protocol also truncates for reasons other than the step limit.
        cause = next((key for key in ("out_of_bounds", "resource_exhausted") if game.info.get(key)), None)
        if game.truncated and cause:
            return "failure", cause
        if game.truncated and game.info.get("ticks_left") == 0:
            return "out_of_ticks", ""
        if game.truncated or (setup.max_steps is not None and game.steps >= setup.max_steps):
            return "out_of_steps", ""
        spent = self._tokens["prompt"] + self._tokens["completion"] + game.uncounted_tokens
        if setup.max_tokens is not None and spent >= setup.max_tokens and not game.is_reply_running:
            return "out_of_tokens", ""
        return ("out_of_time", "") if time.monotonic() >= game.deadline else None

    def _record(self, turn: Turn) -> Step:
        if not isinstance(turn, Turn):
            raise GymCraftError(f"an agent yields a Turn or nothing, not {turn!r:.60}; call game.step to act")
        game, fields = self.game, turn._asdict()
        self.expect_steps(0 if turn.error or turn.lookup else 1)
        tokens = turn.usage.counts() if turn.usage else None
        self._tokens.update(tokens)
        del fields["usage"]
        step = Step(game.steps, self.ticks, tokens=tokens, agent=agent_name_of(game.info), **fields)
        self._replies += bool(turn.text or turn.error)
        self.invalid_replies += bool(turn.error)
        if not step.has_moved:
            return step
        reached = [name for name in reached_milestones(game.info) if name not in self.milestones]
        self.milestones += reached
        self.reward += game.reward
        header = game.observation["header"]
        return replace(
            step,
            actions=[action_as_json(action) for action in game.batch["actions"]],
            timeout_seconds=game.batch.get("timeout_seconds") or 0.0,
            status=header.last_action_status.lower(),
            description=header.last_action_description,
            results=action_results(game.info),
            reward=game.reward,
            milestones=reached,
            state_hash=self._hash(),
        )

    def expect_steps(self, count: int) -> None:
        """Checks that every step was yielded. An unrecorded one would break the score and the replay."""
        if self._recorded_steps + count != self.game.steps:
            raise GymCraftError("an agent must yield exactly once after each game.step")
        self._recorded_steps += count

    def record_unyielded_step(self) -> None:
        """Records the step of an agent that raised an exception before it could yield, if there is one."""
        if self.result and self._recorded_steps + 1 == self.game.steps:
            step = self._record(Turn())
            self.result = replace(self.result, reward=round(self.reward, 9))
            self._notify(step)

    def _notify(self, record: TraceRecord) -> None:
        for watcher in self._watchers:
            watcher(record)

    def _hash(self) -> str:
        return self._env.state_hash() if self._watchers else ""

    @property
    def ticks(self) -> int:
        return self.game.observation["header"].game_tick - self._first_tick


def action_as_json(action: Action) -> dict[str, Any]:
    payload = MessageToDict(
        action["payload"], preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )
    return {"component_id": action["component_id"], "payload": payload}
