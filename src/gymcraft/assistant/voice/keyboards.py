"""Polls whether one key is down, whichever program has the focus.

Polling needs no keyboard hook, which would see all typing and could delay the game's input.
"""

import ctypes
import sys
import threading
from contextlib import suppress
from typing import Protocol

from gymcraft.providers.speech import SpeechError

_FUNCTION_KEYS = [f"F{number}" for number in range(1, 13)]


class Keyboard(Protocol):
    def is_down(self, key: str) -> bool: ...

    def close(self) -> None: ...


def open_keyboard() -> Keyboard:
    kinds: dict[str, type[Keyboard]] = {"win32": _Windows, "darwin": _Mac}
    return kinds.get(sys.platform, _X11)()


class _Windows:
    def __init__(self) -> None:
        self._state = ctypes.WinDLL("user32").GetAsyncKeyState  # type: ignore[attr-defined, unused-ignore]
        self._codes = {"RightShift": 0xA1, "RightCtrl": 0xA3, "RightAlt": 0xA5}
        self._codes |= {name: 0x70 + at for at, name in enumerate(_FUNCTION_KEYS)}

    def is_down(self, key: str) -> bool:
        return bool(self._state(self._codes.get(key) or ord(key)) & 0x8000)

    def close(self) -> None:
        pass


class _Mac:
    _LETTERS = "ASDFHGZXCV.BQWERYT.............OU.IP.LJ.K....NM"  # each at its code

    def __init__(self) -> None:
        graphics = ctypes.CDLL("/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics")
        self._state, may_listen = graphics.CGEventSourceKeyState, graphics.CGRequestListenEventAccess
        self._state.restype = may_listen.restype = ctypes.c_bool
        if not may_listen():
            raise SpeechError("mac_permission")
        codes = (122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111)
        self._codes = {"RightShift": 60, "RightAlt": 61, "RightCtrl": 62}
        self._codes |= dict(zip(_FUNCTION_KEYS, codes, strict=True))

    def is_down(self, key: str) -> bool:
        return bool(self._state(1, self._codes.get(key) or self._LETTERS.index(key)))  # 1: the hardware's

    def close(self) -> None:
        pass


class _X11:
    def __init__(self) -> None:
        try:
            from Xlib import XK, display
        except ImportError:
            raise SpeechError("key_extra") from None
        try:
            self._display = display.Display()
        except Exception:  # Xlib's errors have no common base
            raise SpeechError("no_display") from None
        self._symbol, self._lock = XK.string_to_keysym, threading.Lock()

    def is_down(self, key: str) -> bool:
        name = {"RightShift": "Shift_R", "RightCtrl": "Control_R", "RightAlt": "Alt_R"}.get(key, key)
        try:
            with self._lock:
                code = self._display.keysym_to_keycode(self._symbol(name))
                return bool(self._display.query_keymap()[code // 8] >> code % 8 & 1)
        except Exception:
            raise SpeechError("no_display") from None

    def close(self) -> None:
        with self._lock, suppress(Exception):
            self._display.close()
