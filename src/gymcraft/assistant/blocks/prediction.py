"""Predicts what `setblock`, `fill` and `clone` will write. When in doubt, a cell counts as written."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gymcraft.assistant.blocks.targets import BlockTarget
from gymcraft.formats.block_volume import AIR, BlockState
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap, is_exact
from gymcraft.remote.blocks.cells import BoundingBox, CellSet, offset, opposite
from gymcraft.remote.blocks.kinds import is_air, is_full_cube, is_gap, parse_state
from gymcraft.remote.world.geometry import format_position
from gymcraft.remote.world.probes import Probe
from gymcraft.util.geometry import Cell


class BlockMove(NamedTuple):
    """The blocks that `clone … move` takes away, and how far it carries them."""

    source: CellSet
    by: Cell


@dataclass
class Prediction:
    planned: BlockMap  # the blocks afterwards; data that a command itself gives is left out
    written: CellSet = field(default_factory=CellSet)
    unpredictable: CellSet = field(default_factory=CellSet)  # subset where `planned` has the old block
    destroyed: CellSet = field(default_factory=CellSet)  # subset where the old block drops as if mined
    copied: CellSet = field(default_factory=CellSet)  # subset cloned from a block that also stays
    cleared: CellSet = field(default_factory=CellSet)  # subset that briefly has no solid block
    move: BlockMove | None = None


class Predictor:
    """Applies commands in turn to the blocks of one dimension."""

    def __init__(self, probe: Probe, before: BlockMap) -> None:
        self._probe = probe
        self.prediction = Prediction(before.copy())

    def apply(self, target: BlockTarget, elsewhere: BlockMap | None = None) -> None:
        """`elsewhere` has the blocks that are cloned from another dimension."""
        box = CellSet.of_boxes(target.box) & self.prediction.planned.cells
        if not target.is_predictable:
            self.prediction.written |= box
            self.prediction.unpredictable |= box
        elif target.source:
            self._clone(target, target.source, elsewhere)
        else:
            self._fill(target, box)

    def _fill(self, target: BlockTarget, cells: CellSet) -> None:
        prediction, mode = self.prediction, target.arguments.get("mode")
        if "filter" in target.arguments:
            cells = self._matching(target.arguments["filter"], cells)
        if mode == "keep":
            cells = prediction.planned.where(lambda state: is_air(state) or state == UNKNOWN, cells)
        if mode == "destroy":
            broken = prediction.planned.where(lambda state: not is_air(state), cells)
            prediction.destroyed |= broken - prediction.written
            prediction.written |= broken
            prediction.cleared |= broken
        if mode in ("hollow", "outline") and min(target.box.size) > 2:
            inside = cells & CellSet.of_boxes(target.box.inflated(-1))
            cells -= inside
            if mode == "hollow":
                self._write(inside, AIR)
        self._write(cells, parse_state(target.arguments["block"]))

    def _write(self, cells: CellSet, state: BlockState) -> None:
        """The game empties a container even where its state stays the same."""
        planned = self.prediction.planned
        other = planned.where(lambda old: old != state or not is_exact(old), cells)
        self.prediction.written |= other | planned.with_data(cells)
        if not is_full_cube(state):
            self.prediction.cleared |= other
        planned.fill(cells, state)

    def _clone(self, target: BlockTarget, box: BoundingBox, elsewhere: BlockMap | None) -> None:
        prediction, blocks = self.prediction, elsewhere or self.prediction.planned
        source, by = CellSet.of_boxes(box) & blocks.cells, offset(target.box.low, opposite(box.low))
        if "filter" in target.arguments and not elsewhere:
            source = self._matching(target.arguments["filter"], source)
        if target.arguments.get("mode") == "masked":
            source = blocks.where(lambda state: not is_air(state), source)
        copy = blocks.only(source).moved(by)
        cells = copy.cells & prediction.planned.cells
        if target.is_move:
            prediction.move = BlockMove(blocks.where(lambda state: not is_gap(state), source), by)
            self._write(source, AIR)
        else:
            prediction.copied |= cells
        inexact = copy.where(lambda state: not is_exact(state), cells)
        prediction.written |= prediction.planned.differences(copy, cells) | inexact
        prediction.planned.paste(copy, cells)

    def _matching(self, predicate: str, cells: CellSet) -> CellSet:
        """The server knows its own tags, so it is asked about one cell of each state."""
        planned, predicate = self.prediction.planned, predicate.partition("{")[0]
        matches = {UNKNOWN: True}
        for state, part in planned.by_state(cells - self.prediction.written):
            if state not in matches:
                is_unsure = "[" in predicate and not is_exact(state)
                test = f"if block {format_position(part.first())} {predicate}"
                matches[state] = is_unsure or self._probe.holds(test)
        name = "" if predicate.startswith("#") else parse_state(predicate).name
        return planned.where(lambda state: matches.get(state, name in ("", state.name)), cells)
