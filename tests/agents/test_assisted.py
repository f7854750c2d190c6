"""The tier assisted, as a model meets it."""

import re
import runpy
from pathlib import Path

import pytest
from support.playing import played, reply

import gymcraft
from gymcraft.agents.blind import BlindAgent
from gymcraft.runs.agent_specs import AgentSpec, EpisodeLimits
from gymcraft.tasks.registry import TASKS

EXAMPLE = Path(__file__).parents[2] / "examples" / "text_survivor.py"
LAWN = (
    "gamerule spawn_mobs false",
    "kill @e[type=!player]",
    "kill @e[type=item]",
    "fill -14 64 -14 14 80 14 air",
    "fill -14 50 -14 14 62 14 stone",
    "fill -14 63 -14 14 63 14 grass_block",
)


class Model:
    """Plays survival on a lawn, which `commands` furnish."""

    def __init__(self, *commands, tier="assisted"):
        self.env = gymcraft.make_text("survival", tier=tier, commands=[*LAWN, *commands])
        context, self.info = self.env.reset(seed=0)
        self.prompt, self.text = context["messages"][0]["content"], context["observation"]

    def say(self, *lines):
        """Returns the result lines."""
        context, *_, self.info = self.env.step(reply(*lines))
        result, _, self.text = context["messages"][-1]["content"].partition("\n\n")
        return result.removeprefix("[result]\n")

    def do(self, *lines):
        result = self.say(*lines)
        assert result.count("-> done") == len(lines), (result, self.text)
        return result

    def ids(self, mob):
        return re.findall(rf"\b{mob} id (\d+)", self.text)

    def cell(self, block):
        return re.search(rf"{re.escape(block)} at (\S+ \S+ -?\d+)", self.text)[1]


def test_every_achievement_can_be_had():
    """The lawn has the raw materials. Only bones, string and arrows are given, as their drops are random."""
    ores = ("stone",) * 2 + ("iron_ore",) * 4 + ("coal_ore", "gold_ore", "diamond_ore", "obsidian")
    model = Model(
        "fill 2 64 -6 2 64 5 oak_log",
        *(f"fill {4 + x} 64 -4 {4 + x} 64 4 {ore}" for x, ore in enumerate(ores)),
        "fill -12 64 6 -5 64 12 short_grass",
        "fill -3 64 8 1 65 12 oak_leaves[persistent=true]",
        "fill -6 63 -1 -6 63 -2 water",
        *(f"summon {mob} -3 64 -8" for mob in ("cow", "cow", "sheep", "sheep", "sheep", "pig", "chicken")),
        *(f"summon {mob} {x} 60 -10" for x, mob in ((3, "zombie"), (6, "skeleton"), (9, "spider"))),
        *(f"give @p {items}" for items in ("bone 8", "string 3", "arrow 16")),
    )
    raise NotImplementedError
