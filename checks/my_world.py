"""Tries the assistant in your own single-player world, and prints what works, for a bug report.

Open the world to LAN with commands allowed, stand under the open sky, and run this. It needs no model. It
puts a chest and a platform 12 blocks above you and takes them back, and asks you for one line in the chat.
The report has no names, paths or positions.
"""

import argparse
import platform
import re
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.job import Asker
from gymcraft.cli.options.servers import ServerFlags, open_assistant
from gymcraft.cli.terminal.output import print_text, replace_encoding_errors
from gymcraft.remote.interfaces import PlayerChat
from gymcraft.util.errors import GymCraftError
from gymcraft.util.geometry import above, cell_of

HEIGHT = 12


class WorldCheck:
    """Each public method tries one thing, and raises if it does not work."""

    def __init__(self, assistant: Assistant, chat_seconds: float) -> None:
        self._assistant, self._game, self._chat_seconds = assistant, assistant.game, chat_seconds

    def join(self) -> str:
        self._game.commands.query("seed")
        _require(self._game.world.host(), "the host is not known")
        return f"Minecraft {self._game.dialect.version}, {self._game.dialect.flavour}"

    def read_the_player(self) -> None:
        for tool in (
            "get_player_state",
            "get_inventory",
            "get_looking_at",
            "get_nearby_entities",
            "get_world_info",
        ):
            self._call(tool)

    def tell_a_failure(self) -> None:
        _require("Unknown item" in self._call("execute_commands", commands=["seed", "give @s no_such_item"]))

    def run_a_long_command(self) -> None:
        commands, text = self._game.commands, "x" * 400
        commands.change(f'data modify storage gymcraft:check text set value "{text}"')
        stored = self._game.world.data("storage gymcraft:check", "text")
        commands.change("data remove storage gymcraft:check text")
        _require(stored == text)

    def read_many_blocks(self) -> None:
        _require(
            "Only the nearest" not in (text := self._call("scan_blocks", radius=20)), text.split("\n")[1]
        )

    def build_and_undo(self) -> None:
        location = self._game.world.location(self._game.world.host())
        x, y, z = above(cell_of(location.position), HEIGHT)
        probe, at = self._game.probe(location.dimension), f"{x} {y + 1} {z}"
        _require(probe.holds(f"if block {at} air"), f"there is no air {HEIGHT} blocks above you")
        platform = f"fill {x - 1} {y} {z - 1} {x + 1} {y} {z + 1} glass keep"
        self._call("execute_commands", commands=[platform, f"setblock {at} chest"])
        is_built = probe.holds(f"if block {at} chest")
        self._call("undo")
        _require(is_built and probe.holds(f"if block {at} air"))

    def hear_the_chat(self) -> None:
        assert self._game.open_chat
        chat, host, deadline = (
            self._game.open_chat(),
            self._game.world.host(),
            time.monotonic() + self._chat_seconds,
        )
        self._game.commands.tell(host, "GymCraft's check: please say anything in the chat.", "gold")
        while not any(isinstance(each, PlayerChat) and each.name == host for each in chat.read()):
            _require(time.monotonic() < deadline, "nothing was heard")
            self._game.commands.show_progress(host, "Say anything in the chat")
            time.sleep(1)

    def _call(self, tool: str, **arguments: object) -> str:
        job = self._assistant.job(Asker("terminal"), f"check: {tool}", lambda *_: "no")
        result = self._assistant.call(job, tool, arguments)
        _require(result.ok, f"{tool}: {result.text}")
        return result.text


def _require(condition: object, problem: str = "the world is not as it should be") -> None:
    if not condition:
        raise GymCraftError(problem)


def _anonymous(text: str, assistant: Assistant) -> str:
    game = assistant.game
    for private in filter(
        None, (str(game.folder.root) if game.folder else "", str(Path.home()), game.world.host())
    ):
        text = text.replace(private, "...")
    return re.sub(r"(?:-?\d+(?:\.\d+)?,? ){2}-?\d+(?:\.\d+)?", "X Y Z", " ".join(text.split()))[:400]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", type=Path, metavar="DIR", help="the game's folder, if it is not found")
    parser.add_argument("--chat-seconds", type=float, default=60, help="how long to wait for your line")
    args, failures = parser.parse_args(), 0
    replace_encoding_errors()
    with open_assistant(ServerFlags(args.server, "", "", game=not args.server)) as (assistant, _):
        print(f"GymCraft {version('gymcraft')}, Python {platform.python_version()}, {platform.system()}")
        check = WorldCheck(assistant, args.chat_seconds)
        for name in (each for each in vars(WorldCheck) if not each.startswith("_")):
            step: Callable[[], str | None] = getattr(check, name)
            began = time.monotonic()
            try:
                status, note = "ok", step() or ""
            except GymCraftError as error:
                status, note, failures = "FAILED", _anonymous(str(error), assistant), failures + 1
            print_text(
                f"{status:7}{name.replace('_', ' ')} ({time.monotonic() - began:.1f} s) {note}".rstrip()
            )
            if failures and name == "join":
                break
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except GymCraftError as error:
        sys.exit(f"error: {error}")
