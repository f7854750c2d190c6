"""A block edit that has been analyzed but not yet made."""

from collections import defaultdict
from dataclasses import dataclass

from gymcraft.assistant.blocks.decay import cells_to_read
from gymcraft.assistant.blocks.prediction import Prediction, Predictor
from gymcraft.assistant.blocks.side_effects import SideEffects, SideEffectSimulation
from gymcraft.assistant.blocks.targets import BlockTarget
from gymcraft.assistant.job import Job
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.kinds import is_fire, is_lava
from gymcraft.remote.blocks.probing import loaded_part
from gymcraft.remote.blocks.reader import WITHOUT_A_SAVE
from gymcraft.remote.errors import LostReplyError, TooManyBlocksError, UnreachableError
from gymcraft.remote.interfaces import ReadPurpose
from gymcraft.remote.world.probes import Probe
from gymcraft.util.errors import GymCraftError

MARGIN = 2  # around a box: for what hangs on it, and for redstone that it could power
FIRE_RANGE = 3

_MAX_ROUNDS, _MAX_EXTRA_CELLS = 8, 60_000  # limits on reading more blocks to follow what falls and flows


@dataclass
class BlockEdit:
    dimension: str
    before: BlockMap
    prediction: Prediction
    effects: SideEffects
    spreads_further: bool = False  # something may fall or flow out of the blocks that were read
    decays_further: bool = False  # leaves or farmland may decay outside of them
    read_error: str = ""  # why `before` has only unknown blocks
    save_error: str = ""  # why some of them could not be put back

    @property
    def planned(self) -> BlockMap:
        return self.prediction.planned

    @property
    def written(self) -> CellSet:
        return self.prediction.written

    @property
    def predicted(self) -> CellSet:
        """The written cells whose new blocks are known."""
        return self.written - self.prediction.unpredictable

    @property
    def fire_or_lava(self) -> CellSet:
        """Where new lava or fire may be."""
        placed = self.planned.where(lambda state: is_lava(state) or is_fire(state), self.predicted)
        return self.effects.lava | placed


def analyze_edits(
    job: Job, targets: list[BlockTarget], earlier: dict[str, BlockEdit]
) -> dict[str, BlockEdit]:
    """The edit for each dimension. An earlier analysis of the same targets makes this one cheaper."""
    by_dimension = defaultdict(list)
    for target in targets:
        by_dimension[target.dimension].append(target)
    return {name: _analyze_edit(job, name, group, earlier.get(name)) for name, group in by_dimension.items()}


def new_edit(
    job: Job, dimension: str, before: BlockMap, prediction: Prediction, *, follow_effects: bool
) -> BlockEdit:
    """Ensures that the blocks can be restored. With `follow_effects`, reads as far as side effects go."""
    edit = BlockEdit(dimension, before, prediction, SideEffects())
    edit.decays_further = follow_effects and not _read_what_may_decay(job, edit)
    asked, limit = before.cells, len(before.cells) + _MAX_EXTRA_CELLS
    for _ in range(_MAX_ROUNDS):
        simulation = SideEffectSimulation(dimension, before, prediction)
        edit.effects = simulation.effects
        wanted = (simulation.wanted | edit.fire_or_lava.inflated(FIRE_RANGE)) - asked
        edit.spreads_further = follow_effects and bool(wanted)
        if not edit.spreads_further or len(asked := asked | wanted) > limit:
            break
        if not read_into(job, dimension, wanted, "change", before, edit.planned):
            break
    try:
        job.game.blocks.save(dimension, before, edit.written | edit.effects.toppling | edit.effects.decaying)
    except (UnreachableError, LostReplyError):
        raise
    except GymCraftError as error:
        edit.save_error = str(error)
    return edit


def read_into(job: Job, dimension: str, cells: CellSet, purpose: ReadPurpose, *maps: BlockMap) -> bool:
    """Reads more blocks, and adds them to each of the maps. False if they are too many."""
    try:
        more = job.game.world.blocks(dimension, cells, purpose)
    except TooManyBlocksError:
        return False
    for blocks in maps:
        blocks.paste(more, more.cells)
    return True


def _read_what_may_decay(job: Job, edit: BlockEdit) -> bool:
    """If the space around a crown is too large for one read, follows the leaves. Whether it has read all."""
    wanted = cells_to_read(edit.before, edit.prediction, at_once=True)
    if not wanted or read_into(job, edit.dimension, wanted, "change", edit.before, edit.planned):
        return True
    asked = CellSet()  # includes cells that cannot be read, because they are not loaded
    while wanted := cells_to_read(edit.before, edit.prediction, at_once=False) - asked:
        asked |= wanted
        if not read_into(job, edit.dimension, wanted, "change", edit.before, edit.planned):
            return False
    return True


def _analyze_edit(
    job: Job, dimension: str, targets: list[BlockTarget], earlier: BlockEdit | None
) -> BlockEdit:
    sources = [each.source for each in targets if each.source and each.source_dimension == dimension]
    changed = [each.box for each in targets]
    changed += [each.source for each in targets if each.source and each.is_move]
    area = CellSet.of_boxes(*sources, *(box.inflated(MARGIN) for box in changed))
    before, read_error, guess = BlockMap(), "", None
    if earlier:
        read_error, guess, area = earlier.read_error, earlier.before, area | earlier.before.cells
    try:
        if not read_error:
            before = job.game.world.blocks(dimension, area, "change", guess, CellSet.of_boxes(*changed))
    except TooManyBlocksError as error:
        read_error = str(error)
    if read_error:
        probe = Probe(job.game.commands, dimension, limits=WITHOUT_A_SAVE)
        before.fill(loaded_part(probe, CellSet.of_boxes(*sources, *changed)), UNKNOWN)
    predictor = Predictor(Probe(job.game.commands, dimension, limits=WITHOUT_A_SAVE), before)
    for target in targets:
        if is_loaded(before, target):
            predictor.apply(target, _cloned_from_elsewhere(job, target))
    edit = new_edit(job, dimension, before, predictor.prediction, follow_effects=not read_error)
    edit.read_error = read_error
    return edit


def is_loaded(blocks: BlockMap, target: BlockTarget) -> bool:
    """Whether the target's blocks were read. A structure needs only the chunks that it really occupies."""
    if not target.is_predictable:
        return bool(CellSet.of_boxes(target.box) & blocks.cells)
    source = [target.source] if target.source and target.source_dimension == target.dimension else []
    return not CellSet.of_boxes(target.box, *source) - blocks.cells


def _cloned_from_elsewhere(job: Job, target: BlockTarget) -> BlockMap | None:
    if not target.source or target.source_dimension == target.dimension:
        return None
    cells, blocks = CellSet.of_boxes(target.source), BlockMap()
    blocks.fill(cells, UNKNOWN)
    read_into(job, target.source_dimension, cells, "change", blocks)
    return blocks
