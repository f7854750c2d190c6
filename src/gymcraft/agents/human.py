"""An agent controlled by a person, who sees what a model would see and types what it would write."""

import re
from collections.abc import Callable

from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.agents.text.system_prompt import command_reference, tier_rules
from gymcraft.agents.text.text_game import TextGame
from gymcraft.agents.text.tiers import RAW
from gymcraft.llm import ActionParseError
from gymcraft.llm._reply import format_reply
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

    def __init__(
        self, task: str, read: Callable[[str], str], show: Callable[[str], None], tier: str = RAW
    ) -> None:
        self._task, self._read, self._show, self._tier = task, read, show, tier

    def __call__(self, game: Game) -> Turns:
        text = TextGame(game, self._task, self._tier)
        yield from text.prepare()
        self._show(f"{text.task}\n\n{text.observation}\n\n{_INSTRUCTIONS}")
        while lines := self._read_block(text):
            before = text.observation
            if (yield from text.play(format_reply("", lines), Turn())):
                break
            if self._tier != RAW:
                self._show(text.messages()[-1]["content"])
            elif changes := _changes(before, text.observation):  # the whole of it is too long to read
                self._show(changes)
        return "you quit"

    def _read_block(self, text: TextGame) -> list[str]:
        """Valid commands for one step; none if the person quits. A typo costs only its own line."""
        lines: list[str] = []
        while True:
            try:
                line = self._read("... " if lines else ">>> ").strip()
            except EOFError:
                return lines if _problem(text, lines) is None else []
            if line.lower() == ":quit":
                return []
            if line.lower() == ":clear":
                lines.clear()
            elif line.startswith(":"):
                self._show(_answer(line.lower(), text))
            elif line:
                # An error that belongs to no line, such as a /timeout with no action yet, can still be fixed.
                if (problem := _problem(text, [*lines, line])) and (problem.line_number or "```" in line):
                    self._show("Not added: " + re.sub(r"^Action block line \d+: ", "", str(problem)))
                else:
                    lines.append(line)
            elif lines and (problem := _problem(text, lines)):
                self._show(str(problem))
            elif lines:
                return lines


def _problem(text: TextGame, lines: list[str]) -> ActionParseError | None:
    try:
        text.parser.read(format_reply("", lines))
    except ActionParseError as error:
        return error
    return None


def _answer(control: str, text: TextGame) -> str:
    match control:
        case ":obs":
            return text.observation
        case ":context":
            return "\n\n".join(message["content"] for message in text.messages())
        case ":help":
            rules = tier_rules(text.parser.tier, text.parser.available_action_names(), text.task)
            controls = (f"{name} - {meaning}" for name, meaning in CONTROLS.items())
            return "\n".join([*rules, command_reference(text.parser, text.task), *controls])
    return str(unknown("command", control, CONTROLS))


def _changes(before: str, after: str) -> str:
    old = set(_SECTION.split(before))
    return "\n".join(
        each for each in _SECTION.split(after) if each.startswith(_WORTH_REPEATING) and each not in old
    )
