"""The save thread. The server thread only copies the world, and goes on ticking while the copy is written."""

import pickle
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gymcraft.sandbox import _saving
from gymcraft.sandbox._log import ServerLog
from gymcraft.sandbox._loop import TICK_SECONDS, Loop
from gymcraft.util.errors import GymCraftError
from gymcraft.world.state.level import Level
from gymcraft.world.storage import snapshot
from gymcraft.world.storage.region_export import ExportCache

_WORK_SECONDS = 0.005  # between two pauses, so that a save also ends on a server that never rests

_terrain_cache = ExportCache().terrain  # shared, since a restart or an equal seed gives the same chunks


class Saver:
    """Writes one save at a time, in the order in which they were started."""

    def __init__(self, world: Path, log: ServerLog) -> None:
        self._world, self._log = world, log
        self._loop, self._cache = Loop(), ExportCache(terrain=_terrain_cache)
        self._may_work = threading.Event()
        self._may_work.set()
        self._resumed_at = 0.0
        self._started = self._finished = 0
        self._thread = threading.Thread(None, self._loop.run, "Save thread", daemon=True)
        self._thread.start()

    def start(self, level: Level) -> Callable[[], None]:
        """Call it on the server thread. The result waits until the files are on disk, or raises why not."""
        copy = _copy(level)
        self._started += 1
        return self._loop.submit(lambda: self._write(copy))

    def wait(self) -> None:
        """Until the saves that were started have ended."""
        if self._finished < self._started:
            with suppress(GymCraftError):  # it was closed, and so they have
                self._loop.call(lambda: None)

    def close(self) -> None:
        self.wait()
        self._loop.stop()
        self._thread.join()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For a tick or a command. Each kernel call releases the GIL, which a save would keep for 5 ms."""
        self._may_work.clear()
        try:
            yield
        finally:
            self.resume()

    def resume(self) -> None:
        self._may_work.set()

    def _pause(self) -> None:
        if not self._may_work.is_set() and time.monotonic() - self._resumed_at > _WORK_SECONDS:
            self._may_work.wait(TICK_SECONDS)
            self._resumed_at = time.monotonic()

    def _write(self, level: Level) -> None:
        try:
            _saving.save(self._world, level, self._cache, self._pause)
        except Exception as error:  # nobody waits for an autosave, so only the log would tell
            problem = f"cannot save in {self._world}: {str(error) or type(error).__name__}"
            self._log.write(problem, "ERROR")
            raise GymCraftError(problem) from None
        finally:
            self._finished += 1


def _copy(level: Level) -> Level:
    copy = Level(level.corner, level.size, level.header.limits)
    snapshot.copy_level(level, copy)
    copy.side = pickle.loads(pickle.dumps(level.side))  # many times faster than deepcopy
    copy.set_rules(copy.rules, copy.tables)
    return copy
