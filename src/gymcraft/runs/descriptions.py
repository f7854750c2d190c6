"""Formats an episode's records as text, for the terminal and for HTML pages."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from gymcraft.agents.text.command_results import FAILED_COMMAND
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.arguments import Argument, IdListArgument, RowsArgument
from gymcraft.runs.records import Reason, Result, Setup, Step
from gymcraft.tasks.task import agent_name
from gymcraft.util.text import pluralize

_MAX_IDS = 3
_FAILED_SKILL = re.compile(
    r'^failed: line=\d+ command="(.*)" steps=\d+ reason="(.*)"$', re.MULTILINE
)  # 2.0.0

REASONS: dict[Reason, str] = {
    "success": "Success",
    "failure": "Failed",
    "agent_stopped": "Stopped",
    "out_of_steps": "Out of steps",
    "out_of_ticks": "Out of ticks",
    "out_of_tokens": "Out of tokens",
    "out_of_time": "Out of time",
    "context_overflow": "Context overflow",
    "invalid_replies": "Invalid replies",
    "error": "Error",
    "provider_error": "The model's service failed",
    "interrupted": "Interrupted",
}


class ActionLine(NamedTuple):
    command: str
    outcome: str
    is_done: bool


def outcome_text(result: Result) -> str:
    return REASONS[result.reason] + (f": {result.message}" if result.message else "")


def total_texts(result: Result) -> list[str]:
    facts = [f"reward {round(result.reward, 2):g}"]
    if result.steps or not result.ticks:  # a remote bot takes no steps
        facts.append(pluralize(result.steps, "step"))
    facts.append(f"{pluralize(result.ticks, 'tick')} ({result.ticks / 20:.1f} s in the game)")
    if tokens := result.tokens:
        cached = f" ({tokens['cached']} cached)" if "cached" in tokens else ""
        facts.append(f"{tokens.get('prompt', 0)} tokens read{cached}, {tokens.get('completion', 0)} written")
    return facts


def agent_texts(result: Result) -> list[str]:
    """A line for each of several agents."""
    return [
        f"{name}: {outcome_text(each)}; {', '.join(total_texts(each))}"
        for name, each in result.agents.items()
    ]


def players_text(setup: Setup) -> str:
    """Who plays several agents, such as "agent_0: gpt-5, agent_1 to agent_3: planner"."""
    names = [str(agent.get("model") or agent.get("name") or "agent") for agent in setup.agents]
    parts = []
    for player, group in groupby(range(len(names)), names.__getitem__):
        first, *rest = map(agent_name, group)
        parts.append(
            f"{first} {'to' if len(rest) > 1 else 'and'} {rest[-1]}: {player}"
            if rest
            else f"{first}: {player}"
        )
    return ", ".join(parts)


def reward_text(step: Step) -> str:
    """The step's milestones and reward, or an empty string if they are negligible."""
    is_notable = step.milestones or abs(step.reward) >= 0.005
    return f"{', '.join(step.milestones) or 'reward'} {round(step.reward, 2):+g}" if is_notable else ""


def action_lines(step: Step) -> Iterator[ActionLine]:
    """A line for each action that was started. Consecutive repeats are merged."""
    lines = [
        _line(action_as_command(action), result)
        for action, result in zip(step.actions, step.results, strict=False)
    ]
    # An empty batch, or one that failed before or between its actions.
    if step.has_moved and (not step.results or step.status != step.results[-1].get("status")):
        lines.append(_line("batch", {"status": step.status, "description": step.description}))
    if step.lookup:
        answers = (line.partition(" -> ") for line in step.feedback.splitlines()[1:])
        lines += [ActionLine(command, answer, answer.startswith("done")) for command, _, answer in answers]
    elif failed := FAILED_COMMAND.search(step.feedback) or _FAILED_SKILL.search(step.feedback):
        lines.append(ActionLine(strip_namespaces(failed[1]), strip_namespaces(failed[2]), is_done=False))
    for line, same in groupby(lines):
        yield line._replace(command=f"{line.command} x{times}") if (times := len(list(same))) > 1 else line


def _line(command: str, result: dict[str, Any]) -> ActionLine:
    outcome, details = str(result.get("description", "")), result.get("details") or {}
    if "item_id" in details and details["item_id"] not in outcome:
        outcome += f": {details.get('count', 1)} {details['item_id']}"
    return ActionLine(
        strip_namespaces(command), strip_namespaces(outcome), result.get("status") == "completed"
    )


def strip_namespaces(text: str) -> str:
    return text.replace("minecraft:", "")


def action_as_command(action: dict[str, Any]) -> str:
    """An action as an abbreviated command."""
    spec, payload = ACTIONS.get(action["component_id"]), action["payload"]
    if spec is None or any(name not in spec.message.DESCRIPTOR.fields_by_name for name in payload):
        return str(action["component_id"])  # a mistake of a user's agent, which the result explains
    words = [spec.name, *_words(spec.arguments, payload)]
    for target in spec.targets:
        if target.nested and target.keyword in payload:
            words += [target.keyword, *_words(target.arguments, payload[target.keyword])]
        elif not target.nested and any(payload.get(each.field) for each in target.arguments):
            words += [target.keyword, *_words(target.arguments, payload)]
    return " ".join(words)


def _words(arguments: tuple[Argument, ...], payload: dict[str, Any]) -> Iterator[str]:
    for argument in arguments:
        value: Any = payload.get(argument.field, "")
        if argument.field in ("session_id", "stop_distance"):
            continue
        if isinstance(argument, RowsArgument):
            yield f"({pluralize(len(value), 'move')})"
        elif isinstance(argument, IdListArgument):
            if len(value) > _MAX_IDS:
                yield f"{argument.name} ({len(value)} kinds)"
            elif value:
                yield from (argument.name, *value)
        elif isinstance(value, float):
            yield f"{round(value, 2):.10g}"
        else:
            yield str(value).lower() if isinstance(value, bool) else str(value)
