"""Entity types: sizes from minecraft-data; attributes as a default and the mobs that differ from it."""

from gymcraft.rules.model import EntityType

from . import mob_drops
from .names import Game
from .source import Row, Source

_FISH = "cod salmon pufferfish tropical_fish"
_PACK_ANIMALS = "donkey mule *llama"
_HUMAN_ZOMBIES = "zombie zombie_villager husk drowned zombified_piglin"

# minecraft-data's type gives the spawn category, but for these.
CATEGORY_OF_TYPE = {"hostile": "monster", "animal": "creature", "ambient": "ambient"}
CATEGORY = {
    "ender_dragon ghast hoglin magma_cube phantom shulker slime": "monster",
    "allay tadpole wandering_trader": "creature",
    "dolphin squid": "water_creature",
    "glow_squid": "underground_water_creature",
    "axolotl": "axolotls",
    _FISH: "water_ambient",
}
FIRE_IMMUNE = """blaze ender_dragon ghast magma_cube shulker strider vex warden wither wither_skeleton zoglin
    zombified_piglin area_effect_cloud tnt"""

MAX_HEALTH = {
    f"{_FISH} rabbit": 3,
    "chicken snow_golem": 4,
    "bat parrot tadpole": 6,
    "endermite sheep silverfish wolf": 8,
    "bee cat cow dolphin fox frog ghast goat mooshroom ocelot pig *squid": 10,
    "armadillo cave_spider": 12,
    "axolotl sniffer vex": 14,
    "*_horse": 15,
    "bogged piglin spider": 16,
    "evoker pillager vindicator": 24,
    "witch": 26,
    "breeze guardian polar_bear shulker turtle": 30,
    "camel illusioner": 32,
    "enderman hoglin zoglin": 40,
    "piglin_brute": 50,
    f"horse {_PACK_ANIMALS}": 53,
    "elder_guardian": 80,
    "giant iron_golem ravager": 100,
    "ender_dragon": 200,
    "wither": 300,
    "warden": 500,
}
ATTACK_DAMAGE = {
    "ender_dragon ghast shulker": 0,
    "player silverfish": 1,
    "allay axolotl bee fox goat": 2,
    "pillager vindicator piglin zombified_piglin": 5,
    f"{_HUMAN_ZOMBIES} breeze cat dolphin ocelot parrot rabbit": 3,
    "vex wolf": 4,
    "blaze guardian hoglin panda polar_bear zoglin": 6,
    "enderman piglin_brute": 7,
    "elder_guardian": 8,
    "frog": 10,
    "ravager": 12,
    "iron_golem": 15,
    "warden": 30,
    "giant": 50,
}
SPEED = {
    "camel": 0.09,
    "player allay sniffer": 0.1,
    "armadillo": 0.14,
    "panda": 0.15,
    f"{_PACK_ANIMALS} strider": 0.175,
    "cow mooshroom goat parrot snow_golem magma_cube *_horse": 0.2,
    "horse": 0.225,
    f"{_HUMAN_ZOMBIES} blaze sheep": 0.23,
    "#skeletons chicken creeper endermite iron_golem pig polar_bear silverfish turtle witch": 0.25,
    "*spider bee cat elder_guardian enderman fox hoglin ocelot rabbit ravager warden wolf zoglin": 0.3,
    "piglin* pillager vindicator": 0.35,
    "evoker giant guardian illusioner villager": 0.5,
    "wither": 0.6,
    "breeze": 0.63,
    "axolotl frog tadpole": 1.0,
    "dolphin": 1.2,
}
FOLLOW_RANGE = {
    "player armor_stand": 0,
    "evoker piglin_brute vindicator": 12,
    "illusioner": 18,
    "polar_bear": 20,
    "breeze warden": 24,
    "fox pillager ravager": 32,
    _HUMAN_ZOMBIES: 35,
    "wither": 40,
    "blaze": 48,
    "enderman": 64,
    "ghast": 100,
}
ARMOR = {_HUMAN_ZOMBIES: 2, "wither": 4}
ATTACK_KNOCKBACK = {"hoglin zoglin": 1.0, "ravager warden": 1.5}
KNOCKBACK_RESISTANCE = {"hoglin zoglin": 0.6, "ravager": 0.75, "iron_golem warden": 1.0}
STEP_HEIGHT = {
    "armor_stand": 0.0,
    f"*horse {_PACK_ANIMALS} axolotl drowned enderman frog iron_golem ravager turtle": 1.0,
    "camel": 1.5,
}

# Eyes are at this share of the height, unless their height is given.
EYE_SHARE = {
    "bat bee *guardian shulker *squid dolphin": 0.5,
    "allay parrot sniffer": 0.6,
    "slime magma_cube": 0.625,
    f"{_FISH} tadpole ghast": 0.65,
    "wolf": 0.8,
    f"*horse {_PACK_ANIMALS} sheep": 0.95,
}
EYE_HEIGHT = {
    "player villager wandering_trader witch": 1.62,
    "zombified_piglin piglin*": 1.79,
    f"{_HUMAN_ZOMBIES} skeleton stray bogged": 1.74,
    "endermite silverfish": 0.13,
    "cow mooshroom": 1.3,
    "armadillo": 0.26,
    "armor_stand": 1.7775,
    "axolotl": 0.2751,
    "breeze": 1.3452,
    "camel": 2.275,
    "cat": 0.35,
    "cave_spider": 0.45,
    "chicken": 0.644,
    "enderman": 2.55,
    "fox": 0.4,
    "giant": 10.44,
    "phantom": 0.175,
    "snow_golem": 1.7,
    "spider": 0.65,
    "vex": 0.51875,
    "wither_skeleton": 2.1,
}


def make_all(data: Source, game: Game) -> list[EntityType]:
    return [_entity_type(row, game) for row in data.entities]


def _entity_type(row: Row, game: Game) -> EntityType:
    name, look_up = row["name"], game.entities.look_up
    living = row["type"] not in ("other", "projectile")
    category = look_up(name, CATEGORY, CATEGORY_OF_TYPE.get(row["type"], "misc"))

    def attribute(rules: dict[str, int] | dict[str, float], default: float) -> float:
        return float(look_up(name, rules, default)) if living else 0.0

    return EntityType(
        id=row["id"],
        name=f"minecraft:{name}",
        title=row["displayName"],
        category=category,
        living=living,
        width=float(row["width"]),
        height=float(row["height"]),
        eye_height=look_up(name, EYE_HEIGHT, round(row["height"] * look_up(name, EYE_SHARE, 0.85), 6)),
        max_health=attribute(MAX_HEALTH, 20),
        armor=attribute(ARMOR, 0),
        attack_damage=attribute(ATTACK_DAMAGE, 2 if category == "monster" else 0),
        attack_knockback=attribute(ATTACK_KNOCKBACK, 0),
        knockback_resistance=attribute(KNOCKBACK_RESISTANCE, 0),
        speed=attribute(SPEED, 0.7),
        follow_range=attribute(FOLLOW_RANGE, 16),
        step_height=attribute(STEP_HEIGHT, 0.6),
        fire_immune=name in game.entities.pick(FIRE_IMMUNE),
        drops=mob_drops.make(name, game),
    )
