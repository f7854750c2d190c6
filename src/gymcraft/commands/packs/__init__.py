"""Data packs."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gymcraft.commands.console import Console


class Packs:
    def __init__(self, console: "Console") -> None:
        self._console = console

    def start(self) -> None:
        pass

    def tick(self) -> None:
        pass

    def notice_events(self) -> None:
        pass
