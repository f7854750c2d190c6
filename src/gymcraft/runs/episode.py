"""The episode loop, the same for every agent and environment."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any

from google.protobuf.json_format import MessageToDict

from gymcraft._env import ProtocolEnv
from gymcraft.agents.game import Agent, Game, Turn, Turns, action_results
from gymcraft.agents.inventory import Inventory
from gymcraft.runs.records import Reason, Record, Result, Setup, Step
from gymcraft.type_info import Action

Watcher = Callable[[Record], None]


def play(env: ProtocolEnv, agent: Agent, setup: Setup, *watchers: Watcher) -> Result:
    """Resets `env` and lets `agent` play. Each watcher gets the setup, every step and the result.

    After an exception, Ctrl-C among them, they get a result that says so, and the exception goes on.
    """

    def tell(record: Record) -> None:
        for watcher in watchers:
            watcher(record)

    episode = _Episode(Game(env, *env.reset(seed=setup.seed, options=setup.options)), setup)
    tell(setup)
    try:
        with closing(agent(episode.game)) as turns:
            result = episode.run(turns, tell)
    except KeyboardInterrupt:
        tell(episode.result("interrupted"))
        raise
    except Exception as error:
        tell(episode.result("error", str(error)))
        raise
    tell(result)
    return result


class _Episode:
    def __init__(self, game: Game, setup: Setup) -> None:
        self.game = game
        self._setup = setup
        self._first_tick = game.observation["header"].game_tick
        self._reward = 0.0
        self._milestones: list[str] = []
        self._tokens: Counter[str] = Counter()

    def run(self, turns: Turns, tell: Watcher) -> Result:
        while not (result := self._ending()):
            try:
                turn = next(turns)
            except StopIteration as stop:
                return self.result("agent_stopped", stop.value or "")
            tell(self._record(turn))
        return result

    def result(self, reason: Reason, message: str = "") -> Result:
        totals = round(self._reward, 9), self.game.steps, self._ticks()
        return Result(
            reason == "success", *totals, reason, message, self._milestones, dict(self._tokens) or None
        )

    def _ending(self) -> Result | None:
        game, goal, limit = self.game, self._setup.goal, self._setup.max_steps
        if Inventory(game.observation).counts[goal] if goal else game.info.get("success"):
            return self.result("success")
        if game.terminated:
            return self.result("failure", game.info.get("failure_reason") or "")
        # The protocol truncates for more than the step limit.
        cause = next((key for key in ("out_of_bounds", "resource_exhausted") if game.info.get(key)), None)
        if game.truncated and cause:
            return self.result("failure", cause)
        if game.truncated or (limit is not None and game.steps >= limit):
            return self.result("out_of_steps")
        return None

    def _record(self, turn: Turn) -> Step:
        game = self.game
        tokens = turn.usage._asdict() if turn.usage else None
        self._tokens.update(tokens)
        said = Step(game.steps, self._ticks(), turn.doing, turn.why, turn.text, turn.error, tokens)
        if turn.error:
            return said
        states = game.info.get("milestones", {}).items()
        reached = [
            name for name, state in states if state in (True, "achieved") and name not in self._milestones
        ]
        self._milestones += reached
        self._reward += game.reward
        header = game.observation["header"]
        return replace(
            said,
            actions=[_as_json(action) for action in game.batch["actions"]],
            timeout_seconds=game.batch.get("timeout_seconds", 0.0),
            status=header.last_action_status.lower(),
            description=header.last_action_description,
            results=action_results(game.info),
            reward=game.reward,
            milestones=reached,
        )

    def _ticks(self) -> int:
        return self.game.observation["header"].game_tick - self._first_tick


def _as_json(action: Action) -> dict[str, Any]:
    payload = MessageToDict(
        action["payload"], preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )
    return {"component_id": action["component_id"], "payload": payload}
