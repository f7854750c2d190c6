"""What happens in a crowded world, and in one that is full."""

import gymnasium
import pytest
from support.playground import block_at, level_of, playground

from gymcraft.tasks import Drop, Fill, Give, Spawn
from gymcraft.world.command_kernels import summon
from gymcraft.world.entities.lifecycle import remove_entity
from gymcraft.world.state.records import NONE


def fill_up(level):
    """With markers, which do nothing. Returns how many there was room for."""
    marker, count = level.rules.entities["marker"].id, 0
    while summon(level.world, marker, 0.5, 12.0, 0.5) != NONE:
        count += 1
    return count


KIT = Give("snowball", 2, 8), Give("oak_log", 2, 9), Give("shears", 1, 10), Give("flint_and_steel", 1, 11)


@pytest.mark.parametrize(
    "line",
    [
        "/break_block 1 0 0",
        "/drop_item 9 1",
        "/use_item 8",
        "/use_item 10 entity 3",
        "/use_item 11 block 0 0 1",
    ],
)
def test_in_a_full_world_an_action_fails_whole(line):
    blocks = Fill("dirt", (1, 0, 0)), Fill("tnt", (0, 0, 1))
    player = playground(*blocks, Drop("diamond", 1, (3, 0, 3)), Spawn("sheep", (-1, 0, 0)), *KIT)
    level = level_of(player)
    assert fill_up(level) > 8000
    player.do("/open_menu self")
    before = player.slots(), player.lying(), player.blocks()
    assert "the world is full: it holds at most 8,194 entities" in player.fail(line)
    assert (player.slots(), player.lying(), player.blocks()) == before
    remove_entity(level.world, level.entities[100])
    player.do(line)


def test_an_explosion_in_a_full_world_leaves_what_it_cannot_drop():
    player = playground(Fill("tnt", (3, 0, 0)), Fill("dirt", (4, 0, -2), (6, 2, 2)), *KIT)
    player.do("/use_item 11 block 3 0 0", "/move_to -8 0 0")
    level = level_of(player)

    def dirt():
        lying = level.entity_rows()["stack"]["count"].sum()
        return lying + len(level.cells_of("dirt")) + len(level.cells_of("grass_block"))

    before = dirt()
    fill_up(level)
    player.wait(80)
    assert block_at(player, 3, 0, 0) == "air" and dirt() == before
    assert level.entity_rows()["stack"]["count"].any()


def test_a_mob_that_dies_in_a_full_world_drops_its_loot():
    player = playground(Spawn("cow", (1, 0, 0)), Give("diamond_sword", 1, 0))
    fill_up(level_of(player))
    player.do("/set_attack_target entity 2")
    player.wait(2)
    assert player.lying()["beef"]


def test_a_crowd_pushes_merges_and_fights_as_a_few_do():
    """With many entities, the tick finds neighbours through an index."""
    outcomes = []
    for markers in (0, 200):
        apples = [Drop("apple", 1, (5, 0, 5))] * 3
        player = playground(
            Spawn("zombie", (-6, 0, 0)), Spawn("pig", (3, 0, -4)), Spawn("pig", (3, 0, -4)), *apples
        )
        level = level_of(player)
        level.entities[2].x += 0.1
        for _ in range(markers):
            summon(level.world, level.rules.entities["marker"].id, 8.5, 12.0, 0.5)
        player.wait(100)
        outcomes.append((player.me.health, [(mob.x, mob.z) for mob in player.mobs()], len(player.drops)))
    assert outcomes[0] == outcomes[1] and outcomes[0][0] < 20 and outcomes[0][2] == 1


def test_batched_worlds_have_small_tables():
    level = gymnasium.make_vec("gymcraft/ObtainDiamond-v0", 2)._worlds.levels[0]
    tables = level.entities, level.containers, level.events, level.updates
    assert sum(memoryview(table).nbytes for table in tables) < 2_000_000
