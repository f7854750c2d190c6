"""Colour blending (as 0xRRGGBB) and texture sampling with mipmaps."""

import numpy as np

from gymcraft.jit.decorators import kernel_inlined
from gymcraft.world.render.appearance import TEXELS, Assets
from gymcraft.world.render.buffers import Picture, Vector
from gymcraft.world.tables.schema import UP, WEST

OPAQUE_LEAVES_BLUR = 0.2  # from this blur on, leaves are drawn without holes


@kernel_inlined
def clamp(value: float, low: float, high: float) -> float:
    value = value if value > low else low
    return value if value < high else high


@kernel_inlined
def to_int32(value: float) -> int:
    """As `int`, but through 32 bits, which vector instructions can do."""
    return int(np.int32(value))


@kernel_inlined
def mix(first: int, second: int, fraction: float) -> int:
    """Interpolates from `first` at 0 to `second` at 1. Red and blue share one multiplication."""
    more = to_int32(fraction * 256) & 511  # the masks let SIMD code use a narrow multiplication
    less = 256 - more & 511
    outer = (first & 0xFF00FF) * less + (second & 0xFF00FF) * more
    return (outer & 0xFF00FF00 | ((first & 0xFF00) * less + (second & 0xFF00) * more) & 0xFF0000) >> 8


@kernel_inlined
def hash16(a: int, b: int) -> int:
    """A pseudo-random number below 65,536."""
    value = (a * 0x2C1B3C6D ^ b * 0x297A2D39) & 0xFFFFFFF
    return (value ^ value >> 13) * 0x1B873593 >> 20 & 0xFFFF


@kernel_inlined
def texel_coords(face: int, point: Vector) -> tuple[int, int]:
    """The column and row of the texel at a point on a face of the unit cube."""
    across = point.z if face >= WEST else point.x
    down = point.z if face <= UP else 1 - point.y
    return to_int32(across * (TEXELS - 0.002)) & TEXELS - 1, to_int32(down * (TEXELS - 0.002)) & TEXELS - 1


@kernel_inlined
def texel_index(face: int, point: Vector, blur: float) -> int:
    """`blur` is how much of the texture one pixel spans. It picks a mipmap, which prevents flicker."""
    column, row = texel_coords(face, point)
    level = int(blur > 0.08) + int(blur > OPAQUE_LEAVES_BLUR) + int(blur > 0.45)
    start = 0x150_140_100_000 >> 12 * level & 0xFFF  # LEVEL_STARTS, without a branch
    return start + (row >> level << 4 - level) + (column >> level)


@kernel_inlined
def sample_texture(assets: Assets, texture: int, face: int, point: Vector, blur: float) -> int:
    return assets.textures[texture].texels[texel_index(face, point, blur)]


@kernel_inlined
def colour_at(picture: Picture, pixel: int) -> int:
    return picture.rgb[3 * pixel] << 16 | picture.rgb[3 * pixel + 1] << 8 | picture.rgb[3 * pixel + 2]


@kernel_inlined
def set_pixel(picture: Picture, pixel: int, colour: int) -> None:
    rgb = picture.rgb
    rgb[3 * pixel], rgb[3 * pixel + 1], rgb[3 * pixel + 2] = colour >> 16, colour >> 8, colour
