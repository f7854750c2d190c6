"""Serves tasks over gRPC."""

import collections
import math
import socket
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Self

import grpc

from gymcraft.env_server.clock import Clock, RealClock
from gymcraft.env_server.environment import Environment
from gymcraft.env_server.lockstep import Lockstep
from gymcraft.env_server.service import SERVICE, EnvService
from gymcraft.env_server.sessions import Sessions
from gymcraft.protocol.connection import LOW_OVERHEAD_OPTIONS
from gymcraft.tasks.registry import find_task
from gymcraft.util.errors import BadInputError, GymCraftError

MAX_ENVIRONMENTS = 1024
_SPARE_CALLS, _FULL_CONNECTIONS = 8, 4
_MAINTENANCE_SECONDS = 2.0
_GRPC_OPTIONS = (
    *LOW_OVERHEAD_OPTIONS,
    ("grpc.so_reuseport", 0),
    # Pings find the connections of machines that vanished without closing them.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_pings_without_data", 0),
)


class ServedEnv(NamedTuple):
    uuid: str
    task: str
    world: int  # the agents of one world have the same number
    agent: int


class EnvServer:
    """Listens from construction until it is closed."""

    def __init__(
        self,
        tasks: Sequence[str],
        *,
        copies: int = 1,
        host: str = "127.0.0.1",
        port: int = 0,
        realtime: bool = False,
        agents: int | None = None,
        patience: float = math.inf,
    ) -> None:
        found = [find_task(name) for name in tasks]
        options = {} if agents is None else {"agents": agents}
        count = copies * sum(task.read_options(options)["agents"] for task in found)
        if not 1 <= count <= MAX_ENVIRONMENTS:
            raise BadInputError(f"a server holds 1 to {MAX_ENVIRONMENTS} environments, not {count}")
        host = host.strip("[]")
        _check_address(host, port)
        made: collections.Counter[str] = collections.Counter()
        self._worlds: list[Lockstep] = []
        for task in (task for task in found for _ in range(copies)):
            environment = Environment(task, made[task.name], RealClock() if realtime else Clock(), options)
            self._worlds.append(Lockstep(environment, 0 if realtime else patience))
            made[task.name] += 1
        self.envs = [
            ServedEnv(world.environment.uuids[agent], world.environment.task.name, number, agent)
            for number, world in enumerate(self._worlds)
            for agent in range(world.agents)
        ]
        self._sessions = Sessions(self._worlds)

        # A call holds a thread even while its request arrives, so no connection may take all the threads.
        # A connection may need one call for each environment, since the envs of a 1.2.1 client share one.
        calls = count + _SPARE_CALLS
        self._threads = ThreadPoolExecutor(_FULL_CONNECTIONS * calls, "gymcraft-call")
        grpc_options = (*_GRPC_OPTIONS, ("grpc.max_concurrent_streams", calls))
        self._grpc = grpc.server(self._threads, options=grpc_options)
        self._grpc.add_registered_method_handlers(SERVICE, EnvService(self._sessions).methods())
        host = f"[{host}]" if ":" in host else host
        try:
            self._sessions.port = self._grpc.add_insecure_port(f"{host}:{port}")
        except RuntimeError:
            raise GymCraftError(f"cannot listen on {host}:{port}; choose another --port or --host") from None
        self.address = f"{host}:{self._sessions.port}"
        self._closed = threading.Event()
        self._maintenance = threading.Thread(target=self._maintain, name="gymcraft-maintenance", daemon=True)
        self._grpc.start()
        self._maintenance.start()

    def wait(self) -> None:
        while not self._closed.wait(0.2):  # on Windows, Ctrl-C cannot interrupt an unlimited wait
            pass

    def close(self) -> None:
        self._closed.set()
        self._grpc.stop(None).wait()
        self._threads.shutdown()
        self._maintenance.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _maintain(self) -> None:
        while not self._closed.wait(_MAINTENANCE_SECONDS):
            self._sessions.expire()
            for world in self._worlds:
                if world.lock.acquire(blocking=False):
                    try:
                        world.environment.catch_up()
                    finally:
                        world.lock.release()


def _check_address(host: str, port: int) -> None:
    """Fails before the kernels compile, and with the cause, which gRPC would only write to its log."""
    if not 0 <= port <= 65535:
        raise BadInputError(f"a port is a number from 0 to 65535, not {port}")
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        socket.create_server((host, port), family=family).close()
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise GymCraftError(
            f"cannot listen on {host}:{port} ({cause}); choose another --port or --host"
        ) from None
