"""Writes captioned frames as a GIF with a bounded number of frames, however many are added."""

import io
import zlib
from dataclasses import dataclass
from os import PathLike

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from gymcraft.runs.outputs import OutputFile

MAX_FRAMES = 300

_MILLISECONDS, _PAUSE = 120, 1200  # the pause is on the first frame and the last
_COLOURS = 127
_TOLERANCE = 7  # a pixel that changes by less in each of red, green and blue is not written again
_CAPTION_HEIGHT = 20
_BACKGROUND, _TEXT, _DIM_TEXT = (20, 22, 28), (255, 255, 255), (160, 168, 180)


@dataclass
class _Frame:
    packed: bytes
    caption: tuple[str, str] | None = None


class GifWriter:
    """Once it holds `max_frames`, it drops every other one and takes only half as many from then on."""

    def __init__(self, path: str | PathLike[str], max_frames: int = MAX_FRAMES) -> None:
        self._output, self._max_frames = OutputFile(path, "GIF", "GIF8", "run.gif"), max_frames
        self._frames: list[_Frame] = []
        self._size = 0, 0
        self.stride = 1  # the caller should offer one frame in this many

    def add(self, pixels: NDArray[np.uint8]) -> None:
        """All frames have the same size."""
        if len(self._frames) >= self._max_frames:
            del self._frames[1::2]
            self.stride *= 2
        self._size = pixels.shape[1], pixels.shape[0]
        self._frames.append(_Frame(zlib.compress(pixels.tobytes(), 1)))

    def caption(self, left: str, right: str = "") -> None:
        """Captions the frames that have none yet, since an agent reports what it did only afterwards."""
        for frame in reversed(self._frames):
            if frame.caption:
                break
            frame.caption = left, right

    def write(self) -> None:
        palette, file = self._palette(), io.BytesIO()
        colours = np.array(palette.getpalette(), np.int16).reshape(-1, 3)
        images: list[Image.Image] = []
        for frame in self._frames:
            original = self._image(frame)
            image = original.quantize(palette=palette, dither=Image.Dither.NONE)
            if images:
                difference = abs(colours[np.asarray(images[-1])] - np.asarray(original))
                unchanged = difference.max(axis=2) < _TOLERANCE
                image.paste(images[-1], mask=Image.fromarray(unchanged))
            images.append(image)
        durations = [_MILLISECONDS] * len(images)
        durations[0] = durations[-1] = _PAUSE
        images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
        self._output.save(file.getvalue())

    def _image(self, frame: _Frame) -> Image.Image:
        (width, height), (left, right) = self._size, frame.caption or ("", "")
        image = Image.new("RGB", (width, height + _CAPTION_HEIGHT), _BACKGROUND)
        image.paste(Image.frombytes("RGB", self._size, zlib.decompress(frame.packed)))
        draw, font = ImageDraw.Draw(image), ImageFont.load_default(13)
        start = width - 6 - draw.textlength(right, font)
        draw.text((6, height + 2), " ".join(left[:200].split()), _TEXT, font)
        draw.rectangle((start - 8, height, width, image.height), _BACKGROUND)
        draw.text((start, height + 2), right, _DIM_TEXT, font)
        return image

    def _palette(self) -> Image.Image:
        """One palette for all frames, so that unchanged pixels need not be written again."""
        chosen = [*self._frames[:: 1 + len(self._frames) // 16], self._frames[-1]]
        sample = Image.fromarray(np.vstack([np.asarray(self._image(frame)) for frame in chosen]))
        return sample.quantize(_COLOURS, Image.Quantize.FASTOCTREE)
