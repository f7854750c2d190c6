import json
import math

import pytest
from support.playground import Player, batch, playground

import gymcraft
from gymcraft.gym.action.components.break_block_pb2 import ProtoBreakBlock
from gymcraft.gym.action.components.look_at_pb2 import ProtoLookAt
from gymcraft.gym.action.components.move_menu_item_pb2 import ProtoMoveMenuItem
from gymcraft.gym.action.components.move_to_pb2 import ProtoMoveTo
from gymcraft.gym.action.components.noop_pb2 import ProtoNoop
from gymcraft.gym.action.components.send_chat_pb2 import ProtoSendChat
from gymcraft.gym.action.components.step_move_pb2 import ProtoStepMove
from gymcraft.tasks.scene import Fill


def test_a_completed_batch():
    player = playground()
    player.attempt("/noop", "/jump")
    report = {"status": "completed", "details": {}}
    assert json.loads(player.info) == {
        "action_state": {
            "status": "completed",
            "description": "action batch completed (2/2)",
            "details": {
                "total_count": 2,
                "completed_count": 2,
                "stopped_index": -1,
                "actions": [
                    {"index": 0, "component_id": "gymcraft:noop", "description": "noop", **report},
                    {"index": 1, "component_id": "gymcraft:jump", "description": "jump applied", **report},
                ],
            },
        }
    }
    header = player.obs["header"]
    assert (header.schema_version, header.game_tick, header.agent_id) == (1, 2, player.env.entity_uuid)
    assert (header.last_action_status, header.last_action_description) == (
        "COMPLETED",
        player.state["description"],
    )


def test_the_first_failure_ends_the_batch_and_nothing_is_rolled_back():
    player = playground()
    player.attempt("/send_chat one", "/break_block 0 5 0", "/send_chat two")
    assert player.state["description"] == "action batch stopped at index 1: no block at target position"
    details = player.state["details"]
    assert (details["completed_count"], details["stopped_index"], len(details["actions"])) == (1, 1, 2)
    assert [message.content for message in player.obs["gymcraft:chat"].messages] == ["one"]
    assert (player.tick, player.obs["header"].last_action_status) == (2, "FAILED")


def test_an_empty_batch_takes_a_tick():
    player = playground()
    assert player.step({"actions": []})["description"] == "action batch completed as noop (0/0)"
    assert player.tick == 1


@pytest.mark.parametrize(("seconds", "ticks"), [(0.001, 1), (0.124, 2), (0.125, 3), (1, 20), (2.9, 58)])
def test_the_timeout_is_shared_and_counts_ticks(seconds, ticks):
    player = playground(Fill("oak_log", (1, 0, 0)))
    player.attempt("/noop", "/break_block 1 0 0", timeout=seconds)
    assert player.state["description"] == "action batch stopped at index 1: action batch timeout"
    assert player.state["details"]["elapsed_ticks"] == player.tick == ticks
    assert len(player.state["details"]["actions"]) == min(ticks, 2)


@pytest.mark.parametrize("seconds", [3, 0, -1, math.inf])
def test_an_action_that_ends_on_the_last_tick_is_in_time(seconds):
    player = playground(Fill("oak_log", (1, 0, 0)))
    assert player.attempt("/noop", "/break_block 1 0 0", timeout=seconds)["description"] == "block broken"


def test_several_actions_can_be_disallowed_until_the_next_reset():
    player = playground(allow_multiple_actions=False)
    assert player.fail("/jump", "/jump") == "multiple actions are disabled for this environment"
    assert (player.tick, player.me.y) == (1, 0)
    player.do("/jump")
    player.env.reset()
    player.do("/jump", "/jump")


def test_an_overlong_batch_is_refused():
    player = playground()
    player.wait(1025)
    assert (player.state["description"], player.tick) == ("a batch holds at most 1024 actions", 1)


@pytest.mark.parametrize(
    ("component", "payload", "reason"),
    [
        ("", ProtoNoop(), "action component_id is empty"),
        ("gymcraft:fly", ProtoNoop(), "unknown action component"),
        ("gymcraft:jump", ProtoNoop(), "unexpected payload type"),
        ("gymcraft:step_move", ProtoStepMove(forward=1.5, yaw_delta=10), "payload failed validation"),
        ("gymcraft:move_to", ProtoMoveTo(x=math.nan), "payload failed validation"),
        ("gymcraft:move_to", ProtoMoveTo(x=3, stop_distance=-1), "payload failed validation"),
        ("gymcraft:break_block", ProtoBreakBlock(y=2**31 - 1), "payload failed validation"),
        ("gymcraft:look_at", ProtoLookAt(), "payload failed validation"),
        ("gymcraft:move_menu_item", ProtoMoveMenuItem(session_id=1), "payload failed validation"),
        ("gymcraft:send_chat", ProtoSendChat(message="§cred"), "payload failed validation"),
    ],
)
def test_a_malformed_action_fails_in_band_and_changes_no_more_than_waiting(component, payload, reason):
    player, patient = Player(gymcraft.make("simple_mob")), Player(gymcraft.make("simple_mob"))
    report = player.step({"actions": [{"component_id": component, "payload": payload}]})
    assert (report["status"], report["description"]) == ("failed", reason)
    patient.do("/noop")
    for each in (player, patient):
        each.do("/open_menu self")
    assert player.env.snapshot() == patient.env.snapshot()


def test_an_action_that_the_task_lacks_is_unknown():
    assert Player(gymcraft.make("iron_mining")).fail("/jump") == "unknown action component"


def test_stepping_before_a_reset_is_accepted():
    assert gymcraft.make("parkour_mob").step(batch("/jump"))[4]["height"] == pytest.approx(0.42)


def test_after_a_reset_whose_command_fails_steps_tell_of_the_new_world():
    env = gymcraft.make("navigate")
    goals = [env.reset(seed=seed)[1]["goal"] for seed in (1, 2)]
    with pytest.raises(gymcraft.BadInputError):
        env.reset(seed=1, options={"commands": ["explode"]})
    assert env.step({"actions": []})[4]["goal"] == goals[0] != goals[1]
