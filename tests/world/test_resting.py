"""Mobs that rest, and the grid that finds them, change nothing about the game."""

import pickle
import random

import gymnasium
import pytest
from support.playground import level_of, playground

from gymcraft.tasks.scene import Drop, Fill, Give, Spawn
from gymcraft.world.storage.state_hash import state_hash
from gymcraft.world.tick import advance

MOBS = ["cow", "cow", "sheep", "chicken", "pig", "zombie", "skeleton", "spider", "villager", "iron_golem"]
CLUTTER = ["stone", "oak_slab", "snow", "farmland", "water", "sand", "cactus", "soul_sand", "glass"]
THROWN = ["snowball", "egg", "ender_pearl", "splash_potion"]
CAGED_ZOMBIE = (
    Fill("glass", (-9, 6, 7), (-7, 8, 9)),
    Fill("air", (-8, 7, 8), (-8, 8, 8)),
    Spawn("zombie", (-8, 7, 8)),
)
POISON = '{"minecraft:potion_contents": {potion: "minecraft:poison"}}'


def busy_world(seed):
    """Shortly before dawn, with things in flight, animals in love, and TNT that explodes later."""
    rng = random.Random(seed)

    def cell(y=0):
        return rng.choice([-1, 1]) * rng.randint(1, 7), y, rng.randint(-7, 7)

    clutter = [Fill(rng.choice(CLUTTER), cell(rng.choice([-1, 0, 3]))) for _ in range(14)]
    mobs = [Spawn(rng.choice(MOBS[: 5 if seed % 2 else None]), cell(1)) for _ in range(10)]
    thrown = THROWN[seed % len(THROWN)]
    given = Give(thrown, 1, 8, components=POISON if thrown == "splash_potion" else "")
    commands = [
        "time set 22800",
        "gamerule doDaylightCycle true",
        f"gamerule doTileDrops {str(seed % 8 == 0).lower()}",  # the TNT's drops are too many to rest
        "effect give @s resistance infinite 4",
        *(f"summon cow ~{x} ~ ~5 {{InLove:600}}" for x in (-2, 2)),
        "summon item ~3 ~ ~3 {Item:{id:apple},Age:5500}",
        f"summon tnt ~6 ~ ~-6 {{fuse:{rng.randint(30, 600)}}}",
    ]
    player = playground(*clutter, *mobs, *CAGED_ZOMBIE, Drop("apple", 1, cell(2)), given, commands=commands)
    level = level_of(player)
    level.body().pitch, level.body().yaw = -70, rng.uniform(-180, 180)  # so that it lands after a while
    player.attempt("/use_item 8")
    return level


def run(level, ticks, at_once):
    end = level.header.tick + ticks
    while level.header.tick < end:
        advance(level, min(at_once, end - level.header.tick))
        level.header.event_count = 0


@pytest.mark.parametrize("seed", range(24))
def test_many_ticks_at_once_equal_single_ticks(seed):
    """All mobs wake at the end of each call, so with single ticks none is ever skipped."""
    resting, awake = busy_world(seed), busy_world(seed)
    for _ in range(4):
        run(resting, 200, at_once=200), run(awake, 200, at_once=1)
        assert state_hash(resting, None) == state_hash(awake, None)


def test_most_mobs_of_a_landscape_rest_and_a_pickle_wakes_them():
    envs = gymnasium.make_vec("gymcraft/ObtainDiamond-v0", 4)
    envs.reset(seed=0), envs.action_space.seed(0)
    for _ in range(205):
        envs.step(envs.action_space.sample())
    levels = envs._worlds.levels
    resting = sum(level.world.resting.rows.bit_count() for level in levels)
    assert resting > sum(level.header.entity_count for level in levels) / 2
    for level in pickle.loads(pickle.dumps(envs))._worlds.levels:
        assert {level.entities[index].age for index in range(5)} == {205}


def test_an_item_that_merges_with_a_younger_one_at_rest_gets_the_same_age():
    def heap():
        level = level_of(playground(Spawn("cow", (-6, 0, 0)), *(Drop("apple", 1, (4, 0, z)) for z in (0, 2))))
        run(level, 30, at_once=1)
        older, younger = (each for each in level.entities[:4] if each.stack.item)
        older.age, older.stack.count = 175, 2
        younger.age, younger.x, younger.z = 1, older.x, older.z
        return level

    resting, awake = heap(), heap()
    run(resting, 60, at_once=60), run(awake, 60, at_once=1)
    assert resting.entity_rows()["stack"]["count"].max() == 3
    assert state_hash(resting, None) == state_hash(awake, None)
