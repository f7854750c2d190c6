"""Writing to terminals of any width and code page, and to pipes."""

import io
import json
import logging
import signal
import sys
from typing import NoReturn

from gymcraft.util.text import escape_controls


def replace_encoding_errors() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def print_text(text: str) -> None:
    print(escape_controls(text), flush=True)


def print_note(text: str) -> None:
    print(escape_controls(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def print_error(message: str) -> None:
    print("error:", " ".join(escape_controls(message).split()), file=sys.stderr)


def log_to_the_terminal() -> None:
    """For a long-running command, whose warnings would otherwise go unseen."""

    class EscapingFormatter(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return escape_controls(super().format(record))

    handler = logging.StreamHandler()
    handler.setFormatter(EscapingFormatter("%(asctime)s %(message)s", "%H:%M:%S"))
    logging.getLogger("gymcraft").handlers = [handler]


class Terminated(KeyboardInterrupt):
    """A stop signal other than Ctrl-C. It ends the program even where Ctrl-C would end only a request."""


def raise_interrupt(number: int, _frame: object = None) -> NoReturn:
    """Treats SIGTERM and a closed terminal like Ctrl-C, so that the program shuts down cleanly."""
    raise KeyboardInterrupt if number == signal.SIGINT else Terminated
