"""The benchmark: as many achievements as possible in one life, within one budget of ticks."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.builtin.survival_vocabulary import VOCABULARY
from gymcraft.tasks.options import max_steps, max_ticks, size
from gymcraft.tasks.scene import SURVIVAL, Scene, Surround, landscape
from gymcraft.tasks.task import FAR_SIGHT, Options, Task

_BUDGET = 36_000


def _smelted(ingot: str, ores: str) -> g.Measure:
    """An ingot from a chest or a zombie does not count for an agent who has no ore and no furnace."""
    return g.holds(ingot) & g.broken(ores) & g.placed("furnace")


_ACHIEVEMENTS = {
    "collect_log": g.holds("#logs"),
    "place_crafting_table": g.placed("crafting_table"),
    "make_wooden_pickaxe": g.holds("wooden_pickaxe"),
    "plant_sapling": g.placed("#saplings"),
    "collect_cobblestone": g.holds("cobblestone"),
    "make_stone_pickaxe": g.holds("stone_pickaxe"),
    "make_stone_sword": g.holds("stone_sword"),
    "place_furnace": g.placed("furnace"),
    "collect_coal": g.holds("coal"),
    "place_torch": g.placed("torch", "wall_torch"),
    "collect_raw_iron": g.holds("raw_iron"),
    "smelt_iron": _smelted("iron_ingot", "#iron_ores"),
    "make_iron_pickaxe": g.holds("iron_pickaxe"),
    "make_iron_sword": g.holds("iron_sword"),
    "fill_bucket": g.holds("water_bucket", "lava_bucket"),
    "make_shield": g.holds("shield"),
    "wear_armor": g.wearing("#head_armor", "#chest_armor", "#leg_armor", "#foot_armor"),
    "wear_full_iron_armor": g.wearing("iron_helmet", "iron_chestplate", "iron_leggings", "iron_boots") >= 4,
    "smelt_gold": _smelted("gold_ingot", "#gold_ores"),
    "collect_diamond": g.holds("diamond"),
    "make_diamond_pickaxe": g.holds("diamond_pickaxe"),
    "collect_obsidian": g.holds("obsidian") & g.broken("obsidian") & g.holds("diamond_pickaxe"),
    "hunt_animal": g.killed("cow", "pig", "sheep", "chicken"),
    "eat_cooked_meat": g.ate("cooked_beef", "cooked_porkchop", "cooked_mutton", "cooked_chicken"),
    "collect_seeds": g.holds("wheat_seeds"),
    "plant_wheat": g.placed("wheat"),
    "harvest_wheat": g.harvested("wheat"),
    "eat_bread": g.ate("bread"),
    "make_bone_meal": g.holds("bone_meal"),
    "collect_wool": g.holds("#wool"),
    "shear_sheep": g.sheared("sheep"),
    "milk_cow": g.holds("milk_bucket"),
    "breed_animals": g.bred(),
    "place_bed": g.placed("#beds"),
    "sleep": g.slept,
    "kill_zombie": g.killed("zombie"),
    "kill_skeleton": g.killed("skeleton"),
    "kill_spider": g.killed("spider"),
    "make_bow": g.holds("bow"),
    "kill_with_bow": g.shot(),
}

_PROMPT = f"""\
Survive, and reach as many different achievements as you can. Each counts once, in any order, and rare ones \
raise the score most: {", ".join(_ACHIEVEMENTS)}.
You start with empty hands. The episode ends when you die, or when its ticks run out: {_BUDGET:,} by \
default, which is a day and a half. Time passes only while you act, at 20 ticks for each second of the game.
Logs give planks, sticks and a crafting table. A wooden pickaxe mines stone and coal, a stone one iron ore, \
an iron one gold and diamonds, and a diamond one obsidian, which forms where water meets still lava. A \
furnace smelts ore and cooks meat, with coal or wood as fuel.
You start at y=64, in the middle of a small world with walls at its bounds. Coal lies above y=14, iron at \
all heights and most around y=44, gold around y=14, and diamonds around y=1. Below y=16 the stone is \
deepslate, with deepslate ores. Caves hold lava at y=-4 and below, and bedrock is at y=-8.
Breaking short_grass sometimes gives seeds, and breaking leaves sometimes gives saplings. Plant seeds on \
soil tilled with a hoe, best near water. Bone meal, made from a skeleton's bone, speeds crops up. Wheat \
makes bread, and breeds two cows or two sheep. Shears take wool, a bucket takes milk, and three wool of \
one colour make a bed. Spiders drop string for a bow, and skeletons drop arrows.
Monsters come in the dark, and night lasts from time of day 13000 to 23000. Eat when your food is low."""


def _scene(options: Options) -> Scene:
    """Extra cows and sheep make breeding possible on every seed. A village would give too much away."""
    reach = options["size"] // 2 - 3
    animals = (Surround(animal, 3, reach // 3, reach) for animal in ("cow", "sheep"))
    return landscape(options["size"], *animals, village=False, game_rules=SURVIVAL)


TASK = Task(
    name="survival",
    version=1,
    summary="The benchmark: 40 achievements in one life, from a log to obsidian.",
    prompt=_PROMPT,
    # A step takes at least one tick, so the ticks run out first.
    own_options=(size(), max_ticks(_BUDGET), max_steps(_BUDGET)),
    scene=_scene,
    goal=lambda options: (
        *(g.milestone(name, 1, test) for name, test in _ACHIEVEMENTS.items()),
        g.AGENT_DEAD,
    ),
    told=lambda options: {"achievements": len(_ACHIEVEMENTS)},
    sight=FAR_SIGHT,
    tier="assisted",
    vocabulary=VOCABULARY,
)
