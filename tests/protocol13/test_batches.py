"""A batch has the same effect and the same report on a 1.3 server as in the 1.2 world."""

import math
from contextlib import contextmanager

import pytest
from support.mod13 import VERSIONS, Mod13
from support.mod13_schema import messages

import gymcraft
from gymcraft.agents.body import action, noops
from gymcraft.tasks import goal
from gymcraft.tasks.scene import Fill, Give, meadow
from gymcraft.tasks.task import Task

KIT = (Give("snowball", 5, slot=0), Give("egg", 3, slot=9), Give("bread", 1, slot=10))
OPEN = action("gymcraft:open_menu", self={})


def task(*scene, **fields):
    return Task(
        name="kit",
        version=1,
        summary="",
        prompt="",
        scene=lambda options: meadow(8, 8, *scene),
        goal=lambda options: (goal.AGENT_DEAD,),
        ignores_unknown_options=True,  # as the mod does
        **fields,
    )


@contextmanager
def started(task, version="1.3.3", **options):
    with Mod13(task, version) as mod, mod.connect() as env:
        yield mod, env, env.reset(seed=1, options=options)[0]["gymcraft:self"]


def use(slot, **target):
    return action("gymcraft:use_item", slot_id=slot, **target)


def step(env, *actions, seconds=0):
    observation, *_, info = env.step({"actions": list(actions), "timeout_seconds": seconds})
    return observation, info["action_state"]


def slots(env):
    menu = step(env, OPEN)[0]["gymcraft:menu"]
    return {each.slot_id: (each.item.item_id[10:], each.item.count) for each in menu.slots if each.item.count}


def outcome(env, batches):
    """The report on each batch, whether it left a menu open, and the inventory at the end."""
    reports = []
    for batch in batches:
        observation, state = step(env, *batch)
        details, header = state["details"], observation["header"]
        results = [
            (each["index"], each["component_id"], each["status"], each["details"].get("slot_id"))
            for each in details.pop("actions")
        ]
        ending = header.last_action_status, header.last_action_description
        reports.append((state, results, ending, observation["gymcraft:menu"].open))
    return reports, slots(env)


FULL = tuple(Give("stick", 64, slot=slot) for slot in (5, 8, *range(11, 35)))
BUCKETS = (Give("stick", 1, slot=0), Give("bucket", 2, slot=8), Give("stick", 1, slot=5))
CASES = {
    "the main hand": (KIT, [[use(0)]]),
    "another slot": (KIT, [[use(9)]]),
    "an empty hand": (KIT[1:], [[use(9)]]),
    "among other actions": (KIT, [[*noops(1), use(9), use(9), use(0), use(9), *noops(2)]]),
    "the last of a stack": (KIT, [[use(9)] * 4]),
    "a use that takes time": (KIT, [[use(10), *noops(1)]]),
    "an open menu": (KIT, [[OPEN], [use(9)]]),
    "a menu opened in the batch": (KIT, [[OPEN, use(9)]]),
    "a full inventory": ((*KIT, *FULL), [[use(9)]]),
    "a use that fails": (KIT, [[use(9, entity={"entity_id": 999}), *noops(1)]]),
    "an empty slot": (KIT, [[*noops(1), use(20), *noops(1)]]),
    "a slot of the menu": (KIT, [[use(36)]]),
    "no slot": (KIT, [[action("gymcraft:use_item")]]),
    "an earlier failure": (KIT, [[action("gymcraft:close_menu", session_id=5), use(9)]]),
}


@pytest.mark.parametrize("case", CASES)
def test_use_item(case):
    scene, batches = CASES[case]
    with started(task(*scene)) as (_, env, _), gymcraft.make(task(*scene)) as local:
        local.reset(seed=1)
        assert outcome(env, batches) == outcome(local, batches)


def test_use_item_that_makes_a_new_stack():
    with started(task(*BUCKETS, Fill("water", (2, -1, 0)))) as (_, env, me):
        water = {"x": math.floor(me.x) + 2, "y": math.floor(me.y) - 1, "z": math.floor(me.z)}
        assert step(env, use(8, block=water))[1]["status"] == "completed"
        assert slots(env) == {0: ("stick", 1), 5: ("stick", 1), 8: ("bucket", 1), 9: ("water_bucket", 1)}


@pytest.mark.parametrize("limit", [1, 2])
def test_inserted_actions_keep_to_the_limit(limit):
    with started(task(*KIT), max_actions_per_step=limit) as (mod, env, _):
        assert step(env, *[use(9)] * limit)[1]["description"] == f"action batch completed ({limit}/{limit})"
        assert step(env, *[use(9), use(0)] * limit)[1]["details"]["completed_count"] == 0
        assert max(map(len, mod.batches())) == limit
        assert slots(env) == {0: ("snowball", 5), 9: ("egg", 3 - limit), 10: ("bread", 1)}


@pytest.mark.parametrize(("ticks", "stopped"), [(4, -1), (3, 3), (1, 1)])
def test_inserted_actions_do_not_use_up_the_timeout(ticks, stopped):
    with started(task(*KIT)) as (_, env, _):
        _, state = step(env, use(9), *noops(3), seconds=ticks / 20)
        assert state["details"]["stopped_index"] == stopped
        assert state["description"].endswith("action batch timeout") == (stopped >= 0)
        assert slots(env)[0] == ("snowball", 5)


def test_no_other_item_is_used_where_items_cannot_be_moved():
    with started(task(*KIT, actions=("use_item", "open_menu"))) as (_, env, _):
        assert "has no gymcraft:move_menu_item" in step(env, use(9))[1]["description"]
        assert slots(env) == {0: ("snowball", 5), 9: ("egg", 3), 10: ("bread", 1)}


def test_items_that_cannot_be_moved_back_fail_the_action():
    with started(task(*KIT)) as (mod, env, _):

        def close_the_menu(encoded, context):
            if "use_item" in mod.batches()[-1]:
                mod.world.step({"actions": [action("gymcraft:close_menu", session_id=1)]})
            return encoded

        mod.faults["Step"] = close_the_menu
        _, state = step(env, use(9), use(0))
    assert state["details"]["stopped_index"] == 0
    assert "item used; the items of slot 9 and the main hand could not be moved back" in state["description"]


def test_rewards_and_hits_of_all_steps_are_reported():
    def hit_and_reward(encoded, context):
        response = messages.StepResponse.FromString(encoded)
        response.reward = 1
        log = next(each for each in response.observation.components if each.key == "gymcraft:health_log")
        log.value.value = messages.HealthLog(damage_records=[{"health_damage": 2}]).SerializeToString()
        return response.SerializeToString()

    with started(task(*KIT)) as (mod, env, _):
        mod.faults["Step"] = hit_and_reward
        observation, reward, *_ = env.step({"actions": [use(9)]})
    assert mod.batches() == [["open_menu"], ["move_menu_item", "use_item"], ["move_menu_item", "close_menu"]]
    assert reward == 3
    assert [each.health_damage for each in observation["gymcraft:health_log"].damage_records] == [2, 2, 2]


def test_a_lost_answer_ends_the_batch_and_nothing_is_sent_again():
    with started(task(*KIT)) as (mod, env, _):
        mod.faults["Step"] = lambda encoded, context: b"\xff" if "use_item" in mod.batches()[-1] else encoded
        with pytest.raises(gymcraft.ServerError, match="malformed"):
            step(env, use(9), *noops(1))
    assert mod.batches() == [["open_menu"], ["move_menu_item", "use_item"]]


@pytest.mark.parametrize("version", VERSIONS)
def test_look_at_an_item(version):
    with started(task(*KIT), version) as (_, env, _):
        state = step(env, action("gymcraft:drop_item", slot_id=9), *noops(20))[1]
        dropped = {"entity_id": state["details"]["actions"][0]["details"]["entity_id"]}
        observation, state = step(env, action("gymcraft:look_at", item=dropped))
    assert state["status"] == "completed" and observation["gymcraft:self"].pitch > 10


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("actions", [("move_to",), ("move_to", "look_at")])
def test_a_walk_ends_within_a_small_stop_distance(version, actions):
    with started(task(actions=actions), version) as (mod, env, me):
        for x in (me.x + 3, me.x - 2):  # the first walk shows how the server measures
            observation, state = step(env, action("gymcraft:move_to", x=x, y=me.y, z=me.z, stop_distance=0.2))
            assert state["status"] == "completed"
        assert abs(observation["gymcraft:self"].x - x) <= 0.2
        assert mod.world.step({"actions": []})[0]["header"].game_tick < 60  # no walk was waited out


@pytest.mark.parametrize("version", VERSIONS)
def test_a_walk_arrives_whatever_the_height_of_its_target(version):
    with started(task(), version) as (mod, env, me):
        walk = action("gymcraft:move_to", x=me.x + 3, y=me.y + 4, z=me.z, stop_distance=1)
        assert step(env, walk, *noops(1))[1]["description"] == "action batch completed (2/2)"
        assert [name for batch in mod.batches() for name in batch].count("move_to") == 1
        far = action("gymcraft:move_to", x=me.x + 500, y=me.y, z=me.z, stop_distance=1)
        assert step(env, far, *noops(1))[1]["details"]["stopped_index"] == 0


def test_passable_blocks_are_left_out_of_nearby_blocks():
    grassy = task(Fill("short_grass", (1, 0, 0)), Fill("torch", (0, 0, 1)), Fill("oak_slab", (-1, 0, 0)))
    with started(grassy) as (mod, env, _):
        answers = []
        mod.faults["Step"] = lambda encoded, context: answers.append(encoded) or encoded
        listed = {each.block_id for each in step(env)[0]["gymcraft:nearby_blocks"].blocks}
    assert b"minecraft:short_grass" in answers[0] and b"minecraft:torch" in answers[0]
    assert "minecraft:oak_slab" in listed
    assert not listed & {"minecraft:short_grass", "minecraft:torch"}
