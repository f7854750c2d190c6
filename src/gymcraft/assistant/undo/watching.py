"""Watches a batch of commands, to learn what undo must restore."""

from typing import Self

from gymcraft.assistant.job import Job
from gymcraft.minecraft.server import Stand


class Watch:
    """Leaving it completes the record, also after an error or a stop."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def before(self, command: str, player: str, stand: Stand | None) -> None:
        """For a command as it was asked for, which is about to run as that player, or with none at spawn."""

    def after(self, *, changed: bool) -> str:
        """`changed` is false if it failed or only read. Gives a note for its result: "not undoable"."""
        return ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass
