"""Who runs a command, and from where."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.errors import CommandError, LimitError, UnsupportedError
from gymcraft.formats.commands.permissions import OWNER
from gymcraft.formats.commands.source import OVERWORLD, CommandSource, Location
from gymcraft.rules.words import say, styled
from gymcraft.util.geometry import Point
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import WorldFullError
from gymcraft.world.state.records import Entity


@dataclass(frozen=True)
class CommandSourceStack(CommandSource):
    console: ConsoleState
    name: str
    position: Point
    yaw: float = 0.0
    pitch: float = 0.0
    entity_id: int = 0
    is_at_eyes: bool = False
    dimension: str = OVERWORLD
    is_silent: bool = False  # as in a function
    stores: tuple[Callable[[bool, int], None], ...] = ()  # called with success and result
    messages: list[str] = field(default_factory=list)  # shared by all forks of one command
    record: Entity | None = None  # where the entity was last seen, which saves a search
    permission_level: int = OWNER
    typed_by: str = ""  # the player who gets the replies
    signer: str = ""  # the same player, if their client sent the command in the signed form

    @classmethod
    def of_entity(cls, console: ConsoleState, entity: Entity) -> Self:
        position = entity.x, entity.y, entity.z
        return cls(console, console.display_name(entity), position, entity.yaw, entity.pitch, entity.id)

    @property
    def level(self) -> Level:
        return self.console.level

    @property
    def entity(self) -> Entity | None:
        if self.record and self.record.id == self.entity_id:
            return self.record
        return self.console.find(self.entity_id)

    def with_entity(self, entity: Entity) -> Self:
        return replace(self, entity_id=entity.id, name=self.console.display_name(entity), record=entity)

    def location_of(self, entity: Entity) -> Location:
        return Location(OVERWORLD, (entity.x, entity.y, entity.z), entity.yaw, entity.pitch)

    def eye_height_of(self, entity: Entity | None) -> float:
        return entity.eye_height if entity else 0.0

    def require_entity(self) -> Entity:
        if (entity := self.entity) is None:
            raise CommandError("permissions.requires.entity")
        return entity

    def require_player(self) -> Entity:
        if (entity := self.entity) is None or not self.console.is_player(entity):
            raise CommandError("permissions.requires.player")
        return entity

    def answer(self, key: str, *values: object) -> None:
        """Replies without logging, as for a query."""
        if not self.is_silent:
            self.messages.append(say(key, *values))

    def report(self, key: str, *values: object) -> None:
        """Replies, logs and tells the other operators, as for a command that changed something."""
        self.answer(key, *values)
        if self.is_silent:
            return
        console, host = self.console, self.console.host
        line = say("chat.type.admin", self.name, self.messages[-1])
        if console.rule("logAdminCommands"):
            host.log(line)
        if console.rule("sendCommandFeedback") and (self.typed_by or host.broadcasts_to_ops):
            for name in console.client_names():
                if name != self.typed_by and host.permission_level(name):
                    host.show(name, "chat", styled(line, color="gray", italic=True))

    def report_on(self, targets: Sequence[Entity], key: str, *before: object) -> int:
        """Reports with the targets' name or count as the last value. Returns the count."""
        form, who = self.describe_targets(targets)
        self.report(f"{key}.{form}", *before, who)
        return len(targets)

    def describe_targets(self, targets: Sequence[Entity]) -> tuple[str, object]:
        """The suffix of a message key, and the name or count to put in that message."""
        if len(targets) > 1:
            return "multiple", len(targets)
        return "single", self.console.display_name(targets[0])

    def store(self, is_success: bool, result: int) -> None:
        for each in self.stores:
            try:
                each(is_success, result)
            except WorldFullError as error:
                raise LimitError(error) from None
            except UnsupportedError:
                raise
            except CommandError:  # the game ignores a store that fails
                continue
