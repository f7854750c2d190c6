"""Parses and runs commands on a world, and ticks its data packs."""

from typing import NamedTuple

from gymcraft.commands.console_state import ConsoleState, Host
from gymcraft.commands.data.storage import Storages
from gymcraft.commands.datapacks.packs import Packs
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.execution import perform
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import DISPATCHER, ArgumentReader
from gymcraft.formats.commands.dispatcher import Parsed
from gymcraft.formats.commands.reader import MAX_LENGTH
from gymcraft.world.state.level import UUID_START, Level

_PRUNE_INTERVAL = 200


class FailureMessage(str):
    """The reply of a command that reports a failure but, as in the game, still stores success."""


class Outcome(NamedTuple):
    messages: list[str]
    ok: bool  # it ran for at least one source, and did not fail
    result: int


class Console(ConsoleState):
    def __init__(self, level: Level, host: Host | None = None) -> None:
        super().__init__(level, host or Host())
        self.attach(Storages(level))
        self.packs = self.attach(Packs(self))

    def start(self) -> None:
        self.packs.reload()

    def tick(self) -> None:
        """Call after each world tick. It reads the tick's events without clearing them."""
        self.packs.tick()
        if self.level.header.tick % _PRUNE_INTERVAL == 0:
            self._prune_notes()

    def fire_triggers(self) -> None:
        """Fires the advancement triggers of the events since the last tick."""
        self.packs.fire_triggers()

    def run(self, command: str, source: CommandSourceStack | None = None) -> Outcome:
        source = source or CommandSourceStack(self, "Rcon", self.spawn)
        first = len(source.messages)
        try:
            result = self.drive(perform(self.parse(command.removeprefix("/")), source))
        except CommandError as error:
            return Outcome([*source.messages[first:], *error.messages()], False, 0)
        messages = source.messages[first:]
        has_failed = any(isinstance(each, FailureMessage) for each in messages)
        return Outcome(messages, not has_failed and (result is not None or bool(messages)), result or 0)

    def parse(self, command: str, max_length: int = MAX_LENGTH) -> Parsed:
        try:
            return DISPATCHER.parse(ArgumentReader(command, self, max_length))
        except RecursionError:
            raise CommandError("command.exception", "it is nested too deeply") from None

    def _prune_notes(self) -> None:
        """Drops the notes and scores of entities that no longer exist."""
        ids = {each.id for each in self.level.entities[: self.level.header.entity_count]}
        entity_notes = self.level.side.notes.get("entities", {})
        for gone in [key for key in entity_notes if int(key) not in ids]:
            del entity_notes[gone]
        alive = {f"{UUID_START}{each:08x}" for each in ids}
        for objective in self.level.side.notes.get("objectives", {}).values():
            scores = objective["scores"]
            for gone in [key for key in scores if key.startswith(UUID_START) and key not in alive]:
                del scores[gone]
