"""The check of `gymcraft doctor` that the model's context can hold what every request opens with."""

import asyncio
from pathlib import Path

from gymcraft.assistant.doctor import Diagnosis
from gymcraft.assistant.job import Asker, Job
from gymcraft.assistant.loop import tool_definitions
from gymcraft.assistant.prompt import opening_messages
from gymcraft.assistant.settings import Settings
from gymcraft.providers.context_limits import OLLAMA_DEFAULT, advice_for, context_limit
from gymcraft.providers.settings import ModelSettings
from gymcraft.providers.tokens import estimate_tokens
from gymcraft.remote.game import RemoteGame

_PROMPT_TOKENS = 900  # the usual system prompt, which takes a server to write
_ROOM = 1500  # tokens for a request, a few results and a reply


def opening_tokens(game: RemoteGame | None, settings: Settings) -> int:
    """An estimate for the system prompt, the examples and the tools."""
    asker, chat = Asker("page"), settings.chat
    tools = estimate_tokens(tool_definitions(settings, asker))
    if game:
        job = Job(game, settings, Path(), asker, approve=lambda _: None, audit=lambda *_: None)
        return tools + estimate_tokens(opening_messages(job))
    own_texts = [chat.prompt, chat.extra_prompt, *(each.model_dump_json() for each in chat.examples)]
    return tools + estimate_tokens(own_texts) + (0 if chat.prompt else _PROMPT_TOKENS)


def check_context(model: ModelSettings, settings: Settings, opening: int) -> Diagnosis:
    text, needed = f"The prompt, examples and tools take about {opening:,} tokens", opening + _ROOM
    limit, allowed = asyncio.run(context_limit(model)), settings.model.context_tokens
    if limit and limit < needed:
        problem, cure = f"the model's context holds {limit:,}", advice_for(model.provider, needed)
    elif allowed < needed:
        problem, cure = f"model.context_tokens is {allowed:,}", "raise it in the settings"
    elif not limit and model.provider == "ollama" and needed > OLLAMA_DEFAULT:
        problem = f"Ollama, which has not said what it allows, often holds only {OLLAMA_DEFAULT:,}"
        cure = advice_for(model.provider, needed)
    else:
        return Diagnosis("ok", "context", f"{text} of the model's {limit:,}." if limit else f"{text}.")
    return Diagnosis(
        "warn", "context", f"{text}, and {problem}.", f"Name fewer tools in chat.tools, or {cure}."
    )
