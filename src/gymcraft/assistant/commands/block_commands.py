"""Checks the block commands of a batch before they run, and records their changes for undo."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from gymcraft.assistant.blocks.command_sources import Surroundings
from gymcraft.assistant.blocks.descriptions import describe_blocks, describe_kinds
from gymcraft.assistant.blocks.edit import BlockEdit, analyze_edits, is_loaded
from gymcraft.assistant.blocks.hazards import Hazard, hazard, lost_containers
from gymcraft.assistant.blocks.players import plan_rescues, players_near, rescue
from gymcraft.assistant.blocks.targets import CommandTargets, find_targets, has_moved
from gymcraft.assistant.job import Job
from gymcraft.assistant.undo.checked_edit import CheckedEdit
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.recorder import UndoRecorder
from gymcraft.assistant.undo.steps import shorten_command
from gymcraft.formats.commands.syntax import BLOCK_COMMANDS
from gymcraft.remote.blocks.block_map import UNKNOWN
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.kinds import is_built
from gymcraft.remote.interfaces import CommandRequest
from gymcraft.util.errors import BadInputError, GymCraftError


class BlockCommands:
    """Covers commands that run together with no player movement in between. Methods take their index."""

    def __init__(
        self, job: Job, requests: list[CommandRequest], earlier: "BlockCommands | None" = None
    ) -> None:
        self._job, self.given_requests, self.requests = job, requests, list(requests)
        self._targets: dict[int, CommandTargets] = {}
        self._problems: dict[int, str] = {}  # why a command cannot be undone
        self._has_run_any = False
        self.detail = "\n".join(each.command.text for each in requests)
        self.remarks: list[str] = []  # what was destroyed, and who was moved
        world = Surroundings(job.game)
        for index, request in enumerate(requests):
            if request.command.name in BLOCK_COMMANDS:
                try:
                    self._targets[index] = find_targets(job, request, world)
                    self.requests[index] = self._targets[index].request
                except BadInputError as error:
                    self._problems[index] = str(error)
        targets = [target for found in self._targets.values() for target in found.targets]
        self._edits: dict[str, BlockEdit] = analyze_edits(job, targets, earlier._edits if earlier else {})
        self._checked = [
            CheckedEdit(job, each, requests[0].player) for each in self._edits.values() if each.written
        ]
        for checked in self._checked:
            checked.check_entities()
        self.hazards: list[Hazard] = []
        for index, problem in self._problems.items():
            lasting = hazard(job, "cannot_undo", index, command=self._short_text(index), problem=problem)
            self.hazards.append(lasting._replace(lines=(requests[index].command.text,)))
        for checked in self._checked:
            for each in checked.hazards:
                self.hazards.append(each._replace(lines=self._causes(checked.edit.dimension, each.cells)))

    def reason_to_skip(self, index: int) -> str:
        """Why the command must not be sent, if it might change blocks that were not checked."""
        if not (found := self._targets.get(index)):
            return ""
        if not all(is_loaded(self._edits[each.dimension].before, each) for each in found.targets):
            return self._job.phrase("not_loaded")
        return self._job.phrase("player_moved") if found.targets and has_moved(self._job, found) else ""

    def parts_of(self, index: int) -> tuple[CommandRequest, ...]:
        """What to send in place of a command that is past the game's limit."""
        return self._targets[index].parts if index in self._targets else ()

    def mark_as_run(self, index: int) -> None:
        """Notes that a block command has run, so that its blocks are read again afterwards."""
        if index in self._targets:
            self._has_run_any = True

    def why_not_undoable(self, index: int) -> str:
        """Why a block command's blocks cannot be restored, or "" if they can."""
        if index in self._problems:
            return self._problems[index]
        edits = (self._edits[target.dimension] for target in self._targets[index].targets)
        return next((edit.save_error for edit in edits if edit.read_error and edit.save_error), "")

    @contextmanager
    def recording(self) -> Iterator[None]:
        history, recorders = History(self._job), []
        indexes = [index for index, found in self._targets.items() if found.targets]
        names = list(dict.fromkeys(map(self._short_text, indexes)))
        places_entities = any(each.command.name == "place" for each in self.requests)
        with ExitStack() as stack:
            for checked in self._checked:
                if not (checked.edit.read_error and checked.edit.save_error):
                    recorders.append(recorder := UndoRecorder(self._job, history, checked.edit, names))
                    recorder.step.places_entities = places_entities
                    stack.enter_context(recorder)
                stack.enter_context(checked.rescuing(self.remarks))
            yield
            for recorder in recorders:
                # A failed setblock may still have emptied a chest, but a failed place has done nothing.
                recorder.may_have_changed = self._has_run_any or bool(recorder.edit.predicted)
        for recorder in recorders:
            self._add_remarks(recorder)

    def _causes(self, dimension: str, cells: CellSet | None) -> tuple[str, ...]:
        """The commands that write to the cells. If there are none, any in the dimension may be the cause."""
        boxes = [
            (self.given_requests[index].command.text, target.box)
            for index, found in self._targets.items()
            for target in found.targets
            if target.dimension == dimension
        ]
        hits = [text for text, box in boxes if cells and cells & CellSet.of_boxes(box)]
        return tuple(dict.fromkeys(hits or [text for text, _ in boxes]))

    def _short_text(self, index: int) -> str:
        return shorten_command(self.given_requests[index].command.text)

    def _add_remarks(self, recorder: UndoRecorder) -> None:
        job, edit, record = self._job, recorder.edit, recorder.record
        if not record:
            if recorder.may_have_changed:
                self.remarks.append(job.phrase("result_unread"))
            return
        if cells := [cell for cell in lost_containers(edit) if cell in record.changed]:
            named = describe_blocks(job, edit.before, cells)
            self.remarks.append(job.phrase("destroyed_containers", count=len(cells), containers=named))
        moved = record.move.source if record.move else CellSet()
        overwritten = (record.changed & edit.written) - moved - CellSet.of(cells)
        replaced = edit.before.other_states(record.after, overwritten)
        if built := edit.before.where(lambda state: is_built(state) and state != UNKNOWN, replaced):
            self.remarks.append(job.phrase("replaced_built", blocks=describe_kinds(job, edit.before, built)))
        [checked] = (each for each in self._checked if each.edit is edit)
        self.remarks += checked.remarks_on_broken(record.changed)
        if edit.before.copies:
            self.remarks.append(job.phrase("copied_to_memory"))
        if edit.prediction.unpredictable:
            with suppress(GymCraftError):  # the commands have run, so their results must be reported
                for planned in plan_rescues(job, edit, record.after, players_near(job, edit)):
                    self.remarks.append(rescue(job, edit.dimension, planned))
