"""The flags of the commands that serve a page."""

import os
import sys
import threading
import webbrowser
from typing import Annotated

from typer import Option

from gymcraft.cli.terminal.output import is_interactive

Port = Annotated[
    int | None,
    Option(min=0, max=65535, metavar="P", help="The page's. 0 takes a free one.  [default: 25580, if free]"),
]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the page's address.")]


def open_browser(url: str) -> None:
    """Only in an interactive desktop session: elsewhere a text browser would take over the terminal."""
    has_screen = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if has_screen and is_interactive():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()  # some browsers block
