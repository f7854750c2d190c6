"""`--agent remote`: a bot that joins by the game's protocol plays a task, and the task's goal judges it."""

import json
import math
import socket
from collections.abc import Callable
from typing import Any

from gymcraft.env_server.reset_commands import run_commands
from gymcraft.runs.descriptions import outcome_text
from gymcraft.runs.episode import Watcher
from gymcraft.runs.records import Reason, Result, Setup, Step
from gymcraft.sandbox.task_server import HOST, TaskServer, open_port
from gymcraft.tasks import Task
from gymcraft.tasks.goal import Op
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.state.records import PLAYER_SLOTS

# The tasks' prompts are written for the GymCraft protocol.
_DIFFERENCES = (
    "Whatever is said above, you are an ordinary player here: time passes even while you wait, "
    "and you act by the game's own controls, not by commands that begin with a slash."
)


class RemoteAgent:
    """Holds the port at which the bots of one episode after another join."""

    def __init__(self, port: int, log: Callable[[str], None]) -> None:
        self._socket, self._log = open_port(port), log

    def close(self) -> None:
        self._socket.close()

    def play(self, task: Task, setup: Setup, *watchers: Watcher) -> Result:
        """The watchers get the setup, a step for each tick that reached milestones, and the result."""
        episode = _RemoteEpisode(task, setup, watchers, self._log)
        address = f"{HOST}:{self._socket.getsockname()[1]}"
        self._log(f"Waiting on {address} for a Minecraft 1.21.1 bot to play {task.name}, seed {setup.seed}.")
        return episode.play(self._socket)


class _RemoteEpisode:
    def __init__(
        self, task: Task, setup: Setup, watchers: tuple[Watcher, ...], log: Callable[[str], None]
    ) -> None:
        state = _start_task(task, setup)
        self._setup, self._watchers = setup, watchers
        self._agent, self._level = state.agents[0], state.level
        self._max_ticks = state.options.get("max_ticks", task.max_ticks)
        facts = {**self._agent.facts, "max_ticks": self._max_ticks}
        if setup.goal:
            facts["goal"] = {"item": setup.goal, "count": 1}
        self._server = TaskServer(state, _chat_prompt(setup.agent["task"], facts), log)
        self._milestones: list[str] = []
        self._reported_reward = 0.0
        self._result: Result | None = None

    def play(self, port: socket.socket) -> Result:
        self._notify(self._setup)
        try:
            self._server.serve(port, self._check_end)
        except KeyboardInterrupt:
            self._end("interrupted", "")
            raise
        assert self._result
        return self._result

    def _check_end(self) -> str | None:
        reached = [name for name, has in self._agent.milestones().items() if has]
        if new := [name for name in reached if name not in self._milestones]:
            self._milestones += new
            reward, self._reported_reward = self._agent.reward - self._reported_reward, self._agent.reward
            self._notify(Step(0, self._level.header.tick, reward=reward, milestones=new))
        if ending := self._end_reason():
            return f"The episode has ended. {outcome_text(self._end(*ending))}"
        return None

    def _end_reason(self) -> tuple[Reason, str] | None:
        agent, server = self._agent, self._server
        if self._holds(self._setup.goal) if self._setup.goal else agent.goal.success:
            return "success", ""
        if agent.goal.failure or agent.goal.success:
            return "failure", agent.failure_reason
        if agent.goal.cut_off:
            cutoffs = [name for op, name in agent.goal_lines if op == Op.CUTOFF]
            return "failure", next(name for name in cutoffs if name in agent.holding())
        if self._level.header.tick >= self._max_ticks:
            return "out_of_ticks", ""
        if agent.has_ended:  # a task need not have a line for that
            return "failure", "agent_dead"
        if server.has_left:
            return "agent_stopped", f"{server.bot_name} left the game ({server.why_left})"
        return ("out_of_time", "") if server.seconds >= (self._setup.max_seconds or math.inf) else None

    def _holds(self, item: str) -> bool:
        inventory, wanted = self._level.inventory_of(self._agent.body), self._level.rules.items[item].id
        return any(stack.item == wanted for stack in inventory.slots[: inventory.size])

    def _end(self, reason: Reason, message: str) -> Result:
        if not self._result:
            reward, ticks = round(self._agent.reward, 9), self._level.header.tick
            self._result = Result(reason == "success", reward, 0, ticks, reason, message, self._milestones)
            self._notify(self._result)
        return self._result

    def _notify(self, record: Setup | Step | Result) -> None:
        for watcher in self._watchers:
            watcher(record)


def _start_task(task: Task, setup: Setup) -> TaskState:
    """The scene that every agent gets for this seed, with a player's inventory in place of an agent's."""
    state = TaskState(task, task.read_options(setup.options))
    state.scene_rows.agent_slots = PLAYER_SLOTS
    state.scene_rows.settings.pickup_on_touch = True
    state.start(setup.seed)
    if state.options["commands"]:
        run_commands(state, state.options["commands"], setup.seed)
    return state


def _chat_prompt(prompt: str, facts: dict[str, Any]) -> str:
    """One line, since mineflayer takes no other for chat. It ends in the facts, as JSON."""
    facts = {name: value for name, value in facts.items() if name != "max_steps"}
    if isinstance(goal := facts.get("goal"), dict) and "blueprint" in goal:
        cells: dict[str, list[list[int]]] = {}
        for cell in goal["blueprint"]:
            cells.setdefault(cell["block"], []).append([cell["x"], cell["y"], cell["z"]])
        facts["goal"] = {**goal, "blueprint": cells}
    return f"{' '.join(prompt.split())} {_DIFFERENCES} task_state: {json.dumps(facts, ensure_ascii=False)}"
