"""Procedural textures and models of our own, built from patterns and colour tables for the renderer."""

import functools
import itertools
import math

import numpy as np
from numpy.typing import NDArray

from gymcraft.jit.cache import cached, package_files
from gymcraft.jit.structs import as_array
from gymcraft.rules import Rules, vanilla
from gymcraft.rules.ids import short
from gymcraft.rules.model import Block
from gymcraft.world.render import appearance as k
from gymcraft.world.render.textures.blocks import block_faces
from gymcraft.world.render.textures.items import sprite_of
from gymcraft.world.render.textures.mobs import model_of
from gymcraft.world.render.textures.paint import COLUMNS, ROWS, Faces, Image, grainy, noise, transposed
from gymcraft.world.render.textures.shapes import Boxes, form_of
from gymcraft.world.tables.blocks import DIRECTIONS
from gymcraft.world.tables.build import vanilla_tables
from gymcraft.world.tables.plants import CROPS
from gymcraft.world.tables.schema import BORDER, NORTH, SOUTH, WATER, Bounds, RowRange

_SOURCES = (
    "rules/*.*",
    "world/render/textures/*.py",
    "world/render/appearance.py",
    "jit/structs.py",
    "world/tables/*.py",
)
_GLOWS_FROM = 7  # a level of light


class Atlas:
    """Stores each distinct texture once, with its mipmaps."""

    def __init__(self, assets: k.Assets) -> None:
        self._texels = as_array(assets.textures)["texels"]
        self._numbers: dict[bytes, int] = {}

    def number_of(self, image: Image) -> int:
        key = image.tobytes()
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers)
            self._texels[self._numbers[key]] = np.concatenate([_mipmap(image, n) for n in range(k.LEVELS)])
        return self._numbers[key]

    def numbers_of(self, faces: Faces) -> list[int]:
        return [self.number_of(image) for image in faces]

    def has_holes(self, number: int) -> bool:
        return bool((self._texels[number] >> 24 != k.OPAQUE).any())


def _mipmap(image: Image, level: int) -> NDArray[np.int64]:
    """Keeps the fraction of opaque texels, so that a plant neither vanishes nor becomes a wall."""
    size = k.TEXELS >> level
    patches = image.reshape(size, 1 << level, size, 1 << level, 4).swapaxes(1, 2).reshape(size * size, -1, 4)
    shown = patches[..., 3] != k.HOLE
    colours = (patches[..., :3] * shown[..., None]).sum(axis=1) / np.maximum(shown.sum(axis=1), 1)[:, None]
    alpha = np.median(patches[..., 3], axis=1).round() if shown.all() else np.full(size * size, k.HOLE)
    if not shown.all():
        cover = shown.mean(axis=1) + 0.001 * noise("ties").ravel()[: size * size]
        fraction = 1 if level > 1 and shown.mean() > 0.7 else shown.mean()
        alpha[np.argsort(-cover)[: round(fraction * size * size)]] = k.OPAQUE
    red, green, blue = colours.clip(0, 255).astype(np.int64).T
    packed: NDArray[np.int64] = alpha.astype(np.int64) << 24 | red << 16 | green << 8 | blue
    return packed


@functools.cache
def vanilla_assets() -> k.Assets:
    """Shared by all worlds. Cached on disk, since building them takes a second."""
    return k.Assets.from_buffer_copy(cached("assets", package_files(*_SOURCES), _build_assets))


def _build_assets() -> bytes:
    assets, rules = k.Assets(), vanilla()
    atlas = Atlas(assets)
    _add_blocks(assets, atlas, rules)
    _add_water(assets)
    contents = as_array(assets.contents)
    contents[rules.state_count : BORDER] = contents[rules.state_of("stone")]  # for the blocks of mods
    _add_items(assets, atlas, rules)
    _add_models(assets, atlas, rules)
    assets.water = atlas.number_of(grainy("3c78dc", 0.07, 4))
    as_array(assets.cracks)[:] = _cracks().ravel()
    as_array(assets.clouds)[:] = _clouds().ravel()
    block_faces.cache_clear()
    return bytes(assets)


def _add_blocks(assets: k.Assets, atlas: Atlas, rules: Rules) -> None:
    rows: dict[bytes, int] = {bytes(k.BlockModel()): 0}
    spans: dict[Boxes, RowRange] = {(): RowRange()}
    textures = functools.cache(functools.partial(_textures, atlas))
    has_holes = functools.cache(atlas.has_holes)
    for block in rules.blocks:
        name, keys = short(block.name), [key for key, _ in block.properties]
        for offset, chosen in enumerate(itertools.product(*(values for _, values in block.properties))):
            values = dict(zip(keys, chosen, strict=True))
            form, boxes = form_of(name, values, rules.shapes[block.shapes[offset % len(block.shapes)]])
            if form == k.UNSEEN:
                continue
            if boxes not in spans:
                start = next(reversed(spans.values())).stop
                spans[boxes] = RowRange(start, start + len(boxes))
                assets.boxes[start : start + len(boxes)] = [Bounds(box[:3], box[3:]) for box in boxes]
            numbers = textures(name, _variant(name, values), _orientation(values))
            form = k.SIEVE if form == k.CUBE and has_holes(numbers[0]) else form
            glows = block.light[offset % len(block.light)] >= _GLOWS_FROM and "ore" not in name
            row = k.BlockModel(form, numbers, spans[boxes])
            index = rows.setdefault(bytes(row), len(rows))
            assets.blocks[index] = row
            solidity = k.SOLID if form == k.CUBE else k.DENSE if name.endswith("_leaves") else k.PARTIAL
            assets.contents[block.first_state + offset] = index << k.MODEL_SHIFT | glows * k.GLOWS | solidity


def _add_water(assets: k.Assets) -> None:
    tables = vanilla_tables()
    is_wet = as_array(tables.flags) & WATER != 0
    as_array(assets.contents)[is_wet] += as_array(tables.states)["fluid_ninths"][is_wet] * k.NINTH


def _variant(name: str, values: dict[str, str]) -> str:
    if name in CROPS:
        return values["age"]
    if values.get("moisture") == "7":
        return "moist"
    if values.get("part") == "head":
        return f"head {values['facing']}"
    if values.get("half") == "upper":
        return "upper"
    return next((key for key in ("lit", "snowy") if values.get(key) == "true"), "")


def _orientation(values: dict[str, str]) -> str:
    """How a block is turned: an axis, a direction or nothing. A rail from east to west is turned too."""
    if values.get("shape", "").endswith(("east_west", "ascending_east", "ascending_west")):
        return "across"
    return values.get("axis") or values.get("facing", "")


def _textures(atlas: Atlas, name: str, variant: str, orientation: str) -> tuple[int, ...]:
    faces = list(block_faces(name, variant))
    end, side = faces[1], faces[NORTH]
    if orientation == "x":
        faces = [transposed(side)] * 4 + [end] * 2
    elif orientation == "z":
        faces = [side, side, end, end, transposed(side), transposed(side)]
    elif orientation == "across":
        faces = [transposed(face) for face in faces]
    elif DIRECTIONS.get(orientation, 0) >= NORTH:
        faces[SOUTH], faces[DIRECTIONS[orientation]] = side, faces[SOUTH]
    return tuple(atlas.numbers_of((*faces, side)))


def _add_items(assets: k.Assets, atlas: Atlas, rules: Rules) -> None:
    for item in rules.items:
        block: Block | None = rules.blocks.get(item.name)
        model = assets.blocks[assets.contents[block.default_state] >> k.MODEL_SHIFT if block else 0]
        row = assets.items[item.id]
        if model.form == k.UNSEEN:
            row.textures[:] = [atlas.number_of(sprite_of(short(item.name)))] * 6
        elif item.name.endswith("torch"):
            row.textures[:] = [atlas.number_of(sprite_of("torch"))] * 6
        else:
            row.textures[:] = atlas.numbers_of(block_faces(short(item.name)))
            row.is_block = model.form in (k.CUBE, k.SIEVE) or not atlas.has_holes(row.textures[0])


def _add_models(assets: k.Assets, atlas: Atlas, rules: Rules) -> None:
    count = 0
    for kind in rules.entities:
        model, unit = model_of(kind)
        assets.models[kind.id] = RowRange(count, count + len(model))
        for piece in model:
            middle, half = np.multiply(piece.middle, unit), np.multiply(piece.size, unit / 2)
            box, pivot = Bounds(tuple(middle - half), tuple(middle + half)), np.multiply(piece.pivot, unit)
            textures = tuple(atlas.numbers_of(piece.skin))
            assets.parts[count] = k.ModelPart(box, tuple(pivot), piece.tilt, piece.moves, textures)
            count += 1


def _cracks() -> np.ndarray[tuple[int, ...], np.dtype[np.int64]]:
    """Seven crooked lines that grow from the middle."""
    far, angle = np.hypot(ROWS - 7.5, COLUMNS - 7.5), np.arctan2(ROWS - 7.5, COLUMNS - 7.5)
    spoke = angle * 7 / math.tau + 0.22 * np.sin(far * 1.1)
    return np.where(abs(spoke - spoke.round()) * far < 0.6, far * 0.85, 255).astype(np.int64)


def _clouds() -> np.ndarray[tuple[int, ...], np.dtype[np.bool_]]:
    field = np.block([[noise(f"clouds {x} {z}") for z in range(4)] for x in range(4)])
    smooth = sum(np.roll(field, (x, z), (0, 1)) for x in range(4) for z in range(4))
    return np.asarray(smooth) > 1.6
