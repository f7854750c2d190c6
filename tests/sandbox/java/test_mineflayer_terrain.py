"""mineflayer's own chunk decoder and physics judge a generated world."""

import math

import numpy as np
import pytest
from support.mineflayer import Bot, run_script
from support.peer import ROOT
from support.sandbox_queries import data, inventory, run

from gymcraft.rules import vanilla
from gymcraft.sandbox import Sandbox


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    """Seed 1 has a lake, a wooded hill and a village around its spawn point."""
    with Sandbox(tmp_path_factory.mktemp("sandbox"), port=0, java_port=0, seed=1, size=64) as sandbox:
        run(sandbox, "difficulty peaceful", "gamerule randomTickSpeed 0")
        yield sandbox


def state_of(name, properties):
    return vanilla().state_of(name, {key: str(value).lower() for key, value in properties.items()})


def wrong_cells(box, bot):
    """Compares names and properties, so that it does not rely on our numbers for the states."""
    level = box._server.level
    seen = bot.do("readBlocks", corner=level.corner, size=level.size)
    states = [state_of(**each) for each in seen["states"]]
    assert len(states) > 30
    blocks = np.array(states)[np.frombuffer(seen["indexes"], np.uint16)].reshape(level.size)
    return (np.argwhere(blocks != level.blocks) + level.corner).tolist()


def test_its_decoded_chunks_equal_our_blocks_and_follow_changes(box):
    blocks = [block.name for block in vanilla().blocks if block.name.endswith(("_stairs", "_slab"))]
    sides = ("north", "east", "south", "west")
    many = [f"{name}[facing={side}]" for name in blocks if name.endswith("_stairs") for side in sides]
    many += [f"{name}[type=top]" for name in blocks if name.endswith("_slab")]
    assert len(many) > 256  # too many for a section's palette
    for at, state in enumerate(many):
        run(box, f"setblock {at % 16 - 32} {83 + at // 256 * 2} {at // 16 % 16 - 32} {state}")
    with Bot(box.java_port, "Reader", view_distance=4) as bot:
        assert wrong_cells(box, bot) == []
        run(box, "fill -30 20 -30 -10 40 -10 glass", "fill 15 10 15 16 11 16 gold_block")
        run(box, "setblock -1 -8 -1 diamond_block")
        bot.wait_until("bot.blockAt(new Vec3(-1, -8, -1)).name == 'diamond_block'")
        assert wrong_cells(box, bot.sync()) == []


def test_its_physics_is_never_pulled_back(box):
    def walk(x, z):
        bot.do("walk", x=x, z=z)
        bot.wait_until("bot.entity.onGround && !bot.entity.velocity.x && !bot.entity.velocity.z")
        theirs = bot.evaluate("bot.entity.position.toArray()")
        assert math.dist(data(box, bot.sync().name)["Pos"], theirs) < 1e-6
        assert (math.floor(theirs[0]), math.floor(theirs[2])) == (x, z)
        return theirs

    with Bot(box.java_port, "Walker", view_distance=4) as bot:
        bot.clear()
        walk(-8, 12)
        assert bot.do("run", towards=(-14, 22), keys=["forward", "jump"], ticks=60)["inWater"] > 20
        shore = walk(-8, 4)
        assert walk(18, 6)[1] >= shore[1] + 6
        assert bot.do("run", towards=(2, -8), keys=["forward", "sprint", "jump"], ticks=60)["inAir"] > 30
        bot.do("run", towards=(4, -30), keys=["forward", "sneak"], ticks=10)
        walk(4, -22)

        assert "minecraft:sprinting" in str(bot.received("entity_update_attributes"))
        assert not bot.received("position"), (box.folder / "logs/latest.log").read_text("utf-8")


def test_the_example_makes_planks(box):
    printed = run_script(ROOT / "examples/mineflayer_bot.js", box.java_port)
    with Bot(box.java_port, "Woodcutter"):
        planks = [stack for stack in inventory(box, "Woodcutter").values() if stack[0].endswith("_planks")]
    [(name, count)] = planks
    assert count == 4
    assert printed == f"I have 4 {name.replace('_', ' ').title()}.\n"
