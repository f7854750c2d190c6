"""Finds the game that runs on this machine, and in its log the port of the world that is open to LAN."""

import gzip
import os
import re
import zlib
from contextlib import suppress
from pathlib import Path

import psutil

from gymcraft.util.errors import BadInputError

# Prism and MultiMC pass the game's arguments through a pipe, and start it in its folder.
_CLIENT_CLASSES = (
    "net.minecraft.client.main.Main",
    "net.fabricmc.loader.impl.launch.knot.KnotClient",
    "org.prismlauncher.EntryPoint",
    "org.multimc.EntryPoint",
    "org.polymc.EntryPoint",
)
# Each matches from the end of a line's header, so that chat cannot imitate it. All but the first mean that no
# world is open.
_LOG_LINE = re.compile(
    rb"^\[[^\]\n]*\] \[[^\]\n]*/INFO\](?: \[[^\]\n]*\])?:? (?:\(Minecraft\) )?(?:"
    rb"(?:Started serving on|Published LAN server on port) (?P<port>[0-9]{1,5})"
    rb"|Setting user: .*"
    rb"|Stopping server|Stopping!|Starting integrated minecraft server .*|Unpublishing integrated server .*"
    rb")\r?$",
    re.MULTILINE,
)
_READ_BYTES = 16 << 20
_FINGERPRINT_BYTES = 256
_MAX_ARCHIVES = 7


def find_running_game() -> Path | None:
    """The game's folder. Nothing else of its command line leaves here, since that has an access token."""
    folders = set()
    for process in psutil.process_iter(["name"]):
        if (process.info["name"] or "").lower().startswith("java"):
            with suppress(psutil.Error, OSError):
                if folder := _game_folder_of(process):
                    folders.add(folder.resolve())
    if len(folders) > 1:  # the one with a world that is open to LAN is meant
        folders = {each for each in folders if LanLog(each / "logs" / "latest.log").port()} or folders
    if len(folders) > 1:
        names = " or ".join(map(str, sorted(folders)))
        raise BadInputError(f"several games are running; choose one with --server, which takes {names}")
    return folders.pop() if folders else None


def _game_folder_of(process: psutil.Process) -> Path | None:
    arguments, folder = process.cmdline(), None
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if argument == "--gameDir":
            folder = Path(following)
        elif argument.startswith("--gameDir="):
            folder = Path(argument.removeprefix("--gameDir="))
    if folder is None and any(each in _CLIENT_CLASSES for each in arguments):
        folder = Path()
    if folder and not folder.is_absolute():
        folder = process.cwd() / folder
    return folder if folder and folder.is_dir() else None


class LanLog:
    """Follows a client's log. Each call reads only what is new."""

    def __init__(self, path: Path) -> None:
        self._path, self._offset, self._fingerprint = path, 0, b""
        self._port: int | None = None

    def port(self) -> int:
        """The port of the world that is open to LAN, or 0. After a crash the log still names one."""
        try:
            with self._path.open("rb") as file:
                start = file.read(_FINGERPRINT_BYTES)
                if not start.startswith(self._fingerprint) or os.fstat(file.fileno()).st_size < self._offset:
                    self._offset = 0  # the game begins a new log at each start, and at midnight
                self._fingerprint = start
                file.seek(self._offset)
                while data := b"".join(file.readlines(_READ_BYTES)):
                    lines = data[: data.rfind(b"\n") + 1]
                    self._offset += len(lines)
                    self._read(lines)
        except OSError:
            return 0
        if self._port is None:  # the game was started before midnight
            self._read_archives()
        return self._port or 0

    def _read_archives(self) -> None:
        with suppress(OSError, EOFError, zlib.error):
            archives = sorted(self._path.parent.glob("[0-9]*.log.gz"), key=lambda path: -path.stat().st_mtime)
            for path in archives[:_MAX_ARCHIVES]:
                with gzip.open(path) as file:
                    while lines := file.readlines(_READ_BYTES):
                        self._read(b"".join(lines))
                if self._port is not None:
                    return
            self._port = 0

    def _read(self, lines: bytes) -> None:
        for found in _LOG_LINE.finditer(lines):
            port = int(found["port"] or 0)
            self._port = port if port < 65536 else 0
