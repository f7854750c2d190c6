"""Styled, wrapped lines that fit the terminal's width and code page. Text is never read as markup."""

import sys

from rich.console import Console
from rich.text import Text

from gymcraft.util.text import escape_controls

StyledText = str | tuple[str, str]  # text, or text and its style

_PLAIN = {"done": "ok", "failed": "!!", "star": "*", "arrow": ">", "dot": "-"}
_FANCY = {"done": "✓", "failed": "✗", "star": "★", "arrow": "→", "dot": "·"}


class Screen:
    def __init__(self) -> None:
        self._console = Console(soft_wrap=True)
        unicode = self._console.encoding.startswith("utf") and not self._console.legacy_windows
        self.width = self._console.width
        self.marks = _FANCY if unicode else _PLAIN

    def line(self, *spans: StyledText, lead: tuple[StyledText, ...] = ()) -> None:
        """`lead` is a prefix for the first line. Further lines are indented to match."""
        margin, text = _text(lead), _text(spans)
        room = max(self.width - margin.cell_len, 10)
        for part in text.wrap(self._console, room, overflow="fold") if sys.stdout.isatty() else text.split():
            part.rstrip()
            self._console.print(margin + part)
            margin = Text(" " * margin.cell_len)


def _text(spans: tuple[StyledText, ...]) -> Text:
    pairs = ((span, "") if isinstance(span, str) else span for span in spans)
    return Text.assemble(*((escape_controls(text), style) for text, style in pairs))
