"""What grown mobs drop without Looting, apart from their equipment."""

from gymcraft.rules.model import LootRoll

from .loot import Roll, one_of, some, to_drops
from .names import Game


def _meat(raw: str, most: int = 1, *, least: int = 1) -> list[Roll]:
    return [some(raw, least, most).only(burning=False), some(f"cooked_{raw}", least, most).only(burning=True)]


def _rare(roll: Roll) -> Roll:
    return roll.only(by_player=True)


# A mob drops the rolls of every line that picks it.
DROPS = {
    "zombie zombie_villager husk drowned zombie_horse": [some("rotten_flesh", 0, 2)],
    "zombie zombie_villager husk": [
        _rare(one_of("iron_ingot", "carrot", potato, chance=0.025)).only(burning=burning)
        for potato, burning in (("potato", False), ("baked_potato", True))
    ],
    "drowned": [_rare(some("copper_ingot", chance=0.11))],
    "zombified_piglin": [
        some("rotten_flesh", 0, 1),
        some("gold_nugget", 0, 1),
        _rare(some("gold_ingot", chance=0.025)),
    ],
    "zoglin": [some("rotten_flesh", 1, 3)],
    "skeleton stray bogged": [some("arrow", 0, 2)],
    "stray bogged": [_rare(some("tipped_arrow", 0, 1))],
    "#skeletons": [some("bone", 0, 2)],
    "wither_skeleton": [some("coal", -1, 1), _rare(some("wither_skeleton_skull", chance=0.025))],
    "creeper ghast": [some("gunpowder", 0, 2)],
    "ghast": [some("ghast_tear", 0, 1)],
    "*spider cat": [some("string", 0, 2)],
    "*spider": [_rare(some("spider_eye", -1, 1))],
    "enderman": [some("ender_pearl", 0, 1)],
    "blaze": [_rare(some("blaze_rod", 0, 1))],
    "breeze": [_rare(some("breeze_rod", 1, 2))],
    "phantom": [_rare(some("phantom_membrane", 0, 1))],
    "shulker": [some("shulker_shell", chance=0.5)],
    "evoker": [some("totem_of_undying")],
    "evoker vindicator": [_rare(some("emerald", 0, 1))],
    "ravager": [some("saddle")],
    "warden": [some("sculk_catalyst")],
    "iron_golem": [some("poppy", 0, 2), some("iron_ingot", 3, 5)],
    "snow_golem": [some("snowball", 0, 15)],
    "cow mooshroom horse donkey mule *llama": [some("leather", 0, 2)],
    "cow mooshroom": _meat("beef", 3),
    "pig": _meat("porkchop", 3),
    "hoglin": [*_meat("porkchop", 4, least=2), some("leather", 0, 1)],
    "sheep": [*_meat("mutton", 2), some("white_wool")],
    "chicken": [*_meat("chicken"), some("feather", 0, 2)],
    "rabbit": [*_meat("rabbit"), some("rabbit_hide", 0, 1), _rare(some("rabbit_foot", chance=0.1))],
    "parrot": [some("feather", 1, 2)],
    "panda": [some("bamboo")],
    "strider": [some("string", 2, 5)],
    "turtle": [some("seagrass", 0, 2)],
    "squid": [some("ink_sac", 1, 3)],
    "glow_squid": [some("glow_ink_sac", 1, 3)],
    "dolphin": _meat("cod", least=0),
    "cod": _meat("cod"),
    "salmon": _meat("salmon"),
    "pufferfish": [some("pufferfish")],
    "tropical_fish": [some("tropical_fish")],
    "cod salmon pufferfish tropical_fish": [some("bone_meal", chance=0.05)],
}


def make(name: str, game: Game) -> tuple[LootRoll, ...]:
    rolls = (roll for mobs, rolls in DROPS.items() if name in game.entities.pick(mobs) for roll in rolls)
    return to_drops(rolls, game.items)
