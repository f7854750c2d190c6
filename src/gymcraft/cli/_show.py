"""An episode as people read it: what the agent does and why, each milestone, and the result."""

from collections.abc import Iterator
from typing import Any

from gymcraft._actions import ACTIONS
from gymcraft._arguments import Argument, Ids, Rows
from gymcraft.cli._screen import Screen, Span
from gymcraft.runs.records import Record, Result, Setup, Step

_MAX_THOUGHT = 600  # characters; the trace has all of it
_MAX_IDS = 3
_VERDICTS = {
    "success": "Success",
    "failure": "Failed",
    "out_of_steps": "Out of steps",
    "agent_stopped": "Stopped",
    "interrupted": "Interrupted",
}


class EpisodeView:
    """A watcher for `play`."""

    def __init__(self, screen: Screen, summary: str) -> None:
        self._screen, self._summary = screen, summary
        self._marks = screen.marks
        self._command_width = 24 if screen.width >= 80 else 1
        self._heading = "", ""

    def __call__(self, record: Record) -> None:
        match record:
            case Setup():
                self._begin(record)
            case Step():
                self._explain(record)
                self._step(record)
            case Result() if record.reason != "error":  # an error gets its own line
                self._end(record)

    def _begin(self, setup: Setup) -> None:
        facts = [
            " ".join(filter(None, (setup.agent.get("name"), setup.agent.get("model")))),
            f"seed {setup.seed}",
        ]
        self._screen.line((setup.task, "bold"), *((f" {self._marks['dot']} {fact}", "dim") for fact in facts))
        self._screen.line(f"Get {_short(setup.goal)}." if setup.goal else self._summary)
        self._screen.line()

    def _explain(self, step: Step) -> None:
        if step.doing and (step.doing, step.why) != self._heading:
            links = step.why.split(" > ")
            links[1:-1] = ["..."] if len(links) > 3 else links[1:-1]
            why = f" {self._marks['arrow']} ".join(links)
            self._screen.line((step.doing, "bold cyan"), (f"  {why}", "dim"))
        elif not step.doing and (thought := " ".join((step.text if step.error else step.why).split())):
            cut = thought if len(thought) <= _MAX_THOUGHT else thought[:_MAX_THOUGHT] + "..."
            self._screen.line((cut, "cyan"))
        self._heading = step.doing, step.why

    def _step(self, step: Step) -> None:
        if step.error:
            self._screen.line(("invalid reply: ", "red"), step.error, lead=self._lead("", "failed", "red"))
            return
        number = str(step.step)
        for action, result in zip(step.actions, step.results, strict=False):
            self._action(number, _command(action), result)
            number = ""
        # An empty batch, or one that failed before or between its actions.
        if not step.results or step.status != step.results[-1].get("status"):
            self._action(number, "batch", {"status": step.status, "description": step.description})
        if step.milestones or abs(step.reward) >= 0.005:
            names = ", ".join(step.milestones) or "reward"
            lead = self._lead("", "star" if step.milestones else "dot", "yellow")
            self._screen.line(
                (f"{names} {round(step.reward, 2):+g}", "bold yellow" if step.milestones else "yellow"),
                lead=lead,
            )

    def _action(self, number: str, command: str, result: dict[str, Any]) -> None:
        done = result.get("status") == "completed"
        outcome, details = str(result.get("description", "")), result.get("details") or {}
        if "item_id" in details and details["item_id"] not in outcome:
            outcome += f": {details.get('count', 1)} {details['item_id']}"
        lead = self._lead(number, *(("done", "green") if done else ("failed", "red")))
        self._screen.line(
            f"{_short(command):{self._command_width}}  ",
            (_short(outcome), "dim" if done else "red"),
            lead=lead,
        )

    def _lead(self, number: str, mark: str, style: str) -> tuple[Span, ...]:
        return (f"{number:>4} ", "dim"), (self._marks[mark].rjust(len(self._marks["done"])), style), " "

    def _end(self, result: Result) -> None:
        verdict = _VERDICTS[result.reason] + (f": {result.message}" if result.message else "")
        facts = [
            f"reward {round(result.reward, 2):g}",
            f"{result.steps} step{'s' * (result.steps != 1)}",
            f"{result.ticks} tick{'s' * (result.ticks != 1)} ({result.ticks / 20:.1f} s in the game)",
        ]
        if result.tokens:
            facts.append(f"{result.tokens['prompt']} tokens read, {result.tokens['completion']} written")
        self._screen.line()
        self._screen.line((verdict, "bold green" if result.success else "bold red"))
        self._screen.line(f" {self._marks['dot']} ".join(facts))


def _short(text: str) -> str:
    return text.replace("minecraft:", "")


def _command(action: dict[str, Any]) -> str:
    """An action much as one would type it, but brief."""
    spec, payload = ACTIONS[action["component_id"]], action["payload"]
    words = [spec.name, *_words(spec.arguments, payload)]
    for target in spec.targets:
        if target.nested and target.keyword in payload:
            words += [target.keyword, *_words(target.arguments, payload[target.keyword])]
        elif not target.nested and any(payload.get(each.field) for each in target.arguments):
            words += [target.keyword, *_words(target.arguments, payload)]
    return " ".join(words)


def _words(arguments: tuple[Argument, ...], payload: dict[str, Any]) -> Iterator[str]:
    for argument in arguments:
        value: Any = payload.get(argument.field)
        if argument.field in ("session_id", "stop_distance"):
            continue
        if isinstance(argument, Rows):
            yield f"({len(value)} move{'s' * (len(value) != 1)})"
        elif isinstance(argument, Ids):
            yield from [argument.name, *value] if 0 < len(value) <= _MAX_IDS else []
            yield from [f"{argument.name} ({len(value)} kinds)"] if len(value) > _MAX_IDS else []
        elif isinstance(value, float):
            yield f"{round(value, 2):.10g}"
        else:
            yield str(value).lower() if isinstance(value, bool) else str(value)
