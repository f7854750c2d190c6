"""The assistant's own messages, in English and Simplified Chinese. They are in locale/, by subject."""

import functools
import re
import tomllib
from collections.abc import Iterable
from importlib import resources
from typing import Any

from gymcraft.assistant.conversations.conversation import Tokens
from gymcraft.assistant.conversations.entries import Ended
from gymcraft.assistant.settings import Settings
from gymcraft.providers import ProviderError
from gymcraft.remote.errors import (
    CommandsNotAllowedError,
    JoinRefusedError,
    LostReplyError,
    NotOpenToLanError,
    UnreachableError,
    WrongPasswordError,
)

LANGUAGES = ("en", "zh")

_ERRORS = {
    WrongPasswordError: "wrong_password",
    NotOpenToLanError: "not_open_to_lan",
    CommandsNotAllowedError: "commands_not_allowed",
    JoinRefusedError: "join_refused",
    UnreachableError: "unreachable",
    LostReplyError: "lost_reply",
}


def phrase(name: str, language: str, /, **values: Any) -> str:
    return _phrases()[name][language].format(**values)


def join_phrases(parts: Iterable[str], language: str, left_out: int = 0) -> str:
    more = [phrase("more", language, count=left_out)] if left_out > 0 else []
    return phrase("semicolon", language).join([*parts, *more])


def language_of(text: str, settings: Settings, before: str = "en") -> str:
    """The configured language, or else the text's. A single word or number keeps the previous one."""
    if settings.language != "auto":
        return settings.language
    if re.search("[\u4e00-\u9fff]", text):
        return "zh"
    return "en" if re.search("[a-z] +[a-z]", text, re.IGNORECASE) else before


def describe_error(error: Exception, language: str) -> str:
    """Translates the common errors. The rest keep their English message."""
    if isinstance(error, ProviderError):
        cause = str(error).rsplit("; ", 1)[0]  # its advice names flags, but the assistant has settings
        return phrase(f"provider_{error.kind}", language, problem=error, cause=cause)
    name = next((name for kind, name in _ERRORS.items() if isinstance(error, kind)), None)
    return phrase(name, language, problem=error) if name else str(error)


def describe_tokens(tokens: Tokens, settings: Settings, language: str) -> str:
    hits = phrase("unknown", language) if tokens.hit_rate is None else f"{tokens.hit_rate:.0%}"
    fill = phrase("unknown", language)
    if tokens.context is not None:
        fill = phrase("context_fill", language, share=tokens.context / settings.model.context_tokens)
    if tokens.total is None:
        total = phrase("tokens_unknown", language)
    else:
        total = phrase(
            "tokens_estimated" if tokens.is_estimate else "tokens_counted", language, count=tokens.total
        )
    return phrase("tokens", language, total=total, fill=fill, hits=hits)


def describe_ending(ending: Ended, settings: Settings, language: str) -> str:
    """A message on how the request ended, or "" if the reply needs no addition."""
    if ending.how == "done" or (ending.how == "failed" and not ending.problem):
        return ending.problem
    return phrase(ending.how, language, count=settings.chat.max_rounds, problem=ending.problem)


@functools.cache
def _phrases() -> dict[str, dict[str, str]]:
    phrases: dict[str, dict[str, str]] = {}
    for file in resources.files(__package__).joinpath("locale").iterdir():
        if file.name.endswith(".toml"):
            phrases |= tomllib.loads(file.read_text(encoding="utf-8"))
    return phrases
