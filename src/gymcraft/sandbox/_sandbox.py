"""`Sandbox` starts a server in a folder, runs callers' requests on its thread, and stops it."""

import atexit
import logging
import os
import threading
import time
import traceback
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Self

from gymcraft.commands import Outcome
from gymcraft.remote.sandbox_facts import GAME_VERSION
from gymcraft.sandbox import _shutdown
from gymcraft.sandbox._access import EXPOSED_WARNING, open_access_lists
from gymcraft.sandbox._folder import lock_folder
from gymcraft.sandbox._java.listener import Listener
from gymcraft.sandbox._java.server import JavaServer
from gymcraft.sandbox._kernels import compile_kernels
from gymcraft.sandbox._log import ServerLog
from gymcraft.sandbox._loop import Loop
from gymcraft.sandbox._player import Player
from gymcraft.sandbox._rcon import RconServer
from gymcraft.sandbox._saver import Saver
from gymcraft.sandbox._server import SandboxServer
from gymcraft.sandbox._settings import Properties
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.files import make_folders
from gymcraft.util.signals import defer_stop_signals
from gymcraft.world.worldgen import terrain_box

_POLL_SECONDS = 0.02
_SAVE_COMMANDS = ("save-all", "save-all flush")


class Sandbox:
    """Runs from its creation until `close` or the command `stop`. Any thread may use it.

    `seed` and `size` shape only a new world. Without `realtime`, ticks pass only in `step`.
    With a `java_port`, game clients can join at `java_address`. A port of 0 takes a free one.
    On a `host` that is not loopback, they need a whitelist.json.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        port: int | None = None,
        host: str = "127.0.0.1",
        seed: int | None = None,
        size: int = 256,
        realtime: bool = True,
        java_port: int | None = None,
    ) -> None:
        terrain_box(size)  # refuses a bad size before anything is written
        if seed is not None and not -(2**63) <= seed < 2**63:
            raise BadInputError("a seed must fit in a signed 64-bit number")
        self.folder, self._loop = Path(folder).expanduser().absolute(), Loop()
        self._failure: Exception | None = None
        self._has_ended = False  # no Event, whose lock a signal handler might find taken
        self._save_lock = threading.RLock()  # so that many callers do not each hold a copy of the world
        self._pid = os.getpid()
        try:
            with ExitStack() as resources:
                self._open(resources, host, port, java_port, seed, size)
                self._resources = resources.pop_all()
        except OSError as error:
            raise GymCraftError(f"cannot use {error.filename or folder}: {error.strerror or error}") from None
        self._thread = threading.Thread(None, self._serve, "Server thread", (realtime,), daemon=True)
        self._thread.start()
        atexit.register(self.close)  # saves even if the script never closes it
        _shutdown.register(self._stop)

    def run(self, command: str) -> Outcome:
        """Runs a command as RCON does, and returns its `messages`, `ok` and `result`."""
        save = None
        if command.removeprefix("/") in _SAVE_COMMANDS:  # the caller waits, and not the server thread
            with self._save_lock:
                save = self._loop.call(self._server.start_save)
                with suppress(GymCraftError):  # the command reports it
                    save()
        return self._loop.call(lambda: self._server.run(command, save))

    def join(self, name: str) -> Player:
        """Brings a player online, unless they already are."""
        self._loop.call(lambda: self._server.join(name))
        return Player(name, self._server, self._loop)

    def step(self, ticks: int = 1) -> None:
        for _ in range(ticks):
            self._loop.call(self._server.tick)
        self._server.saver.wait()  # for an autosave

    def wait(self) -> None:
        """Blocks until the server has stopped."""
        while not self._has_ended:
            time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        """Saves and stops. Raises if the server had crashed, or could not save.

        Ctrl-C and other stop signals take effect only after the save.
        """
        if os.getpid() != self._pid:  # a forked child has no server thread
            return
        try:
            with defer_stop_signals():
                self._stop()
                self._thread.join()
                atexit.unregister(self.close)
        finally:
            if self._has_ended:
                _shutdown.unregister(self._stop)
                self._raise_failure()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _stop(self) -> None:
        self._loop.stop()
        self.wait()

    def _raise_failure(self) -> None:
        failure, self._failure = self._failure, None
        if failure:
            raise GymCraftError(f"the sandbox failed ({failure}); see logs/latest.log") from failure

    def _open(
        self,
        resources: ExitStack,
        host: str,
        port: int | None,
        java_port: int | None,
        seed: int | None,
        size: int,
    ) -> None:
        began = time.monotonic()
        resources.enter_context(lock_folder(self.folder))
        properties = Properties(self.folder)
        properties.seed = properties.seed if seed is None else seed
        java_host = None if java_port is None else host
        access = open_access_lists(
            self.folder, properties, java_host, lambda text: self._log.write(text, "WARN")
        )
        rcon = RconServer(host, properties.port if port is None else port)
        resources.callback(rcon.close)
        self.address, self.port, self.password = rcon.address, rcon.port, properties.password
        listener = None if java_port is None else resources.enter_context(closing(Listener(host, java_port)))
        self.java_address: str | None = listener.address if listener else None
        self.java_port: int | None = listener.port if listener else None
        properties.save(host, rcon.port, self.java_port)
        make_folders(self.folder / "config")
        log = self._log = ServerLog(self.folder / "logs")
        log.write(f"Starting minecraft server version {GAME_VERSION}")
        log.write("This is a GymCraft sandbox" + ("" if listener else ", which no game client can join"))
        if access.requires_whitelist:
            log.write(EXPOSED_WARNING % self.java_address, "WARN")
            logging.getLogger(__name__).warning(EXPOSED_WARNING, self.java_address)
        log.write(f'Preparing level "{properties.level_name}"')
        compile_kernels()
        saver = resources.enter_context(closing(Saver(self.folder / properties.level_name, log)))
        self._server = SandboxServer(self.folder, properties, access, size, log, saver, self._loop.stop)
        log.write(f'Done ({time.monotonic() - began:.3f}s)! For help, type "help"')
        self._server.rejoin_players()
        if listener:
            self._server.java = JavaServer(self._server)
            listener.start(self._server.java, self._loop)
        rcon.start(self.password, lambda command: self.run(command).reply, log)

    def _serve(self, realtime: bool) -> None:
        try:
            with self._resources:
                self._loop.run(
                    self._server.tick if realtime else None, partial(self._log.write, level="WARN")
                )
                self._server.shut_down()
        except Exception as error:  # a world that crashed mid-tick must not overwrite a good save
            self._failure = error
            self._log.write(f"Encountered an unexpected exception\n{traceback.format_exc().strip()}", "ERROR")
        finally:
            self._has_ended = True
