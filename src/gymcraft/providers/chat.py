"""A chat model client with a deadline, retries and cancellation."""

import math
import queue
import random
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent import futures
from contextlib import suppress
from typing import Any, Self

from gymcraft.providers.errors import CancelledError, ProviderError
from gymcraft.providers.replies import Reply, ReplyDelta
from gymcraft.providers.requests import RequestMessage, request_body
from gymcraft.providers.settings import ModelSettings
from gymcraft.util.errors import BadInputError
from gymcraft.util.types import Json

TIMEOUT, RETRIES = 600.0, 4

_POLL_SECONDS = 0.05  # between checks of the clock and `cancel`; Windows handles Ctrl-C only then
_FIRST_WAIT, _MAX_WAIT = 1.0, 30.0


class ChatModel:
    """A reply may take `timeout` seconds in total. An attempt that is silent for half of that fails."""

    def __init__(self, settings: ModelSettings, *, timeout: float = TIMEOUT, retries: int = RETRIES) -> None:
        if not 0 < timeout < math.inf or retries < 0:
            raise BadInputError(
                f"timeout must be above 0 and retries at least 0, not {timeout} and {retries}"
            )
        from gymcraft.providers.connection import Connection  # `openai` takes most of a second to load

        self.settings, self._timeout, self._retries = settings, timeout, retries
        self._connection = Connection(settings, read_timeout=timeout / 2)

    def reply(
        self,
        messages: Iterable[RequestMessage],
        tools: Sequence[RequestMessage] = (),
        *,
        watch: Callable[[ReplyDelta], object] = lambda _: None,
        cancel: threading.Event | None = None,
        within: float = math.inf,
    ) -> Reply:
        """Calls `watch` on this thread as the reply streams. Raises `ProviderError` if the service fails.

        Raises `CancelledError` once `cancel` is set, or a try has taken `within` seconds.
        """
        body, cancel = request_body(self.settings, messages, tools), cancel or threading.Event()
        deadline = time.monotonic() + self._timeout
        failures = 0
        while True:
            outcome = self._attempt(body, watch, cancel, deadline, time.monotonic() + within)
            if isinstance(outcome, Reply):
                text, reasoning = map(self.settings.without_key, (outcome.text, outcome.reasoning))
                return outcome._replace(
                    text=text, reasoning=reasoning, message=outcome.message | {"content": text}
                )
            error, retry_after = outcome
            # With jitter, so that many workers do not all retry at once.
            wait = retry_after or min(_MAX_WAIT, _FIRST_WAIT * 2 ** min(failures, 8)) * random.uniform(0.5, 1)
            if not error.is_retryable or failures >= self._retries:
                raise error
            if time.monotonic() + wait >= deadline:
                if retry_after:
                    raise ProviderError(f"{error} (it asks for {retry_after:.0f} s)", error.kind)
                raise error
            watch(ReplyDelta("restart", str(error)))
            _sleep(wait, cancel)
            failures += 1

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _attempt(
        self,
        body: Json,
        watch: Callable[[ReplyDelta], object],
        cancel: threading.Event,
        deadline: float,
        limit: float,
    ) -> Reply | tuple[ProviderError, float]:
        deltas: queue.SimpleQueue[ReplyDelta | None] = queue.SimpleQueue()
        held: dict[Any, str] = {}  # by kind: trailing text that may be the start of the API key
        _raise_if_cancelled(cancel)
        future = self._connection.start(body, deltas.put)
        future.add_done_callback(lambda _: deltas.put(None))
        try:
            while (now := time.monotonic()) < min(deadline, limit):
                _raise_if_cancelled(cancel)
                try:
                    delta = deltas.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
                if delta is None:
                    for rest in filter(lambda rest: rest[1], held.items()):
                        watch(ReplyDelta(*rest))
                    with suppress(futures.CancelledError):
                        return future.result()
                    raise CancelledError("the model was closed")
                pending = held.get(delta.kind, "") + delta.text
                text, held[delta.kind] = self.settings.split_safe_prefix(pending)
                if text:
                    watch(ReplyDelta(delta.kind, text))
        finally:
            future.cancel()
        if now < deadline:
            raise CancelledError("the reply took more time than was left")
        problem = f"{self.settings.address} did not answer in time ({self._timeout:g} s)"
        raise ProviderError(f"{problem}; check the service's load, or raise --timeout", "timeout")


def _raise_if_cancelled(cancel: threading.Event) -> None:
    if cancel.is_set():
        raise CancelledError("the request was cancelled")


def _sleep(seconds: float, cancel: threading.Event) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        cancel.wait(min(left, _POLL_SECONDS))
        _raise_if_cancelled(cancel)
