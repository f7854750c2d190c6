"""The state of an episode for the page of `run --watch`, with an entry for each of its steps."""

import json
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gymcraft.agents.game import Turn
from gymcraft.protocol.info import Info
from gymcraft.providers.replies import ReplyDelta
from gymcraft.runs import descriptions
from gymcraft.runs.records import Result, Setup, Step, TraceRecord
from gymcraft.tasks.task import agent_name
from gymcraft.util.text import truncate
from gymcraft.util.types import Json
from gymcraft.web.agent_status import MAX_TEXT, AgentStatus, heading_of

ENTRIES_AT_ONCE = 200  # for a page that opens, or asks for earlier ones
_MAX_LINES = 20  # of an entry; a trace has all of them


class EpisodeFeed:
    """Any thread may write and read. Agents are numbered from 0, and the pages show the one `followed`."""

    def __init__(self, summary: str) -> None:
        self._summary, self._lock = summary, threading.RLock()
        self._parts: Json = {"followed": 0}  # values are replaced, never mutated
        self._agents: list[AgentStatus] = []
        self._dug_blocks: list[dict[int, str]] = []  # in each agent's running step, by the action's index
        self._entries: list[str] = []  # as JSON, which takes little memory
        self._last_heading = "", "", ""  # the last entry's agent, and what it did and why

    def set(self, **parts: Any) -> None:
        with self._lock:
            self._parts = self._parts | parts

    def reader(self) -> Callable[[], Json]:
        """Returns a function for one page. Each call gives the changed parts and the new entries."""
        known: Json = {}
        count = max(0, len(self._entries) - ENTRIES_AT_ONCE)

        def read() -> Json:
            nonlocal known, count
            with self._lock:
                parts = self._parts | (vars(self._agents[self._parts["followed"]]) if self._agents else {})
                entries, count = self._entries[count:], len(self._entries)
            changes = {name: part for name, part in parts.items() if known.get(name, ...) != part}
            known = parts
            return changes | {"entries": list(map(json.loads, entries))}

        return read

    def entries_before(self, number: int) -> list[Json]:
        """Entries are numbered from 0."""
        return list(map(json.loads, self._entries[max(0, number - ENTRIES_AT_ONCE) : number]))

    def on_delta(self, agent: int, piece: ReplyDelta) -> None:
        with self._lock:
            before = self._agents[agent]
            status = self._agents[agent] = before.after_delta(piece)
            if status.retry != before.retry:
                self._add(status.name, ("", ""), {"retry": status.retry})

    def on_step(self, agent: int, notes: Turn | None) -> None:
        """A step begins."""
        with self._lock:
            self._agents[agent] = self._agents[agent].in_step(notes)

    def on_action(self, agent: int, index: int, command: str, dug_block: str) -> None:
        """The action with this index in the agent's step is running."""
        with self._lock:
            if dug_block:
                self._dug_blocks[agent][index] = dug_block
            dug_block = self._dug_blocks[agent].get(index, "")  # also in the tick in which it breaks
            self._agents[agent] = replace(
                self._agents[agent], action=truncate(command, 200), dug_block=dug_block
            )

    def on_stop(self, agent: int) -> None:
        """The others play on."""
        with self._lock:
            self._agents[agent] = self._agents[agent].stopped()

    def on_record(self, record: TraceRecord, info: Info) -> None:
        """`info` is the game's, which names all the milestones."""
        with self._lock:
            match record:
                case Setup():
                    self._begin(record, info)
                case Step():
                    self._step(record)
                case Result():
                    self._end(record)

    def _begin(self, setup: Setup, info: Info) -> None:
        agent, team = setup.agent, setup.agents
        about = {
            "task": setup.task,
            "summary": self._summary,
            "goal": _goal_item({"item": setup.goal} if setup.goal else info.get("goal")),
            "agent": descriptions.players_text(setup) or agent.get("model") or agent.get("name"),
            "names": [agent_name(number) for number in range(len(team))],
            "seed": setup.seed,
            "max_steps": setup.max_steps or setup.options.get("max_steps"),
        }
        self.set(about=about, ending=None, ticks=0)
        tokens = sum(each.tokens for each in self._agents)  # of the earlier trials
        self._agents = [
            AgentStatus(
                agent_name(number) if team else "",
                is_model="model" in each,
                milestones=dict.fromkeys(info.get("milestones", ())),
                tokens=tokens,
            )
            for number, each in enumerate(team or [agent])
        ]
        self._dug_blocks, self._last_heading = [{} for _ in self._agents], ("", "", "")
        if "trial" in agent:
            self._add("", ("", ""), {"trial": agent["trial"], "text": "".join(agent.get("lessons", ())[-1:])})

    def _step(self, step: Step) -> None:
        names = [each.name for each in self._agents]
        agent = names.index(step.agent) if len(names) > 1 else 0  # on a server, it may be any of a team
        self._agents[agent] = self._agents[agent].after_step(step)
        dug_blocks, self._dug_blocks[agent] = self._dug_blocks[agent], {}
        lines = [
            (truncate(line.command, 200), truncate(line.outcome, 300), line.is_done)
            for line in descriptions.action_lines(_with_block_names(step, dug_blocks))
        ]
        entry = {
            "step": step.step,
            "reasoning": truncate(step.reasoning, MAX_TEXT),
            "text": truncate(step.text, MAX_TEXT),
            "error": truncate(step.error, MAX_TEXT),
            "actions": lines[-_MAX_LINES:],
            "left_out": max(0, len(lines) - _MAX_LINES),
            "reached": step.milestones,
            "reward": round(step.reward, 2),
        }
        self._add(step.agent, heading_of(step), entry)
        self.set(ticks=step.tick)

    def _end(self, result: Result) -> None:
        ending = {
            "reason": result.reason,
            "message": truncate(result.message, MAX_TEXT),
            "agents": {name: each.reason for name, each in result.agents.items()},
            "reward": result.reward,
            "steps": result.steps,
        }
        self.set(ending=ending, ticks=result.ticks)
        self._agents = [
            replace(each.stopped(), reward=result.agents.get(each.name, result).reward)
            for each in self._agents
        ]

    def _add(self, name: str, heading: tuple[str, str], entry: Json) -> None:
        """Only the first of the entries with one agent and heading shows them."""
        entry = entry | {"number": len(self._entries), "agent": name}
        if (name, *heading) != self._last_heading or entry.get("text"):
            entry |= {"is_named": name != self._last_heading[0], "doing": heading[0], "why": heading[1]}
        self._last_heading = name, *heading
        self._entries.append(json.dumps(entry))


def _with_block_names(step: Step, dug_blocks: dict[int, str]) -> Step:
    """The protocol's result does not say which block was broken."""
    results = list(step.results)
    for index, result in enumerate(results):
        if index in dug_blocks and result["status"] == "completed":
            results[index] = result | {"description": f"{result['description']}: {dug_blocks[index]}"}
    return replace(step, results=results)


def _goal_item(goal: object) -> Json | None:
    """The item to get, where the goal is one."""
    if not isinstance(goal, dict) or "item" not in goal:
        return None
    return {
        "item": descriptions.strip_namespaces(str(goal["item"])).lstrip("#"),
        "count": goal.get("count", 1),
    }
