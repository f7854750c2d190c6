"""A request in the history, and its steps."""

import uuid
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from gymcraft.util.geometry import Cell
from gymcraft.util.text import truncate

FORMAT = 2

Blob = Annotated[str, Field(pattern=r"^[0-9a-f]{32}-[0-9a-f]{32}\.blob$")]


class _Step(BaseModel):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    blobs: list[Blob] = []
    checksum: str = ""  # the SHA-256 of its one blob; format 1 has none


class FileStep(_Step):
    """Its blob is the old content. With none, the file was new."""

    kind: Literal["file"] = "file"
    path: str  # from the server's folder
    digest: str  # of what was written; empty if the file was deleted
    mode: int = 0
    new_folders: int = 0  # how many of its parents were made for it
    reloads: bool = False


class BlockStep(_Step):
    """Changes in one dimension. Its blob is a `BlockRecord`."""

    kind: Literal["cells"] = "cells"
    world: str = ""  # the name of its folder, if that is known
    dimension: str
    commands: list[str] = []
    containers: int = 0  # how many with items they overwrote
    bounds: tuple[Cell, Cell]
    is_finished: bool = True  # else what the commands did is not known
    places_entities: bool = False
    is_interrupted: bool = False  # an undo of it began and did not finish
    is_remainder: bool = False  # what an undo could not put back
    holds_items: bool = False  # the remainder includes container contents


class ChunkStep(_Step):
    """Changes in one dimension, as format 1 kept them."""

    kind: Literal["blocks"] = "blocks"
    world: str
    dimension: str
    areas: list[tuple[int, int, int, int]] = []  # the lowest x and z, and the highest
    commands: list[str] = []
    is_finished: bool = False
    forced: list[tuple[int, int]] = []  # chunks that an undo has force-loaded, and must let go


class IrreversibleStep(_Step):
    """A change that cannot be taken back."""

    kind: Literal["lasting"] = "lasting"
    what: str


UndoStep = Annotated[FileStep | BlockStep | ChunkStep | IrreversibleStep, Field(discriminator="kind")]


class UndoRequest(BaseModel):
    format: int = FORMAT
    id: str
    words: str
    way: str
    player: str
    time: float
    steps: list[UndoStep] = []

    @property
    def undoable_steps(self) -> list[FileStep | BlockStep | ChunkStep]:
        return [step for step in self.steps if not isinstance(step, IrreversibleStep)]

    @property
    def changes(self) -> list[str]:
        """Its block commands and the paths of its files."""
        names: list[str] = []
        for step in self.undoable_steps:
            names += [step.path] if isinstance(step, FileStep) else step.commands
        return list(dict.fromkeys(names))

    @property
    def is_remainder(self) -> bool:
        """Whether it has already been undone as far as possible."""
        return all(isinstance(step, BlockStep) and step.is_remainder for step in self.undoable_steps)

    @property
    def holds_items(self) -> bool:
        return any(isinstance(step, BlockStep) and step.holds_items for step in self.steps)


def shorten_command(command: str) -> str:
    return one_line(truncate(command, 80))


def one_line(text: str) -> str:
    """Collapses whitespace, and replaces the lone surrogates that JSON cannot hold."""
    return " ".join(text.encode(errors="replace").decode().split())
