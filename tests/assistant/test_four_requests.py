"""What a player would try first, said in the game's chat and judged by the world."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from support.assisting import Chatter, assistant_on, by_request, calling, count, running, until
from support.chat_server import chat_server
from support.lan_world import LanWorld, single_player_sandbox, write_operators

from gymcraft.assistant.in_game.listener import Listener
from gymcraft.formats.save import Save
from gymcraft.sandbox import Sandbox

REQUESTS = {
    "en": (
        "give me 64 diamonds",
        "put a village 10 blocks in front of me",
        "what am I looking at?",
        "make a data pack that summons lightning when I hit a zombie with a stick",
    ),
    "zh": (
        "给我 64 个钻石",
        "在我前面 10 格放一个村庄",
        "我在看什么？",
        "做一个数据包：用木棍打僵尸时召唤闪电",
    ),
}


def model_for(requests):
    """It takes the village's command and the pack from the system prompt, so those are tested too."""

    def script(messages):
        prompt = messages[0]["content"]
        village = prompt[prompt.index("execute rotated") :].split("\n")[0]
        files = {}
        for line in prompt[prompt.index("data/wand") :].split("\n\n")[0].splitlines():
            if line.startswith("data/"):
                files[path := line.removesuffix(":")] = ""
            else:
                files[path] += line + "\n"
        steps = (
            running("give @s diamond 64"),
            running(village),
            calling("get_looking_at"),
            calling("write_datapack_file", files=files),
        )
        return by_request({text: [step] for text, step in zip(requests, steps, strict=True)})(messages)

    return chat_server(script, "deepseek")


def blocks_of(box):
    box.run("save-all flush")
    for stale in box._server.folder.glob(
        "dimensions"
    ):  # the stand-in for 26.1 has moved the first save there
        shutil.copytree(stale.parent / "region", stale / "minecraft/overworld/region", dirs_exist_ok=True)
    cut = Save(box._server.folder).read_box((-64, -8, -64), (63, 87, 63))
    return np.array([repr(state) for state in cut.palette], object)[cut.cells], cut.block_entities


def packs_of(box):
    paths = (box._server.folder / "datapacks").rglob("*")
    return {path: path.is_file() and path.read_bytes() for path in paths}


def strikes(box, player):
    box.run("execute at Steve run summon zombie ~ ~ ~2 {NoAI:1b}")
    player.look(0, 10)
    box.step(20)
    assert player.hit()
    has_struck = box.run("execute if entity @e[type=lightning_bolt]").ok
    box.run("kill @e[type=zombie]")
    box.run("kill @e[type=lightning_bolt]")
    return has_struck


@contextmanager
def world_for(server, folder):
    if server == "sandbox":
        with Sandbox(folder, port=0, seed=1, size=128, realtime=False) as box:
            yield box
    elif server == "java":
        write_operators(folder, "Steve", "GymCraft")
        with Sandbox(folder, port=0, java_port=0, seed=1, size=128, realtime=False) as box:
            yield box
    else:
        with single_player_sandbox(folder, size=128) as box, LanWorld(box, server):
            yield box


@pytest.mark.parametrize(
    ("server", "language"),
    [
        ("sandbox", "en"),
        ("sandbox", "zh"),
        ("1.20.1", "zh"),
        ("1.21.1", "en"),
        ("26.1", "en"),
        ("java", "en"),
    ],
)
def test_they_happen_and_undo_restores_the_blocks_and_files(tmp_path, server, language):
    diamonds, village, looking, pack = REQUESTS[language]
    with (
        world_for(server, tmp_path / "game") as box,
        model_for(REQUESTS[language]) as model,
        assistant_on(box, model, lan=box.java_address or "", game__toast=False) as assistant,
        Listener(assistant),
    ):
        steve = Chatter(box, "Steve", confirms=server == "sandbox")
        until(lambda: assistant.game.can_run_commands)
        box.run("setblock 0 65 2 gold_block")
        (blocks, contents), packs = blocks_of(box), packs_of(box)

        steve.says(f"@ai {diamonds}", then="Result")
        assert count(box, "Steve", "diamond") == 64
        assert "gold_block" in steve.says(f"@ai {looking}", then="Result")

        steve.says(f"@ai {village}", then="Result")
        built = blocks_of(box)[0]
        changed = np.argwhere(built != blocks)
        assert len(changed) > 200 and any("planks" in state for state in built[built != blocks])
        assert np.hypot(*(changed.mean(0)[::2] - 64 - (0, 10))) < 12

        steve.says(f"@ai {pack}", then="no error")
        box.run("give Steve stick")
        steve.player.hold("stick")
        box.run("tp Steve 0 85 0")
        box.run("fill 0 84 0 0 84 2 barrier")
        assert strikes(box, steve.player)

        steve.says("@ai undo")
        steve.says("@ai tokens", then="token")
        assert packs_of(box) == packs and not strikes(box, steve.player)
        box.run("fill 0 84 0 0 85 2 air")
        steve.says("@ai undo")
        steve.says("@ai tokens", then="token")
        box.step(10)  # until that tree's leaves have found their logs again
        after = blocks_of(box)
        assert (after[0] == blocks).all() and after[1] == contents
        steve.says("@ai undo", then={"en": "nothing to undo", "zh": "没有可以撤销"}[language])
        assert count(box, "Steve", "diamond") == 64
