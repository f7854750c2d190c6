"""Tracks which client session holds each agent of a server."""

import threading
import time
import uuid
from collections.abc import Iterable
from urllib.parse import unquote

import grpc
import psutil

from gymcraft.env_server.lockstep import Lockstep

LINGER_SECONDS = 60


class SessionRefusedError(Exception):
    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class EnvLease:
    """An agent of a world, and the session that holds it."""

    def __init__(self, world: Lockstep, agent: int) -> None:
        self.world, self.agent, self.uuid = world, agent, world.environment.uuids[agent]
        self.session = ""
        self.peer = ""
        self.dropped_at: float | None = None


class Sessions:
    def __init__(self, worlds: Iterable[Lockstep]) -> None:
        leases = (EnvLease(world, agent) for world in worlds for agent in range(world.agents))
        self.leases = {lease.uuid: lease for lease in leases}
        self.port = 0
        self._held: dict[str, EnvLease] = {}
        self._lock = threading.Lock()

    def open(self, entity_uuid: str, peer: str) -> tuple[str, EnvLease]:
        try:
            lease = self.leases.get(str(uuid.UUID(entity_uuid)))
        except ValueError:
            raise SessionRefusedError(
                grpc.StatusCode.INVALID_ARGUMENT, f"malformed UUID {entity_uuid[:80]!r}"
            ) from None
        if lease is None:
            raise SessionRefusedError(
                grpc.StatusCode.NOT_FOUND, f"no environment has the UUID {entity_uuid[:80]}"
            )
        with self._lock:
            # The system's list can miss a connection while others come and go, so it is asked twice.
            if lease.session and any(_endpoint(lease.peer) in self._connected() for _ in range(2)):
                raise SessionRefusedError(
                    grpc.StatusCode.ALREADY_EXISTS, "another client's session holds this environment"
                )
            self._release(lease)
            lease.session, lease.peer = str(uuid.uuid4()), peer
            self._held[lease.session] = lease
            return lease.session, lease

    def find(self, session: str, peer: str) -> EnvLease:
        """A call from a new connection revives a session whose connection has dropped."""
        with self._lock:
            lease = self._held.get(session)
            if lease is None:
                raise unknown_session()
            lease.peer, lease.dropped_at = peer, None
            return lease

    def close(self, session: str) -> bool:
        with self._lock:
            lease = self._held.get(session)
            if lease:
                self._release(lease)
        if lease:
            lease.world.leave(lease.agent)
        return lease is not None

    def expire(self) -> None:
        """Ends the sessions whose connection has been gone for long enough."""
        with self._lock:
            connected, now = self._connected() if self._held else set(), time.monotonic()
            for lease in list(self._held.values()):
                if _endpoint(lease.peer) in connected:
                    lease.dropped_at = None
                else:
                    lease.dropped_at = lease.dropped_at or now
                    if now - lease.dropped_at >= LINGER_SECONDS:
                        self._release(lease)

    def _release(self, lease: EnvLease) -> None:
        self._held.pop(lease.session, None)
        lease.session, lease.dropped_at = "", None

    def _connected(self) -> set[tuple[str, int]]:
        """Asks the operating system, since gRPC does not report closed connections to Python."""
        return {
            (_bare_host(connection.raddr.ip), connection.raddr.port)
            for connection in psutil.Process().net_connections("tcp")
            if connection.raddr
            and connection.laddr.port == self.port
            and connection.status == psutil.CONN_ESTABLISHED
        }


def unknown_session() -> SessionRefusedError:
    return SessionRefusedError(
        grpc.StatusCode.NOT_FOUND, "unknown session: it was closed, replaced or has expired"
    )


def _endpoint(peer: str) -> tuple[str, int]:
    """Reads gRPC's `ipv4:127.0.0.1:5000` or `ipv6:%5B::1%5D:5000`."""
    host, _, port = unquote(peer.partition(":")[2]).rpartition(":")
    return _bare_host(host.strip("[]")), int(port)


def _bare_host(host: str) -> str:
    return host.removeprefix("::ffff:").partition("%")[0]
