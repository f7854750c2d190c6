"""The client's channel: its address, its deadlines, and the errors of a call that fails."""

import math
import re
from dataclasses import dataclass

import grpc

from gymcraft.util.errors import BadInputError, GymCraftError

# Bandwidth probes, statistics and retry buffers cost time in every call, and small messages need none.
LOW_OVERHEAD_OPTIONS = (("grpc.http2.bdp_probe", 0), ("grpc.enable_channelz", 0), ("grpc.enable_retries", 0))

_HOST_AND_PORT = re.compile(r"(?P<host>[\w.-]+|\[[0-9A-Za-z:.%]+\]):(?P<port>[0-9]{1,5})")
_GRPC_TARGET = re.compile(r"(dns|ipv4|ipv6|unix|unix-abstract|vsock):[^\x00-\x1f]+")
_LOOPBACK = re.compile(r"localhost|127\.[0-9.]+|\[::1\]", re.IGNORECASE)

# The report on the longest batch of moves is about 30 MB, and gRPC's default limit is 4 MB.
_MAX_RESPONSE_BYTES = 64 << 20

# gRPC treats a deadline that overflows its clock as already expired.
_MAX_DEADLINE = 1e7


@dataclass(frozen=True, kw_only=True)
class Deadlines:
    """Seconds of real time to wait for a server's answer; `math.inf` waits for ever."""

    connect: float = 10.0
    reset: float = 60.0
    step: float = 30.0
    """On top of twice the batch's timeout, which counts game ticks and so stretches when a server lags."""
    untimed_step: float = 120.0
    """For a batch with no timeout."""

    def __post_init__(self) -> None:
        for name, seconds in vars(self).items():
            if not (isinstance(seconds, int | float) and seconds > 0):
                raise BadInputError(f"the {name} deadline must be a number above 0, not {seconds!r}")


class ServerError(GymCraftError, grpc.RpcError):
    """A call that failed, with the status `code()` and `details()` of any gRPC error."""

    def __init__(self, message: str, code: grpc.StatusCode, details: str) -> None:
        super().__init__(message, code, details)
        self._message, self._code, self._details = message, code, details

    def __str__(self) -> str:
        return self._message

    def code(self) -> grpc.StatusCode:
        return self._code

    def details(self) -> str:
        return self._details


class ServerUnavailableError(ServerError):
    """Nothing answers at the address, or the connection broke."""


class ServerTimeoutError(ServerError):
    """The server stayed silent until the deadline."""


class UnsupportedServerError(ServerError):
    """The server speaks neither version 1.2 nor version 1.3 of the GymCraft protocol."""


class RefusedInputError(ServerError, BadInputError):
    """The server refused a UUID or an option. In-process, the same mistake is a `BadInputError` too."""


def open_channel(address: str) -> grpc.Channel:
    # Use a separate connection, so that the server sees it drop and a past failure does not delay it.
    options = [("grpc.use_local_subchannel_pool", 1), *LOW_OVERHEAD_OPTIONS]
    options.append(("grpc.max_receive_message_length", _MAX_RESPONSE_BYTES))
    target = address.strip() if isinstance(address, str) else ""
    if (found := _HOST_AND_PORT.fullmatch(target)) and 0 < int(found["port"]) < 65536:
        if _LOOPBACK.fullmatch(found["host"]):
            options.append(("grpc.enable_http_proxy", 0))  # a system-wide proxy cannot reach this machine
    elif not _GRPC_TARGET.fullmatch(target):
        raise BadInputError(
            f"malformed address {address!r:.80}; write HOST:PORT with a port from 1 to 65535, "
            "such as localhost:50051"
        )
    return grpc.insecure_channel(target, options)


def grpc_timeout(deadline: float) -> float | None:
    return deadline if deadline < _MAX_DEADLINE else None


def step_deadline(deadlines: Deadlines, timeout_seconds: float) -> float:
    if 0 < timeout_seconds < math.inf:
        return deadlines.step + 2 * timeout_seconds
    return deadlines.untimed_step


def to_server_error(error: grpc.RpcError, call: str, address: str, deadline: float) -> ServerError:
    """Turns gRPC's multi-line `error` into one line with the cause and what to do about it."""
    code, details = error.code(), error.details() or ""
    kind: type[ServerError] = ServerError
    if code is grpc.StatusCode.DEADLINE_EXCEEDED:
        kind = ServerTimeoutError
        message = (
            f"the server at {address} did not answer {call} within {deadline:g} s; "
            "check that the game is not paused, or allow longer with Deadlines"
        )
    elif code is grpc.StatusCode.UNAVAILABLE:
        kind = ServerUnavailableError
        cause = "cannot reach a" if call == "Connect" else "lost the connection to the"
        message = f"{cause} GymCraft server at {address}; check that `gymcraft serve` or the mod runs there"
    elif code is grpc.StatusCode.UNIMPLEMENTED:
        kind = UnsupportedServerError
        message = f"the gRPC server at {address} is not a GymCraft server; check the port"
    else:
        if code is grpc.StatusCode.INVALID_ARGUMENT:
            kind = RefusedInputError
        printable = "".join(char if char.isprintable() else " " for char in details[:300])
        message = f"{call} failed at {address} with {code.name}" + (f": {printable}" if printable else "")
        if code is grpc.StatusCode.ALREADY_EXISTS and call == "Connect":
            message += "; if no other client is connected and the mod is 1.3.0 or 1.3.1, update it"
    return kind(message, code, details)
