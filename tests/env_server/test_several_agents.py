"""Several clients in one served world."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
from support.playground import Player

import gymcraft
from gymcraft.env_server.server import EnvServer


@contextmanager
def served(task="duel", seed=1, **settings):
    with EnvServer([task], **settings) as server, ExitStack() as stack, ThreadPoolExecutor(4) as threads:
        envs = [
            stack.enter_context(gymcraft.GymCraftEnv(env.uuid, address=server.address)) for env in server.envs
        ]
        yield *(Player(env, seed) for env in envs), threads


def test_each_agent_has_its_own_uuid_in_one_world():
    with served("simple_mob", agents=3, copies=2) as (*players, _):
        assert len({player.me.uuid for player in players}) == 6
        assert len({player.info["env_id"] for player in players}) == 2
        assert [player.info["agent"] for player in players[:3]] == ["agent_0", "agent_1", "agent_2"]
        assert {mob.uuid for mob in players[0].mobs("player")} == {each.me.uuid for each in players[1:3]}


def walk(player, lines, delay):
    seen = []
    for line in lines:
        time.sleep(delay)
        player.do(line)
        seen.append((player.tick, player.place, [(mob.x, mob.z) for mob in player.mobs()]))
    player.env.close()
    return seen


def test_long_actions_share_their_ticks_whoever_is_slower():
    routes = ["/move_to -5.5 64 5.5", "/noop", "/move_to -5.5 64 -5.5"], ["/move_to 6.5 64 -5.5", "/jump"]
    runs = []
    for delays in ((0, 0.05), (0.05, 0)):
        with served() as (first, second, threads):
            runs.append(list(threads.map(walk, (first, second), routes, delays)))
    assert runs[0] == runs[1]
    (tick, _, [(_, others_z)]), *_ = runs[0][0]
    assert others_z < -2 and abs(tick - runs[0][1][0][0]) < 10


def test_the_world_goes_on_without_an_agent_that_stays_silent():
    with served(patience=0.05) as (first, second, _):
        first.do("/send_chat anyone")
        first.do("/set_attack_target entity 2")
        assert first.info["success"]
        second.attempt("/noop")
        assert second.terminated and second.obs["gymcraft:chat"].messages[0].content == "anyone"


def test_a_reset_tells_the_others_and_they_can_join_the_new_episode():
    with served() as (first, second, threads):
        waiting = threads.submit(second.attempt, "/move_to 0 64 5")
        first.do("/noop")
        first.env.reset(seed=2)
        assert waiting.result()["description"] == "the world was reset" and second.truncated
        second.env.reset(seed=2)
        list(threads.map(lambda player: player.do("/noop"), (first, second)))
        assert [(player.tick, player.truncated) for player in (first, second)] == [(1, False)] * 2


def test_an_agent_keeps_its_last_reward_when_another_resets_first():
    with served(patience=0) as (first, second, _):
        first.do("/set_attack_target entity 2")
        first.env.reset()
        second.attempt("/noop")
        assert (second.terminated, second.reward, second.info["failure_reason"]) == (True, -1, "agent_dead")
        assert json.loads(second.env.reset()[1])["steps"] == 0
        second.do("/noop")
        assert second.me.health == 20


def test_a_reset_cannot_change_the_number_of_agents():
    with served() as (first, *_), pytest.raises(gymcraft.ServerError, match="this world has 2 agents"):
        first.env.reset(options={"agents": 3})


def test_in_real_time_nobody_waits():
    with served(realtime=True) as (first, second, threads):
        list(threads.map(lambda player: player.wait(10), (first, second)))
        before = first.tick
        first.wait(2)
        assert first.tick >= before + 2 >= 12


def duel_twice(player):
    """The seed is the same each time, so a reset either starts the next episode or joins it."""
    endings = []
    for episode in range(2):
        player = Player(player.env, 1) if episode else player
        player.do("/noop")
        while not (player.terminated or player.truncated):
            player.attempt(f"/set_attack_target entity {player.mobs('player')[0].entity_id}")
        endings.append((player.terminated, player.info["success"]))
    return endings


def test_the_first_to_die_waits_with_its_reset_until_the_others_have_finished():
    with served(agents=3, patience=30) as (*players, threads):
        endings = list(threads.map(duel_twice, players))
    for episode in zip(*endings, strict=True):
        assert sorted(episode) == [(True, False), (True, False), (True, True)]


def test_an_agent_whose_episode_has_ended_cannot_act():
    with served(patience=0) as (first, *_):
        first.env.reset(seed=1, options={"max_steps": 1})
        first.attempt("/noop")
        before = first.place
        assert first.attempt("/move_to 0.5 64 5.5")["description"] == "this agent's episode has ended"
        assert first.place == before


def test_the_seed_decides_who_starts_where_in_a_duel():
    with gymcraft.make("duel") as env:
        places = set()
        for seed in range(20):
            me = env.reset(seed=seed, options={"agents": 3})[0]["gymcraft:self"]
            places.add((me.x, me.z))
    assert places == {(-4.5, 0.5), (5.5, 0.5), (0.5, -4.5)}
