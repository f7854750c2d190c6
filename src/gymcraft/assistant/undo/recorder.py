"""Records in the history what an edit does to blocks."""

import logging
from collections import Counter
from dataclasses import replace
from typing import Self

from gymcraft.assistant.blocks.edit import BlockEdit
from gymcraft.assistant.blocks.hazards import lost_containers
from gymcraft.assistant.blocks.prediction import Prediction
from gymcraft.assistant.blocks.side_effects import SideEffects, SideEffectSimulation
from gymcraft.assistant.job import Job
from gymcraft.assistant.undo.block_changes import inferred_changes, reshaped_neighbours
from gymcraft.assistant.undo.block_record import BlockRecord, dump_record
from gymcraft.assistant.undo.drops import dropped_items_near, loot_of_cells
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.steps import BlockStep
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap, is_exact
from gymcraft.remote.blocks.kinds import is_gap
from gymcraft.util.errors import GymCraftError

_MAX_UNKNOWN = 4096  # more were too many to read before, and would be again


class UndoRecorder:
    """Entering stores the planned edit, in case of a crash. Exiting stores what really happened.

    Afterwards `record` holds the result, or is None if the blocks could not be read again.
    """

    def __init__(self, job: Job, history: History, edit: BlockEdit, commands: list[str]) -> None:
        self._job, self._history, self.edit = job, history, edit
        self._ground = dropped_items_near(job, edit.dimension, edit.written)
        self._items_before = Counter[str]()
        self.may_have_changed = True
        self.record: BlockRecord | None = None
        self.step = BlockStep(
            world=job.game.folder.world.name if job.game.folder else "",
            dimension=edit.dimension,
            commands=commands,
            bounds=edit.written.bounds(),
            is_finished=not edit.prediction.unpredictable,
        )

    def __enter__(self) -> Self:
        edit, prediction = self.edit, self.edit.prediction
        self._items_before = self._ground.count()
        drops = loot_of_cells(edit.before, prediction.destroyed).certain
        planned = BlockRecord(edit.before, edit.planned, edit.written, edit.effects, prediction.destroyed)
        planned = replace(planned, drops=drops, move=prediction.move, existing_items=self._items_before)
        self._history.save_step(self.step, dump_record(planned))
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if not self.may_have_changed:
                self._history.drop(self.step)
            elif len(self.edit.planned.where(UNKNOWN.__eq__, self.edit.written)) <= _MAX_UNKNOWN:
                self._finish()
        except (GymCraftError, OSError) as error:  # undo can still work from the stored plan
            logging.getLogger(__name__).warning("the record for undo is incomplete: %s", error)

    def _finish(self) -> None:
        edit = self.edit
        new_items = self._ground.count() - self._items_before  # at once, before anybody picks them up
        after = self._job.game.world.blocks(edit.dimension, edit.before.cells, "result", edit.planned)
        after.paste(edit.planned, edit.before.cells - after.cells)  # its chunks have been unloaded
        record = self._record(after)
        drops = self._remove_stray_drops(record, new_items)
        self.record = record = replace(record, drops=drops, existing_items=self._items_before)
        if record.changed:
            self.step.is_finished, self.step.bounds = True, record.cells.bounds()
            self.step.containers = sum(cell in record.changed for cell in lost_containers(edit))
            self._history.save_step(self.step, dump_record(record.only(record.cells)))
        else:
            self._history.drop(self.step)

    def _record(self, after: BlockMap) -> BlockRecord:
        edit, before, prediction = self.edit, self.edit.before, self.edit.prediction
        predicted, effects = edit.predicted, edit.effects
        changed = before.differences(after, predicted)
        changed |= before.where(lambda state: not is_exact(state), predicted)  # which may differ unseen
        changed |= effects.falling & predicted  # it may be in mid-air
        if prediction.unpredictable:
            changed |= inferred_changes(before, after, prediction.unpredictable, self.step.commands)
            seen = SideEffectSimulation(edit.dimension, before, Prediction(after, changed)).effects.masks
            effects = SideEffects(**{name: cells | seen[name] for name, cells in effects.masks.items()})
        changed |= reshaped_neighbours(before, after, changed)
        destroyed = prediction.destroyed & changed
        return BlockRecord(before, after, changed, effects, destroyed, move=prediction.move)

    def _remove_stray_drops(self, record: BlockRecord, new_items: Counter[str]) -> Counter[str]:
        """Removes what replaced blocks dropped or spilled, and returns the intended drops.

        A torch drops if its wall is replaced before it. That item would soon despawn, and undo could then not
        tell whether someone had taken it.
        """
        broken = record.destroyed | record.after.where(is_gap, record.effects.toppling)
        intended = new_items & loot_of_cells(record.before, broken).possible
        replaced = self.edit.written - record.destroyed
        stray = loot_of_cells(record.before, replaced).possible
        stray += loot_of_cells(self.edit.planned, replaced - self.edit.prediction.unpredictable).possible
        if self.edit.read_error and record.destroyed:
            return new_items
        return intended + self._ground.remove((new_items - intended) & stray)
