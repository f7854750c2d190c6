"""Reading a person's commands: with history and completion on a terminal, plainly from a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from gymcraft.agents.human import CONTROLS
from gymcraft.agents.text.skill_commands import offered_commands
from gymcraft.agents.text.tiers import RAW
from gymcraft.cli.terminal.output import is_interactive
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.arguments import CommandSpec, IdListArgument
from gymcraft.rules import vanilla
from gymcraft.util.errors import GymCraftError
from gymcraft.util.home import home_folder

_MAX_LINE = 50_000


def line_reader(
    history: str, completer: Completer | None = None, redact: Callable[[str], str] = str
) -> Callable[[str], str]:
    """`history` names the file in the home folder that earlier lines are kept in, as `redact` gives them."""
    if not is_interactive():
        return _read_plainly
    session: PromptSession[str] = PromptSession(
        history=_history(home_folder() / history, redact), completer=completer, complete_while_typing=False
    )
    pasted: list[str] = []

    def read(prompt: str) -> str:
        if not pasted:
            pasted.extend(session.prompt(prompt).splitlines() or [""])
        return pasted.pop(0)

    return read


def _read_plainly(prompt: str) -> str:
    if not (line := sys.stdin.readline(_MAX_LINE) if sys.stdin else ""):
        raise EOFError
    return line.removeprefix("\ufeff")


def _history(path: Path, redact: Callable[[str], str]) -> History:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("ab").close()
    except OSError:  # history is optional
        return InMemoryHistory()
    return _RedactedHistory(path, redact)


class _RedactedHistory(FileHistory):
    def __init__(self, path: Path, redact: Callable[[str], str]) -> None:
        super().__init__(path)
        self._redact = redact

    def store_string(self, string: str) -> None:
        with suppress(GymCraftError):  # a line that cannot be checked is not stored
            super().store_string(self._redact(string))


class CommandCompleter(Completer):
    """Completes commands, their keywords and block names."""

    def __init__(self, component_ids: list[str], tier: str = RAW) -> None:
        offered = {spec.name: spec for name, spec in ACTIONS.items() if name in component_ids}
        commands: dict[str, CommandSpec] = {**offered_commands(tier, list(offered)), **offered}
        self._actions = {f"/{name}": spec for name, spec in commands.items()}

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        word = document.get_word_before_cursor(WORD=True)
        earlier = document.text_before_cursor.removesuffix(word).split()
        for choice, meaning in self._choices(earlier).items():
            if choice.startswith(word) or choice.removeprefix("minecraft:").startswith(word):
                yield Completion(choice, -len(word), display_meta=meaning)

    def _choices(self, earlier: list[str]) -> dict[str, Any]:
        if not earlier:
            commands = {name: spec.help for name, spec in self._actions.items()}
            return commands | {"/timeout": "Game seconds for the whole step."} | CONTROLS
        if (spec := self._actions.get(earlier[0])) is None:
            return {}
        given = len(earlier) - 1
        if keywords := [each.name for each in spec.arguments if isinstance(each, IdListArgument)]:
            return dict.fromkeys(keywords + (_blocks() if given else []))
        if given == len(spec.arguments):
            return dict.fromkeys(target.keyword for target in spec.targets)
        wants_block = given < len(spec.arguments) and spec.arguments[given].field == "block"
        return dict.fromkeys(_blocks() if wants_block else [])


def _blocks() -> list[str]:
    return sorted(block.name for block in vanilla().blocks)
