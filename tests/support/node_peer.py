"""PrismarineJS's minecraft-protocol and minecraft-packets, which are installed on first use."""

import atexit
import functools
import itertools
import json
import os
import queue
import shutil
import subprocess
import tarfile
import threading

import pytest
from filelock import FileLock

from support.peer import PROGRAMS, ROOT

PACKAGES = ("minecraft-protocol@1.68.0", "minecraft-data@3.119.0")
RECORDINGS = "minecraft-packets@1.9.0"
HOME = ROOT / ".peer_cache" / "node"


def recorded_packets():
    """The folder of the packets that a real 1.20.1 server sent."""
    require()
    return HOME / "package/minecraft-packets/data/pc/1.20.1/from-server"


class NodeServers:
    """One Node process, which holds any number of servers."""

    def __init__(self):
        self._process = subprocess.Popen(
            [shutil.which("node"), PROGRAMS / "lan_server.js"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"NODE_PATH": str(HOME / "node_modules")},
        )
        self._events, self._ids, self._lock = {}, itertools.count(1), threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()
        atexit.register(self._process.stdin.close)

    def new_server(self):
        """An id, and the queue of that server's events."""
        number = next(self._ids)
        self._events[number] = queue.SimpleQueue()
        return number, self._events[number]

    def send(self, operation, **arguments):
        with self._lock:
            self._process.stdin.write(json.dumps({"operation": operation, **arguments}).encode() + b"\n")
            self._process.stdin.flush()

    @functools.cache  # noqa: B019 (there is one instance)
    def facts(self, version):
        """minecraft-data's language file and login packet."""
        number, events = self.new_server()
        self.send("facts", server=number, version=version)
        return events.get(timeout=120)

    def _read(self):
        for line in self._process.stdout:
            if line.startswith(b'{"server"'):
                event = json.loads(line)
                self._events[event["server"]].put(event)


@functools.cache
def node_servers():
    require()
    return NodeServers()


def require(home=HOME, packages=PACKAGES):
    """Skips the test where the packages cannot be installed, or fails it if the variable CI is set."""
    if problem := install(home, packages):
        reason = f"cannot install {packages[0]}: {problem}"
        if os.environ.get("CI"):
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)


@functools.cache
def install(home=HOME, packages=PACKAGES):
    """Why the packages cannot be installed, or None. The recordings go with those in `HOME`."""
    home.mkdir(parents=True, exist_ok=True)
    recordings = [RECORDINGS] if home == HOME else []
    stamp, wanted = home / "installed.txt", " ".join([*packages, *recordings])
    with FileLock(f"{home}.lock"):  # the tests run in several processes
        if stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
            return None
        if not (npm := shutil.which("npm")):
            return "npm is not installed"
        options = ("--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock")
        for step in (["install", *options, *packages], *(["pack", each] for each in recordings)):
            done = subprocess.run(
                [npm, *step, "--loglevel=error"], cwd=home, capture_output=True, timeout=600
            )
            if done.returncode:
                return " ".join(done.stderr.decode(errors="replace").split())[:300]
        if recordings:
            _unpack_recordings()
        stamp.write_text(wanted, encoding="utf-8")
    return None


def _unpack_recordings():
    with tarfile.open(HOME / f"{RECORDINGS.replace('@', '-')}.tgz") as archive:
        archive.extractall(HOME, (each for each in archive if "/pc/1.20.1/" in each.name), filter="data")


if __name__ == "__main__":
    raise SystemExit(install())
