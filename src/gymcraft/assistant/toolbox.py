"""Dispatches every tool call, from any front end, after the permission checks."""

import logging
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any, NamedTuple

from gymcraft.assistant.job import Asker, Job, RefusedError
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.tools import TOOLS
from gymcraft.assistant.tools.tool import Tool
from gymcraft.assistant.translations import (
    Phrase,
    Translations,
    describe_error,
    for_page,
    page_phrase,
    with_page,
)
from gymcraft.util.errors import GymCraftError, unknown
from gymcraft.util.text import truncate

_CUT = "\n[cut here; ask for less at a time]"


class ToolResult(NamedTuple):
    text: str
    ok: bool
    picture: str = ""  # a file name, for `pictures.read_picture`

    @property
    def for_page(self) -> Translations | None:
        """None if the text is only for the model."""
        page = for_page(self.text)
        return None if set(page.values()) == {self.text} else page


def tools_for(settings: Settings, asker: Asker, *, has_vision: bool = True) -> list[Tool]:
    chosen = settings.chat.tools
    enabled = [tool for tool in TOOLS.values() if "*" in chosen or tool.name in chosen]
    enabled = [tool for tool in enabled if has_vision or not tool.needs_vision]
    return [tool for tool in enabled if tool.for_guests or not asker.is_guest]


def call_tool(job: Job, name: str, arguments: Mapping[str, Any]) -> ToolResult:
    may_change, job.progress.picture = False, ""
    try:
        may_change = name in TOOLS and TOOLS[name].may_change(arguments)
        tool = _find(job, name)
        if may_change:
            job.confirm()
        with job.game.saver.forbidden() if job.asker.is_guest else nullcontext():
            text, ok = tool.run(job, arguments), True
    except GymCraftError as error:
        text, ok = describe_error(error, job.language), False
    except OSError as error:
        text, ok = f"{name} could not use a file: {error.strerror or error}", False
    except Exception as error:  # a bug in a tool must still give the call a result
        logging.getLogger(__name__).exception("%s failed", name)
        text, ok = f"{name} failed unexpectedly ({type(error).__name__})", False
    if may_change and ok:
        job.progress.failures.discard(name)
    elif may_change:
        job.progress.failures.add(name)
    if len(text) > job.max_result_length and isinstance(text, Phrase):
        page = {language: truncate(each, job.max_result_length) for language, each in text.page.items()}
        text = with_page(truncate(text, job.max_result_length, _CUT), page)
    return ToolResult(truncate(text, job.max_result_length, _CUT), ok, job.progress.picture)


def _find(job: Job, name: str) -> Tool:
    if name not in TOOLS:
        raise unknown("tool", name, TOOLS)
    if TOOLS[name] not in tools_for(job.settings, job.asker):
        if job.asker.is_guest:
            raise RefusedError(f"{name} is for operators only")
        raise RefusedError(with_page(f"{name} is off in the settings", page_phrase("tool_off", tool=name)))
    return TOOLS[name]
