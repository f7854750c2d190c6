"""The record of one edit to the blocks of a dimension, and its binary format."""

import io
import zipfile
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gymcraft.assistant.blocks.edit import MARGIN
from gymcraft.assistant.blocks.prediction import BlockMove
from gymcraft.assistant.blocks.side_effects import SideEffects
from gymcraft.formats import nbt
from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import BlockMap, MemoryCopy
from gymcraft.remote.blocks.cells import SECTION, BoundingBox, CellSet, opposite
from gymcraft.util.geometry import cell_of


@dataclass(frozen=True)
class BlockRecord:
    before: BlockMap
    after: BlockMap
    changed: CellSet  # by the commands themselves
    effects: SideEffects = field(default_factory=SideEffects)
    destroyed: CellSet = field(default_factory=CellSet)  # of `changed`, those that dropped as if mined
    drops: Counter[str] = field(default_factory=Counter)  # the items that it left on the ground
    move: BlockMove | None = None
    existing_items: Counter[str] = field(default_factory=Counter)  # those that lay there already

    @property
    def cells(self) -> CellSet:
        """All that undo may restore."""
        return self.changed | self.effects.cells

    def only(self, cells: CellSet) -> "BlockRecord":
        """Crops to those cells, with enough margin to see what has been built there since."""
        cells &= self.cells
        area, move = cells.inflated(MARGIN), self.move
        if move:  # both ends of a move come back together, or not at all
            move = move._replace(source=move.source & (cells | cells.moved(opposite(move.by))))
            cells |= move.source | move.source.moved(move.by)
        copies = [each for each in self.before.copies if CellSet.of_boxes(each.box) & cells]
        area = (area | cells | CellSet.of_boxes(*(each.box for each in copies))) & self.before.cells
        return replace(
            self,
            before=replace(self.before.only(area), copies=copies),
            move=move,
            after=self.after.only(area),
            changed=self.changed & cells,
            effects=SideEffects(**{name: mask & cells for name, mask in self.effects.masks.items()}),
            destroyed=self.destroyed & cells,
        )


def dump_record(record: BlockRecord) -> bytes:
    """Serializes a record as a zip of NBT files."""
    masks = record.effects.masks | {"changed": record.changed, "destroyed": record.destroyed}
    head: dict[str, Any] = {"drops": dict(record.drops), "litter": dict(record.existing_items)}
    if record.move:
        head["moved_by"], masks["moved"] = list(record.move.by), record.move.source
    head["copies"] = [{"name": name, "box": [*low, *high]} for name, (low, high) in record.before.copies]
    blob = io.BytesIO()
    with zipfile.ZipFile(blob, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("record.nbt", nbt.dumps(head))
        for moment, blocks in (("before", record.before), ("after", record.after)):
            _write_map(archive, moment, blocks)
        for name, cells in masks.items():
            for (x, y, z), mask in cells.masks.items():
                archive.writestr(f"{name}/{x}.{y}.{z}.bits", np.packbits(mask).tobytes())
    return blob.getvalue()


def load_record(blob: bytes) -> BlockRecord:
    with zipfile.ZipFile(io.BytesIO(blob)) as archive:
        head = nbt.loads(archive.read("record.nbt"))
        before, after = _read_map(archive, "before"), _read_map(archive, "after")
        masks = {name: _read_mask(archive, name) for name in (*SideEffects().masks, "changed", "destroyed")}
        move = None
        if "moved_by" in head:
            move = BlockMove(_read_mask(archive, "moved"), cell_of(head["moved_by"]))
    before.copies = [
        MemoryCopy(each["name"], BoundingBox(cell_of(each["box"][:3]), cell_of(each["box"][3:])))
        for each in head["copies"]
    ]
    changed, destroyed = masks.pop("changed"), masks.pop("destroyed")
    drops, existing_items = Counter(head["drops"]), Counter(head["litter"])
    return BlockRecord(before, after, changed, SideEffects(**masks), destroyed, drops, move, existing_items)


def _write_map(archive: zipfile.ZipFile, moment: str, blocks: BlockMap) -> None:
    for x, y, z in blocks.sections:
        palette, places = blocks.palette_of((x, y, z))
        head: dict[str, Any] = {"palette": [each.to_nbt() if each else {} for each in palette]}
        if (x, z) in blocks.data_versions:
            head["DataVersion"] = blocks.data_versions[x, z]
        archive.writestr(f"{moment}/{x}.{y}.{z}.nbt", nbt.dumps(head))
        if len(palette) > 1:
            archive.writestr(f"{moment}/{x}.{y}.{z}.u16", places.astype("<u2").tobytes())
    for (x, y, z), data in blocks.data.items():
        archive.writestr(f"{moment}-data/{x}.{y}.{z}.nbt", nbt.dumps(data))


def _read_map(archive: zipfile.ZipFile, moment: str) -> BlockMap:
    blocks = BlockMap()
    for (x, y, z), name in _entries(archive, moment, ".nbt").items():
        head = nbt.loads(archive.read(name))
        palette = [BlockState.from_nbt(each) if each else None for each in head["palette"]]
        places = np.zeros(SECTION, "<u2")
        if len(palette) > 1:
            places = np.frombuffer(archive.read(f"{moment}/{x}.{y}.{z}.u16"), "<u2").reshape(SECTION)
        blocks.set_section((x, y, z), palette, places)
        if "DataVersion" in head:
            blocks.data_versions[x, z] = head["DataVersion"]
    for cell, name in _entries(archive, f"{moment}-data", ".nbt").items():
        blocks.data[cell] = nbt.loads(archive.read(name))
    return blocks


def _read_mask(archive: zipfile.ZipFile, folder: str) -> CellSet:
    return CellSet(
        (section, np.unpackbits(np.frombuffer(archive.read(name), np.uint8)).astype(bool).reshape(SECTION))
        for section, name in _entries(archive, folder, ".bits").items()
    )


def _entries(archive: zipfile.ZipFile, folder: str, suffix: str) -> dict[tuple[int, int, int], str]:
    """By the x, y and z in their names."""
    names = (name for name in archive.namelist() if name.startswith(f"{folder}/") and name.endswith(suffix))
    return {cell_of([int(each) for each in name[len(folder) + 1 :].split(".")[:3]]): name for name in names}
