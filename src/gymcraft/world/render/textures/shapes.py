"""Block model shapes. Most blocks are drawn as their collision shape; the rest get boxes here."""

import re

from gymcraft.rules.model import ShapeBox
from gymcraft.world.render.appearance import BOXES, CROSS, CUBE, POOL, UNSEEN

Boxes = tuple[ShapeBox, ...]

_INVISIBLE = re.compile(r"(cave_|void_)?air|water|bubble_column|barrier|light|structure_void|moving_piston")
_FULL = re.compile(r"powder_snow|.+_portal|end_gateway|soul_sand|mud|honey_block")
_FLAT = re.compile(r".*rail|redstone_wire|tripwire|pink_petals|frogspawn")
_CLINGING = ("vine", "glow_lichen", "sculk_vein")
_SIDES = ("south", "west", "north", "east")  # by quarter turns


def _box(*sixteenths: float) -> ShapeBox:
    x0, y0, z0, x1, y1, z1 = (value / 16 for value in sixteenths)
    return x0, y0, z0, x1, y1, z1


def _facing(side: str, *boxes: ShapeBox) -> Boxes:
    """Turns boxes that were made for a block that faces south."""
    for _ in range(_SIDES.index(side)):
        boxes = tuple((1 - z1, y0, x0, 1 - z0, y1, x1) for x0, y0, z0, x1, y1, z1 in boxes)
    return boxes


def form_of(name: str, values: dict[str, str], solid: Boxes) -> tuple[int, Boxes]:
    if _INVISIBLE.fullmatch(name):
        return UNSEEN, ()
    if name == "lava":
        level = int(values["level"])
        return POOL, (_box(0, 0, 0, 16, (8 - level if level < 8 else 8) * 16 / 9, 16),)
    if _FULL.fullmatch(name) or solid == (_box(0, 0, 0, 16, 16, 16),):
        return CUBE, ()
    if "amethyst" in name:
        return CROSS, ()
    boxes = _own_boxes(name, values) or tuple(map(_within_cell, solid))
    return (BOXES, boxes) if boxes else (CROSS, ())


def _within_cell(box: ShapeBox) -> ShapeBox:
    return _box(*(16 * min(max(value, 0), 1) for value in box))


def _own_boxes(name: str, values: dict[str, str]) -> Boxes:
    facing = values.get("facing", "south")
    if name == "snow":
        return (_box(0, 0, 0, 16, 2 * int(values["layers"]), 16),)
    if name.endswith("_fence"):
        rails = _box(7, 6, 10, 9, 9, 16), _box(7, 12, 10, 9, 15, 16)
        joined = (box for side in _SIDES if values[side] == "true" for box in _facing(side, *rails))
        return _box(6, 0, 6, 10, 16, 10), *joined
    if name.endswith("_fence_gate"):
        shut = _box(2, 6, 7, 14, 9, 9), _box(2, 12, 7, 14, 15, 9)
        wide = _box(0, 6, 9, 2, 15, 15), _box(14, 6, 9, 16, 15, 15)
        posts = _box(0, 5, 7, 2, 16, 9), _box(14, 5, 7, 16, 16, 9)
        return _facing(facing, *posts, *(wide if values["open"] == "true" else shut))
    if name.endswith("wall_torch"):
        return _facing(facing, _box(7, 2, 0, 9, 6, 2), _box(7, 5, 1, 9, 11, 3))
    if name.endswith("torch"):
        return (_box(7, 0, 7, 9, 11, 9),)
    if name == "ladder":
        return _facing(facing, _box(0, 0, 0.7, 16, 16, 0.8))
    if name in _CLINGING:
        sheets = [
            _facing(side, _box(0, 0, 15.4, 16, 16, 15.5))[0] for side in _SIDES if values[side] == "true"
        ]
        return tuple(sheets) or (_box(0, 0.4, 0, 16, 0.5, 16),)
    if _FLAT.fullmatch(name):
        return (_box(0, 0.4, 0, 16, 0.5, 16),)
    if name.endswith("_pressure_plate"):
        return (_box(1, 0, 1, 15, 1, 15),)
    if name.endswith(("_button", "lever", "tripwire_hook")):
        low = {"floor": (0, 6), "ceiling": (13, 6)}.get(values.get("face", ""), (6, 0))
        return _facing(facing, _box(5, low[0], low[1], 11, low[0] + 3, low[1] + 3))
    if name.endswith(("_wall_sign", "_wall_banner")):
        return _facing(facing, _box(0, 4 if name.endswith("sign") else 0, 0, 16, 13, 2))
    if name.endswith(("_sign", "_banner")):
        side = _SIDES[(int(values["rotation"]) + 2) // 4 % 4] if "rotation" in values else facing
        return _facing(side, _box(7, 0, 7, 9, 8, 9), _box(0, 8, 7, 16, 16, 9))
    return ()
