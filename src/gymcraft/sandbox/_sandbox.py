"""The handle: starts a server in a folder, lends its thread to callers, and stops it."""

import atexit
import os
import threading
import time
import traceback
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.commands import Outcome
from gymcraft.remote.sandbox_facts import GAME_VERSION
from gymcraft.sandbox._folder import claimed
from gymcraft.sandbox._log import Log
from gymcraft.sandbox._loop import Loop
from gymcraft.sandbox._player import Player
from gymcraft.sandbox._rcon import RconServer
from gymcraft.sandbox._server import Server
from gymcraft.sandbox._settings import Properties, name_the_operator
from gymcraft.world import commanding
from gymcraft.world.compiling import compile_all
from gymcraft.world.terrain import terrain_box


class Sandbox:
    """Runs from its making until `close` or the command `stop`. Any thread may use it.

    `seed` and `size` shape only a new world. Without `realtime`, ticks pass only in `step`.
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
    ) -> None:
        terrain_box(size)  # refuses a bad size before anything is written
        if seed is not None and not -(2**63) <= seed < 2**63:
            raise BadInputError("a seed must fit in a signed 64-bit number")
        self.folder, self._loop = Path(folder).expanduser().absolute(), Loop()
        self._failure: Exception | None = None
        self._ended = threading.Event()
        try:
            with ExitStack() as held:
                self._open(held, host, port, seed, size)
                self._held = held.pop_all()
        except OSError as error:
            raise GymCraftError(f"cannot use {error.filename or folder}: {error.strerror or error}") from None
        self._thread = threading.Thread(None, self._serve, "Server thread", (realtime,), daemon=True)
        self._thread.start()
        atexit.register(self.close)  # so that a script which forgets to still saves

    def run(self, command: str) -> Outcome:
        """Runs a command as RCON does, and returns its `messages`, `ok` and `result`."""

        def job() -> Outcome:
            outcome = self._server.console.run(command)
            self._server.settle()
            return outcome

        return self._loop.call(job)

    def join(self, name: str) -> Player:
        """Brings a player online, unless they already are."""
        self._loop.call(lambda: self._server.roster.join(name))
        return Player(name, self._server, self._loop)

    def step(self, ticks: int = 1) -> None:
        for _ in range(ticks):
            self._loop.call(self._server.tick)

    def wait(self) -> None:
        """Until the server has stopped."""
        while not self._ended.wait(0.5):  # Windows hears no Ctrl-C in an endless wait
            pass

    def close(self) -> None:
        """Saves and stops. Raises if the server had crashed, or could not save."""
        atexit.unregister(self.close)
        self._loop.stop()
        self.wait()
        self._thread.join()
        failure, self._failure = self._failure, None
        if failure:
            raise GymCraftError(f"the sandbox failed ({failure}); see logs/latest.log") from failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, held: ExitStack, host: str, port: int | None, seed: int | None, size: int) -> None:
        began = time.monotonic()
        held.enter_context(claimed(self.folder))
        properties = Properties(self.folder)
        properties.seed = properties.seed if seed is None else seed
        name_the_operator(self.folder)
        rcon = RconServer(host, properties.port if port is None else port)
        held.callback(rcon.close)
        self.address, self.port, self.password = rcon.address, rcon.port, properties.password
        properties.publish(host, rcon.port)
        (self.folder / "config").mkdir(exist_ok=True)
        log = self._log = Log(self.folder / "logs")
        log.write(f"Starting minecraft server version {GAME_VERSION}")
        log.write("This is a GymCraft sandbox, which no game client can join")
        log.write(f'Preparing level "{properties.level_name}"')
        _compile()
        self._server = Server(self.folder, properties, size, log, self._loop.stop)
        log.write(f'Done ({time.monotonic() - began:.3f}s)! For help, type "help"')
        self._server.welcome()
        rcon.start(self.password, lambda command: "".join(self.run(command).messages), log)

    def _serve(self, realtime: bool) -> None:
        try:
            with self._held:
                self._loop.run(self._server.tick if realtime else None, self._warn)
                self._server.shut_down()
        except Exception as error:  # a world that broke in mid-tick is not saved over a sound one
            self._failure = error
            self._log.write(f"Encountered an unexpected exception\n{traceback.format_exc().strip()}", "ERROR")
        finally:
            self._ended.set()

    def _warn(self, text: str) -> None:
        self._log.write(text, "WARN")


def _compile() -> None:
    """Now, or the first command of each kind would stall the clock and time its client out."""
    compile_all(rare=True)
    for kernel in vars(commanding).values():
        getattr(kernel, "compiled", None)
