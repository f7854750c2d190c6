"""Approval prompts and Ctrl-C handling in the terminal."""

import math
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.cells import cell_len

from gymcraft.assistant.approval_text import marked_detail, warnings_of
from gymcraft.assistant.assistant import ApprovalAnswer, Decide
from gymcraft.assistant.chat_keywords import keyword_of
from gymcraft.assistant.job import ApprovalQuestion
from gymcraft.assistant.translations import phrase
from gymcraft.cli.terminal.output import Terminated, is_interactive
from gymcraft.util.text import escape_controls


def make_approver(yes: bool) -> Decide:
    if not yes and is_interactive():
        return _ask
    return lambda *_: "yes" if yes else "nobody"


@contextmanager
def stopped_by_ctrl_c(stop: threading.Event) -> Iterator[None]:
    """The first Ctrl-C lets the running command end, so that it keeps its result and can be undone."""

    def on_interrupt(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    with _on_ctrl_c(on_interrupt):
        yield


@contextmanager
def _on_ctrl_c(handler: Any) -> Iterator[None]:
    before = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _fits_screen(text: str) -> bool:
    """Leaves room for the prompt."""
    columns, rows = shutil.get_terminal_size()
    return sum(math.ceil(cell_len(line) / columns) for line in text.split("\n")) <= rows - 2


def _ask(question: ApprovalQuestion, stop: threading.Event) -> ApprovalAnswer:
    language, always = question.language, ", ".join(question.unknown)
    warnings = warnings_of(question)  # they come last, since a long text scrolls its start away
    print(escape_controls(f"\n{marked_detail(question)}\n\n{warnings}"), file=sys.stderr)
    if not _fits_screen(warnings):
        print(phrase("scroll_to_warnings", language), file=sys.stderr)
    prompt = phrase("go_ahead_or_allow" if always else "go_ahead", language, names=always)
    try:
        with _on_ctrl_c(signal.default_int_handler):
            answer = input(escape_controls(prompt)).strip().lower()
    except Terminated:
        raise
    except (KeyboardInterrupt, EOFError):
        stop.set()
        return "no"
    word = {"y": "yes", "a": "always"}.get(answer) or keyword_of(answer)
    return "yes" if word == "yes" else "always" if word == "always" and always else "no"
