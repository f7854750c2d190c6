"""Recording and beeping without the page, through PortAudio."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from gymcraft.assistant.voice.clips import MAX_SECONDS, Clip, resampled
from gymcraft.providers.speech import SpeechError

_READS_A_SECOND = 20
_BEEP_RATE = 48_000


class Microphone:
    def __init__(self) -> None:
        try:
            import sounddevice
        except ImportError:
            raise SpeechError("key_extra") from None
        except Exception:  # no library, or one that cannot start
            raise SpeechError("no_portaudio") from None
        self._sound = sounddevice

    def record(self, name: str, on_open: Callable[[], None], should_continue: Callable[[], bool]) -> Clip:
        """Records at the device's own rate, since not every device offers 16 kHz."""
        blocks: list[Clip] = []
        try:
            with self._sound.InputStream(device=self._find(name), channels=1, dtype="float32") as stream:
                rate = stream.samplerate
                on_open()
                while not blocks or (len(blocks) < MAX_SECONDS * _READS_A_SECOND and should_continue()):
                    blocks.append(stream.read(int(rate / _READS_A_SECOND))[0][:, 0])
        except (self._sound.PortAudioError, ValueError) as error:
            raise SpeechError("no_microphone", said=error) from None
        return resampled(np.concatenate(blocks), rate)

    def beep(self, pitches: Sequence[int]) -> None:
        time = np.arange(_BEEP_RATE // 16) / _BEEP_RATE
        notes = [0.15 * np.hanning(len(time)) * np.sin(2 * np.pi * pitch * time) for pitch in pitches]
        with suppress(self._sound.PortAudioError, ValueError):  # no loudspeaker
            self._sound.play(np.concatenate(notes).astype(np.float32), _BEEP_RATE)

    def _find(self, name: str) -> int | None:
        """Matches loosely: browsers append an id, and Windows truncates names. None is the default."""
        for device in self._sound.query_devices() if name else ():
            known = device["name"].lower()
            if device["max_input_channels"] and (name.lower() in known or name.lower().startswith(known)):
                return int(device["index"])
        return None
