"""What the wrapper tells a model beyond the observation and the result."""

from collections.abc import Mapping, Sequence
from typing import Any

from gymcraft.llm._reply import FENCE, OPENING
from gymcraft.llm._text import key_values, quoted
from gymcraft.llm.types import ParsedAction
from gymcraft.type_info import ACTION_MOVE_TO

_TASK_KEYS = ("goal", "food", "time_of_day")
_LONGEST_COMMAND = 120

# Keyed by a substring of the server's failure reason.
_ADVICE = {
    "refresh observation": "Send it again as the first command, with the slots of the new observation.",
    "out of reach": "Walk closer first.",
    "batch timeout": "Allow more time with /timeout, or do less in one block.",
    "session id mismatch": "Use the session on the menu line of the new observation.",
    "no open menu": "Open a menu, and use it in the reply after that.",
}


def task_state_lines(info: Mapping[str, Any]) -> list[str]:
    """A line with the task's own facts, if it gives any."""
    keys = ("agent", "agents", *_TASK_KEYS) if isinstance(info.get("agents"), Mapping) else _TASK_KEYS
    facts = {key: info[key] for key in keys if info.get(key) is not None}
    shown = {key: value if isinstance(value, int | float) else quoted(value) for key, value in facts.items()}
    return [f"task_state: {key_values(**shown)}"] if shown else []


def invalid_reply_text(error: str) -> str:
    return (
        f"[action-error] advanced=false\n{error}\n"
        f"Nothing was run. Send the whole reply again, ending in one block from {OPENING} to {FENCE}."
    )


def line_results(actions: Sequence[ParsedAction], info: Mapping[str, Any]) -> list[str]:
    """Reports which line of the block failed and why, and which lines had an unexpected outcome."""
    match info.get("action_state"):
        case {"details": {"stopped_index": int(stopped), "actions": [*listed]}}:
            results = [result for result in listed if isinstance(result, Mapping)]
        case _:
            return []
    lines = [
        f"note: {_where(action, 0)} {key_values(description=quoted(result['description']))}"
        for action, result in zip(actions, results, strict=False)
        if _arrived_with_note(action, result)
    ]
    if 0 <= stopped < len(actions):
        # A batch can run out of time between two actions; only the batch has a reason then.
        failed = [result for result in results[stopped : stopped + 1] if result.get("status") != "completed"]
        lines += _failure(actions[stopped:], failed[0] if failed else info["action_state"])
    return lines


def _arrived_with_note(action: ParsedAction, result: Mapping[str, Any]) -> bool:
    arrived = action.component_id == ACTION_MOVE_TO and result.get("status") == "completed"
    return arrived and result.get("description", "reached target") != "reached target"


def _failure(actions: Sequence[ParsedAction], result: Mapping[str, Any]) -> list[str]:
    """The report on the first of `actions`, which stopped the others."""
    details = result.get("details") or {}
    move = details.get("failed_move_index")
    move = move if isinstance(move, int) and 0 <= move < len(actions[0].lines) else 0
    reason = str(result.get("description", ""))
    if (navigation := details.get("navigation_reason")) and str(navigation) not in reason:
        reason += f" ({navigation})"
    lines = [f"failed: {_where(actions[0], move)} {key_values(reason=quoted(reason))}"]
    skipped = [*actions[0].lines[move + 1 :], *(line for action in actions[1:] for line in action.lines)]
    if skipped:
        lines.append("not_run: lines=" + ",".join(str(number) for number, _ in skipped))
    return lines + [f"hint: {advice}" for part, advice in _ADVICE.items() if part in reason]


def _where(action: ParsedAction, move: int) -> str:
    if not action.lines:  # a user's own parser need not record them
        return key_values(command=quoted(f"/{action.command_name}"))
    number, text = action.lines[move]
    return key_values(line=number, command=quoted(text[:_LONGEST_COMMAND]))
