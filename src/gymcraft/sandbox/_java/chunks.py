"""Chunks and changed blocks."""

from typing import TYPE_CHECKING

from gymcraft.sandbox._java.handler import Handler
from gymcraft.world.state.journal import Changes

if TYPE_CHECKING:
    from gymcraft.sandbox._java.server import JavaServer


class ChunkMap:
    def __init__(self, server: "JavaServer") -> None:
        self._server = server

    def update(self, changes: Changes) -> None:
        pass


class ChunkSender(Handler):
    pass
