"""What a change of blocks and its undo cost a server, in a sandbox of the default size.

Fails unless every block and every container is as it was.
"""

import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from gymcraft.assistant.job import Asker, Job
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.toolbox import call_tool
from gymcraft.formats.save import Save
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import RemoteGame, connect
from gymcraft.remote.rcon.client import RconClient
from gymcraft.sandbox import Sandbox

CHANGES = {
    "One block": ["setblock ~3 ~-1 ~ gold_block"],
    "A house of 7 by 7": ["fill ~3 ~-1 ~-3 ~9 ~3 ~3 oak_planks hollow", "fill ~2 ~4 ~-4 ~10 ~4 ~4 oak_slab"],
    "The largest `fill`": ["fill 16 40 16 47 71 47 glass"],
    "A village 10 blocks ahead": ["place structure minecraft:village_plains ^ ^ ^10"],
}
WITH_RCON_ALONE = ("One block", "A house of 7 by 7", "The largest `fill`")


def world(box: Sandbox) -> tuple[list[Any], dict[Any, Any]]:
    box.run("save-all flush")
    cut = Save(box.folder / "world").read_box((-64, -8, -64), (63, 87, 63))
    return np.array([str(each) for each in cut.palette])[cut.cells].tolist(), cut.block_entities


def cost(job: Job, tool: str, **arguments: Any) -> str:
    """The time, with the sandbox's, and the commands and flushes that it got."""
    sent, send = Counter[bool](), RconClient.send

    def counting(client: RconClient, command: str) -> str:
        sent["save-all" in command] += 1
        return send(client, command)

    began = time.process_time()
    with mock.patch.object(RconClient, "send", counting):
        text, ok, _ = call_tool(job, tool, arguments)
    assert ok, text
    return f"{time.process_time() - began:.1f} s, {sent[False]:,}, {sent[True]}"


def row(name: str, game: RemoteGame, folder: Path) -> str:
    folder.mkdir()
    questions: list[object] = []
    job = Job(game, Settings(), folder, Asker("terminal"), questions.append, lambda *_: None)
    change = cost(job, "execute_commands", commands=CHANGES[name])
    size = sum(path.stat().st_size for path in folder.glob("undo/*.blob"))
    way = "Folder" if game.folder else "RCON alone"
    return f"| {name} | {way} | {change} | {cost(job, 'undo')} | {size / 1024:.0f} KiB | {len(questions)} |"


def main() -> int:
    print("| Change | With | Run and record | Undo | Record | Questions |\n|---|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        Sandbox(Path(folder, "s"), port=0, seed=1, realtime=False) as box,
        closing(connect(GameFolder(box.folder))) as local,
        closing(connect(None, box.address, box.password)) as rented,
    ):
        start, runs = world(box), [(name, local) for name in CHANGES]
        for number, (name, game) in enumerate([(name, rented) for name in WITH_RCON_ALONE] + runs):
            print(row(name, game, Path(folder, str(number))), flush=True)
        is_exact = world(box) == start
    print("the world is as it was" if is_exact else "THE WORLD DIFFERS")
    return int(not is_exact)


if __name__ == "__main__":
    sys.exit(main())
