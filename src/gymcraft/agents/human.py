"""An agent controlled by a person, who sees what a model would see and types what it would write."""

import re
from collections.abc import Callable

from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.llm import ActionParseError, LLMContext, LLMGymCraftEnv, render_chat_transcript
from gymcraft.llm._prompt import with_team
from gymcraft.llm._reply import format_reply
from gymcraft.protocol.info import parse_object
from gymcraft.util.errors import unknown

CONTROLS = {
    ":obs": "show the whole observation",
    ":context": "show all that a model would be sent",
    ":help": "list the commands",
    ":clear": "forget the commands typed since the last step",
    ":quit": "end the episode",
}
_INSTRUCTIONS = "Type /commands, one a line; an empty line runs them.\nAlso: " + " ".join(CONTROLS)
_SECTION = re.compile(r"\n(?!- |menu_)")
_WORTH_REPEATING = ("self", "entities", "interesting_blocks", "items", "menu", "history chat", "task_state")


class HumanAgent:
    """`read` takes a prompt and returns a line, or raises EOFError. `show` puts text on the screen."""

    def __init__(self, task: str, read: Callable[[str], str], show: Callable[[str], None]) -> None:
        self._task, self._read, self._show = task, read, show

    def __call__(self, game: Game) -> Turns:
        env = LLMGymCraftEnv(game, task=with_team(self._task, parse_object(game.info, "info")))
        context, _ = env.reset()
        self._show(f"{env.task}\n\n{context['observation']}\n\n{_INSTRUCTIONS}")
        while lines := self._read_block(env, context):
            before = context["observation"]
            context, *_ = env.step(format_reply("", lines))
            yield Turn(text="\n".join(lines))
            if changes := _changes(before, context["observation"]):
                self._show(changes)
        return "you quit"

    def _read_block(self, env: LLMGymCraftEnv, context: LLMContext) -> list[str]:
        """Valid commands for one step; none if the person quits. A typo costs only its own line."""
        lines: list[str] = []
        while True:
            try:
                line = self._read("... " if lines else ">>> ").strip()
            except EOFError:
                return lines if _problem(env, lines) is None else []
            if line.lower() == ":quit":
                return []
            if line.lower() == ":clear":
                lines.clear()
            elif line.startswith(":"):
                self._show(_answer(line.lower(), env, context))
            elif line:
                # An error that belongs to no line, such as a /timeout with no action yet, can still be fixed.
                if (problem := _problem(env, [*lines, line])) and (problem.line_number or "```" in line):
                    self._show("Not added: " + re.sub(r"^Action block line \d+: ", "", str(problem)))
                else:
                    lines.append(line)
            elif lines and (problem := _problem(env, lines)):
                self._show(str(problem))
            elif lines:
                return lines


def _problem(env: LLMGymCraftEnv, lines: list[str]) -> ActionParseError | None:
    try:
        env.action_parser.parse(format_reply("", lines))
    except ActionParseError as error:
        return error
    return None


def _answer(control: str, env: LLMGymCraftEnv, context: LLMContext) -> str:
    match control:
        case ":obs":
            return context["observation"]
        case ":context":
            return render_chat_transcript(context["messages"])
        case ":help":
            controls = (f"{name} - {meaning}" for name, meaning in CONTROLS.items())
            return "\n".join([env.action_parser.command_reference(), *controls])
    return str(unknown("command", control, CONTROLS))


def _changes(before: str, after: str) -> str:
    old = set(_SECTION.split(before))
    return "\n".join(
        each for each in _SECTION.split(after) if each.startswith(_WORTH_REPEATING) and each not in old
    )
