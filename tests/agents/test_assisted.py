"""The tier assisted, as a model meets it."""

import re
import runpy
from itertools import product
from pathlib import Path

import pytest
from support.playing import played, reply

import gymcraft
from gymcraft.agents.blind import BlindAgent
from gymcraft.runs.agent_specs import AgentSpec, EpisodeLimits
from gymcraft.tasks.registry import TASKS

EXAMPLE = Path(__file__).parents[2] / "examples" / "text_survivor.py"
LAWN = (
    "gamerule doMobSpawning false",
    "tp @e[type=!player] 30 85 30",
    "kill @e[type=!player]",
    "fill -15 64 -15 15 66 15 dirt",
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
    """The lawn has the raw materials. Bones, string and arrows are given, since their drops are random."""
    ores = ("stone",) * 2 + ("iron_ore",) * 4 + ("coal_ore", "gold_ore", "diamond_ore", "obsidian")
    model = Model(
        "fill 2 64 -3 2 64 8 oak_log",
        *(f"fill {4 + x} 64 -4 {4 + x} 64 4 {ore}" for x, ore in enumerate(ores)),
        "fill -12 64 6 -5 64 12 short_grass",
        "fill -4 64 9 4 66 13 oak_leaves[persistent=true]",
        "fill -6 63 -1 -6 63 -2 water",
        *(f"summon {mob} {x} 64 -10 {{NoAI:1}}" for x, mob in enumerate(("sheep", "sheep", "sheep"), -12)),
        *(f"summon {mob} {x} 64 -12 {{NoAI:1}}" for x, mob in ((-4, "pig"), (-7, "chicken"), (1, "spider"))),
        *(f"summon {mob} {x} 64 -12 {{NoAI:1}}" for x, mob in ((5, "zombie"), (9, "skeleton"))),
        "fill 3 67 -14 11 67 -10 stone",
        "fill -12 64 -6 -9 64 -3 oak_fence hollow",
        "fill -11 64 -5 -10 64 -4 air",
        *["summon cow -10 64 -5"] * 2,
        "damage @p 19",  # healing makes it hungry
        *(f"give @p {items}" for items in ("bone 8", "string 3", "arrow 8")),
    )

    def gather(block, item, count=1):
        for _ in range(30):
            if sum(map(int, re.findall(rf"(\d+) {item}", re.search("inventory.*", model.text)[0]))) >= count:
                return
            model.do(f"/dig {model.cell(block)} {min(count * 4, 9) if item[0] in 'wo' else min(count, 9)}")
        raise AssertionError(model.text)

    def craft(*items):
        model.do(*(f"/craft {item}" for item in items))

    gather("oak_log", "oak_log", 12)
    craft("#planks 48", "stick 16", "crafting_table", "wooden_pickaxe")
    model.do("/dig 4 64 0 16")
    craft("stone_pickaxe", "stone_sword", "furnace")
    gather("iron_ore", "raw_iron", 36)
    gather("coal_ore", "coal", 7)
    model.do("/smelt iron_ingot 36", "/craft torch", "/place torch", "/drop wooden_pickaxe", "/drop torch")
    craft("iron_pickaxe", "iron_sword", "bucket", "shield", "shears", "wooden_hoe", "bow", "bone_meal 24")
    for piece in ("boots", "leggings", "chestplate", "helmet"):
        model.do(f"/craft iron_{piece}", f"/use iron_{piece}")
    model.do("/dig 11 64 0", "/dig 12 64 0 3", "/smelt gold_ingot", "/craft diamond_pickaxe", "/dig 13 64 0")
    model.do(
        "/drop stone_pickaxe", "/drop stone_sword", "/drop gold_ingot", "/drop obsidian", "/walk 4 64 -7"
    )
    for mob in ("zombie", "skeleton", "spider", "pig"):
        model.do(f"/fight {model.ids(mob)[0]}")
    model.do(f"/use bow entity {model.ids('chicken')[0]}", "/wait 10", "/walk -11 64 -9")
    for sheep in model.ids("sheep"):
        model.do(f"/use shears entity {sheep}")
    model.do("/smelt cooked_porkchop", "/craft white_bed", "/walk -4 64 7")
    gather("oak_leaves", "oak_sapling")
    gather("short_grass", "wheat_seeds", 2)
    model.do("/place oak_sapling", "/use bucket block -6 63 -1", "/use water_bucket block -6 62 -1")
    model.do("/use wooden_hoe block -5 63 -1")
    for _ in range(5):
        model.do("/use wheat_seeds block -5 63 -1")
        while "wheat (ripe)" not in model.text:
            model.do("/use bone_meal block -5 64 -1")
        model.do("/dig -5 64 -1")
    cows = model.ids("cow")
    model.do("/dig -9 64 -4", *(f"/use wheat entity {cow}" for cow in cows), f"/use bucket entity {cows[0]}")
    model.do("/wait 200", "/craft bread")
    model.do("/eat bread", "/wait 600", "/eat cooked_porkchop")
    while "(night)" not in model.text:
        model.do("/wait 2000")
    model.do("/sleep")
    assert [name for name, is_reached in model.info["milestones"].items() if not is_reached] == []


def test_nothing_is_searched_for_or_dug_unasked():
    model = Model("setblock 0 58 3 iron_ore", "give @p stone_pickaxe")
    assert "iron_ore" not in model.text and "/mine" not in model.prompt
    assert model.say("/dig 0 58 3") == "/dig 0 58 3 -> failed: you have seen no block at 0 58 3"
    assert "not available at the tier assisted" in model.say("/mine iron_ore")
    assert model.say("/walk 0 58 2").endswith("you got as near as 0 64 2")
    result = model.do("/walk 0 64 -3", "/stairs south down 5")
    assert "you: at 0 59 2 on stone" in model.text and "cobblestone" in result
    worn = int(re.search(r"wore down stone_pickaxe by (\d+)", result)[1])
    assert f"stone_pickaxe ({131 - worn} uses)" in model.text
    assert "got 1 raw_iron" in model.do("/tunnel south 1", "/dig 0 58 3", "/walk 0 64 -3")


@pytest.mark.parametrize("tier", ["assisted", "skills"])
def test_only_skills_eat_and_fight_unasked(tier):
    model = Model(
        "time set 14000",
        "give @p iron_sword",
        "give @p bread 3",
        "summon zombie 12 64 0",
        "damage @p 6",
        tier=tier,
    )
    result = model.say("/wait 400", "/wait 1")
    if tier == "skills":
        assert "kill_zombie" in result and "bread" in result
    else:
        assert re.match(
            r"/wait 400 -> stopped after \d+ ticks: zombie id \d+ came close\n/wait 1 -> not run", result
        )
        assert "you were hurt; lost" in model.say("/wait 400")
        assert "3 bread" in model.text and "(hostile)" in model.text and "(250 uses)" in model.text
        assert "kill_zombie" in model.do(f"/fight {model.ids('zombie')[0]}")
        assert "bread" not in model.do("/wait 400") and "used up 1 bread" in model.do("/eat bread")


@pytest.mark.parametrize("line", ["/travel 0 20 0", "/mine #logs 3", "/stairs east down 9", "/walk 13 64 13"])
def test_a_command_stops_at_its_budget(line):
    model = Model(tier="skills")
    before = model.info["ticks"]
    assert f"{line} ticks=45 -> stopped after 45 ticks: its ticks ran out" in model.say(f"{line} ticks=45")
    assert model.info["ticks"] == before + 45


def test_the_map_shows_the_ground_and_a_tunnel_bridges_gaps_but_stops_at_lava():
    model = Model(
        "setblock 1 64 -1 stone",
        "setblock -1 64 -1 oak_fence",
        "fill 2 64 -1 2 65 -1 stone",
        "fill -2 64 -2 -2 66 -2 oak_log",
        "setblock -1 63 1 air",
        "fill 2 58 0 3 63 0 air",
        "setblock 0 63 2 water",
        "setblock 6 63 0 lava",
        "give @p dirt 2",
    )
    assert model.text.partition("map:\n")[2].splitlines()[1:6] == [
        ". T . . . . .",
        ". . # . ^ # .",
        ". . . @ . o o",
        ". . v . . . .",
        ". . . ~ . . .",
    ]
    assert "there is lava at 6 63 0, after 5 of 8 steps; used up 2 dirt" in model.say("/tunnel east 8")


def test_a_chest_is_used_by_the_names_of_items():
    model = Model("setblock 7 64 0 chest", "item replace block 7 64 0 container.3 with birch_log 9")
    assert "/open one first" in model.say("/take #logs")
    assert "got 5 birch_log" in model.do(
        f"/open {model.cell('chest')}", "/take #logs 5", "/store birch_log 2"
    )
    assert "inventory: 3 birch_log\nopen container: 6 birch_log" in model.text


@pytest.mark.parametrize("line", ["/dig -4 64 -7", "/walk -4 64 -7"])
def test_the_way_to_a_tree_does_not_lead_into_the_cave_below_it(line):
    with gymcraft.make_text("survival") as env:
        assert "birch_log at -4 64 -7" in env.reset(seed=0)[0]["observation"]
        context, *_, info = env.step(reply(line))
    assert "-> done" in context["messages"][-1]["content"] and info["ticks"] < 200


def test_a_failure_cancels_done():
    model = Model()
    assert model.say("/dig 0 90 0", "/done").endswith("/done -> not run") and model.info["reason"] is None
    assert model.do("/wait 1", "/done") and model.info["reason"] == "agent_stopped"


def test_many_blocks_that_drop_an_item_do_not_hide_its_recipe():
    result = Model().do("/recipe stick")
    assert "craft 4 stick from 2 #planks" in result and "dig oak_leaves" in result


def test_a_recipe_takes_no_time():
    model = Model()
    before = model.info["ticks"]
    result = model.do("/recipe shield", "/recipe raw_gold")
    assert (
        "from 6 #planks + 1 iron_ingot at a crafting_table" in result
        and "with iron_pickaxe or better" in result
    )
    assert model.info["ticks"] == before


def test_the_goal_on_the_task_state_line_is_enough_to_build():
    with gymcraft.make_text("build", tier="assisted") as env:
        context, info = env.reset(seed=4)
        for _ in range(3):
            cells = []
            for block, rows in re.findall(r"^- (\w+): (.*)", context["observation"], re.MULTILINE):
                for row in rows.split(", "):
                    low, *_, high = [tuple(map(int, end.split())) for end in row.split(" to ") * 2]
                    ranges = (range(a, b + 1) for a, b in zip(low, high, strict=True))
                    cells += [(y, x, z, block) for x, y, z in product(*ranges)]
            if cells and not info["reason"]:
                lines = [f"/place {block} at {x} {y} {z}" for y, x, z, block in sorted(cells)]
                context, *_, info = env.step(reply(*lines))
    assert info["success"], context["messages"][-1]["content"]


@pytest.mark.parametrize("tier", ["raw", "assisted", "skills"])
@pytest.mark.parametrize("task", TASKS)
def test_the_blind_agent_sends_the_same_valid_replies_on_any_seed(task, tier):
    spec, replies = AgentSpec("blind", tier=tier), []
    for seed in (1, 2):
        setup = spec.setup(TASKS[task], seed, {}, EpisodeLimits(max_steps=12))
        records = []
        with spec.create_agents(setup) as agents, gymcraft.make(task) as env:
            assert spec.play(env, agents, setup, records.append).invalid_replies == 0
        replies.append([step.text for step in records[1:-1] if step.text and step.agent in ("", "agent_0")])
    assert all(first == second for first, second in zip(*replies, strict=False))
    assert all(replies) or task == "simple_mob"


@pytest.mark.parametrize("task", ["iron_mining", "parkour_mob", "fight"])
def test_the_blind_agent_exposes_trivial_tasks(task):
    assert played(BlindAgent(task, "Win.", "raw", {}), task)[1].success


def test_the_example_gets_iron_tools_from_the_messages_alone():
    agent = runpy.run_path(str(EXAMPLE))["agent"]
    _, result = played(agent, "survival", seed=4, options={"max_ticks": 30_000})
    assert "make_iron_pickaxe" in result.milestones and result.invalid_replies == 0


def test_a_tag_is_crafted_from_several_kinds():
    model = Model("give @s oak_log 2", "give @s birch_log 2")
    assert "missing" in model.say("/craft #planks 20")
    result = model.do("/craft #planks 16")
    assert "8 oak_planks" in result and "8 birch_planks" in result


def test_the_recipe_of_a_crop_is_to_plant_it():
    assert "plant wheat_seeds on farmland" in Model().do("/recipe wheat")


def test_the_bounds_come_every_tenth_turn_and_unseen_edges_are_left_off_the_map():
    model = Model("give @p stone_pickaxe")
    texts = [model.text]
    for line in ["/stairs east down 9", "/tunnel east 4", *["/wait 1"] * 8]:
        model.do(line)
        texts.append(model.text)
    assert [turn for turn, text in enumerate(texts) if "world: -32 -8 -32 to 31 87 31" in text] == [0, 10]
    assert "of 40, just reached collect_cobblestone" in texts[1] and "milestones" not in texts[2]
    assert "map:\n# # # #\n. . . @ #\n# # # #\n" in texts[2]


def test_a_walk_with_no_way_does_not_go_far_round():
    """The one place nearer to the goal is at the end of a long corridor."""
    model = Model("fill -13 64 2 14 68 14 stone", "fill -14 64 5 0 65 5 air")
    result = model.say("/walk 0 64 8")
    assert "failed" in result and int(re.search(r"after (\d+) ticks", result)[1]) <= 80, result


def test_no_door_is_looked_for_in_the_agents_own_wall():
    model = Model("give @p cobblestone 20", "fill 3 64 -13 13 68 13 stone", "tp @p 2 64 0")
    for z in (-12, -6, 6, 12, 1):
        model.do(f"/walk 0 64 {z}", f"/place cobblestone at 2 64 {z}")
    before = model.info["ticks"]
    assert "no way on foot" in model.say("/walk 7 64 0")
    assert model.info["ticks"] - before < 60


@pytest.mark.parametrize(
    "digging",
    [
        ["/stairs west down 4"],  # under the first flight
        ["/dig 2 61 0", "/dig 3 60 0"],  # two of its steps
        ["/tunnel east 1", "/dig 5 59 0 4"],  # a vein that leads straight down
    ],
)
def test_walk_mends_stairs_that_later_digging_has_cut(digging):
    model = Model("give @p stone_pickaxe", "fill 5 56 0 5 59 0 iron_ore")
    model.do("/stairs east down 4", *digging)
    bottom = model.cell("you:")
    for cell in ("0 64 0", bottom):
        model.do(f"/walk {cell}")
        assert f"you: at {cell} " in model.text


def test_stairs_bridge_a_drop_that_could_not_be_climbed():
    model = Model("give @p stone_pickaxe", "fill 3 60 0 3 62 0 air")
    model.do("/stairs east down 3")
    assert "you: at 3 61 0 " in model.text


def test_craft_places_its_own_table_rather_than_walk_round_a_wall():
    model = Model("setblock 7 64 0 crafting_table", "give @p crafting_table", "give @p oak_planks 30")
    model.do("/open 7 64 0", "/walk 0 64 0")
    model.do("/craft chest")
    assert "1 crafting_table" in model.text  # the one in the open is near enough

    model = Model(
        "setblock 7 64 0 crafting_table",
        "fill 2 64 -10 2 64 10 oak_fence",
        "give @p crafting_table",
        "give @p oak_planks 8",
    )
    assert model.cell("crafting_table") == "7 64 0"
    assert "place_crafting_table" in model.do("/craft chest") and "you: at 0 64 0" in model.text


def test_craft_leaves_a_long_way_to_the_model():
    model = Model("setblock 12 64 0 crafting_table", "give @p oak_planks 8")
    model.do("/walk 8 64 0", "/walk -13 64 0")
    assert model.say("/craft chest") == (
        "/craft chest -> failed: the nearest crafting_table is at 12 64 0, 25 blocks away, "
        "so craft another or go there"
    )


def test_each_torch_finds_a_free_cell_on_narrow_stairs():
    model = Model("give @p stone_pickaxe", "give @p torch 3")
    model.do("/stairs east down 8")
    cells = re.findall(r"done in 1 tick: at (\S+ \S+ \S+);", model.do(*["/place torch"] * 3))
    assert sorted(cells) == ["6 58 0", "7 57 0", "8 56 0"]
    assert "missing 1 torch" in model.say("/place torch")


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        (["time set 14000", "summon zombie 2 64 0"], r"zombie id \d+"),
        (["time set 14000", "summon skeleton 6 64 0"], r"skeleton id \d+"),
        (["summon creeper 0 64 3"], "a creeper's blast"),
        (["tp @p 0 72 0"], "a fall"),
        (["setblock 0 64 0 lava"], "lava"),
        (["fill 0 64 0 0 66 0 gravel"], "suffocation"),
    ],
)
def test_damage_comes_with_its_likely_cause(commands, cause):
    assert re.search(rf"lost [\d.]+ health, probably to {cause}", Model(*commands).say("/wait 300"))


def test_what_is_dropped_or_stored_is_not_said_to_be_used_up():
    model = Model("setblock 2 64 0 chest", "give @p dirt 5")
    assert model.do("/drop dirt 2").endswith("; dropped 2 dirt")
    assert model.do("/open 2 64 0", "/store dirt").endswith("; stored 3 dirt")


def test_doors_are_closed_behind_the_agent_and_do_not_lock_it_in():
    door = "oak_door[facing=east,half="
    model = Model(
        "fill 3 63 -3 9 67 3 oak_planks hollow",
        f"setblock 3 64 0 {door}lower]",
        f"setblock 3 65 0 {door}upper]",
        "setblock -6 64 0 oak_log",
        "give @p stick",
    )
    model.do("/walk 7 64 0")
    assert "failed" in model.say("/move_to 0.5 64 0.5")  # the mod's own walk opens no door
    assert "got 1 oak_log" in model.do("/dig -6 64 0")
    assert "failed" in model.say("/move_to 7.5 64 0.5")


def test_a_table_that_was_out_of_reach_is_used_once_a_way_is_dug():
    fence = "fill 2 64 -14 2 64 14 oak_fence"
    model = Model("setblock 9 64 0 crafting_table", fence, "give @p oak_planks 8")
    assert "failed" in model.say("/craft chest")
    model.do("/walk 0 64 0", "/dig 2 64 0", "/craft chest")


def test_storing_fills_a_stack_before_it_takes_another_slot():
    full = [f"item replace block 2 64 0 container.{slot} with stone 64" for slot in range(25)]
    partial = "item replace block 2 64 0 container.26 with dirt 60"
    model = Model("setblock 2 64 0 chest", *full, partial, "give @p dirt 64", "give @p sand 1")
    assert model.do("/open 2 64 0", "/store dirt 3", "/store dirt 61").endswith("; stored 61 dirt")
    assert "has no room for sand" in model.say("/store sand")


def test_what_is_stored_in_a_furnace_goes_into_its_own_slot():
    model = Model("setblock 2 64 0 furnace", "give @p coal 1", "give @p raw_iron 1", "give @p dirt 1")
    assert "neither cook nor burn dirt" in model.say("/open 2 64 0", "/store dirt")
    model.do("/store coal", "/store raw_iron", "/wait 210", "/open 2 64 0", "/take iron_ingot")
    assert "1 iron_ingot" in model.text
