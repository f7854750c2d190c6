"""Every achievement can be had with Survival-v0's discrete actions.

Commands stand in for searching: they put blocks and mobs before the player, and multiply what it has found.
"""

import dataclasses

from support.hands import Hands

from gymcraft.arrays import ArrayEnv
from gymcraft.env_server.reset_commands import run_commands
from gymcraft.tasks import GameRules, meadow
from gymcraft.tasks.registry import TASKS
from gymcraft.tasks.task_state import TaskState


class Survivor(Hands):
    def __init__(self):
        scene = meadow(12, 10, game_rules=GameRules(daylight_cycle=True, hunger=True))
        task = dataclasses.replace(TASKS["survival"], scene=lambda _: scene)
        super().__init__(ArrayEnv(task, actions="discrete", ticks_per_step=4))
        level = self.env._worlds.levels[0]
        blocks, level.world.is_paletted = level.blocks, False  # commands write whole states
        level.blocks[...] = blocks
        self._state = TaskState(task, task.read_options(None), level)

    def stage(self, *commands, pitch=45):
        """Puts the player back at the start, where it looks at the top of the ground in (0, 63, 2)."""
        run_commands(self._state, [f"tp @s 0.5 64 0.5 0 {pitch}", *commands], 0)
        self.pick("noop")

    def do(self, *names):
        for name in names:
            assert self.allows(name), name
            self.pick(name)

    def wait(self, ticks):
        self.do(*["noop"] * (ticks // 4))

    def collect(self, item, attempt, more):
        """Repeats an attempt until walking over its place has picked the item up."""
        for _ in range(200):
            attempt()
            self.do(*["forward"] * 3, "noop", "noop")
            if self.count(item):
                name = {"#logs": "oak_log", "#saplings": "oak_sapling", "#wool": "white_wool"}.get(item, item)
                return self.stage(f"give @s {name} {more}")
        raise AssertionError(f"no {item}")

    def mine(self, block, item, more=1):
        self.collect(
            item, lambda: (self.stage(f"setblock 0 64 2 {block}", pitch=35), self.do("attack")), more
        )

    def kill(self, mob):
        self.wait(24)  # for the last one to vanish
        self.stage(f"summon {mob} 0.5 64 2.5 {{NoAI:1b,Health:1f}}", pitch=25)
        self.do("attack")

    def place(self, item):
        self.stage("fill -1 63 1 1 64 3 dirt", "fill -1 64 1 1 64 3 air")
        self.do(f"use {item}")

    def smelt(self, item):
        self.do(f"smelt {item}")
        self.wait(204)

    def eat(self, item):
        self.stage(pitch=-90)
        self._state.level.body().hunger = 10
        self.do(f"use {item}")


def make_tools(player):
    player.mine("oak_leaves[persistent=true]", "#saplings")
    player.place("#saplings")
    player.mine("oak_log", "#logs", 12)
    player.do(*["craft #planks"] * 12, *["craft stick"] * 6, "craft crafting_table")
    player.place("crafting_table")
    player.do("craft wooden_pickaxe", "craft wooden_hoe")
    player.stage("setblock -3 64 0 crafting_table")
    player.mine("stone", "cobblestone", 20)
    player.do("craft stone_pickaxe", "craft stone_sword", "craft furnace")
    player.mine("coal_ore", "coal", 9)
    player.mine("iron_ore", "raw_iron")
    player.do("craft torch")
    player.place("torch")
    player.place("furnace")
    player.smelt("iron_ingot")
    player.stage("setblock 3 64 0 furnace", "give @s iron_ingot 40")
    player.do("craft iron_pickaxe", "craft iron_sword", "craft shield", "craft shears", "craft bucket")
    player.mine("gold_ore", "raw_gold")
    player.smelt("gold_ingot")
    player.mine("deepslate_diamond_ore", "diamond", 2)
    player.do("craft diamond_pickaxe")
    for piece in ("helmet", "chestplate", "leggings", "boots"):
        player.do(f"craft iron_{piece}", f"use iron_{piece}")

    player.stage("setblock 0 63 2 water")
    player.do("use bucket")
    player.stage("setblock 0 63 2 dirt", "setblock 0 63 3 lava")
    player.do("use water_bucket", "noop", "noop")
    player.stage("fill -6 64 -6 6 64 8 air replace water")
    player.collect("obsidian", lambda: (player.stage(pitch=28), player.do("attack", "forward")), 1)
    player.stage("fill -2 63 1 2 63 4 grass_block")


def hunt(player):
    player.stage("time set 14000")  # or the sun would burn the undead
    player.collect("beef", lambda: player.kill("cow"), 1)
    player.smelt("cooked_beef")
    player.eat("cooked_beef")
    player.kill("zombie")
    player.collect("bone", lambda: player.kill("skeleton"), 5)
    player.collect("string", lambda: player.kill("spider"), 2)
    player.stage("give @s arrow", "summon pig 0.5 64 2.5 {NoAI:1b,Health:1f}", pitch=35)
    player.do("craft bow", "use bow", "noop", *["craft bone_meal"] * 5)


def farm(player):
    player.stage("clear @s #pickaxes", "clear @s #swords", "clear @s #meat")  # the inventory is full
    player.mine("short_grass", "wheat_seeds")
    player.place("wooden_hoe")
    player.do("use wheat_seeds")
    player.stage(pitch=35)
    player.do(*["use bone_meal"] * 4)
    assert player.aim == "wheat[age=7]"
    player.collect("wheat", lambda: (player.stage(pitch=35), player.do("attack")), 5)
    player.do("craft bread")
    player.eat("bread")

    player.stage("fill -1 63 1 1 63 4 stone", "summon sheep 0.5 64 2.5 {NoAI:1b}", pitch=25)
    player.collect("#wool", lambda: player.do("use shears", "noop", "noop"), 3)
    player.stage("tp @e[type=sheep] 9 64 -9")
    for _ in range(2):
        player.stage("summon cow 0.5 64 1.9", pitch=25)
        player.do("use wheat")
        player.pick("use bucket")
        player.stage("tp @e[type=cow] 6 64 6")
    player.wait(200)
    player.stage("kill @e[type=cow]")  # they follow the wheat, and would stand in the bed's way
    player.wait(40)
    player.do("craft #beds")
    player.place("#beds")
    player.stage("time set 13000", pitch=35)
    player.do("use")


def test_all_forty():
    player = Survivor()
    make_tools(player)
    hunt(player)
    farm(player)
    assert [name for name, is_reached in player.info["milestones"].items() if not is_reached] == []
    assert player.earned == 40 and not player.terminated
