"""The episode loop for several agents in one world.

The agents think at the same time. Only the caller's thread runs the world and the watchers, and it takes the
agents' messages in the order of their numbers, so the episode does not depend on who thinks faster.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gymcraft.agents import Agent
from gymcraft.agents.game import reached_milestones
from gymcraft.protocol.env import ProtocolEnv, read_seed
from gymcraft.protocol.info import Info
from gymcraft.providers import ProviderError
from gymcraft.runs.episode import GameWatcher, Watcher, ending_of
from gymcraft.runs.records import Reason, Result, Setup, Step, TraceRecord
from gymcraft.tasks.goal import is_shared
from gymcraft.tasks.task import agent_name
from gymcraft.util.errors import BadInputError

if TYPE_CHECKING:
    from gymcraft.runs.seat import Seat


def play_team(env: ProtocolEnv, agents: Sequence[Agent], setup: Setup, *watchers: Watcher) -> Result:
    """Like `play`, with one of `agents` for each agent of the world. `env` comes from `gymcraft.make`.

    An agent that stops or raises an exception stands still while the others play on, and its exception is
    raised at the end. Ctrl-C and the failure of a model's service end the episode at once.
    """
    return TeamEpisode(env, len(agents), setup, watchers).play(agents)


def _ends_the_episode(error: BaseException) -> bool:
    return isinstance(error, ProviderError) or not isinstance(error, Exception)


class TeamEpisode:
    def __init__(self, env: ProtocolEnv, count: int, setup: Setup, watchers: Sequence[Watcher]) -> None:
        from gymcraft.env_server.local import LocalEnv  # loads Numba
        from gymcraft.runs.seat import Seat

        if not isinstance(env, LocalEnv):
            raise BadInputError(
                "several agents need an in-process world; create one with gymcraft.make(task)"
            )
        self._environment, self._watchers = env.environment, watchers
        options = {"agents": count, **setup.options}
        setup = replace(setup, options=options, agents=setup.agents or [setup.agent] * count)
        wanted = self._environment.task.read_options(options)["agents"]
        if not wanted == len(setup.agents) == count:
            raise BadInputError(
                f"the setup is for {wanted} agents and describes {len(setup.agents)}, not {count}"
            )
        if count < 2:
            raise BadInputError("play_team needs at least 2 agents; use play for one")
        self._environment.reset(read_seed(setup.seed), options)
        self._first_tick, state_hash = self._environment.level.header.tick, self._hash()
        self._seats = [Seat(self._environment, number, setup, state_hash) for number in range(count)]
        self._setup = self._seats[0].episode.setup
        for watcher in watchers:
            if isinstance(watcher, GameWatcher):
                watcher.games = [seat.episode.game for seat in self._seats]
        self._notify(self._setup)

    def play(self, agents: Sequence[Agent], last_tick: float = math.inf) -> Result:
        """A replay of a run that was cut off stops at `last_tick`."""
        try:
            for seat, agent in zip(self._seats, agents, strict=True):
                seat.start(agent)
            self._take_messages(self._seats, set())
            while self._environment.running and self._ticks() < last_tick:
                running = set(self._environment.running)
                self._take_messages(self._advance(), running)
        except BaseException as error:
            self._end(*ending_of(error), is_aborted=True)
            raise
        result = self._end("agent_stopped", "", is_aborted=bool(self._environment.running))
        for seat in self._seats:
            if isinstance(seat.error, Exception):
                raise seat.error
        return result

    def _advance(self) -> list["Seat"]:
        """Runs ticks, and returns the agents whose steps have ended."""
        results = self._environment.advance()
        seats = [self._seats[number] for number in sorted(results)]
        state_hash = self._hash() if seats else ""
        for seat in seats:
            seat.last_hash = state_hash
            seat.answer(results[seat.number])
        return seats

    def _take_messages(self, seats: list["Seat"], unrecorded: set[int]) -> None:
        """Returns when each of `seats` has begun its next step, or has stopped.

        `unrecorded` are the agents whose steps have run for some ticks, and have no record yet.
        """
        while seats:
            recorded = []
            for seat in seats:
                message = seat.receive()
                if isinstance(message, Step):
                    unrecorded.discard(seat.number)
                    self._notify(replace(message, running=[*map(agent_name, sorted(unrecorded))]))
                    recorded.append(seat)
                elif message:
                    self._environment.begin_step(seat.number, *message, lambda: True)
                elif seat.error and _ends_the_episode(seat.error):
                    raise seat.error
            seats = recorded
            for seat in seats:
                seat.answer()

    def _end(self, reason: Reason, message: str, is_aborted: bool) -> Result:
        """`reason` and `message` are for the agents who are still playing."""
        results = {agent_name(seat.number): seat.episode.end(reason, message) for seat in self._seats}
        for seat in self._seats:
            seat.close()
        self._environment.running.clear()
        if is_aborted:
            total = replace(self._total(results), success=False, reason=reason, message=message)
        else:
            total = self._total(
                {name: self._final_result(seat) for name, seat in zip(results, self._seats, strict=True)}
            )
        self._notify(total)
        return total

    def _final_result(self, seat: "Seat") -> Result:
        """An agent that stopped early is still in the world, where it can be rewarded, win or die."""
        result = seat.episode.end("agent_stopped")
        if seat.episode.game.is_over or result.success:
            return result
        _, reward, terminated, _, encoded = self._environment.interrupt(seat.number, "the episode has ended")
        info = Info(encoded, "utf-8")
        result = replace(result, reward=round(result.reward + reward, 9), milestones=reached_milestones(info))
        if info.get("success") and not self._setup.goal:
            return replace(result, success=True, reason="success", message="")
        if terminated and result.reason == "agent_stopped":
            return replace(result, reason="failure", message=info.get("failure_reason") or "")
        return result

    def _total(self, results: dict[str, Result]) -> Result:
        """The first agent's result, or a winner's if the goal is shared."""
        environment, setup, each = self._environment, self._setup, list(results.values())
        chosen = each[0]
        if not setup.goal and is_shared(environment.task.goal(environment.options)):
            chosen = next((result for result in each if result.success), chosen)
        # A rival model's tokens and mistakes are not the first agent's.
        alike = [result for result, agent in zip(each, setup.agents, strict=True) if agent == setup.agents[0]]
        tokens = Counter[str]()
        for result in alike:
            tokens.update(result.tokens)
        return replace(
            chosen,
            ticks=self._ticks(),
            tokens=dict(tokens) or None,
            replies=sum(result.replies for result in alike),
            invalid_replies=sum(result.invalid_replies for result in alike),
            agents=results,
        )

    def _notify(self, record: TraceRecord) -> None:
        for watcher in self._watchers:
            watcher(record)

    def _hash(self) -> str:
        return self._environment.state_hash() if self._watchers else ""

    def _ticks(self) -> int:
        ticks: int = self._environment.level.header.tick - self._first_tick
        return ticks
