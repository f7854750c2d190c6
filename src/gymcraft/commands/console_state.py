"""What commands read and change. All that must be saved is in `level.side.notes`, and so in snapshots."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from gymcraft.commands import game_rules, teams
from gymcraft.commands.access_lists import AccessLists
from gymcraft.commands.arguments.text_components import plain_name
from gymcraft.commands.errors import UnsupportedError
from gymcraft.commands.parser.trampoline import ChainTooLongError, Work, drive
from gymcraft.formats.commands.dispatcher import Parsed
from gymcraft.util.geometry import Point
from gymcraft.util.types import Array
from gymcraft.world.entities.lifecycle import find_entity
from gymcraft.world.state.events import must_read_events
from gymcraft.world.state.level import UUID_START, Level
from gymcraft.world.state.records import NONE, SURVIVAL, Entity

_T = TypeVar("_T")
_MAX_WARNINGS = 1000


class Host:
    """The server around a world. This default has no folder, log or player screens."""

    folder: Path | None = None  # the world's, with datapacks/ and generated/
    max_players = 20
    autosave = True  # `save-off` and `save-on` set it
    counts_statistics = False  # whether it updates the scoreboard's criteria, such as deathCount
    access: AccessLists | None = None
    broadcasts_to_ops = True  # whether operators are told of commands that no player has typed

    def log(self, text: str, level: str = "INFO") -> None:
        pass

    def show(self, player: str, kind: str, text: str) -> None:
        """`kind` is chat, title, subtitle, actionbar, times, sound, particle or toast."""

    def permission_level(self, player: str) -> int:
        return self.access.permission_level(player) if self.access else 0

    def kick(self, player: str, reason: str) -> None:
        raise UnsupportedError("/kick outside the sandbox")

    def save_property(self, key: str, value: str) -> None:
        """Writes a line of server.properties."""

    def read_events(self) -> None:
        """Called during a long command, just before the console empties the world's event log."""

    def save(self) -> None:
        raise UnsupportedError("/save-all outside the sandbox")

    def stop(self) -> None:
        raise UnsupportedError("/stop outside the sandbox")

    def tick_times(self) -> Sequence[float]:
        """How long the latest ticks took, in seconds."""
        raise UnsupportedError("/tick query outside the sandbox")


class ConsoleState(ABC):
    """The part of `Console` that commands, their arguments and data packs depend on."""

    def __init__(self, level: Level, host: Host) -> None:
        self.level, self.host = level, host
        self._quota = 0
        self._attachments: dict[type, object] = {}
        self.function = ""  # the function whose line is being parsed or run
        self.warned: set[str] = set()  # since the packs were loaded
        self.notices: dict[str, None] = {}  # for whoever typed the running command, in order

    @property
    def spawn(self) -> Point:
        """Where the server's own commands run."""
        x, y, z = self.level.header.spawn
        return float(x), float(y), float(z)

    @abstractmethod
    def parse(self, command: str, max_length: int = ..., permission_level: int = ...) -> Parsed: ...

    @abstractmethod
    def set_events_aside(self) -> None:
        """Copies the events that data packs have not seen yet out of the world's log."""

    def make_room_for_events(self) -> None:
        """Afterwards the log has room for all that one command can cause."""
        if must_read_events(self.level.world):
            self.set_events_aside()
            self.host.read_events()
            self.level.header.event_count = 0

    def attach(self, value: _T) -> _T:
        """Keeps one object of each class for the higher layers, such as the loaded data packs."""
        self._attachments[type(value)] = value
        return value

    def attached(self, kind: type[_T]) -> _T:
        return cast(_T, self._attachments[kind])

    def drive(self, work: Work[int | None]) -> int | None:
        """Runs work to its end. Nested calls share the outermost call's quota of commands."""
        outer, limit = self._quota, max(1, self.rule("maxCommandChainLength"))
        function = self.function
        self._quota = outer or limit + 1
        try:
            return drive(work)
        except ChainTooLongError:
            if outer:
                raise
            self.host.log(f"Command execution stopped due to limit (executed {limit} commands)")
            return None
        finally:
            self._quota, self.function = self._quota if outer else 0, function

    def warn_unsupported(self, what: str) -> None:
        """Logs once that a function relies on something that is accepted, but not simulated."""
        if self.function and what not in self.warned and len(self.warned) < _MAX_WARNINGS:
            self.warned.add(what)
            self.host.log(f"In function {self.function}: {UnsupportedError(what)}", "WARN")

    def report_no_effect(self, what: str) -> None:
        """Like `warn_unsupported`, but also tells whoever typed the command."""
        self.warn_unsupported(what)
        if not self.function and len(self.notices) < _MAX_WARNINGS:
            self.notices[f"Note: the embedded world does not simulate {what}"] = None

    def count_command(self) -> None:
        """Counts one command against maxCommandChainLength."""
        if self._quota <= 1:
            raise ChainTooLongError
        self._quota -= 1

    def notes(self, section: str) -> dict[str, Any]:
        """A section of the saved JSON data, created if missing. Change it in place."""
        notes: dict[str, Any] = self.level.side.notes.setdefault(section, {})
        return notes

    def rule(self, name: str) -> int:
        field, chosen = game_rules.SETTINGS.get(name), self.level.side.notes.get("rules", {})
        default: int = getattr(self.level.header.settings, field) if field else game_rules.DEFAULTS[name]
        return chosen.get(name, default)  # type: ignore[no-any-return]

    def entities(self, where: Array | None = None) -> list[Entity]:
        """Includes dead entities. `where` is a mask over `level.entity_rows()`."""
        exists = self.level.entity_rows()["id"] != 0
        indexes = np.flatnonzero(exists if where is None else exists & where)
        return [self.level.entities[index] for index in indexes.tolist()]

    def ids_with_uuid(self, uuid: str) -> list[int]:
        """The ids that have this UUID if their entity exists."""
        notes = self.level.side.notes.get("entities", {})
        ids = [int(key) for key, each in notes.items() if each.get("uuid") == uuid]
        if uuid.startswith(UUID_START) and "uuid" not in notes.get(str(own := int(uuid[-8:], 16)), {}):
            ids.append(own)
        return ids

    def players(self) -> list[Entity]:
        return [each for each in self.level.bodies() if self.is_player(each)]

    def client_names(self) -> list[str]:
        """The players who are played in a game client."""
        return [self.player_name(each) for each in self.players() if self.level.player_of(each).has_client]

    def find(self, entity_id: int) -> Entity | None:
        index = find_entity(self.level.world, entity_id)
        return None if index == NONE else self.level.entities[index]

    def is_player(self, entity: Entity) -> bool:
        return bool(self.player_name(entity))

    def player_name(self, entity: Entity) -> str:
        """Empty for any other entity."""
        return self.level.player_state(entity).name if entity.player else ""

    def notes_of(self, entity: Entity) -> dict[str, Any]:
        """Change it in place. The keys are uuid, name (as JSON text), tags, nbt, spawn_angle and flying."""
        notes: dict[str, Any] = self.notes("entities").setdefault(str(entity.id), {})
        return notes

    def get_note(self, entity: Entity, key: str, default: Any = "") -> Any:
        return self.level.side.notes.get("entities", {}).get(str(entity.id), {}).get(key, default)

    def name_of(self, entity: Entity) -> str:
        rules = self.level.rules
        default = rules.items[entity.stack.item] if entity.stack.item else rules.entities[entity.type]
        return str(self.player_name(entity) or plain_name(self.get_note(entity, "name")) or default.title)

    def display_name(self, entity: Entity) -> str:
        """The name with its team's prefix, suffix and colour."""
        team = self.team_of(entity)
        return teams.member_name(team, self.name_of(entity)) if team else self.name_of(entity)

    def team_of(self, entity: Entity) -> teams.Team | None:
        return (
            teams.team_of(self.level, self.score_holder_of(entity)) if teams.all_teams(self.level) else None
        )

    def spares(self, attacker: Entity, victim: Entity) -> bool:
        """Whether both are players on a team without friendly fire."""
        team = self.team_of(attacker) if attacker.player and victim.player else None
        return team is not None and not team["friendlyFire"] and team is self.team_of(victim)

    def uuid_of(self, entity: Entity) -> str:
        return str(self.get_note(entity, "uuid") or f"{UUID_START}{entity.id:08x}")

    def score_holder_of(self, entity: Entity) -> str:
        """The entity's name on the scoreboard."""
        return str(self.player_name(entity) or self.uuid_of(entity))

    def score(self, holder: str, objective: str) -> int | None:
        saved = self.level.side.notes.get("objectives", {}).get(objective, {})
        return cast(int | None, saved.get("scores", {}).get(holder))

    def mode_of(self, player: Entity) -> str:
        return game_rules.MODES[self.level.player_of(player).mode if player.player else SURVIVAL]

    def set_mode(self, player: Entity, mode: str) -> None:
        self.level.player_of(player).mode = game_rules.MODES.index(mode)
        player.invulnerable = mode in ("creative", "spectator")
        if self.is_flying(player) and not player.invulnerable:
            del self.notes_of(player)["flying"]

    def is_flying(self, player: Entity) -> bool:
        return bool(self.get_note(player, "flying"))

    def tell_all(self, text: str) -> None:
        for player in self.players():
            self.host.show(self.name_of(player), "chat", text)
