"""Unchanged mineflayer goes from empty hands to an iron ingot, in real time."""

from support.mineflayer import Bot
from support.sandbox_queries import holds, inventory, run

SCENE = (
    "gamerule doMobSpawning false",
    "kill @e[type=!player]",
    "fill -8 79 -8 8 79 8 bedrock",
    "fill 5 80 0 5 82 0 oak_log",
    "fill -7 80 -1 -5 80 2 stone",
    "setblock -5 80 -2 iron_ore",
)


def test_a_bot_goes_from_empty_hands_to_an_iron_ingot(start):
    box = start(realtime=True)
    run(box, *SCENE)
    with Bot(box.java_port, "Alex") as bot:
        run(box, "tp Alex 0.5 80 0.5")
        bot.wait_until("bot.entity.position.y == 80 && bot.entity.onGround")
        assert inventory(box, "Alex") == {}
        bot.clear()

        bot.do("mine", block="oak_log", count=3)
        bot.do("craft", item="oak_planks", times=3)
        bot.do("craft", item="stick")
        bot.do("craft", item="crafting_table")
        bot.do("place", item="crafting_table", at=(-2, 80, -4))
        bot.do("craft", item="wooden_pickaxe", atTable=True)
        bot.do("hold", item="wooden_pickaxe")
        bot.do("mine", block="stone", count=3, item="cobblestone")
        bot.do("craft", item="stone_pickaxe", atTable=True)
        bot.do("hold", item="stone_pickaxe")
        bot.do("mine", block="stone", count=8, item="cobblestone")
        bot.do("mine", block="iron_ore", item="raw_iron")
        bot.do("craft", item="furnace", atTable=True)
        bot.do("place", item="furnace", at=(-1, 80, -4))
        bot.do("smelt", item="raw_iron", fuel="oak_planks")

        bot.sync()
        left = [("iron_ingot", 1), ("oak_planks", 2), ("stone_pickaxe", 1), ("wooden_pickaxe", 1)]
        assert sorted(inventory(box, "Alex").values()) == left
        assert holds(box, "block -2 80 -4 crafting_table")
        assert holds(box, "block -1 80 -4 furnace")
        assert holds(box, "block -5 80 -2 air")
        assert not bot.received("position"), "it was pulled back"
