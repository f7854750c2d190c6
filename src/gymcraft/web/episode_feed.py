"""The state of an episode for the page of `run --watch`. Its size is bounded."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from gymcraft.agents.game import agent_name_of
from gymcraft.protocol.info import Info
from gymcraft.providers.replies import ReplyDelta
from gymcraft.runs import descriptions
from gymcraft.runs.records import Result, Setup, Step, TraceRecord
from gymcraft.util.types import Json

KEPT_ENTRIES = 200
_MAX_TEXT, _MAX_LINES = 4000, 20  # of an entry; a trace has all of it


class EpisodeFeed:
    """The episode's thread writes, and any may read."""

    def __init__(self, summary: str) -> None:
        self._summary, self._lock = summary, threading.Lock()
        self._parts: Json = {}  # values are replaced, never mutated
        self._entries = deque[Json](maxlen=KEPT_ENTRIES)
        self._count, self._heading = 0, ("", "")
        self._draft = {"reasoning": "", "text": ""}
        self._reward, self._tokens = 0.0, 0
        self._own_name = self._last_name = ""  # with several agents: whose score is shown, and who acted last

    def set(self, **parts: Any) -> None:
        with self._lock:
            self._parts = self._parts | parts

    def reader(self) -> Callable[[], Json]:
        """Returns a function for one page. Each call gives the changed parts and the new entries."""
        known: Json = {}
        count = 0

        def read() -> Json:
            nonlocal known, count
            with self._lock:
                changes = {name: part for name, part in self._parts.items() if known.get(name, ...) != part}
                changes["entries"] = [each for each in self._entries if each["number"] > count]
                known, count = self._parts, self._count
            return changes

        return read

    def on_delta(self, piece: ReplyDelta) -> None:
        if piece.kind == "restart":
            self._draft = {"reasoning": "", "text": ""}
        else:
            self._draft[piece.kind] = (self._draft[piece.kind] + piece.text)[-_MAX_TEXT:]
        self.set(draft=dict(self._draft))

    def on_record(self, record: TraceRecord, info: Info) -> None:
        """`info` is the game's, which names all the milestones."""
        self._own_name = agent_name_of(info)
        if not isinstance(record, Step) or record.agent == self._own_name:
            self._draft = {"reasoning": "", "text": ""}
        match record:
            case Setup():
                self._begin(record, info)
            case Step():
                self._step(record)
            case Result():
                ending: Json = {"reason": record.reason, "message": _truncate(record.message)}
                ending["agents"] = {name: each.reason for name, each in record.agents.items()}
                self.set(
                    ending=ending,
                    draft=None,
                    running=None,
                    ticks=record.ticks,
                    reward=round(record.reward, 2),
                )

    def _begin(self, setup: Setup, info: Info) -> None:
        agent, self._reward, self._heading = setup.agent, 0.0, ("", "")
        about = {
            "task": setup.task,
            "summary": self._summary,
            "goal": _goal_item({"item": setup.goal} if setup.goal else info.get("goal")),
            "agent": descriptions.players_text(setup) or agent.get("model") or agent.get("name"),
            "is_model": "model" in agent,
            "seed": setup.seed,
            "max_steps": setup.max_steps or setup.options.get("max_steps"),
        }
        milestones = dict.fromkeys(info.get("milestones", ()))  # each gets the step that reaches it
        self.set(about=about, milestones=milestones, ending=None, draft=None, reward=0, steps=0, ticks=0)
        if "trial" in agent:
            self._add({"trial": agent["trial"], "text": "".join(agent.get("lessons", ())[-1:])})

    def _step(self, step: Step) -> None:
        heading = step.doing, "" if step.text else step.why
        is_other, self._last_name = step.agent != self._last_name, step.agent
        is_new, self._heading = is_other or step.text or heading != self._heading, heading
        lines = [
            (_truncate(line.command, 200), _truncate(line.outcome, 300), line.is_done)
            for line in descriptions.action_lines(step)
        ]
        self._tokens += sum((step.tokens or {}).get(kind, 0) for kind in ("prompt", "completion"))
        entry = {
            "agent": step.agent if is_other else "",
            "step": step.step,
            "reasoning": _truncate(step.reasoning),
            "text": _truncate(step.text),
            "doing": _truncate(descriptions.strip_namespaces(heading[0]), 200) if is_new else "",
            "why": _truncate(descriptions.strip_namespaces(heading[1]), 500) if is_new else "",
            "error": _truncate(step.error),
            "actions": lines[-_MAX_LINES:],
            "left_out": max(0, len(lines) - _MAX_LINES),
            "reached": step.milestones,
            "reward": round(step.reward, 2),
        }
        if step.agent != self._own_name:
            self._add(entry, ticks=step.tick, tokens=self._tokens)
            return
        self._reward += step.reward
        self._add(
            entry,
            milestones=self._parts["milestones"] | dict.fromkeys(step.milestones, step.step),
            reward=round(self._reward, 2),
            steps=step.step,
            ticks=step.tick,
            tokens=self._tokens,
            draft=None,
            running=None,
        )

    def _add(self, entry: Json, **parts: Any) -> None:
        with self._lock:
            self._count += 1
            self._entries.append(entry | {"number": self._count})
            self._parts = self._parts | parts


def _goal_item(goal: object) -> Json | None:
    """The item to get, where the goal is one."""
    if not isinstance(goal, dict) or "item" not in goal:
        return None
    return {
        "item": descriptions.strip_namespaces(str(goal["item"])).lstrip("#"),
        "count": goal.get("count", 1),
    }


def _truncate(text: str, limit: int = _MAX_TEXT) -> str:
    return text[:limit] + "..." if len(text) > limit else text
