"""Several players in one world."""

import os
import random
from collections import Counter

import numpy as np
import pytest
from support.playground import level_of, playground, short
from support.team import Team

from gymcraft.tasks import Drop, Fill, GameRules, Give, Spawn, Start
from gymcraft.tasks import goal as g
from gymcraft.util.errors import BadInputError, GymCraftError

SEEDS = range(int(os.environ.get("GYMCRAFT_TEST_SEEDS", "12")))
APART = Start(0, (-2, 0, 0)), Start(1, (2, 0, 0))


def census(level):
    stacks = np.concatenate([level.entity_rows()["stack"], level.container_rows()["slots"].ravel()])
    found = Counter()
    for item, count in stacks[["item", "count"]].tolist():
        found[short(level.rules.items[item].name)] += count
    found["obsidian"] += len(level.cells_of("obsidian"))
    return +found


def meddle(member, rng):
    slots = [slot.slot_id for slot in member.menu.slots] or [0]
    move = rng.choice(list(member.slots()) or slots), rng.choice(slots), rng.choice([1, 7, 64])
    cell = f"{rng.randint(-2, 2)} 0 {rng.choice([-2, 2])}"
    choices = [member.moves(move)] * 4 if member.menu.open else []
    choices += [["/open_menu self"], ["/open_menu block 0 0 0"]]
    choices += [
        [f"/drop_item {rng.choice([0, 5, 8, 9])} {rng.randint(1, 9)}"],
        [f"/set_block {cell} obsidian"],
    ]
    choices += [[f"/pick_up_item {drop.entity_id}"] for drop in member.drops[:1]] * 4
    choices += [[f"/attack_once {rng.randint(1, 4)}"] * 12]
    return rng.choice(choices)


@pytest.mark.parametrize("seed", SEEDS)
def test_several_players_make_and_lose_no_item(seed):
    rng = random.Random(seed)
    starts = [Start(agent, (x, 0, z)) for agent, (x, z) in enumerate([(1, 0), (-1, 0), (0, 1), (0, -1)])]
    kit = (
        Give("obsidian", 20, 8),
        Give("apple", 30, 9),
        Give("diamond", 5, 0),
        Give("feather", 64, 3, (0, 0, 0)),
    )
    team = Team(Fill("chest", (0, 0, 0)), *starts, *kit, agents=4, radius=3, seed=seed)
    level, done = team.world.level, Counter()
    level.body(3).health, before = 3, census(level)
    for _ in range(120):
        reports = team.together(*(meddle(member, rng) for member in team))
        done.update(report["description"].split()[0] for report in reports if report["status"] == "completed")
        assert census(level) == before
    assert done["item"] > 5 and done["moved"] and level.body(3).health == 0


def race_for_a_diamond(seed, starts):
    team = Team(*starts, Drop("diamond", 1, (0, 0, 0)), seed=seed)
    reports = team.together(["/pick_up_item 3"], ["/pick_up_item 3"])
    assert sorted(report["status"] for report in reports) == ["completed", "failed"]
    assert census(team.world.level) == {"diamond": 1} and team[0].tick == team[1].tick
    return [report["status"] for report in reports].index("completed")


@pytest.mark.parametrize("distance", [1, 4])
def test_of_two_who_reach_for_an_item_exactly_one_gets_it(distance):
    starts = Start(0, (-distance, 0, 0)), Start(1, (distance, 0, 0))
    winners = [race_for_a_diamond(seed, starts) for seed in range(8)]
    assert winners == [race_for_a_diamond(seed, starts) for seed in range(8)]
    assert set(winners) == {0, 1}


def test_long_actions_run_in_the_same_ticks():
    scene = *APART, Fill("oak_log", (-3, 0, 0)), Fill("oak_log", (3, 0, 0))
    alone, team = Team(*scene), Team(*scene)
    alone[0].do("/break_block -3 0 0")
    team.together(["/break_block -3 0 0"], ["/break_block 3 0 0"])
    assert team[0].tick == team[1].tick == alone[0].tick > 50
    assert team[0].lying() == {"oak_log": 2}


def test_agents_start_apart_and_see_and_hear_each_other():
    team = Team(agents=8)
    assert len({member.place for member in team}) == 8
    team[3].do("/send_chat hello")
    team[0].do("/noop")
    assert [(m.sender, m.content) for m in team[0].obs["gymcraft:chat"].messages] == [("agent_3", "hello")]
    seen = {mob.entity_id: mob.uuid for mob in team[0].mobs("player")}
    assert seen == {team[0].info["agents"][each.info["agent"]]: each.me.uuid for each in team[1:]}


def test_each_has_a_menu_of_its_own_and_sees_the_others_moves():
    team = Team(*APART, Fill("chest", (0, 0, 0)), Give("apple", 1, 0, (0, 0, 0)))
    team.together(["/open_menu block 0 0 0"], ["/open_menu block 0 0 0"])
    reports = team.together(team[0].moves((35, 8, 1)), team[1].moves((35, 8, 1)))
    assert sorted(report["status"] for report in reports) == ["completed", "failed"]
    team[0].do("/open_menu self")
    team[1].do("/noop")
    assert (team[0].menu.title, team[1].menu.title) == ("Agent Inventory", "Chest")


def test_a_death_in_a_task_drops_the_inventory():
    kit = Give("diamond", 3, 0), Give("iron_helmet", 1, 4), Give("apple", 64, 34)
    player = playground(Fill("stone", (0, 13, 0)), *kit)
    level_of(player).body().health = 1
    level_of(player).body().y = 8
    player.wait_until(lambda: player.terminated, 40)
    assert player.lying() == {"diamond": 3, "iron_helmet": 1, "apple": 64}


@pytest.mark.parametrize("keeps", [False, True])
def test_a_killed_agent_leaves_its_items_and_no_body(keeps):
    kit = Give("diamond_sword", 1, 0, agent=0), Give("apple", 5, 8, agent=1)
    team = Team(*APART, *kit, game_rules=GameRules(keep_inventory=keeps))
    team[0].do(f"/set_attack_target uuid {team[1].me.uuid}")
    team[0].wait(2)
    assert (team[0].mobs(), team[0].terminated, team[0].lying()) == ([], False, {} if keeps else {"apple": 5})
    assert team[1].fail("/noop") == "agent entity is dead" and team[1].terminated


def test_without_pvp_agents_cannot_hurt_each_other():
    team = Team(Start(1, (1, 0, 0)), game_rules=GameRules(pvp=False))
    assert team[0].do("/attack_once 2")["target_health"] == 20


def test_neither_agent_always_wins_an_even_fight():
    winners = Counter()
    for seed in range(10):
        team = Team(*APART, Give("stone_sword", 1, 0), seed=seed)
        team.together(["/set_attack_target entity 2"], ["/set_attack_target entity 1"])
        winners[tuple(member.me.alive for member in team)] += 1
    assert winners.keys() == {(True, False), (False, True)}


def test_a_second_agent_eats_heals_and_gets_a_players_loot():
    kit = Give("bread", 2, 8), Give("diamond_sword", 1, 0), Spawn("blaze", (3, 0, 0))
    team = Team(*APART, *kit, game_rules=GameRules(hunger=True))
    level = team.world.level
    level.body(1).hunger, level.body(1).health, level.entities[2].mindless = 5, 10, True
    team[1].do("/use_item 8")
    team[1].wait(100)
    assert team[1].me.health > 12
    rods = 0
    for seed in range(6):  # only a player's kill drops them
        team = Team(*APART, *kit, seed=seed)
        team[1].do("/set_attack_target entity 3")
        team[1].wait(2)
        rods += team[1].lying()["blaze_rod"]
    assert rods


def test_mobs_go_by_the_nearest_agent():
    far = Start(0, (-38, 0, -38)), Start(1, (30, 0, 30))
    team = Team(
        *far, Give("wheat", 1, 0, agent=1), Spawn("cow", (36, 0, 36)), Spawn("pig", (25, 0, 20)), radius=40
    )
    team[1].wait(600)
    cow, pig = team.world.level.entities[2:4]
    assert team[1].distance_to(cow.x, cow.z) < 4 and (pig.x, pig.z) != (25.5, 20.5)


def test_monsters_spawn_away_from_every_agent():
    far = Start(0, (-15, 0, 0)), Start(1, (15, 0, 0))
    team = Team(*far, radius=40, game_rules=GameRules(spawning=True), time_of_day=15000)
    level, born = team.world.level, {}
    for _ in range(400):
        team[0].do("/noop")
        born = {e.id: (e.x, e.z) for e in level.entities[2 : level.header.entity_count] if e.id} | born
    assert len(born) > 2
    assert all(member.distance_to(*place) > 23.5 for place in born.values() for member in team)


GOAL = (
    g.milestone("own", 1, g.holds("apple")),
    g.milestone("partner", 2, g.others(g.holds("apple"))),
    g.milestone("dug", 4, g.team(g.broken("grass_block")) >= 2),
    g.success("both", 8, g.team(g.holds("apple")) >= 2),
)


def test_goals_are_each_agents_own_or_shared():
    team = Team(
        *APART,
        Drop("apple", 1, (-2, 0, 1)),
        Drop("apple", 1, (2, 0, 1)),
        Fill("obsidian", (-3, 0, 0)),
        goal=GOAL,
    )
    team.together(["/pick_up_item 3"], ["/noop"])
    assert [member.reward for member in team] == [1, 2]
    team.together(["/break_block -2 -1 2"], ["/break_block 2 -1 2"])
    assert [member.reward for member in team] == [4, 4]
    reports = team.together(["/break_block -3 0 0"], ["/pick_up_item 4"])
    assert (reports[0]["status"], reports[0]["description"]) == ("interrupted", "the episode has ended")
    assert [(member.reward, member.terminated, member.info["success"]) for member in team] == [
        (10, True, True),
        (9, True, True),
    ]


@pytest.mark.parametrize("measure", [g.ticks, g.health > 3, g.team(g.health), 3])
def test_only_one_measure_of_an_agent_is_summed(measure):
    with pytest.raises(BadInputError, match="takes one measure of an agent"):
        g.team(measure)


def test_a_snapshot_holds_every_agent():
    team = Team(*APART, Drop("apple", 1, (-2, 0, 1)), goal=GOAL)
    team[1].do("/open_menu self", "/send_chat mine")
    team[0].do("/pick_up_item 3")
    data, ends = team.world.snapshot(), []
    for _ in range(2):
        team.together(["/move_to 5 0 5"], ["/move_to -5 0 5"])
        ends.append((team.world.snapshot(), team[1].reward, team[1].menu.open))
        team.world.restore(data)
    assert ends[0] == ends[1] and ends[0][1:] == (2, True)
    team.world.begin_step(0, [], 0, lambda: True)
    with pytest.raises(GymCraftError, match="in the middle of a step"):
        team.world.snapshot()
