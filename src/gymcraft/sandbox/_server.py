"""The game in a folder: its log, and the loading and saving of its world. For the server thread only."""

from collections.abc import Callable
from pathlib import Path

from gymcraft.commands import Outcome
from gymcraft.commands.access_lists import AccessLists
from gymcraft.remote.sandbox_facts import SNAPSHOT
from gymcraft.sandbox import _saving
from gymcraft.sandbox._game_server import GameServer
from gymcraft.sandbox._log import ServerLog
from gymcraft.sandbox._saver import Saver
from gymcraft.sandbox._settings import OPERATOR, Properties
from gymcraft.util.files import make_folders
from gymcraft.world.blocks.trees import settle_all_leaves
from gymcraft.world.state.level import Level, world_rules
from gymcraft.world.state.limits import WorldFullError
from gymcraft.world.storage import player_data
from gymcraft.world.worldgen import generate_terrain, terrain_box, terrain_rows

AUTOSAVE_TICKS = 6000
_SPAWN = (0, 64, 0)  # of a new world
_START_TIME = 1000  # as after `time set day`


class SandboxServer(GameServer):
    def __init__(
        self,
        folder: Path,
        properties: Properties,
        access: AccessLists,
        size: int,
        log: ServerLog,
        saver: Saver,
        stop: Callable[[], None],
    ) -> None:
        self.folder = self._world = folder / properties.level_name
        self._log, self.saver, self._stop = log, saver, stop
        self.access, self.broadcasts_to_ops = access, properties.broadcast_rcon_to_ops
        self._finished_save: Callable[[], None] | None = None
        make_folders(self._world / "datapacks")
        _saving.remove_temp_files(self._world)
        self._is_new = not (self._world / SNAPSHOT).exists()
        level = _generate_level(properties.seed, size) if self._is_new else _saving.load(self._world)
        level.header.settings.pvp = properties.pvp
        super().__init__(level, properties)
        self._unsaved_ticks = 0
        self.console.start()

    def rejoin_players(self) -> None:
        """Whoever was online at the last save joins again, if there is room. A game client must reconnect."""
        online = {self.console.player_name(player): player for player in self.console.players()}
        own = [name for name, player in online.items() if not self.level.player_of(player).has_client]
        returning = list(dict.fromkeys([OPERATOR, *own]))[: self.max_players]
        for name, player in online.items():
            self.statistics.add(player, "custom:leave_game")
            if name not in returning or name not in own:
                player_data.leave(self.level, player)
        for name in returning:
            try:
                self.player_list.join(name)
            except WorldFullError as error:
                self.log(f"{name} cannot join: {error}", "WARN")
        if self._is_new:
            self.save()

    def log(self, text: str, level: str = "INFO") -> None:
        self._log.write(text, level)

    def run(self, command: str, finished_save: Callable[[], None] | None = None) -> Outcome:
        """With `finished_save` from `start_save`, `save-all` only reports how that save went."""
        self._finished_save = finished_save
        try:
            with self.saver.paused():
                outcome = self.console.run(command)
        finally:
            self._finished_save = None
        self.process_events()
        return outcome

    def save_property(self, key: str, value: str) -> None:
        Properties(self._world.parent).write({key: value})  # read again, since it may have been edited

    def start_save(self) -> Callable[[], None]:
        self._unsaved_ticks = 0
        return self.saver.start(self.level)

    def save(self) -> None:
        wait = self._finished_save or self.start_save()
        self.saver.resume()
        wait()

    def stop(self) -> None:
        self._stop()

    def tick(self) -> None:
        with self.saver.paused():
            super().tick()
        self._unsaved_ticks += 1
        if self.autosave and self._unsaved_ticks >= AUTOSAVE_TICKS:
            self.start_save()  # a failure is logged, and the next try may find room on the disk

    def shut_down(self) -> None:
        self.log("Stopping server")
        self.log("Saving players")
        if self.java:
            self.java.close()
        for name in list(self.player_list.screens):
            self.player_list.disconnect(name, "Server closed")
        self.log("Saving worlds")
        self.save()
        self.log("ThreadedAnvilChunkStorage: All dimensions are saved")


def _generate_level(seed: int, size: int) -> Level:
    """Survival terrain with a village."""
    low, high = terrain_box(size)  # relative to the spawn point
    x, y, z = _SPAWN
    extent = high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1
    level = Level((x + low[0], y + low[1], z + low[2]), extent)
    level.header.random, level.header.day_time = seed, _START_TIME
    level.header.settings = world_rules(
        daylight_cycle=True, weather_cycle=True, spawning=True, hunger=True, pickup_on_touch=True
    )
    level.header.spawn[:] = _SPAWN
    generate_terrain(level.world, terrain_rows(level.rules, village=True))
    settle_all_leaves(level.world)
    level.side.notes["rules"] = {"seed": seed}  # where the command `seed` looks
    return level
