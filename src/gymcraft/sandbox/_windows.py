"""Detects that Windows is about to terminate the process: a closed console, a logoff or a shutdown.

None of them reaches Python as a signal. Windows ends the process when the handler returns, or after about
five seconds, so the work is done inside the handler.
"""

import ctypes
import functools
import threading
from collections.abc import Callable
from ctypes import wintypes
from typing import Any

_CTRL_CLOSE_EVENT, _CTRL_LOGOFF_EVENT, _CTRL_SHUTDOWN_EVENT = 2, 5, 6
_WM_ENDSESSION = 0x0016

_win32: Any = ctypes  # WinDLL and WINFUNCTYPE exist only on Windows
_callbacks: list[object] = []  # ctypes frees a callback that Python no longer refers to


class _WindowClass(ctypes.Structure):
    """WNDCLASSW."""

    _fields_ = (
        ("style", wintypes.UINT),
        ("lpfnWndProc", ctypes.c_void_p),
        ("cbClsExtra", ctypes.c_int),
        ("cbWndExtra", ctypes.c_int),
        ("hInstance", wintypes.HANDLE),
        ("hIcon", wintypes.HANDLE),
        ("hCursor", wintypes.HANDLE),
        ("hbrBackground", wintypes.HANDLE),
        ("lpszMenuName", wintypes.LPCWSTR),
        ("lpszClassName", wintypes.LPCWSTR),
    )


@functools.cache
def call_before_termination(function: Callable[[], None]) -> None:
    """Windows calls `function` on a thread of its own. A function is registered only once."""

    def on_console_event(event: int) -> bool:
        if event in (_CTRL_CLOSE_EVENT, _CTRL_LOGOFF_EVENT, _CTRL_SHUTDOWN_EVENT):
            function()
        return False  # passes the event on, so that Ctrl-C and Ctrl-Break reach Python

    handler = _win32.WINFUNCTYPE(wintypes.BOOL, wintypes.DWORD)(on_console_event)
    _callbacks.append(handler)
    _win32.WinDLL("kernel32").SetConsoleCtrlHandler(handler, True)
    threading.Thread(target=_run_hidden_window, args=(function,), name="Session end", daemon=True).start()


def _run_hidden_window(function: Callable[[], None]) -> None:
    """A process that has loaded user32.dll gets no console event at a logoff or shutdown, only a message."""
    user32 = _win32.WinDLL("user32")
    message_types = [wintypes.HWND, wintypes.UINT, wintypes.WPARAM, wintypes.LPARAM]
    user32.DefWindowProcW.restype = ctypes.c_ssize_t
    user32.DefWindowProcW.argtypes = message_types

    def on_message(window: int, message: int, wparam: int, lparam: int) -> Any:
        if message == _WM_ENDSESSION and wparam:  # wparam is 0 if the logoff was cancelled
            function()
        return user32.DefWindowProcW(window, message, wparam, lparam)

    procedure = _win32.WINFUNCTYPE(ctypes.c_ssize_t, *message_types)(on_message)
    _callbacks.append(procedure)
    name = "GymCraftSandbox"
    window_class = _WindowClass(lpfnWndProc=ctypes.cast(procedure, ctypes.c_void_p), lpszClassName=name)
    user32.RegisterClassW(ctypes.byref(window_class))
    if not user32.CreateWindowExW(0, name, name, 0, 0, 0, 0, 0, None, None, None, None):
        return  # a service may have no desktop
    message = wintypes.MSG()
    while user32.GetMessageW(ctypes.byref(message), None, 0, 0) > 0:
        user32.DispatchMessageW(ctypes.byref(message))
