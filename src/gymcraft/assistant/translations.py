"""The assistant's own messages, in English and Simplified Chinese. They are in locale/, by subject.

The terminal, the game's chat and the model each read one language. The page may be open in several browsers,
so it gets every language, and its own wording where locale/page.toml has one.
"""

import functools
import re
import tomllib
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import Any

from gymcraft.assistant.conversations.entries import Ended
from gymcraft.assistant.conversations.tokens import Tokens
from gymcraft.assistant.settings import Settings
from gymcraft.providers import ProviderError
from gymcraft.providers.settings import ModelSettingsError
from gymcraft.remote.errors import (
    CommandsNotAllowedError,
    JoinRefusedError,
    LostReplyError,
    NoFolderError,
    NotAnOperatorError,
    NotOpenToLanError,
    UnreachableError,
    WrongPasswordError,
)
from gymcraft.util.errors import GymCraftError
from gymcraft.util.text import percent

LANGUAGES = ("en", "zh")

_ERRORS = {
    WrongPasswordError: "wrong_password",
    NotOpenToLanError: "not_open_to_lan",
    CommandsNotAllowedError: "commands_not_allowed",
    NotAnOperatorError: "not_an_operator",
    JoinRefusedError: "join_refused",
    UnreachableError: "unreachable",
    LostReplyError: "lost_reply",
}
# The part of an error after a semicolon, if it names a flag, a variable or a command of ours.
_TERMINAL_ADVICE = re.compile(r"; [^;\n]*(?: --[a-z]|\b[A-Z]+_[A-Z_]+\b|`gymcraft )[^;\n]*")

Translations = dict[str, str]  # by language


class Phrase(str):
    """A text for the terminal or the model, which also carries what the page says in its place.

    That is kept in another phrase's values, in `join`, and as an error's message. Other operations drop it.
    """

    page: Translations

    def join(self, parts: Iterable[str], /) -> "Phrase":
        parts = list(parts)
        page = {each: self.page[each].join(_on_page(part, each) for part in parts) for each in LANGUAGES}
        return with_page(super().join(parts), page)


def phrase(name: str, language: str, /, **values: Any) -> Phrase:
    return with_page(_phrases()[name][language].format(**values), page_phrase(name, **values))


def page_phrase(name: str, /, **values: Any) -> Translations:
    texts = _phrases().get(f"page_{name}") or _phrases()[name]
    return {
        language: text.format(**{key: _on_page(value, language) for key, value in values.items()})
        for language, text in texts.items()
    }


def with_page(text: str, page: Translations) -> Phrase:
    result = Phrase(text)
    result.page = page
    return result


def for_page(message: str | Exception) -> Translations:
    """A message or an error as the page shows it."""
    if isinstance(message, str):
        return {language: _on_page(message, language) for language in LANGUAGES}
    page = describe_error(message, "en").page
    if page["en"] == page["zh"]:
        page = page_phrase("untranslated", problem=page["en"])
    return {language: text[:1].upper() + text[1:] for language, text in page.items()}


def join_lines(lines: Iterable[str]) -> Phrase:
    return with_page("\n", for_page("\n")).join(lines)


def join_words(words: Iterable[str]) -> Phrase:
    return with_page(" ", for_page(" ")).join(words)


def join_phrases(parts: Iterable[str], language: str, left_out: int = 0) -> Phrase:
    more = [phrase("more", language, count=left_out)] if left_out > 0 else []
    return phrase("semicolon", language).join([*parts, *more])


def language_of(text: str, settings: Settings, before: str = "en") -> str:
    """The configured language, or else the text's. A single word or number keeps the previous one."""
    if settings.language != "auto":
        return settings.language
    if re.search("[\u4e00-\u9fff]", text):
        return "zh"
    return "en" if re.search("[a-z] +[a-z]", text, re.IGNORECASE) else before


def describe_error(error: Exception, language: str) -> Phrase:
    """Translates the common errors. The rest keep their English message."""
    if error.args and isinstance(error.args[0], Phrase):
        return error.args[0]
    if isinstance(error, ProviderError):
        cause = str(error).rsplit("; ", 1)[0]  # its advice names flags, but the assistant has settings
        return phrase(
            f"provider_{error.kind}", language, problem=str(error), cause=cause, detail=_detail(error)
        )
    if isinstance(error, ModelSettingsError):
        return with_page(str(error), page_phrase(f"model_{error.reason}"))
    if isinstance(error, NoFolderError):
        return with_page(str(error), page_phrase("no_folder"))
    problem = with_page(str(error), for_page(_TERMINAL_ADVICE.sub("", str(error))))
    name = next((name for kind, name in _ERRORS.items() if isinstance(error, kind)), None)
    return phrase(name, language, problem=problem) if name else problem


def cannot_save(path: Path, error: OSError) -> GymCraftError:
    return GymCraftError(phrase("cannot_save", "en", path=path, reason=error.strerror))


def retry_for_page(error: ProviderError) -> Translations:
    """Why a request is being tried again, with no advice, since there is nothing to do yet."""
    return page_phrase(f"retry_{error.kind}", detail=_detail(error))


def describe_tokens(tokens: Tokens, settings: Settings, language: str) -> str:
    hits = phrase("unknown", language) if tokens.hit_rate is None else percent(tokens.hit_rate)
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


def _detail(error: ProviderError) -> str:
    return with_page(error.detail, page_phrase("detail", detail=error.detail)) if error.detail else ""


def _on_page(value: Any, language: str) -> Any:
    if isinstance(value, Exception):
        value = describe_error(value, language)
    return value.page[language] if isinstance(value, Phrase) else value


@functools.cache
def _phrases() -> dict[str, dict[str, str]]:
    phrases: dict[str, dict[str, str]] = {}
    for file in resources.files(__package__).joinpath("locale").iterdir():
        if file.name.endswith(".toml"):
            phrases |= tomllib.loads(file.read_text(encoding="utf-8"))
    return phrases
