"""Every way out saves the world: real programs, signals and terminals, and a stand-in for Windows."""

import ctypes
import json
import os
import queue
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from support.assisting import obliging
from support.chat_server import KEY, chat_server, forget_settings
from support.rcon import Wire
from support.terminal import PROGRAM

from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.sandbox import Sandbox, _shutdown, _windows

needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

TIMEOUT = 120  # seconds
CHANGE = "setblock 1 80 1 gold_block"
KILL = json.dumps({"commands": ["kill @e[type=!player]"]})
PING = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
SCRIPT = f"""
import sys
from gymcraft.sandbox import Sandbox

box = Sandbox(sys.argv[1], port=0, realtime=False)
box.run({CHANGE!r})
print("ready", flush=True)
"""


@pytest.fixture
def folder(home, monkeypatch, tmp_path):
    """The user's own sandbox, with a small world."""
    forget_settings(monkeypatch, tmp_path)
    Sandbox(home / "sandbox", port=0, seed=1, size=32, realtime=False).close()
    return home / "sandbox"


def is_saved(folder):
    with Sandbox(folder, port=0, realtime=False) as box:
        return box.run("execute if block 1 80 1 gold_block").ok


def change_the_world(folder):
    properties = GameFolder(folder).properties()
    with Wire(int(properties["rcon.port"]), properties["rcon.password"]) as wire:
        assert wire.run(CHANGE).startswith("Changed")


def default_signals():
    """A child of a background job or of nohup would inherit ignored signals."""
    for name in ("SIGINT", "SIGHUP", "SIGQUIT"):
        signal.signal(getattr(signal, name), signal.SIG_DFL)


@contextmanager
def started(command, **options):
    usual = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    if sys.platform != "win32":
        usual["preexec_fn"] = default_signals
    with subprocess.Popen(command, **usual | options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(name, folder, **options):
    """A command that is ready, and whose world has a change that is not saved yet."""
    arguments, first_input = {
        "sandbox": ([str(folder), "--port", "0", "--json"], b""),
        "assist": (["--port", "0", "--json"], b""),
        "ask": (["--json", "--model", "ollama:never-called"], b"tokens\n"),
        "mcp": (["--assistant"], PING),
    }[name]
    with started([*PROGRAM, name, *arguments], **options) as process:
        process.stdin.write(first_input)
        process.stdin.flush()
        assert process.stdout.readline(), process.stderr.read()
        change_the_world(folder)
        yield process


@contextmanager
def in_a_terminal(command):
    """Gives the process and the terminal's other end. Closing that is closing the window."""
    import fcntl
    import termios

    def take_the_terminal():
        default_signals()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with (
        os.fdopen(ours, "r+b", buffering=0) as terminal,
        started(command, start_new_session=True, preexec_fn=take_the_terminal, **streams) as process,
    ):
        os.close(theirs)
        yield process, terminal


def read_until(terminal, text):
    shown = b""
    while text not in shown:
        assert select.select([terminal], [], [], TIMEOUT)[0], shown
        shown += (part := terminal.read(4096))
        assert part, shown


def keep_signalling(process, *numbers):
    deadline = time.monotonic() + TIMEOUT
    while process.poll() is None:
        assert time.monotonic() < deadline
        for number in numbers:
            process.send_signal(number)
            time.sleep(0.002)


def test_the_command_stop_saves(folder):
    with serving("sandbox", folder) as process:
        properties = GameFolder(folder).properties()
        with Wire(int(properties["rcon.port"]), properties["rcon.password"]) as wire:
            wire.run("stop")
        assert process.wait(TIMEOUT) == 0
    assert is_saved(folder)


@needs_signals
@pytest.mark.parametrize(
    ("name", "way", "code"),
    [
        ("sandbox", "SIGINT", 0),
        ("sandbox", "SIGTERM", 0),
        ("sandbox", "SIGHUP", 0),
        ("sandbox", "SIGQUIT", 0),
        ("assist", "SIGHUP", 0),
        ("ask", "SIGTERM", 130),
        ("mcp", "SIGTERM", 130),
    ],
)
def test_a_signal_is_answered_with_saving_and_a_save(folder, name, way, code):
    with serving(name, folder) as process:
        process.send_signal(getattr(signal, way))
        assert process.wait(TIMEOUT) == code
        assert process.stderr.read().decode().splitlines() == ["The sandbox is saving its world..."]
    assert is_saved(folder)


@needs_signals
@pytest.mark.parametrize("name", ["sandbox", "assist", "ask", "mcp"])
def test_further_signals_do_not_cut_the_save_short(folder, name):
    with serving(name, folder) as process:
        process.send_signal(signal.SIGINT)
        assert b"saving" in process.stderr.readline()
        keep_signalling(process, signal.SIGINT, signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    assert is_saved(folder)


@needs_signals
@pytest.mark.parametrize(
    ("arguments", "prompt"),
    [
        (["sandbox", "FOLDER", "--port", "0"], b"RCON is on"),
        (["ask", "--model", "ollama:never-called"], b">"),
        (["tool", "execute_commands", KILL], b"kill @e"),
    ],
    ids=["sandbox", "ask", "tool"],
)
def test_a_closed_terminal_saves(folder, arguments, prompt):
    command = [*PROGRAM, *(str(folder) if each == "FOLDER" else each for each in arguments)]
    with in_a_terminal(command) as (process, terminal):
        read_until(terminal, prompt)
        change_the_world(folder)
        terminal.close()
        process.wait(TIMEOUT)
    assert is_saved(folder)


@needs_signals
def test_sigterm_at_a_question_ends_the_chat_and_not_only_the_request(folder):
    with chat_server(obliging) as model:
        command = [*PROGRAM, "ask", "--model", "m", "--base-url", model.url, "--api-key", KEY]
        with in_a_terminal(command) as (process, terminal):
            read_until(terminal, b">")
            terminal.write(b"run kill @e[type=!player]\r")
            read_until(terminal, b"Go ahead?")
            change_the_world(folder)
            process.terminate()
            read_until(terminal, b"saving")
            assert process.wait(TIMEOUT) == 130
    assert is_saved(folder)


@needs_signals
def test_nohup_keeps_it_running(folder):
    with serving(
        "sandbox", folder, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    ) as process:
        process.send_signal(signal.SIGHUP)
        properties = GameFolder(folder).properties()
        with Wire(int(properties["rcon.port"]), properties["rcon.password"]) as wire:
            assert wire.run("save-all").endswith("Saved the game")
            wire.run("stop")
        assert process.wait(TIMEOUT) == 0 and b"saving" not in process.stderr.read()


@needs_signals
@pytest.mark.parametrize("way", ["SIGTERM", "SIGHUP"])
def test_a_script_saves_and_then_dies_of_the_signal(folder, way):
    with started([sys.executable, "-c", SCRIPT + "while True: box.step()", str(folder)]) as process:
        assert process.stdout.readline()
        process.send_signal(number := getattr(signal, way))
        assert process.wait(TIMEOUT) == -number
    assert is_saved(folder)


# The save begins by sending Ctrl-C to its own program three times.
IMPATIENT = """
import os, signal, time
from gymcraft.world.storage import snapshot

def save(*arguments, save=snapshot.save):
    for _ in range(3):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.1)
    return save(*arguments)

snapshot.save = save
"""


@needs_signals
@pytest.mark.parametrize("ending", ["box.close(); print('went on')", ""], ids=["close", "atexit"])
def test_ctrl_c_reaches_a_script_only_after_the_save(folder, ending):
    with started([sys.executable, "-c", SCRIPT + IMPATIENT + ending, str(folder)]) as process:
        output, errors = process.communicate(timeout=TIMEOUT)
    assert b"KeyboardInterrupt" in errors and b"went on" not in output
    assert is_saved(folder)


@needs_signals
def test_a_programs_own_handler_stays_and_ours_go_with_the_sandbox(start):
    def own(*_):
        pass

    before = signal.signal(signal.SIGTERM, own), signal.signal(signal.SIGHUP, signal.SIG_DFL)
    try:
        with start():
            assert signal.getsignal(signal.SIGTERM) is own and callable(signal.getsignal(signal.SIGHUP))
        assert signal.getsignal(signal.SIGTERM) is own and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL
    finally:
        signal.signal(signal.SIGTERM, before[0])
        signal.signal(signal.SIGHUP, before[1])


@pytest.fixture
def windows(monkeypatch):
    """Stands in for kernel32 and user32, and gives the console handler and window procedure that they got."""
    handlers, procedures = queue.SimpleQueue(), queue.SimpleQueue()
    message_types = [ctypes.c_void_p, ctypes.c_uint, ctypes.c_size_t, ctypes.c_ssize_t]
    procedure_type = ctypes.CFUNCTYPE(ctypes.c_ssize_t, *message_types)
    library = SimpleNamespace(
        SetConsoleCtrlHandler=lambda handler, add: handlers.put(handler),
        RegisterClassW=lambda pointer: procedures.put(procedure_type(pointer._obj.lpfnWndProc)),
        CreateWindowExW=lambda *_: 1,
        DefWindowProcW=lambda *_: 0,
        GetMessageW=lambda *_: 0,
    )
    win32 = SimpleNamespace(WinDLL=lambda name: library, WINFUNCTYPE=ctypes.CFUNCTYPE)
    monkeypatch.setattr(_windows, "_win32", win32)
    monkeypatch.setattr(_shutdown, "sys", SimpleNamespace(platform="win32"))
    _windows.call_before_termination.cache_clear()
    yield lambda: (handlers.get(timeout=TIMEOUT), procedures.get(timeout=TIMEOUT))
    _windows.call_before_termination.cache_clear()


@pytest.mark.parametrize("way", ["close", "logoff", "shutdown", "end of session"])
def test_the_windows_handlers_return_only_after_the_save(windows, start, tmp_path, way):
    box = start()
    on_console_event, on_message = windows()
    assert not on_console_event(0) and not on_console_event(1)  # Ctrl-C and Ctrl-Break are passed on
    on_message(1, 0x16, 0, 0)  # a logoff that was cancelled
    assert box.run(CHANGE).ok
    if way == "end of session":
        on_message(1, 0x16, 1, 0)
    else:
        on_console_event({"close": 2, "logoff": 5, "shutdown": 6}[way])
    assert is_saved(tmp_path)
