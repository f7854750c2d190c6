import pytest
from support import vanilla_data
from support.playground import level_of, playground, short, skip

from gymcraft.rules import vanilla
from gymcraft.tasks import Fill, Give, Spawn, goal

PEN = Fill("glass", (-3, 0, -3), (3, 2, 3)), Fill("air", (-2, 0, -2), (2, 2, 2))
FOODS = {"cow": "wheat", "sheep": "wheat", "pig": "carrot", "chicken": "wheat_seeds"}


def pen(animal, *placements, **options):
    pair = Spawn(animal, (1, 0, 1)), Spawn(animal, (-1, 0, -1))
    return playground(*PEN, *pair, Give(FOODS[animal], 64, 8), *placements, **options)


def entity(player, mob):
    return next(each for each in level_of(player).entities[:20] if each.id == mob.entity_id)


def breed(player):
    player.do("/use_item 8 entity 2", "/use_item 8 entity 3")
    start = player.tick
    assert player.wait_until(lambda: len(player.mobs()) == 3, 200)
    assert player.tick - start >= 60
    return max(player.mobs(), key=lambda mob: mob.entity_id)


@pytest.mark.parametrize("animal", FOODS)
def test_the_foods_are_those_of_the_games_tag(animal):
    """Every food of any animal is offered, and so are all that a player can eat."""
    tags = {tag: items for tag, items in vanilla_data.tags("item").items() if tag.endswith("_food")}
    offered = set().union(*tags.values(), (item.name for item in vanilla().items if item.food))
    player, eaten = pen(animal), set()
    start = player.env.snapshot()
    for item in sorted(offered):
        player.env.restore(start)
        level = level_of(player)
        level.inventory_of(level.body()).slots[8].item = level.rules.items[item].id
        if player.attempt("/use_item 8 entity 2")["status"] == "completed":
            eaten.add(item)
    assert eaten == tags[f"minecraft:{animal}_food"]


@pytest.mark.parametrize("animal", FOODS)
def test_two_fed_animals_have_a_baby_that_grows_up_in_a_day(animal):
    player = pen(animal, counted=goal.bred(animal))
    baby, adult = entity(player, breed(player)), vanilla().entities[animal]
    assert player.reward == 1 and baby.height == adult.height / 2
    skip(player, 23_980)
    assert baby.height == adult.height / 2
    skip(player, 500)  # it may have to step away from a wall first
    assert baby.height == adult.height


def test_love_lasts_thirty_seconds_and_parents_rest_five_minutes():
    player = pen("cow")
    player.do("/use_item 8 entity 2")
    assert "in love already" in player.fail("/use_item 8 entity 2")
    skip(player, 600)
    assert len(player.mobs()) == 2
    player.env.reset(seed=0)
    breed(player)
    skip(player, 5990)
    parent = entity(player, min(player.mobs(), key=lambda mob: mob.entity_id))
    parent.x, parent.z = player.me.x, player.me.z
    assert "bred recently" in player.fail("/use_item 8 entity 2")
    player.wait(10)
    player.do("/use_item 8 entity 2")


def test_one_fed_animal_or_two_kinds_have_no_baby():
    player = pen("cow", Spawn("sheep", (1, 0, -1)))
    player.do("/use_item 8 entity 2", "/use_item 8 entity 4")
    skip(player, 700)
    assert len(player.mobs()) == 3


@pytest.mark.parametrize(("animal", "tool"), [("cow", "bucket"), ("sheep", "shears")])
def test_a_baby_gives_nothing_and_food_makes_it_grow(animal, tool):
    items = Give(tool, 1, 9), Give("wheat", 9, 8), Give("diamond_sword", 1, 0)
    player = playground(*items, commands=[f"summon {animal} 2 0 0 {{Age:-24000}}"])
    baby = entity(player, player.mobs()[0])
    assert "is a baby" in player.fail("/use_item 9 entity 2")
    player.do("/use_item 8 entity 2")
    assert baby.breeding.ready_at == pytest.approx(21_600, abs=20)
    player.do("/set_attack_target entity 2")
    player.wait(5)
    assert not player.mobs() and not player.drops


def test_shearing_and_eating_are_counted():
    counted = goal.sheared("sheep") + goal.ate("bread", "apple") * 10 + goal.ate() * 100
    player = pen("sheep", Give("shears", 1, 9), Give("bread", 1, 10), Give("cookie", 1, 11), counted=counted)
    player.do("/use_item 9 entity 2", "/use_item 10", "/use_item 11")
    assert player.reward == 211 and [short(each.item.item_id) for each in player.drops] == ["white_wool"]
