"""Runs the `openai` client on its own thread, since only an async request can be cancelled mid-read."""

import asyncio
import json
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import openai

from gymcraft.providers.addresses import proxy_options
from gymcraft.providers.context_limits import check_not_cut, check_room, context_limit
from gymcraft.providers.errors import ProviderError, error_from_response
from gymcraft.providers.key_variables import is_key_for
from gymcraft.providers.presets import PRESETS
from gymcraft.providers.replies import MAX_CHARACTERS, Reply, ReplyBuilder, ReplyDelta
from gymcraft.providers.requests import Request
from gymcraft.providers.responses_api import RESPONSES_FIELD, ResponsesReader
from gymcraft.providers.settings import ModelSettings

_CONNECT_SECONDS = 10.0
_ABORTED = ("insufficient_system_resource", "aborted", "abort", "error", "network_error")  # finish reasons


class Connection:
    def __init__(self, settings: ModelSettings, read_timeout: float) -> None:
        self._settings, self._address = settings, settings.address
        self._read_timeout = read_timeout
        key = settings.api_key or "none"  # the library insists on one; local servers do not
        try:
            self._client = openai.AsyncOpenAI(
                base_url=settings.base_url,
                api_key=key,
                default_headers=_header_overrides(settings.base_url, key),
                timeout=openai.Timeout(read_timeout, connect=min(read_timeout, _CONNECT_SECONDS)),
                max_retries=0,
                http_client=openai.DefaultAsyncHttpxClient(**proxy_options(settings.base_url)),
            )
        except (ImportError, ValueError) as error:
            advice = "set HTTPS_PROXY and ALL_PROXY to an http:// proxy, or unset them"
            raise ProviderError(
                f"cannot use the proxy ({type(error).__name__}); {advice}", "address"
            ) from None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="gymcraft-model", daemon=True)
        self._thread.start()

    def start(
        self, request: Request, builder: ReplyBuilder, on_delta: Callable[[ReplyDelta], None]
    ) -> "Future[Reply | ProviderError]":
        """Starts one attempt."""
        return asyncio.run_coroutine_threadsafe(self._attempt(request, builder, on_delta), self._loop)

    def close(self) -> None:
        if not self._loop.is_closed():
            asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _shut_down(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self._client.close()
        await self._loop.shutdown_asyncgens()

    async def _attempt(
        self, request: Request, builder: ReplyBuilder, on_delta: Callable[[ReplyDelta], None]
    ) -> Reply | ProviderError:
        address = self._address
        try:
            if self._settings.provider != "ollama":
                return await self._read(request, builder, on_delta)
            # Ollama cuts what does not fit, where other services refuse it.
            limit = await context_limit(self._settings, load_seconds=self._read_timeout)
            check_room(self._settings, limit, prompt := request.estimate_prompt())
            reply = await self._read(request, builder, on_delta)
            check_not_cut(self._settings, limit, prompt, reply.usage)
            return reply
        except ProviderError as error:
            return error
        except openai.APIStatusError as error:
            refusal = self._refusal(error.status_code, error.body)
            refusal.retry_after = _retry_after(error.response.headers) or refusal.retry_after
            return refusal
        except openai.APITimeoutError:
            problem = f"{address} did not answer in time; check LLM_BASE_URL and the service's load"
            return ProviderError(problem, "timeout")
        except openai.APIConnectionError:
            problem = (
                f"cannot reach {address}; check the network, LLM_BASE_URL and that the service is running"
            )
            return self._interrupted_error() if builder.size else ProviderError(problem, "network")
        except openai.APIError as error:
            return self._refusal(200, error.body or error.message)
        except json.JSONDecodeError as error:  # half of an event, or an error in plain words
            is_words = error.doc.strip()[:1].isalpha()
            return self._refusal(200, error.doc) if is_words else self._interrupted_error()
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            return self._not_a_completion_error()
        except Exception:  # the HTTP library's own, which not every version of `openai` wraps
            return self._interrupted_error()

    async def _read(
        self, request: Request, builder: ReplyBuilder, on_delta: Callable[[ReplyDelta], None]
    ) -> Reply:
        started = time.monotonic()
        reader = ResponsesReader(self._settings.model) if request.uses_responses else None

        def add(event: Any) -> None:
            if event is not None:
                self._add_chunk(reader.chunk_of(event) if reader else event, builder, on_delta)

        # Plain JSON both ways: the library's typed call walks through the whole history at each request.
        stream: Any = await self._client.post(
            "/responses" if reader else "/chat/completions",
            body=request.body,
            cast_to=object,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        async with stream:
            if "event-stream" in stream.response.headers.get("content-type", ""):
                async for event in stream:
                    add(event)
            else:  # some servers ignore `stream`
                add(self._parse_completion(await stream.response.aread()))
                if not builder.finish_reason:
                    raise self._not_a_completion_error()
        if not builder.finish_reason or builder.finish_reason in _ABORTED:
            raise self._interrupted_error(builder.finish_reason)
        for delta in builder.flush():
            on_delta(delta)
        if reader:
            builder.keep(RESPONSES_FIELD, reader.kept)
        return builder.reply(time.monotonic() - started)

    def _parse_completion(self, data: bytes) -> Any:
        try:
            return json.loads(data)
        except ValueError:
            raise self._not_a_completion_error() if data.strip() else self._interrupted_error() from None

    def _add_chunk(self, chunk: Any, builder: ReplyBuilder, on_delta: Callable[[ReplyDelta], None]) -> None:
        if isinstance(chunk, list) or chunk.get("error"):
            raise self._refusal(200, chunk)
        choices = chunk.get("choices")
        if choices and choices[0].get("error"):
            raise self._refusal(200, choices[0])
        if not choices and isinstance(chunk.get("message"), str) and chunk["message"]:  # with no wrapper
            raise self._refusal(200, chunk)
        for delta in builder.add(chunk):
            on_delta(delta)
        if builder.size > MAX_CHARACTERS:
            raise ProviderError(
                f"{self._address} sent over {MAX_CHARACTERS} characters; set --param max_tokens=N"
            )

    def _refusal(self, status: int, body: object) -> ProviderError:
        error = error_from_response(self._address, status, self._settings.without_key(body))
        if self._settings.key_advice and (error.kind == "key" or status == 403):
            problem = f"{self._address} got no API key and refused the request (HTTP {status})"
            return ProviderError(f"{problem}: {self._settings.key_advice}", "key")
        return error

    def _interrupted_error(self, finish_reason: str = "") -> ProviderError:
        if finish_reason:
            return ProviderError(f"{self._address} broke off its reply ({finish_reason}); try again", "busy")
        return ProviderError(
            f"{self._address} broke off its reply; check the network, and try again", "network"
        )

    def _not_a_completion_error(self) -> ProviderError:
        problem = f"{self._address} did not answer with a chat completion; check LLM_BASE_URL"
        return ProviderError(problem, "address")


def _header_overrides(url: str, key: str) -> dict[str, Any]:
    """The library adds headers from `OPENAI_*` variables. They may hold keys, and are for one host only."""
    if is_key_for(url, "OPENAI_API_KEY", PRESETS["openai"].base_url, lambda name: os.environ.get(name, "")):
        return {}
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    custom = [line.partition(":")[0].strip() for line in lines if ":" in line]
    names = ["OpenAI-Organization", "OpenAI-Project", *custom]
    omitted = {name: openai.Omit() for name in names if name.lower() != "authorization"}
    return {**omitted, "Authorization": f"Bearer {key}"} if custom else omitted


def _retry_after(headers: Any) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(ValueError):
            return max(0.0, float(headers.get(name, "")) * unit)
    with suppress(ValueError, TypeError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after")).timestamp() - time.time())
    return 0.0
