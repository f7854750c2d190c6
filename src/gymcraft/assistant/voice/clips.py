"""A recording, as samples from -1 to 1 at 16 kHz, and as a WAV."""

import io
import wave

import numpy as np
from numpy.typing import NDArray

from gymcraft.providers.speech import SAMPLE_RATE, SpeechError

Clip = NDArray[np.float32]

MIN_SECONDS = 0.3
MAX_SECONDS = 60
_QUIET = 0.003  # -50 dB: above the hiss of a microphone, below a whisper
_WINDOW = SAMPLE_RATE // 20


def from_wav(data: bytes) -> Clip:
    try:
        with wave.open(io.BytesIO(data)) as wav:
            is_valid_format = wav.getparams()[:3] == (1, 2, SAMPLE_RATE)
            frames = wav.readframes(MAX_SECONDS * SAMPLE_RATE + 1)
    except (wave.Error, EOFError, RuntimeError):
        is_valid_format = False
    if not is_valid_format or len(frames) > 2 * MAX_SECONDS * SAMPLE_RATE:
        raise SpeechError("not_a_clip", seconds=MAX_SECONDS)
    return np.frombuffer(frames, "<i2", len(frames) // 2).astype(np.float32) / np.float32(32768)


def to_wav(clip: Clip) -> bytes:
    with wave.open(data := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        wav.writeframes((clip * 32768).clip(-32768, 32767).astype("<i2").tobytes())
    return data.getvalue()


def resampled(samples: Clip, rate: float) -> Clip:
    """Resamples by truncating the spectrum, which avoids aliasing."""
    if not (count := int(len(samples) * SAMPLE_RATE / rate)):
        return samples[:0]
    return (np.fft.irfft(np.fft.rfft(samples), count) * count / len(samples)).astype(np.float32)


def is_short(clip: Clip) -> bool:
    return len(clip) < MIN_SECONDS * SAMPLE_RATE


def is_silent(clip: Clip) -> bool:
    """A word is loud for longer than the click of a key."""
    windows = clip[: len(clip) // _WINDOW * _WINDOW].reshape(-1, _WINDOW)
    return int((windows.std(axis=1) > _QUIET).sum()) < 3
