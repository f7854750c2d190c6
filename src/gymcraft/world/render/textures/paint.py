"""Texture painting helpers. A texture is a 16 x 16 RGBA array."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from gymcraft.world.render.appearance import OPAQUE, TEXELS

Image = NDArray[np.float64]
PixelMask = NDArray[np.bool_]
Faces = tuple[Image, ...]  # by direction

ROWS, COLUMNS = np.mgrid[:TEXELS, :TEXELS]
RING = np.maximum(abs(ROWS - 7.5), abs(COLUMNS - 7.5)).astype(int)  # 0 in the middle, 7 at the rim


def parse_pairs(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


def noise(seed: str, wide: int = 1, tall: int = 1) -> Image:
    """Patches from -1 to 1, the same on every machine."""
    values = np.frombuffer(hashlib.shake_128(seed.encode()).digest(TEXELS * TEXELS), np.uint8) / 127.5 - 1
    rows = ROWS // tall
    patches: Image = values[rows * TEXELS + (COLUMNS + rows * 5) % TEXELS // wide]
    return patches


def flat(colour: str) -> Image:
    return np.full((TEXELS, TEXELS, 4), [*bytes.fromhex(colour), OPAQUE], float)


def shaded(image: Image, light: Image | float) -> Image:
    result = image.copy()
    result[..., :3] *= np.asarray(light)[..., None]
    return result


def grainy(colour: str, strength: float = 0.05, wide: int = 1, tall: int = 1) -> Image:
    patches = np.round(1.5 * noise(colour, wide, tall)) + 0.5 * noise(colour + "fine")
    return shaded(flat(colour), 1 + strength * patches)


def over(image: Image, mask: PixelMask, other: Image) -> Image:
    return np.where(mask[..., None], other, image)


def only(image: Image, mask: PixelMask) -> Image:
    return over(image, ~mask, image * [1, 1, 1, 0])


def bevelled(image: Image, strength: float = 0.16) -> Image:
    return shaded(image, 1 + strength * (RING == 7) * np.where(ROWS + COLUMNS < 15, 0.6, -1))


def drawn(drawing: str, base: Image | None = None, **inks: str) -> Image:
    """Rows of letters, stretched over the texture. A capital is darker, and a dot leaves the base."""
    rows = np.array([list(row) for row in drawing.split()])
    letters = rows[ROWS * rows.shape[0] // TEXELS, COLUMNS * rows.shape[1] // TEXELS]
    image = np.zeros((TEXELS, TEXELS, 4)) if base is None else base
    for letter, colour in inks.items():
        ink = grainy(colour, 0.03)
        image = over(over(image, letters == letter, ink), letters == letter.upper(), shaded(ink, 0.7))
    return image


def faces(
    side: Image, top: Image | None = None, bottom: Image | None = None, front: Image | None = None
) -> Faces:
    """The front is to the south."""
    top = side if top is None else top
    return top if bottom is None else bottom, top, side, side if front is None else front, side, side


def transposed(image: Image) -> Image:
    return image.transpose(1, 0, 2)
