"""A chat model client with a deadline, retries and cancellation."""

import math
import queue
import random
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent import futures
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Self

from gymcraft.providers.errors import CancelledError, ProviderError
from gymcraft.providers.history import RequestMessage
from gymcraft.providers.replies import BAD_CALL, Reply, ReplyBuilder, ReplyDelta
from gymcraft.providers.requests import Request, build_request
from gymcraft.providers.settings import ModelSettings
from gymcraft.util.errors import BadInputError

TIMEOUT, RETRIES = 600.0, 4

_POLL_SECONDS = 0.05  # between checks of the clock and `cancel`; Windows handles Ctrl-C only then
_FIRST_WAIT, _MAX_WAIT = 1.0, 30.0
_RATE_LIMIT_SECONDS = 62.0  # most limits are by the minute
_MAX_BAD_CALLS = 3  # replies in a row
_CALL_AGAIN = (
    "Your tool call arrived as text or could not be read, so nothing was run. "
    "Make it again as a real tool call. If you meant none, answer in plain words."
)


class _Call(NamedTuple):
    """What all tries for one reply share."""

    watch: Callable[[ReplyDelta], object]
    cancel: threading.Event
    deadline: float
    within: float
    on_lost: Callable[[int], object]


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
        self._uses_responses = False  # set once the service has asked for that API

    def reply(
        self,
        messages: Iterable[RequestMessage],
        tools: Sequence[RequestMessage] = (),
        *,
        watch: Callable[[ReplyDelta], object] = lambda _: None,
        cancel: threading.Event | None = None,
        within: float = math.inf,
        on_lost: Callable[[int], object] = lambda _: None,
        params: Mapping[str, Any] | None = None,
    ) -> Reply:
        """Calls `watch` on this thread as the reply streams. Raises `ProviderError` if the service fails.

        Raises `CancelledError` once `cancel` is set, or a try has taken `within` seconds. `on_lost` gets
        an estimate of the tokens of each try that was stopped, broke off or could not be used.
        `params` are further fields of this request.
        """
        settings = replace(self.settings, params={**self.settings.params, **(params or {})})
        call = _Call(watch, cancel or threading.Event(), time.monotonic() + self._timeout, within, on_lost)
        history = sent = list(messages)
        for left in reversed(range(_MAX_BAD_CALLS)):
            reply = self._reply_with_retries(settings, sent, tools, call)
            text, reasoning = map(self.settings.without_key, (reply.text, reply.reasoning))
            if not _has_bad_call(reply):
                return reply._replace(
                    text=text, reasoning=reasoning, message=reply.message | {"content": text}
                )
            said = {"role": "assistant", "content": text or "(a tool call)"}
            sent = [*history, said, {"role": "user", "content": _CALL_AGAIN}]
            if left:
                error = ProviderError("the model's tool call could not be read", "tool_call")
                watch(ReplyDelta("restart", str(error), error))
        raise ProviderError(
            f"{self.settings.model} wrote {_MAX_BAD_CALLS} tool calls in a row that could not be read, so "
            "they were not run; turn on the server's tool call parser, or choose another model",
            "tool_call",
        )

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _reply_with_retries(
        self,
        settings: ModelSettings,
        messages: list[RequestMessage],
        tools: Sequence[RequestMessage],
        call: _Call,
    ) -> Reply:
        waits: list[float] = []
        redirection: ProviderError | None = None
        while True:
            request = build_request(settings, messages, tools, uses_responses=self._uses_responses)
            outcome = self._counted_attempt(request, call)
            if isinstance(outcome, Reply):
                return outcome
            if outcome.wants_responses and not request.uses_responses:
                self._uses_responses, redirection = True, outcome
                continue
            if (
                redirection and outcome.kind == "address"
            ):  # a proxy that passes on the advice, but not the API
                self._uses_responses = False
                raise redirection
            if not outcome.is_retryable or len(waits) >= self._retries:
                raise outcome
            left = call.deadline - time.monotonic()
            waits.append(outcome.retry_after or self._backoff(outcome, waits, left))
            if waits[-1] >= left:
                if outcome.retry_after:
                    problem = f"{outcome} (it asks for {outcome.retry_after:.0f} s)"
                    raise ProviderError(problem, outcome.kind, outcome.detail)
                raise outcome
            call.watch(ReplyDelta("restart", str(outcome), outcome))
            _sleep(waits[-1], call.cancel)

    def _backoff(self, error: ProviderError, waits: list[float], left: float) -> float:
        # With jitter, so that many workers do not all retry at once.
        wait = min(_MAX_WAIT, _FIRST_WAIT * 2.0 ** min(len(waits), 8)) * random.uniform(0.5, 1)
        if error.status == 429 and len(waits) == self._retries - 1:  # the last try comes after the limit
            return wait + max(0, min(_RATE_LIMIT_SECONDS - sum(waits), 0.8 * left - wait))
        return wait

    def _counted_attempt(self, request: Request, call: _Call) -> Reply | ProviderError:
        _raise_if_cancelled(call.cancel)
        builder = ReplyBuilder(request.schemas)
        is_lost = True  # also if it is stopped before the first word, since the prompt has been sent
        try:
            outcome = self._attempt(request, builder, call)
            is_lost = _has_bad_call(outcome) if isinstance(outcome, Reply) else builder.size > 0
            return outcome
        finally:
            if is_lost:
                prompt, completion, _ = builder.usage or (request.estimate_prompt(), 0, None)
                call.on_lost(prompt + (completion or builder.estimate_completion()))

    def _attempt(self, request: Request, builder: ReplyBuilder, call: _Call) -> Reply | ProviderError:
        watch, cancel, deadline, limit = (
            call.watch,
            call.cancel,
            call.deadline,
            time.monotonic() + call.within,
        )
        deltas: queue.SimpleQueue[ReplyDelta | None] = queue.SimpleQueue()
        held: dict[Any, str] = {}  # by kind: trailing text that may be the start of the API key
        future = self._connection.start(request, builder, deltas.put)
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
                if delta.kind == "restart":
                    held.clear()
                    watch(delta)
                    continue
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


def _has_bad_call(reply: Reply) -> bool:
    return reply.finish_reason == BAD_CALL and not reply.tool_calls


def _raise_if_cancelled(cancel: threading.Event) -> None:
    if cancel.is_set():
        raise CancelledError("the request was cancelled")


def _sleep(seconds: float, cancel: threading.Event) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        cancel.wait(min(left, _POLL_SECONDS))
        _raise_if_cancelled(cancel)
