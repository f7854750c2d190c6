"""A world that takes commands. All that they remember is in `level.side.notes`, and so in snapshots."""

from pathlib import Path
from typing import Any, NamedTuple

from gymcraft.commands import game_rules
from gymcraft.commands.arguments.text_components import plain_name
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.execution import ChainTooLongError, Work, drive, perform
from gymcraft.commands.parser.reader import ArgumentReader
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import DISPATCHER
from gymcraft.formats.commands.dispatcher import Parsed
from gymcraft.util.geometry import Point
from gymcraft.world.entities.lifecycle import find_entity
from gymcraft.world.state.level import UUID_START, Level
from gymcraft.world.state.records import NONE, Entity

_TIDY_TICKS = 200


class Host:
    """What lies outside the world. This one is nowhere: it has no folder, no log and no screens."""

    folder: Path | None = None  # the world's, with datapacks/ and generated/
    max_players = 20
    autosave = True  # `save-off` and `save-on` set it

    def log(self, text: str, level: str = "INFO") -> None:
        pass

    def show(self, player: str, kind: str, text: str) -> None:
        """`kind` is chat, title, subtitle, actionbar, sound, particle or toast."""

    def save(self) -> None:
        raise UnsupportedError("/save-all outside the sandbox")

    def stop(self) -> None:
        raise UnsupportedError("/stop outside the sandbox")


class FailureMessage(str):
    """From a command that reports a failure and yet, as in the game, stores success."""


class Outcome(NamedTuple):
    messages: list[str]
    ok: bool  # it ran for somebody, and did not fail
    result: int


class Console:
    def __init__(self, level: Level, host: Host | None = None, spawn: Point = (0.0, 64.0, 0.0)) -> None:
        from gymcraft.commands.datapacks import Packs

        self.level, self.host, self.spawn = level, host or Host(), spawn
        self._player_type = level.rules.entities["player"].id
        self._quota = 0
        self.packs = Packs(self)

    def start(self) -> None:
        self.packs.start()

    def tick(self) -> None:
        """After each tick of the world. It reads the events, and leaves them."""
        self.packs.tick()
        if self.level.header.tick % _TIDY_TICKS == 0:
            self._forget_the_dead()

    def notice_events(self) -> None:
        self.packs.notice_events()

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

    def parse(self, command: str) -> Parsed:
        try:
            return DISPATCHER.parse(ArgumentReader(command, self))
        except RecursionError:
            raise CommandError("command.exception", "it is nested too deeply") from None

    def drive(self, work: Work[int | None]) -> int | None:
        """Runs work that nothing else has set off, with a fresh allowance of commands."""
        outer, limit = self._quota, max(1, self.rule("maxCommandChainLength"))
        self._quota = outer or limit + 1
        try:
            return drive(work)
        except ChainTooLongError:
            if outer:
                raise
            self.host.log(f"Command execution stopped due to limit (executed {limit} commands)")
            return None
        finally:
            self._quota = self._quota if outer else 0

    def spend(self) -> None:
        if self._quota <= 1:
            raise ChainTooLongError
        self._quota -= 1

    def notes(self, section: str) -> dict[str, Any]:
        """Plain JSON data, to change in place."""
        notes: dict[str, Any] = self.level.side.notes.setdefault(section, {})
        return notes

    def rule(self, name: str) -> int:
        field, chosen = game_rules.SETTINGS.get(name), self.level.side.notes.get("rules", {})
        usual: int = getattr(self.level.header.settings, field) if field else game_rules.DEFAULTS[name]
        return chosen.get(name, usual)  # type: ignore[no-any-return]

    def entities(self) -> list[Entity]:
        """With the dead, and without players who are offline."""
        there = (each for each in self.level.entities[: self.level.header.entity_count] if each.id)
        return [each for each in there if each.type != self._player_type or self.is_player(each)]

    def players(self) -> list[Entity]:
        return [each for each in self.entities() if each.type == self._player_type]

    def find(self, entity_id: int) -> Entity | None:
        index = find_entity(self.level.world, entity_id)
        return None if index == NONE else self.level.entities[index]

    def is_player(self, entity: Entity) -> bool:
        return entity.type == self._player_type and bool(self.noted(entity, "player"))

    def notes_of(self, entity: Entity) -> dict[str, Any]:
        """To change in place. The keys are player, uuid, mode, slot, name (as JSON text), tags and nbt."""
        notes: dict[str, Any] = self.notes("entities").setdefault(str(entity.id), {})
        return notes

    def noted(self, entity: Entity, key: str, default: Any = "") -> Any:
        return self.level.side.notes.get("entities", {}).get(str(entity.id), {}).get(key, default)

    def name_of(self, entity: Entity) -> str:
        rules = self.level.rules
        usual = rules.items[entity.stack.item] if entity.stack.item else rules.entities[entity.type]
        return str(self.noted(entity, "player") or plain_name(self.noted(entity, "name")) or usual.title)

    def uuid_of(self, entity: Entity) -> str:
        return str(self.noted(entity, "uuid") or f"{UUID_START}{entity.id:08x}")

    def holder_of(self, entity: Entity) -> str:
        """Its name on the scoreboard."""
        return str(self.noted(entity, "player") or self.uuid_of(entity))

    def set_mode(self, player: Entity, mode: str) -> None:
        self.notes_of(player)["mode"], player.invulnerable = mode, mode in ("creative", "spectator")

    def source_of(self, entity: Entity) -> CommandSourceStack:
        return CommandSourceStack(
            self, self.name_of(entity), (entity.x, entity.y, entity.z), entity.yaw, entity.pitch, entity.id
        )

    def tell_all(self, text: str) -> None:
        for player in self.players():
            self.host.show(self.name_of(player), "chat", text)

    def _forget_the_dead(self) -> None:
        ids = {each.id for each in self.level.entities[: self.level.header.entity_count]}
        noted = self.level.side.notes.get("entities", {})
        for gone in [key for key in noted if int(key) not in ids]:
            del noted[gone]
        alive = {f"{UUID_START}{each:08x}" for each in ids}
        for objective in self.level.side.notes.get("objectives", {}).values():
            for gone in [
                key for key in objective["scores"] if key.startswith(UUID_START) and key not in alive
            ]:
                del objective["scores"][gone]
