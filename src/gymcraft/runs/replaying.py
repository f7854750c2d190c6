"""Replays a trace's actions, to verify them or to let another agent continue from one of its steps."""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError

from gymcraft.agents import Agent, Game, Turn, Turns
from gymcraft.agents.game import agent_name_of
from gymcraft.agents.text.tiers import recorded_tier
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.env import ProtocolEnv
from gymcraft.providers.replies import Usage
from gymcraft.runs.episode import Watcher, play
from gymcraft.runs.records import Result, Setup, Step, TraceRecord
from gymcraft.runs.team import TeamEpisode, play_team
from gymcraft.runs.team_traces import agent_names, agent_traces, replayable_steps, steps_begun
from gymcraft.runs.trace import Trace
from gymcraft.runs.trace_to_chat import TraceToChat
from gymcraft.runs.versions import has_older_rules, refuse_newer_rules, rules_difference
from gymcraft.type_info import Action, ActionBatch
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.types import Json

_COMPARED = ("agent", "step", "tick", "status", "reward", "milestones", "state_hash")


class MismatchError(GymCraftError):
    """The world did not do what the trace says."""


def replay(env: ProtocolEnv, trace: Trace, *watchers: Watcher) -> Result:
    """Raises `MismatchError` at the first step that differs. Hashes of older rules are not compared."""
    return replay_with(env, trace, repeat_steps, watchers)


def replay_with(
    env: ProtocolEnv,
    trace: Trace,
    turns: Callable[[Game, list[Step]], Generator[Turn, None, None]],
    watchers: Sequence[Watcher],
) -> Result:
    """`turns` repeats the steps that it is given, which are those of one agent."""
    if trace.setup.agents:
        return _replay_team(env, trace, turns, watchers)

    def agent(game: Game) -> Turns:
        yield from turns(game, trace.steps)
        return "the trace ends here"

    def as_recorded(record: TraceRecord) -> None:
        """Only the trace knows why its agent stopped."""
        is_end = isinstance(record, Result) and record.reason == "agent_stopped"
        for watcher in watchers:
            watcher(trace.result if is_end and trace.result else record)

    checker = _Checker(trace, trace.steps)
    result = play(env, agent, replace(trace.setup, max_seconds=None), checker, as_recorded)
    checker.check_all_played(result)
    if trace.result is None:
        return result
    names = ["success", "steps", "reward"]
    if "failure" in (trace.result.reason, result.reason) and trace.result.reason != "interrupted":
        names.append("reason")
    for name in names:
        checker.compare(name, trace.result, result, f"step {result.steps}, the end")
    return trace.result


def _replay_team(
    env: ProtocolEnv,
    trace: Trace,
    turns: Callable[[Game, list[Step]], Generator[Turn, None, None]],
    watchers: Sequence[Watcher],
) -> Result:
    def agent(game: Game) -> Turns:
        yield from turns(game, [step for step in trace.steps if step.agent == agent_name_of(game.info)])
        return "the trace ends here"

    def as_recorded(record: TraceRecord) -> None:
        """Only the trace knows why its agents stopped."""
        is_end = isinstance(record, Result) and record.reason not in ("error", "interrupted")
        for watcher in watchers:
            watcher(trace.result if is_end and trace.result else record)

    steps, count = replayable_steps(trace), len(trace.setup.agents)
    checker, setup = _Checker(trace, steps), replace(trace.setup, max_seconds=None, max_tokens=None)
    last_tick = math.inf if len(steps) == len(trace.steps) else steps[-1].tick if steps else 0
    result = TeamEpisode(env, count, setup, (checker, as_recorded)).play([agent] * count, last_tick)
    checker.check_all_played(result)
    if trace.result and last_tick == math.inf:
        checker.compare_team_results(trace.result, result)
    return trace.result or result


def fork(env: ProtocolEnv, trace: Trace, step: int, agent: Agent, setup: Setup, *watchers: Watcher) -> Result:
    """Repeats `trace` up to `step`, checked as in a replay, and lets `agent` play on.

    `setup` is the trace's own, with the new agent's description and limits.
    """
    steps = steps_until(trace, step)

    if trace.setup.agents:
        raise BadInputError("the trace has several agents; go on from it with `gymcraft run --from`")
    if setup.max_tokens is not None:  # the budget is the new agent's
        setup = replace(setup, max_tokens=setup.max_tokens + _tokens_of(steps))
    origin = {"step": step, "agent": trace.setup.agent}
    checker = _Checker(trace, steps)
    result = play(
        env,
        _after(steps, agent, trace.setup.agent, setup.agent),
        replace(setup, fork=origin),
        checker,
        *watchers,
    )
    # The new agent's own goal or limits may end the episode early.
    if result.reason in ("success", "failure") and setup.goal == trace.setup.goal:
        checker.check_all_played(result)
    return result


def fork_team(
    env: ProtocolEnv, trace: Trace, step: int, agents: Sequence[Agent], setup: Setup, *watchers: Watcher
) -> Result:
    """Like `fork`, at a step of the first agent. The others finish the steps that they have begun."""
    steps = steps_until(trace, step)

    def forked(name: str, agent: Agent, old: Json, new: Json) -> Agent:
        begun = steps_begun(trace, steps, name)

        def with_new_budget(game: Game) -> Turns:
            game.uncounted_tokens -= _tokens_of(begun)
            return _after(begun, agent, old, new)(game)

        return with_new_budget

    olds, news = trace.setup.agents, setup.agents or [setup.agent] * len(agents)
    team = [forked(*each) for each in zip(agent_names(trace.setup), agents, olds, news, strict=True)]
    origin = {"step": step, "agent": trace.setup.agent, "agents": trace.setup.agents}
    return play_team(env, team, replace(setup, fork=origin), _Checker(trace, steps), *watchers)


def _after(steps: list[Step], agent: Agent, old: Json, new: Json) -> Agent:
    """`old` and `new` describe the two agents. Turns of another tier would teach a model wrong commands."""

    def forked_agent(game: Game) -> Turns:
        converter = TraceToChat(game, tier := recorded_tier(new))
        yield from repeat_steps(game, steps, converter)
        if tier == recorded_tier(old):
            game.past = [each.exchange for each in converter.turns]
        game.past_executor = converter.executor
        return (yield from agent(game))

    return forked_agent


def _tokens_of(steps: list[Step]) -> int:
    return sum(each.tokens.get(kind, 0) for each in steps if each.tokens for kind in ("prompt", "completion"))


def last_step(trace: Trace) -> int:
    """The last step from which a fork can go on. With several agents, it is the first one's."""
    return max((each.step for each in _first_agents_steps(trace)), default=0)


def steps_until(trace: Trace, step: int) -> list[Step]:
    if not 0 <= step <= (last := last_step(trace)):
        raise BadInputError(f"the trace has the steps 0 to {last}, not {step}")
    if trace.setup.agents:
        tick = next((each.tick for each in _first_agents_steps(trace) if each.step == step), 0)
        return [each for each in trace.steps if each.tick < tick or (each.tick == tick and each.has_moved)]
    return [each for each in trace.steps if each.step < step or (each.step == step and each.has_moved)]


def _first_agents_steps(trace: Trace) -> list[Step]:
    return agent_traces(trace._replace(steps=replayable_steps(trace)))[0].steps


def repeat_steps(
    game: Game, steps: Sequence[Step], converter: TraceToChat | None = None
) -> Generator[Turn, None, None]:
    for step in steps:
        batch = _batch_of(step)
        if converter:
            converter.before(step, batch)
        usage = None
        if counts := step.tokens:
            usage = Usage(counts.get("prompt", 0), counts.get("completion", 0), counts.get("cached"))
        turn = Turn(**{name: getattr(step, name) for name in Turn._fields if name != "usage"}, usage=usage)
        if step.has_moved:
            game.upcoming = turn
            game.step(batch)
        if converter:
            converter.after(step)
        yield turn


def _batch_of(step: Step) -> ActionBatch:
    actions = [_action_of(each, step) for each in step.actions]
    return {"actions": actions, "timeout_seconds": step.timeout_seconds}


def _action_of(recorded: dict[str, Any], step: Step) -> Action:
    try:
        component_id = recorded["component_id"]
        payload = ParseDict(recorded["payload"], ACTIONS[component_id].message())
        return {"component_id": component_id, "payload": payload}
    except (LookupError, TypeError, ParseError):
        raise BadInputError(f"step {step.step} of the trace has an action that cannot be read") from None


class _Checker:
    """Compares each step with the trace. It is the first watcher, so that no other sees a mismatch."""

    def __init__(self, trace: Trace, steps: Sequence[Step]) -> None:
        refuse_newer_rules(trace.setup)
        if trace.setup.rules_version is None and trace.steps and (name := trace.steps[0].agent):
            raise BadInputError(
                f"the trace has only {name:.40} of a served world, and does not replay without the others"
            )
        self._setup, self._left = trace.setup, iter(steps)

    def __call__(self, record: TraceRecord) -> None:
        if isinstance(record, Setup):
            self.compare("state_hash", self._setup, record, "the start")
        elif isinstance(record, Step) and (recorded := next(self._left, None)):
            where = f"step {recorded.step}" + (f" of {recorded.agent:.40}" if recorded.agent else "")
            for name in _COMPARED:
                self.compare(name, recorded, record, where)

    def check_all_played(self, result: Result) -> None:
        if next(self._left, None):
            difference = f"the episode ends there ({result.reason}), but the trace goes on"
            raise self._mismatch(f"step {result.steps}", difference)

    def compare_team_results(self, recorded: Result, replayed: Result) -> None:
        if recorded.reason in ("interrupted", "provider_error"):  # these runs were never scored
            return
        if recorded.agents.keys() != replayed.agents.keys():
            raise BadInputError("the trace is damaged: its end line does not have each agent's result")
        for name in ("success", "steps", "reward"):
            for agent, own in recorded.agents.items():
                self.compare(name, own, replayed.agents[agent], f"the end of {agent}")
            self.compare(name, recorded, replayed, "the end")

    def compare(self, name: str, recorded: TraceRecord, replayed: TraceRecord, where: str) -> None:
        expected, found = getattr(recorded, name), getattr(replayed, name)
        # A server gives no hashes, and those of other rules always differ.
        if name == "state_hash" and (not (expected and found) or has_older_rules(self._setup)):
            return
        differs = abs(expected - found) > 1e-6 if name == "reward" else expected != found
        if differs:
            raise self._mismatch(where, f"{name} is {found!r:.80}, not {expected!r:.80}")

    def _mismatch(self, where: str, difference: str) -> MismatchError:
        setup = self._setup
        if has_older_rules(setup):
            cause = f"{rules_difference(setup)}, so use that release to replay all of it"
        elif setup.rules_version is None:
            cause = f"GymCraft {setup.release:.40} recorded it on a server, whose world may behave otherwise"
        else:
            cause = f"GymCraft {setup.release:.40} recorded it, and the trace or its task has changed since"
        return MismatchError(f"the replay differs from the trace at {where}: {difference}; {cause}")
