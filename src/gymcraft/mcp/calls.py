"""Runs tool calls on threads, carries their questions to the client, and stops those that it cancels.

Up to the protocol of 2025, the server sends a question as a request of its own. Since 2026 the question is
the call's result, and the client repeats the call with the answer. Either way the tool waits, and runs once.
"""

import asyncio
import secrets
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor, Future
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from gymcraft.util.errors import BadInputError
from gymcraft.util.types import Json

MAX_WAITING = 100  # calls whose question the client has not come back to

_POLL_SECONDS = 0.05

T = TypeVar("T")


class _Question(NamedTuple):
    form: types.ElicitRequestFormParams
    answer: Future[Json]


class Call:
    """One call, as the tool's thread sees it."""

    def __init__(self, name: str, arguments: Json, can_ask: bool) -> None:
        self.name, self.arguments = name, arguments
        self.can_ask = can_ask  # the client can show its user a form
        self.stop = threading.Event()  # set if the client cancels the call or leaves
        self.questions: asyncio.Queue[_Question] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()

    def ask(self, message: str, schema: Json, seconds: float) -> Json | None:
        """What the user filled in, which is nothing if they declined. None if no answer came in time."""
        question = _Question(
            types.ElicitRequestFormParams(message=message, requested_schema=schema), Future()
        )
        self._loop.call_soon_threadsafe(self.questions.put_nowait, question)
        deadline = time.monotonic() + seconds
        while not self.stop.is_set() and time.monotonic() < deadline:
            with suppress(TimeoutError):
                return question.answer.result(_POLL_SECONDS)
        return None


CallHandler = Callable[[Call], types.CallToolResult]


class _Running(NamedTuple):
    call: Call
    result: asyncio.Future[types.CallToolResult]


class CallRunner:
    """Calls take turns, in the order they came. One that waits for the user lets the others go ahead."""

    def __init__(self, handler: CallHandler, threads: Executor) -> None:
        self._handler, self._threads = handler, threads
        self._turn = asyncio.Lock()
        self._waiting: dict[str, tuple[_Running, _Question]] = {}

    async def run(
        self, context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        running, question = self._resume(request) if request.request_state else (None, None)
        call = running.call if running else Call(request.name, request.arguments or {}, _can_ask(context))
        answer = _filled_in((request.input_responses or {}).get("question"))
        try:
            while True:
                async with self._turn:
                    running = running or _Running(
                        call, asyncio.wrap_future(self._threads.submit(self._handler, call))
                    )
                    if question:
                        question.answer.set_result(answer)
                    question = await _before(running.result, call.questions.get())
                if not question:
                    return running.result.result()
                if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                    return self._suspend(running, question)
                answer = await _before(running.result, _elicit(context, call, question)) or {}
        except BaseException:  # which is how a cancellation arrives
            call.stop.set()
            if running:
                running.result.cancel()
            raise

    def close(self) -> None:
        for running, _ in self._waiting.values():
            running.call.stop.set()

    def _suspend(self, running: _Running, question: _Question) -> types.InputRequiredResult:
        if len(self._waiting) >= MAX_WAITING:
            oldest, _ = self._waiting.pop(next(iter(self._waiting)))
            oldest.call.stop.set()
        self._waiting[state := secrets.token_urlsafe()] = running, question
        asking = types.ElicitRequest(params=question.form)
        return types.InputRequiredResult(input_requests={"question": asking}, request_state=state)

    def _resume(self, request: types.CallToolRequestParams) -> tuple[_Running, _Question]:
        """An answer counts once, and only for the call that asked."""
        running, _ = self._waiting.get(state := request.request_state or "", (None, None))
        if not running or (running.call.name, running.call.arguments) != (
            request.name,
            request.arguments or {},
        ):
            raise BadInputError("this answers no question that is open; make the call again")
        return self._waiting.pop(state)


async def _before(result: asyncio.Future[Any], step: Coroutine[Any, Any, T]) -> T | None:
    """The outcome of the step, or None if the tool ends first."""
    task = asyncio.ensure_future(step)
    try:
        await asyncio.wait([result, task], return_when=asyncio.FIRST_COMPLETED)
        return None if result.done() else task.result()
    finally:
        task.cancel()


async def _elicit(context: ServerRequestContext[Any], call: Call, question: _Question) -> Json:
    message, schema = question.form.message, question.form.requested_schema
    try:
        return _filled_in(await context.session.elicit_form(message, schema, context.request_id))
    except (MCPError, ValidationError):
        call.can_ask = False
        return {}


def _filled_in(response: object) -> Json:
    if isinstance(response, types.ElicitResult) and response.action == "accept":
        return dict(response.content or {})
    return {}


def _can_ask(context: ServerRequestContext[Any]) -> bool:
    """A client that names no mode has forms."""
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)
