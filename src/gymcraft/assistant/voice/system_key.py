"""The system-wide push-to-talk key, which works while the game has the focus."""

import functools
import os
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Self

from gymcraft.assistant.settings import VoiceSettings
from gymcraft.assistant.voice.clips import is_short
from gymcraft.assistant.voice.keyboards import Keyboard, open_keyboard
from gymcraft.assistant.voice.microphone import Microphone
from gymcraft.assistant.voice.transcribing import find_service, transcribe
from gymcraft.providers.errors import CancelledError
from gymcraft.providers.speech import SpeechError
from gymcraft.util.errors import GymCraftError

_POLL_SECONDS = 0.025
_SETTINGS_SECONDS = 0.5
_START, _END, _FAILED = (660, 880), (880, 660), (330, 220, 220)


class SystemKey:
    """Listens on a thread while the settings name a provider and a key."""

    def __init__(
        self,
        read_settings: Callable[[], VoiceSettings],
        on_text: Callable[[str], None],
        on_error: Callable[[SpeechError | GymCraftError], None],
    ) -> None:
        self.problem: SpeechError | None = None  # why the key does not work, or not everywhere
        self.key = ""  # the one that is listened for
        self._read_settings, self._on_text, self._on_error = read_settings, on_text, on_error
        self._voice, self._read_at = VoiceSettings(), -_SETTINGS_SECONDS
        self._keyboard: Keyboard | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="gymcraft-voice", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(2)  # a transcription is not waited for

    def is_held(self, key: str) -> bool:
        """Whether this listener is handling a press of that key now, so that the page should ignore it."""
        with suppress(SpeechError):
            return bool(key and key == self.key and self._keyboard and self._keyboard.is_down(key))
        return False

    def _run(self) -> None:
        while not self._wanted_key():
            if self._stop.wait(_SETTINGS_SECONDS):
                return
        try:
            microphone = Microphone()
            with closing(open_keyboard()) as self._keyboard:
                if os.environ.get("WAYLAND_DISPLAY"):
                    self.problem = SpeechError("wayland")
                self._listen(self._keyboard, microphone)
        except SpeechError as error:
            self.problem = error
            if error.reason != "key_extra":  # a user without the extra has not asked for this feature
                self._on_error(error)
        finally:
            self.key = ""

    def _listen(self, keyboard: Keyboard, microphone: Microphone) -> None:
        while not self._stop.wait(_POLL_SECONDS):
            self.key = self._wanted_key()
            if self.key and keyboard.is_down(self.key):
                self._record(microphone, functools.partial(keyboard.is_down, self.key))

    def _record(self, microphone: Microphone, is_down: Callable[[], bool]) -> None:
        voice = self._voice
        is_stuck = True  # the key has not been let go since the recording began

        def beep(pitches: tuple[int, ...]) -> None:
            if voice.sounds:
                microphone.beep(pitches)

        def should_continue() -> bool:
            return not self._stop.is_set() and is_down()

        def is_cancelled() -> bool:
            nonlocal is_stuck
            is_held = is_down()
            is_stuck = is_stuck and is_held
            return self._stop.is_set() or (is_held and not is_stuck)

        try:
            find_service(voice)  # report a bad setup before the user speaks
            clip = microphone.record(voice.microphone, lambda: beep(_START), should_continue)
            is_stuck = is_down()
            if not (is_short(clip) or self._stop.is_set()):  # a tap was meant for another program
                beep(_END)
                self._on_text(transcribe(voice, clip, is_cancelled))
        except CancelledError:
            pass  # the new press starts a recording of its own
        except (SpeechError, GymCraftError) as error:
            beep(_FAILED)
            self._on_error(error)
        while is_stuck and should_continue():  # one press is one recording, however long it is held
            self._stop.wait(_POLL_SECONDS)

    def _wanted_key(self) -> str:
        if time.monotonic() - self._read_at >= _SETTINGS_SECONDS:
            self._read_at = time.monotonic()
            with suppress(GymCraftError, OSError):  # half edited; the next request says what is wrong
                self._voice = self._read_settings()
        return self._voice.system_key if self._voice.provider else ""
