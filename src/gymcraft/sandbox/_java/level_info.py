"""The world's border, time, weather, difficulty and spawn point, and the tags after a reload."""

from typing import TYPE_CHECKING

from gymcraft.commands.vanilla.world import DIFFICULTIES, difficulty_of
from gymcraft.sandbox._java import registries
from gymcraft.sandbox._java.handler import Handler
from gymcraft.util.geometry import Cell

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

_TIME_INTERVAL = 20  # in ticks; in between, a client advances its own clock
_MAX_PORTAL_COORDINATE = 29_999_984
# Game events.
_START_RAINING, _STOP_RAINING, _RAIN_LEVEL, _THUNDER_LEVEL, _CHUNKS_FOLLOW = 1, 2, 7, 8, 13


class LevelInfo(Handler):
    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self._rules = self.level.rules
        self._weather = False, False
        self._difficulty = ""
        self._spawn: Cell | None = None
        self._clock: tuple[bool, int] | None = None
        self._time_sent_at = 0

    def start(self) -> None:
        self._difficulty, self._spawn, self._clock = "", None, None
        self._send_border()
        self.send_changes()
        self._send_event(_CHUNKS_FOLLOW)

    def send_changes(self) -> None:
        if (difficulty := difficulty_of(self.level)) != self._difficulty:
            self._difficulty = difficulty
            self.send("difficulty", difficulty=DIFFICULTIES.index(difficulty), difficultyLocked=False)
        self._send_time()
        x, y, z = self.level.header.spawn
        if (x, y, z) != self._spawn:
            self._spawn = x, y, z
            self.send("spawn_position", location=self._spawn, angle=0.0)
        self._send_weather()
        if self.level.rules is not self._rules:
            self._rules = self.level.rules
            self.send("tags", tags=registries.tags_of(self._rules))

    def _send_border(self) -> None:
        """The border is a square, so along the long sides of an oblong world there are only the barriers."""
        (x, _, z), (size_x, _, size_z) = self.level.corner, self.level.size
        self.send(
            "initialize_world_border",
            x=x + size_x / 2,
            z=z + size_z / 2,
            oldDiameter=max(size_x, size_z),
            newDiameter=max(size_x, size_z),
            speed=0,
            portalTeleportBoundary=_MAX_PORTAL_COORDINATE,
            warningBlocks=0,
            warningTime=0,
        )

    def _send_time(self) -> None:
        header = self.level.header
        is_running = header.settings.daylight_cycle
        clock = is_running, header.day_time - header.tick if is_running else header.day_time
        if clock != self._clock or header.tick - self._time_sent_at >= _TIME_INTERVAL:
            self._clock, self._time_sent_at = clock, header.tick
            time = header.day_time if is_running else -max(1, header.day_time)  # negative stops the sun
            self.send("update_time", age=header.tick, time=time)

    def _send_weather(self) -> None:
        """Rain starts and stops at once, as it does in the simulation."""
        is_raining, is_thundering = weather = self.level.header.raining, self.level.header.thundering
        if weather == self._weather:
            return
        if is_raining != self._weather[0]:
            self._send_event(_START_RAINING if is_raining else _STOP_RAINING)
        self._send_event(_RAIN_LEVEL, is_raining)
        self._send_event(_THUNDER_LEVEL, is_thundering)
        self._weather = weather

    def _send_event(self, event: int, value: float = 0.0) -> None:
        self.send("game_state_change", reason=event, gameMode=value)
