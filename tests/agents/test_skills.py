import math

import pytest
from support.playing import Hands

import gymcraft
from gymcraft.agents import SkillError, skills
from gymcraft.agents.body import action, xyz


@pytest.fixture
def hands():
    with gymcraft.make("iron_mining") as env:
        yield Hands(env, options={"max_steps": 1000})


def held(hands):
    counts = hands.use(skills.check_inventory).counts
    return {item.removeprefix("minecraft:"): count for item, count in counts.items()}


def offset(hands, dx, dy, dz):
    origin = hands.game.info["origin"]
    return origin["x"] + dx, origin["y"] + dy, origin["z"] + dz


def test_mine_craft_and_place(hands):
    hands.use(skills.mine, "oak_log", 2)
    assert held(hands) == {"oak_log": 2}
    hands.use(skills.craft, "oak_planks", 5)
    assert held(hands) == {"oak_planks": 8}
    cell = offset(hands, -1, 0, -3)
    assert hands.use(skills.place, "oak_planks", cell) == cell
    assert held(hands) == {"oak_planks": 7}
    hands.use(skills.mine_at, cell)
    assert held(hands) == {"oak_planks": 8}


def test_craft_puts_down_a_table_and_makes_things_that_do_not_stack(hands):
    hands.use(skills.mine, "oak_log", 4)
    for item, count in [("oak_planks", 16), ("stick", 4), ("crafting_table", 1), ("wooden_shovel", 2)]:
        hands.use(skills.craft, item, count)
    assert held(hands) == {"oak_planks": 8, "wooden_shovel": 2}


def test_a_failed_craft_names_what_is_missing_and_takes_nothing(hands):
    hands.use(skills.mine, "oak_log")
    hands.use(skills.craft, "oak_planks")
    with pytest.raises(SkillError) as caught:
        hands.use(skills.craft, "wooden_pickaxe", 2)
    missing = "4 stick, 2 #planks, 1 crafting_table"
    assert str(caught.value) == f"cannot craft wooden_pickaxe: missing {missing}"
    assert held(hands) == {"oak_planks": 4}


@pytest.mark.parametrize(
    ("skill", "arguments", "problem"),
    [
        (skills.mine, ("stone",), "missing 1 wooden_pickaxe"),
        (skills.mine, ("oak_log", 5), "found only 4 of 5 oak_log"),
        (skills.craft, ("oak_log",), "no crafting recipe makes oak_log"),
        (skills.craft, ("stick",), "missing 2 #planks"),
        (skills.craft, ("white_bed",), "missing 3 white_wool, 3 #planks"),
        (skills.place, ("stone",), "missing 1 stone"),
        (skills.collect, ("stick",), "no dropped stick is in sight"),
    ],
)
def test_a_skill_says_why_it_fails(hands, skill, arguments, problem):
    with pytest.raises(SkillError, match=problem):
        hands.use(skill, *arguments)
    assert not hands.game.terminated


def test_collect_fetches_what_lies_about(hands):
    hands.use(lambda body: body.do(_breaking(offset(hands, 2, 0, 0))))
    hands.use(skills.go_to, offset(hands, 0, 0, -4))
    hands.use(skills.collect, "oak_log")
    assert held(hands) == {"oak_log": 1}


def _breaking(cell):
    return action("gymcraft:break_block", **xyz(cell))


def test_go_to_arrives(hands):
    x, _, z = corner = offset(hands, -4, 0, 4)
    hands.use(skills.go_to, corner, 0.5)
    assert math.dist(hands.body.feet[::2], (x + 0.5, z + 0.5)) <= 0.5


def test_go_to_does_not_leave_the_arena(hands):
    with pytest.raises(SkillError, match="cannot get to"):
        hands.use(skills.go_to, offset(hands, 7, 0, 0))
    hands.use(skills.check_inventory)
    assert not hands.game.terminated


def test_exploring_ends_with_the_whole_arena_seen(hands):
    hands.use(skills.watch, ["oak_log", "stone", "iron_ore"])
    while hands.use(skills.explore):
        assert not hands.game.terminated
    found = [len(hands.body.memory.find([f"minecraft:{name}"])) for name in ("oak_log", "stone", "iron_ore")]
    assert found == [4, 5, 1]
