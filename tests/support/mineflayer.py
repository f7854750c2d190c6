"""Bots on unchanged mineflayer and its pathfinder, which are installed on first use."""

import functools
import os
import shutil
import subprocess

from support import node_peer
from support.game_client import CheckedClient
from support.node_program import NodeProgram

# mineflayer asks for Node 22, but checks only for 18. With it are pinned the parts that judge our world.
PACKAGES = (
    "mineflayer@4.39.0",
    "mineflayer-pathfinder@2.4.5",
    "prismarine-chunk@1.41.0",
    "prismarine-physics@1.11.1",
    "prismarine-windows@2.10.0",
    *node_peer.PACKAGES,
)
HOME = node_peer.HOME.with_name("mineflayer")
_PATIENCE = 120  # seconds, for one skill


class Bot(CheckedClient):
    """Joins 127.0.0.1 and waits for its spawn. It needs a server that ticks in real time.

    The strict checker reads its packets. Whatever mineflayer prints, such as the warning of a partial packet,
    fails the test when the bot leaves.
    """

    def __init__(self, port, name="Alex", *, view_distance=2):
        super().__init__(_program(), name)
        self._results = []
        self._call("join", port=port, name=name, viewDistance=view_distance)
        self.sync()

    def do(self, skill, /, **arguments):
        """Runs a function of tests/peer/programs/mineflayer_skills.js, and returns its result."""
        return self._call("do", skill=skill, arguments=arguments)

    def evaluate(self, expression):
        """The value of a JavaScript expression, which can use `bot`, `goals`, `Vec3` and `await`."""
        return self._call("evaluate", expression=expression)

    def wait_until(self, expression):
        self._call("waitUntil", expression=expression)

    def leave(self):
        super().leave()
        printed, self._program.printed = self._program.printed, []
        assert not printed, "\n".join(["mineflayer printed:", *printed])[:4000]

    def _call(self, operation, **arguments):
        self._program.send(operation, id=self._id, **arguments)
        self._wait(lambda: self._results or not self.is_connected, f"{operation} {arguments}", _PATIENCE)
        assert self._results, f"{self.name} lost its connection: {self.kick_reason}"
        return self._results.pop()

    def _handle(self, event):
        if event["kind"] == "result":
            self._results.append(event["value"])
        else:
            super()._handle(event)


def run_script(path, *arguments):
    """Runs a program that requires mineflayer to its end, and returns what it has printed."""
    node_peer.require(HOME, PACKAGES)
    done = subprocess.run(
        [shutil.which("node"), path, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"NODE_PATH": str(HOME / "node_modules")},
        timeout=_PATIENCE,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout


@functools.cache
def _program():
    node_peer.require()  # for the checker's data
    node_peer.require(HOME, PACKAGES)
    return NodeProgram("mineflayer_bot.js", HOME)


if __name__ == "__main__":
    raise SystemExit(node_peer.install(HOME, PACKAGES))
