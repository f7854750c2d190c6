"""Undoes one step of block changes, and checks that the blocks have arrived."""

import zipfile
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gymcraft.assistant.blocks.descriptions import describe_blocks, describe_counts, full_containers
from gymcraft.assistant.blocks.edit import new_edit
from gymcraft.assistant.blocks.hazards import Hazard, hazard
from gymcraft.assistant.blocks.prediction import BlockMove, Prediction
from gymcraft.assistant.job import Job
from gymcraft.assistant.undo.block_changes import inferred_changes, natural_changes, stable_data
from gymcraft.assistant.undo.block_record import BlockRecord, dump_record, load_record
from gymcraft.assistant.undo.checked_edit import CheckedEdit
from gymcraft.assistant.undo.drops import dropped_items_near, loot_of_cells
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.legacy_format import load_chunks
from gymcraft.assistant.undo.recorder import UndoRecorder
from gymcraft.assistant.undo.restore_plan import RestorePlanner
from gymcraft.assistant.undo.steps import BlockStep, ChunkStep, UndoRequest
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap, is_exact
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.kinds import items_in
from gymcraft.remote.errors import TooManyBlocksError
from gymcraft.remote.world.geometry import format_position
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.types import Compound


@dataclass
class BlockResult:
    restored: CellSet = field(default_factory=CellSet)
    not_back: CellSet = field(default_factory=CellSet)  # placed, but not as they should be
    remarks: list[str] = field(default_factory=list)
    later: list[UndoRequest] = field(default_factory=list)  # later requests that are in the way


def load_step(job: Job, history: History, step: BlockStep | ChunkStep) -> tuple[BlockStep, BlockRecord]:
    """Loads a step's record. A step of format 1 is converted to the current form."""
    if job.game.folder and step.world not in ("", world := job.game.folder.world.name):
        raise GymCraftError(job.phrase("other_world", then=step.world, now=world))
    blobs = history.read_blobs(step)
    try:
        if isinstance(step, BlockStep):
            return step, load_record(blobs[0])
        record = load_chunks(step, blobs)
    except (zipfile.BadZipFile, zlib.error, BadInputError, LookupError, ValueError):
        raise history.damaged(step) from None
    fields = step.model_dump(include={"id", "world", "dimension", "commands", "is_finished"})
    bounds = record.cells.bounds() if record.cells else ((0, 0, 0), (0, 0, 0))
    places_entities = any("place " in each for each in step.commands)
    return BlockStep(**fields, bounds=bounds, places_entities=places_entities), record


class BlockRestore:
    """The plan for undoing one step. `expected` has the blocks as the steps undone before it leave them."""

    def __init__(
        self,
        job: Job,
        history: History,
        step: BlockStep,
        record: BlockRecord,
        expected: BlockMap | None = None,
    ) -> None:
        self._job, self._history, self.step = job, history, step
        self.hazards: list[Hazard] = []
        self._read_error = ""  # why `now` is the recorded state, and not a fresh read
        self.now = now = self._read(record, expected)
        if not step.is_finished:
            changed = inferred_changes(record.before, now, record.changed, step.commands)
            changed |= record.before.where(lambda state: not is_exact(state), record.changed)
            record = replace(record, after=now, changed=changed)
            self.hazards.append(hazard(job, "cut_short"))
        elif unseen := record.after.where(UNKNOWN.__eq__, record.after.other_states(now, record.changed)):
            record = replace(record, after=record.after.copy())
            record.after.paste(now, unseen)
            self.hazards.append(hazard(job, "was_unread"))
        self.record = record
        self._ground = dropped_items_near(job, step.dimension, record.before.cells)
        lost_copies = job.game.blocks.lost(step.dimension, record.before)
        planner = RestorePlanner(record, now, lost_copies, step.is_interrupted)
        on_ground = self._ground.count() - record.existing_items
        self.plan = planner.plan(on_ground)
        if step.is_remainder and self.plan.would_duplicate and not self.plan.cells:
            doubled = describe_blocks(job, record.before, list(self.plan.would_duplicate))
            self.hazards.append(hazard(job, "may_double", step.id, blocks=doubled))
            self.plan = planner.plan(on_ground, allow_duplicates=True)
        self.planned = now.copy()
        self.planned.paste(record.before, self.plan.cells)
        self._checked = self._check() if self.plan.cells else None

    @property
    def moved_players(self) -> list[str]:
        return [each.player.name for each in self._checked.rescues] if self._checked else []

    def run(self) -> BlockResult:
        """Restores the blocks, and keeps in the history only what could not be restored."""
        job, step, plan, before = self._job, self.step, self.plan, self.record.before
        result, now = BlockResult(), self.now
        if self._checked:
            interrupted = step.model_copy(update={"is_interrupted": True, "is_finished": True})
            self._history.save_step(interrupted, dump_record(self.record.only(self.record.cells)))
            recorder = UndoRecorder(job, self._history.opposite(), self._checked.edit, step.commands)
            recorder.step.places_entities = step.places_entities
            with recorder, self._checked.rescuing(result.remarks):
                job.game.blocks.restore(step.dimension, before, plan.cells, now)
            job.progress.has_changed = True
            self._take_drops(result)
            if recorder.record:
                now = recorder.record.after
                result.not_back = _cells_not_restored(self.planned, now, plan.cells)
            else:
                result.remarks.append(job.phrase("not_verified"))
            result.restored = plan.cells - result.not_back
            result.remarks += self._checked.remarks_on_broken(result.restored)
            job.audit(self._history.direction, f"{len(result.restored)} block(s) in {step.dimension}")
        self._keep_remainder(result, now)
        return result

    def _read(self, record: BlockRecord, expected: BlockMap | None) -> BlockMap:
        area, guess = record.before.cells, record.after
        try:
            now = self._job.game.world.blocks(self.step.dimension, area, "change", guess, record.cells)
        except TooManyBlocksError as error:
            if not self.step.is_finished and not record.before.copies:
                raise
            self.hazards.append(hazard(self._job, "now_unread", problem=error))
            now, self._read_error = guess.copy(), str(error)
        if area - now.cells:
            raise GymCraftError(self._job.phrase("chunks_unloaded"))
        if expected:
            now.paste(expected, expected.cells & area)
        return now

    def _check(self) -> CheckedEdit:
        job, plan, is_redo = self._job, self.plan, self._history.direction == "redo"
        move = self.record.move and BlockMove(self.record.move.source & plan.cells, self.record.move.by)
        prediction = Prediction(self.planned, plan.cells, move=move)
        asker = ""
        with suppress(GymCraftError):
            asker = job.player()
        before = self.now
        if self._read_error:  # so that a structure block copies whatever is really there
            before = before.copy()
            before.fill(plan.cells, UNKNOWN)
        edit = new_edit(job, self.step.dimension, before, prediction, follow_effects=not self._read_error)
        edit.read_error = self._read_error
        checked = CheckedEdit(job, edit, asker, is_undo=not is_redo)
        if not self.step.places_entities:  # a village's own villagers are no reason to keep it
            checked.check_entities()
        if plan.built_since:
            first = format_position(plan.built_since.first())
            self.hazards.append(hazard(job, "built_since", count=len(plan.built_since), at=first))
        self.hazards += checked.hazards
        return checked

    def _take_drops(self, result: BlockResult) -> None:
        missed = self._ground.remove(self.plan.drops)
        if taken := self.plan.drops - missed:
            result.remarks.append(self._job.phrase("took_drops", items=describe_counts(self._job, taken)))
        if missed:
            result.remarks.append(self._job.phrase("missed_drops", items=describe_counts(self._job, missed)))

    def _keep_remainder(self, result: BlockResult, now: BlockMap) -> None:
        """If only later requests are in the way, the step stays pending, to be undone after them."""
        record, not_back = self.record, result.not_back
        if not (cells := (self.plan.skipped - self.plan.lost) | not_back):
            self._history.drop(self.step)
            return
        unexplained = self.plan.changed_since | not_back
        for request, later in self._history.records_at(self.step.dimension, record.cells, only_later=True):
            if later.changed & record.cells:
                unexplained -= later.changed
                result.later.append(request)
        after = record.after.copy()
        after.paste(now, not_back)
        owed: Counter[str] = record.drops & loot_of_cells(record.before, cells - not_back).certain
        rest = replace(record, after=after, changed=record.changed | not_back, drops=owed).only(cells)
        rest = replace(rest, destroyed=rest.destroyed - not_back)
        fields = {
            "is_remainder": self.step.is_remainder or bool(unexplained) or not result.later,
            "is_finished": True,
            "is_interrupted": False,
            "holds_items": bool(full_containers(record.before, cells)),
        }
        self._history.save_step(self.step.model_copy(update=fields), dump_record(rest))


def _cells_not_restored(wanted: BlockMap, found: BlockMap, cells: CellSet) -> CellSet:
    wrong = wanted.differences(found, wanted.where(lambda state: state != UNKNOWN, cells))
    other_blocks = wrong - natural_changes(BlockMap(wanted.sections), BlockMap(found.sections), wrong)
    hoppers = found.where(lambda state: state.name == "minecraft:hopper", found.with_data(found.cells))
    if hoppers and _all_items(wanted) <= _all_items(found):  # they may have passed some on already
        return other_blocks
    burning = found.where(lambda state: ("lit", "true") in state.properties, wrong)
    other_data = (
        cell
        for cell in wanted.with_data(wrong)
        if not _has_all(wanted.data[cell], found.data.get(cell, {}))
        if not (cell in burning and items_in(found.data.get(cell)))
    )
    return other_blocks | CellSet.of(other_data)


def _all_items(blocks: BlockMap) -> Counter[str]:
    return items_in(list(blocks.data.values()))


def _has_all(wanted: Compound, found: Compound) -> bool:
    """The game may add keys of its own, and leave out empty ones."""
    actual = stable_data(found)
    return all(actual.get(key) == value for key, value in stable_data(wanted).items() if value)
