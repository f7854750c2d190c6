"""The texture atlas: stores each distinct texture once, with its mipmaps."""

import numpy as np
from numpy.typing import NDArray

from gymcraft.jit.structs import as_array
from gymcraft.world.render.appearance import HOLE, LEVELS, OPAQUE, TEXELS, Assets
from gymcraft.world.render.textures.paint import Faces, Image, noise


class Atlas:
    def __init__(self, looks: Assets) -> None:
        self._texels = as_array(looks.textures)["texels"]
        self._numbers: dict[bytes, int] = {}

    def number_of(self, image: Image) -> int:
        key = image.tobytes()
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers)
            self._texels[self._numbers[key]] = np.concatenate([_mipmap(image, n) for n in range(LEVELS)])
        return self._numbers[key]

    def numbers_of(self, faces: Faces) -> list[int]:
        return [self.number_of(image) for image in faces]

    def has_holes(self, number: int) -> bool:
        return bool((self._texels[number] >> 24 != OPAQUE).any())


def _mipmap(image: Image, level: int) -> NDArray[np.int64]:
    """Keeps the fraction of opaque texels, so that a plant neither vanishes nor becomes a wall."""
    size = TEXELS >> level
    patches = image.reshape(size, 1 << level, size, 1 << level, 4).swapaxes(1, 2).reshape(size * size, -1, 4)
    shown = patches[..., 3] != HOLE
    colours = (patches[..., :3] * shown[..., None]).sum(axis=1) / np.maximum(shown.sum(axis=1), 1)[:, None]
    alpha = np.median(patches[..., 3], axis=1).round() if shown.all() else np.full(size * size, HOLE)
    if not shown.all():
        cover = shown.mean(axis=1) + 0.001 * noise("ties").ravel()[: size * size]
        share = 1 if level > 1 and shown.mean() > 0.7 else shown.mean()
        alpha[np.argsort(-cover)[: round(share * size * size)]] = OPAQUE
    red, green, blue = colours.clip(0, 255).astype(np.int64).T
    packed: NDArray[np.int64] = alpha.astype(np.int64) << 24 | red << 16 | green << 8 | blue
    return packed
