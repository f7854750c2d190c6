"""Asks a local server how long a context it really has, and keeps Ollama from cutting one silently."""

import re
from contextlib import suppress
from typing import Any

import httpx

from gymcraft.providers.addresses import proxy_options
from gymcraft.providers.errors import ContextOverflowError
from gymcraft.providers.settings import ModelSettings
from gymcraft.providers.tokens import Usage

OLLAMA_DEFAULT = 4096  # with less than 24 GiB of video memory
HOW_TO_RAISE = {
    "ollama": "start Ollama with OLLAMA_CONTEXT_LENGTH={tokens}, or set that length in its app",
    "llama.cpp": "start llama-server with -c {tokens}",
    "vllm": "start vLLM with --max-model-len {tokens}",
}

_ODD_ANSWER = (AttributeError, LookupError, TypeError, ValueError)
_SECONDS = 5.0
_REPLY_ROOM = 512  # tokens
_SMALLEST_CUT = 1000  # tokens; Ollama leaves at least half of its context


async def context_limit(settings: ModelSettings, *, load_seconds: float = 0) -> int | None:
    """In tokens, or None if the server does not tell.

    Ollama settles on a length when it loads a model. With `load_seconds`, it is asked to load it.
    """
    if settings.provider not in HOW_TO_RAISE:
        return None
    root = settings.base_url.removesuffix("/v1")
    headers = {"Authorization": f"Bearer {settings.api_key}"} if settings.api_key else {}
    limit = None
    with suppress(httpx.HTTPError, httpx.InvalidURL, ImportError, *_ODD_ANSWER):
        options = {"verify": root.startswith("https"), **proxy_options(root)}  # certificates are slow to load
        async with httpx.AsyncClient(base_url=root, headers=headers, timeout=_SECONDS, **options) as client:
            if settings.provider == "ollama":
                limit = await _ollama_limit(client, settings.model, load_seconds)
            elif settings.provider == "llama.cpp":
                limit = (await client.get("/props")).json()["default_generation_settings"]["n_ctx"]
            else:
                models = (await client.get("/v1/models")).json()["data"]
                limit = {each["id"]: each["max_model_len"] for each in models}[settings.model]
    return limit if isinstance(limit, int) and limit > 0 else None


def check_room(settings: ModelSettings, limit: int | None, prompt: int) -> None:
    """Raises if Ollama would cut a prompt of about that many tokens."""
    if limit and prompt + min(_REPLY_ROOM, limit // 8) > limit:
        raise _overflow(settings, f"has a context of {limit:,} tokens, and would cut", prompt)


def check_not_cut(settings: ModelSettings, limit: int | None, prompt: int, usage: Usage | None) -> None:
    """Raises if Ollama's own count shows that it dropped a part all the same."""
    if not usage:
        return
    if limit and usage.prompt + usage.completion >= limit:
        raise _overflow(settings, f"ran out of its context of {limit:,} tokens in", prompt)
    is_full = any(0 <= size - usage.prompt <= 8 for size in (OLLAMA_DEFAULT // 2, OLLAMA_DEFAULT))
    if not limit and (_SMALLEST_CUT <= usage.prompt < prompt / 2 or (is_full and usage.prompt < prompt)):
        raise _overflow(settings, f"read only {usage.prompt:,} tokens of", prompt)


def advice_for(provider: str, needed: int) -> str:
    """How to get a context with ample room for that many tokens."""
    return HOW_TO_RAISE[provider].format(tokens=max(16384, 1 << (2 * needed).bit_length()))


def _overflow(settings: ModelSettings, what: str, prompt: int) -> ContextOverflowError:
    problem = f"{settings.model} at {settings.address} {what} this request of about {prompt:,} tokens"
    advice = advice_for("ollama", prompt)  # about Ollama's own settings, so it holds for every reader
    return ContextOverflowError(f"{problem}; {advice}", "overflow", f"Ollama: {advice}")


async def _ollama_limit(client: httpx.AsyncClient, model: str, load_seconds: float) -> Any:
    running = await _running_model(client, model)
    if running is None and load_seconds and not model.endswith("cloud"):
        # A request with no prompt only loads the model, as the real one would have to.
        await client.post("/api/generate", json={"model": model, "stream": False}, timeout=load_seconds)
        running = await _running_model(client, model)
    if running and running.get("context_length"):
        return running["context_length"]
    shown = (await client.post("/api/show", json={"model": model})).json()
    own_length = re.search(r"^num_ctx\s+(\d+)", shown.get("parameters", ""), re.MULTILINE)
    return int(own_length[1]) if own_length else None


async def _running_model(client: httpx.AsyncClient, model: str) -> Any:
    names = (model.lower(), f"{model.lower()}:latest")
    running = (await client.get("/api/ps")).json()["models"] or ()
    return next((each for each in running if (each.get("name") or each["model"]).lower() in names), None)
