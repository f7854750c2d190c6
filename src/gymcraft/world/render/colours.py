"""Colour blending (as 0xRRGGBB) and texture sampling with mipmaps."""

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.simd import Floats, FloatsLike, Ints, IntsLike, where
from gymcraft.jit.words import store_word
from gymcraft.world.render.appearance import TEXELS, Assets
from gymcraft.world.render.buffers import Picture
from gymcraft.world.render.rays import Vectors
from gymcraft.world.tables.schema import UP, WEST

OPAQUE_LEAVES_BLUR = 0.2  # from this blur on, leaves are drawn without holes


@kernel_inlined
def mix(first: IntsLike, second: IntsLike, fraction: FloatsLike) -> Ints:
    """Interpolates from `first` at 0 to `second` at 1. Red and blue share one multiplication."""
    more = Ints(fraction * 256)
    less = 256 - more
    outer = (first & 0xFF00FF) * less + (second & 0xFF00FF) * more
    green = (first & 0xFF00) * less + (second & 0xFF00) * more
    return outer >> 8 & 0xFF00FF | green >> 8 & 0xFF00


@kernel
def mix_one(first: int, second: int, fraction: float) -> int:
    return mix(first, second, fraction)[0]


@kernel_inlined
def texel_coords(face: IntsLike, point: Vectors) -> tuple[Ints, Ints]:
    """The column and row of the texel at a point on a face of the unit cube."""
    across = where(face >= WEST, point.z, point.x)
    down = where(face <= UP, point.z, 1 - point.y)
    return Ints(across * (TEXELS - 0.002)) & TEXELS - 1, Ints(down * (TEXELS - 0.002)) & TEXELS - 1


@kernel_inlined
def sample_texture(assets: Assets, texture: IntsLike, face: IntsLike, point: Vectors, blur: Floats) -> Ints:
    """`blur` is how much of the texture one pixel spans. It picks a mipmap, which prevents flicker."""
    column, row = texel_coords(face, point)
    level = Ints(blur > 0.08) + Ints(blur > OPAQUE_LEAVES_BLUR) + Ints(blur > 0.45)
    start = 0x155 - (0x155 >> 2 * level)  # LEVEL_STARTS, without a gather
    return Ints(assets.textures[texture].texels[start + (row >> level << 4 - level) + (column >> level)])


@kernel_inlined
def colour_at(picture: Picture, pixel: IntsLike) -> Ints:
    rgb = picture.rgb
    return Ints(rgb[3 * pixel] << 16 | rgb[3 * pixel + 1] << 8 | rgb[3 * pixel + 2])


@kernel_inlined
def set_four_pixels(picture: Picture, pixel: int, colours: Ints, lane: int) -> None:
    """From four lanes. Their 12 bytes go as two words that overlap, since single bytes are slow to store."""
    swapped = colours >> 16 | colours & 0xFF00 | colours << 16 & 0xFF0000
    a, b, c, d = swapped[lane], swapped[lane + 1], swapped[lane + 2], swapped[lane + 3]
    store_word(picture.rgb, 3 * pixel, a | b << 24 | c << 48)
    store_word(picture.rgb, 3 * pixel + 4, b >> 8 | c << 16 | d << 40)


@kernel_inlined
def set_pixel(picture: Picture, pixel: int, colour: int) -> None:
    rgb = picture.rgb
    rgb[3 * pixel], rgb[3 * pixel + 1], rgb[3 * pixel + 2] = colour >> 16, colour >> 8, colour
