"""Builds the world generator's tables from the biome, ore and structure definitions."""

import functools
import itertools

from gymcraft.rules import Rules
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.rotation import Transform
from gymcraft.world.state.caches import PALETTE_SIZE, Palette
from gymcraft.world.state.records import NONE
from gymcraft.world.state.terrain_info import BIOMES, MAX_SIZE, STRUCTURES
from gymcraft.world.tables.build import vanilla_tables
from gymcraft.world.tables.schema import AIR, LAVA, SOLID, RowRange
from gymcraft.world.worldgen import records as r
from gymcraft.world.worldgen.biomes import BIOME_KINDS, CLIMATES, HERDS, VEINS, WOODS, Biome, Vein
from gymcraft.world.worldgen.blueprints import BlueprintCell, LegendEntry, StructurePiece
from gymcraft.world.worldgen.structures import BIG_VILLAGE, SMALL_VILLAGE, STRUCTURE_KINDS, Structure

MIN_SIZE = 32
MAX_CLEARING = 12


def terrain_box(size: int) -> tuple[Cell, Cell]:
    """The lowest and the highest cell of a world, relative to the agent's start."""
    if not MIN_SIZE <= size <= MAX_SIZE:
        raise BadInputError(f"generated terrain is {MIN_SIZE} to {MAX_SIZE} blocks wide, not {size}")
    low, bottom = -(size // 2), r.BOTTOM - r.START_LEVEL
    return (low, bottom, low), (low + size - 1, bottom + r.LAYERS - 1, low + size - 1)


@functools.lru_cache(maxsize=32)
def terrain_rows(
    rules: Rules, *, village: bool | None = None, animals: bool = True, clearing: int = 1
) -> r.TerrainRows:
    """`village` of None leaves it to chance. `clearing` is the radius of the flat square at the origin."""
    if not 0 <= clearing <= MAX_CLEARING:
        raise BadInputError(f"a clearing has a radius of 0 to {MAX_CLEARING}, not {clearing}")
    rows = r.TerrainRows.from_buffer_copy(_common_rows(rules))
    big, rows.spare = STRUCTURE_KINDS.index(BIG_VILLAGE), STRUCTURE_KINDS.index(SMALL_VILLAGE)
    rows.clearing, rows.animals, rows.promised = clearing, animals, big if village else NONE
    if village is False:
        rows.structures[big].amount = 0
    return rows


@functools.cache
def _common_rows(rules: Rules) -> r.TerrainRows:
    rows = r.TerrainRows()
    ids = _PaletteIds(rows.palette, rules)
    rows.bedrock, rows.deepslate, rows.stone = map(ids.of_block, ("bedrock", "deepslate", "stone"))
    rows.sand, rows.grass = map(ids.of_block, ("sand", "grass_block"))
    _fill_columns(rows, ids)
    rows.peaks, rows.beach, rows.river = map(BIOMES.index, ("stony_peaks", "beach", "river"))
    rows.climates[:] = [BIOMES.index(name) for row in CLIMATES for name in row]
    rows.herds[:] = [rules.entities[name].id for name in HERDS]
    woody = [f"{wood}_{part}" for wood in WOODS for part in ("log", "leaves")] + ["cactus"]
    rows.tree_blocks[: len(woody)] = [rules.blocks[name].id for name in woody]
    rows.vein_count, rows.structure_count = len(VEINS), len(STRUCTURE_KINDS)
    for index, vein in enumerate(VEINS):
        rows.veins[index] = _vein_row(vein, ids)
    templates = _Templates(rows, rules, ids)
    for index, name in enumerate(BIOMES[: len(BIOME_KINDS)]):
        _fill_biome(rows.biomes[index], BIOME_KINDS[name], ids, templates)
    for index, structure in enumerate(STRUCTURE_KINDS):
        rows.structures[index] = _structure_row(structure, templates)
    _fill_ceilings(rows, ids)
    return rows


def _fill_columns(rows: r.TerrainRows, ids: "_PaletteIds") -> None:
    def column(*bands: tuple[str, int]) -> list[int]:
        """Each block fills the cells from the previous one up to, but not including, its y."""
        cells: list[int] = []
        for block, top in (*bands, ("air", r.BOTTOM + r.LAYERS)):
            cells += [ids.of_block(block)] * (top - r.BOTTOM - len(cells))
        return cells

    rows.cave_column[:] = column(("lava", r.LAVA_LEVEL + 1))
    for height, variants in enumerate(rows.bare_columns, r.LOWEST_GROUND):
        for deep, cells in enumerate(variants, r.DEEPSLATE_LEVEL - 1):
            rock = ("bedrock", r.BOTTOM + 1), ("deepslate", deep), ("stone", height)
            cells[:] = column(*rock, ("water", r.WATER_LEVEL + 1))


def _fill_ceilings(rows: r.TerrainRows, ids: "_PaletteIds") -> None:
    """Plants and snow go, and what would fall hardens."""
    flags = vanilla_tables().flags
    for number, entry in enumerate(rows.palette.entries[: rows.palette.count]):
        rows.ceilings[number] = number if flags[entry.state] & (SOLID | LAVA) else ids.of_block("air")
    rows.ceilings[rows.sand], rows.ceilings[ids.of_block("gravel")] = ids.of_block("sandstone"), rows.stone


def _vein_row(vein: Vein, ids: "_PaletteIds") -> r.VeinRow:
    row = r.VeinRow(vein.amount, vein.blocks, vein.radius, vein.low, vein.high, vein.peaked)
    row.replacements[:] = range(PALETTE_SIZE)
    row.replacements[ids.of_block("stone")] = ids.of_block(vein.block)
    row.replacements[ids.of_block("deepslate")] = ids.of_block(vein.deep_block)
    return row


def _fill_biome(row: r.BiomeRow, biome: Biome, ids: "_PaletteIds", templates: "_Templates") -> None:
    row.soil[:] = [ids.of_block(block) for block in biome.soil]
    cover = [number for block, count in biome.cover.items() for number in [ids.of_block(block)] * count]
    row.cover[: len(cover)] = cover
    row.tree_chance = biome.tree_chance
    for index, tree in zip(range(r.TREE_CHOICES), itertools.cycle(biome.trees)):
        row.trees[index] = templates.number_of((StructurePiece(tree),))


def _structure_row(structure: Structure, templates: "_Templates") -> r.StructureRow:
    spots = _cells(structure.pieces)
    return r.StructureRow(
        structure=STRUCTURES.index(structure.name),
        template=templates.number_of(structure.pieces),
        radius=max(max(abs(spot.dx), abs(spot.dz)) for spot in spots),
        height=max(spot.dy for spot in spots) + 1,
        buried=not structure.biomes,
        biomes=sum(1 << BIOMES.index(name) for name in structure.biomes),
        amount=structure.amount,
    )


@functools.cache
def _cells(pieces: tuple[StructurePiece, ...]) -> list[BlueprintCell]:
    """Mobs come last, when they have a floor."""
    return sorted((spot for piece in pieces for spot in piece.spots()), key=lambda spot: bool(spot.mark.mob))


class _PaletteIds:
    """Adds each block state to a palette once, starting with air."""

    def __init__(self, palette: Palette, rules: Rules) -> None:
        self._palette, self._rules = palette, rules
        self._ids: dict[int, int] = {}
        self.of_state(AIR)

    def of_state(self, state: int) -> int:
        number = self._ids.setdefault(state, len(self._ids))
        self._palette.entries[number].state, self._palette.count = state, len(self._ids)
        return number

    def of_block(self, block: str) -> int:
        return self.of_state(self._rules.parse_state(block))


class _Templates:
    """Adds each template, and each legend entry that it uses, to the rows once."""

    def __init__(self, rows: r.TerrainRows, rules: Rules, ids: _PaletteIds) -> None:
        self._rows, self._rules, self._ids = rows, rules, ids
        self._numbers: dict[tuple[StructurePiece, ...], int] = {(): 0}
        self._marks: dict[tuple[LegendEntry, int], int] = {}
        self._loot_count = 0

    def number_of(self, pieces: tuple[StructurePiece, ...]) -> int:
        if pieces not in self._numbers:
            number = self._numbers[pieces] = len(self._numbers)
            start, spots = self._rows.templates[number - 1].stop, _cells(pieces)
            self._rows.templates[number] = RowRange(start, start + len(spots))
            for index, (dx, dy, dz, mark, turns) in enumerate(spots, start):
                self._rows.cells[index] = r.TemplateCell(dx, dy, dz, self._mark_number(mark, turns))
        return self._numbers[pieces]

    def _mark_number(self, mark: LegendEntry, turns: int) -> int:
        if (mark, turns) not in self._marks:
            number = self._marks[mark, turns] = len(self._marks)
            self._fill_mark(self._rows.marks[number], mark, turns)
        return self._marks[mark, turns]

    def _fill_mark(self, row: r.MarkRow, mark: LegendEntry, turns: int) -> None:
        rules = self._rules
        if mark.mob:
            row.kind, row.subject[0] = r.MOB, rules.entities[mark.mob].id
            return
        row.kind = r.STOCKED if mark.loot else r.FOLIAGE if mark.yields else r.BLOCK
        state = rules.parse_state(mark.block)
        turned = [Transform((turns + more) % 4).of_state(rules, state) for more in range(4)]
        row.subject[:] = [self._ids.of_state(each) for each in turned]
        row.loot = RowRange(self._loot_count, self._loot_count + len(mark.loot))
        for index, (item, *numbers) in enumerate(mark.loot, self._loot_count):
            self._rows.loot[index] = r.LootRow(rules.items[item].id, *numbers)
        self._loot_count = row.loot.stop
