"""Parses and runs commands on a world, and ticks its data packs."""

import re
from typing import NamedTuple

from gymcraft.commands.blocks.broken_blocks import BrokenBlocks
from gymcraft.commands.console_state import ConsoleState, Host
from gymcraft.commands.data.storage import Storages
from gymcraft.commands.datapacks.packs import Packs
from gymcraft.commands.errors import CommandError, FailureMessage
from gymcraft.commands.parser.execution import perform
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import DISPATCHER, ArgumentReader
from gymcraft.commands.teams import all_teams
from gymcraft.formats.commands.dispatcher import Parsed
from gymcraft.formats.commands.permissions import OWNER
from gymcraft.formats.commands.reader import MAX_LENGTH
from gymcraft.world.state.level import UUID_START, Level

_PRUNE_INTERVAL = 200
_OWN_UUID = re.compile(UUID_START + "([0-9a-f]{8})")


class Notice(str):
    """A line after the game's own reply, which says that something has no effect here."""


class Outcome(NamedTuple):
    messages: list[str]
    ok: bool  # it ran for at least one source, and did not fail
    result: int

    @property
    def reply(self) -> str:
        """As RCON sends it. The game puts nothing between its messages."""
        return "".join(f"\n{each}" if isinstance(each, Notice) else each for each in self.messages)


class Console(ConsoleState):
    def __init__(self, level: Level, host: Host | None = None) -> None:
        super().__init__(level, host or Host())
        self.attach(Storages(level))
        self.packs = self.attach(Packs(self))
        self._broken_blocks = BrokenBlocks(self)

    def start(self) -> None:
        self.packs.reload()

    def tick(self) -> None:
        """Call after each world tick. It reads the tick's events without clearing them."""
        self._broken_blocks.update()
        self.packs.tick()
        if self.level.header.tick % _PRUNE_INTERVAL == 0:
            self._prune_notes()

    def fire_triggers(self) -> None:
        """Reacts to what has happened since the last tick: broken blocks, and advancement triggers."""
        self._broken_blocks.update()
        self.packs.fire_triggers()

    def set_events_aside(self) -> None:
        self.packs.set_events_aside()

    def run(self, command: str, source: CommandSourceStack | None = None) -> Outcome:
        source = source or CommandSourceStack(self, "Rcon", self.spawn)
        first = len(source.messages)
        self.notices.clear()
        try:
            parsed = self.parse(command.removeprefix("/"), permission_level=source.permission_level)
            result = self.drive(perform(parsed, source))
        except CommandError as error:
            return Outcome([*source.messages[first:], *error.messages()], False, 0)
        messages = source.messages[first:]
        has_failed = any(isinstance(each, FailureMessage) for each in messages)
        ok = not has_failed and (result is not None or bool(messages))
        return Outcome([*messages, *map(Notice, self.notices if ok else ())], ok, result or 0)

    def parse(self, command: str, max_length: int = MAX_LENGTH, permission_level: int = OWNER) -> Parsed:
        try:
            return DISPATCHER.parse(ArgumentReader(command, self, max_length, permission_level))
        except RecursionError:
            raise CommandError("command.exception", "it is nested too deeply") from None

    def _prune_notes(self) -> None:
        """Drops the notes, scores and team memberships of entities that no longer exist."""
        ids = set(self.level.entity_rows()["id"].tolist())
        entity_notes = self.level.side.notes.get("entities", {})
        for gone in [key for key in entity_notes if int(key) not in ids]:
            del entity_notes[gone]
        scores = [each["scores"] for each in self.level.side.notes.get("objectives", {}).values()]
        for by_holder in (*scores, *(team["members"] for team in all_teams(self.level).values())):
            holders = filter(None, map(_OWN_UUID.fullmatch, by_holder))
            for gone in [each[0] for each in holders if int(each[1], 16) not in ids]:
                del by_holder[gone]
