"""Watches a batch of commands, to learn what undo must restore."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Self

from gymcraft._errors import GymCraftError
from gymcraft.assistant.job import Job
from gymcraft.assistant.undo.comparing import differs
from gymcraft.assistant.undo.history import BlockStep, History, LastingStep, brief
from gymcraft.assistant.undo.reach import (
    Chain,
    Reach,
    block_command,
    chunks_of,
    covers,
    leftovers,
    reaches_of,
)
from gymcraft.assistant.undo.snapshots import ChunkPos, pack, regions_of, snapshot, unpack
from gymcraft.formats.commands.source import Location
from gymcraft.formats.commands.syntax import Command

_FRESH = 10  # seconds for which a save stands for the chunks that the batch has not touched
_NAMED_COMMANDS = 3


@dataclass
class _Running:
    command: str
    chain: Chain | None
    player: str
    stand: Location | None
    reaches: list[Reach] = field(default_factory=list)
    problem: str = ""  # why its blocks cannot be restored


@dataclass
class _Dimension:
    step: BlockStep
    held: set[ChunkPos] = field(default_factory=set)
    reaches: list[Reach] = field(default_factory=list)  # of the commands that have run
    has_changed: bool = False


class Watch:
    """Leaving it completes the record, also after an error or a stop.

    From the first command that changes blocks until then, it holds the server's lock.
    """

    def __init__(self, job: Job) -> None:
        self._job, self._history, self._locks = job, History(job), ExitStack()
        self._dimensions: dict[str, _Dimension] = {}
        self._running: _Running | None = None
        self._is_alone, self._saved_at, self._may_have_new_chunks = False, -float("inf"), False

    def before(self, command: Command, player: str, stand: Location | None) -> None:
        """For a command as it was asked for, which is about to run as that player, or with none at spawn."""
        running = _Running(command.text, chain := block_command(command), player, stand)
        if chain:
            try:
                self._job.game.need_folder("undo of blocks")
                running.reaches = reaches_of(self._job, chain, player, stand)
                for reach in running.reaches:
                    self._hold(reach, command.text)
            except GymCraftError as error:
                running.reaches, running.problem = [], str(error)
        self._running = running

    def after(self, *, changed: bool) -> str:
        """`changed` is false if it failed or only read. Gives a note for its result: "not undoable"."""
        running, self._running = self._running, None
        if running is None:
            return ""
        is_placed = running.chain is not None and running.chain.command[0] == "place"
        if changed or not is_placed:  # a setblock that fails may still have emptied a chest
            for reach in running.reaches:
                self._dimensions[reach.dimension].reaches.append(reach)
                self._dimensions[reach.dimension].has_changed |= changed
        if not changed:
            return ""
        if running.chain is None or running.problem:
            self._may_have_new_chunks = True
            self._lasts(brief(running.command) + f" ({running.problem})" * bool(running.problem))
            return "not undoable" + f": {running.problem}" * bool(running.problem)
        words = self._job.words
        stays = [words("stay_far", radius=self._job.settings.undo.structure_radius)] * is_placed
        stays += map(words, leftovers(running.chain) + self._missed(running, running.chain))
        if stays:
            self._lasts(words("stay_of", what=words("comma").join(stays), command=brief(running.command)))
        radius = f"undo restores the blocks in a radius of {self._job.settings.undo.structure_radius}; "
        return radius * is_placed + f"not undoable: {', '.join(stays[is_placed:])}" if stays else ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._locks:
            try:
                self.after(changed=True)  # one whose reply was lost may have run
                if any(each.reaches for each in self._dimensions.values()):
                    self._job.game.saver.save()
                for dimension in self._dimensions.values():
                    self._finish(dimension)
            except (GymCraftError, OSError) as error:  # the step stays unfinished, which undo can deal with
                logging.getLogger(__name__).warning("the record for undo is incomplete: %s", error)

    def _lasts(self, what: str) -> None:
        self._history.note(LastingStep(what=what))

    def _hold(self, reach: Reach, command: str) -> None:
        """Puts the chunks on disk that the batch has not touched yet. The first copy of each counts."""
        if not self._is_alone:
            self._locks.enter_context(self._history.alone())
            self._is_alone = True
        world = self._job.game.need_folder("undo of blocks").world.name
        new = _Dimension(BlockStep(world=world, dimension=reach.dimension))
        dimension = self._dimensions.setdefault(reach.dimension, new)
        step, wanted = dimension.step, chunks_of(reach.area) - dimension.held
        if not wanted and any(covers(area, reach.area) for area in step.areas):
            return
        if wanted and time.monotonic() - self._saved_at > _FRESH:
            self._save()
        found: set[ChunkPos] = set()
        blob = pack(self._copies(reach, wanted, found))
        step.areas.append(reach.area)
        step.commands = list(dict.fromkeys([*step.commands, brief(command)]))[:_NAMED_COMMANDS]
        self._history.note(step, blob if found else None)
        dimension.held |= found

    def _copies(
        self, reach: Reach, wanted: set[ChunkPos], found: set[ChunkPos]
    ) -> Iterator[tuple[str, ChunkPos, bytes]]:
        regions = regions_of(self._job, reach.dimension)
        for chunk in wanted:
            if (data := snapshot(regions, chunk)) is None and self._may_have_new_chunks:
                self._save()  # a tp or a forceload may have generated it
                data = snapshot(regions, chunk)
            if data is not None:
                found.add(chunk)
                yield "before", chunk, data

    def _save(self) -> None:
        self._job.game.saver.save()
        self._saved_at, self._may_have_new_chunks = time.monotonic(), False

    def _missed(self, running: _Running, chain: Chain) -> list[str]:
        if any(chunks_of(each.aim) - self._dimensions[each.dimension].held for each in running.reaches):
            return ["stay_unsaved"]
        try:  # a clause such as `at` finds its player anew when the command runs
            again = reaches_of(self._job, chain, running.player, running.stand)
        except GymCraftError:
            again = [Reach("", (0, 0, 0, 0), 0)]
        is_covered = all(
            any(held.dimension == each.dimension and covers(held.area, each.aim) for held in running.reaches)
            for each in again
        )
        return [] if is_covered else ["stay_moved"]

    def _finish(self, dimension: _Dimension) -> None:
        # Where all commands failed, what changed around them is the world's own doing.
        areas = [each.area if dimension.has_changed else each.aim for each in dimension.reaches]
        step = dimension.step.model_copy(update={"areas": list(dict.fromkeys(areas)), "is_finished": True})
        differing: list[ChunkPos] = []

        def pairs() -> Iterator[tuple[str, ChunkPos, bytes]]:
            regions = regions_of(self._job, step.dimension)
            reached = {chunk for area in step.areas for chunk in chunks_of(area)}
            for chunk, before, _ in unpack(self._history.folder, step.blobs):
                after = snapshot(regions, chunk) if chunk in reached else None
                if after is not None and differs(chunk, step.areas, before, after):
                    differing.append(chunk)
                    yield from (("before", chunk, before), ("after", chunk, after))

        blob = pack(pairs() if areas else ())
        if dimension.has_changed or differing:
            self._history.note(step.model_copy(update={"blobs": []}), blob)
        else:
            self._history.drop(step)
