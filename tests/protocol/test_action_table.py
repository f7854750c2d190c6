import json
import math

import pytest

from gymcraft import type_info
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.spaces import OBSERVATIONS, action_space, observation_space


def problem(name, **fields):
    action = ACTIONS[f"gymcraft:{name}"]
    return action.problem(action.message(**fields))


def test_the_tables_match_the_ids_and_the_schema():
    for prefix, table in (("ACTION_", ACTIONS), ("OBS_", OBSERVATIONS)):
        assert {value for name, value in vars(type_info).items() if name.startswith(prefix)} == table.keys()
    for component_id, action in ACTIONS.items():
        assert action.message.DESCRIPTOR.file.name.endswith(f"/{component_id.partition(':')[2]}.proto")


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("move_to", {"x": math.nan}, "x must be from -30000000 to 30000000, not nan"),
        ("move_to", {"stop_distance": -1}, "stop_distance must be from 0 to 128"),
        ("step_move", {"forward": math.inf}, "forward"),
        ("break_block", {"y": 2049}, "y must be"),
        ("look_at", {}, "target is not set"),
        ("look_at", {"item": {"entity_id": -1}}, "entity_id"),
        ("open_menu", {}, "target is not set"),
        ("open_menu", {"block": {"z": 30_000_001}}, "z must be"),
        ("use_item", {"entity": {"entity_id": 1}}, "slot_id is not set"),
        ("set_attack_target", {"target_entity_id": -1}, "target_entity_id"),
        ("close_menu", {"session_id": 2**63}, "session_id"),
        ("move_menu_item", {}, "moves must have from 1 to 256"),
        ("move_menu_item", {"moves": [{}] * 257}, "moves must have from 1 to 256"),
        ("move_menu_item", {"moves": [{}, {"count": -1}]}, "moves[1].count"),
        ("set_block", {"block": "x" * 32_501}, "longer than 32500"),
        ("update_interesting_blocks", {"remove_block_ids": ["a"] * 2049}, "more than 2048"),
        ("update_interesting_blocks", {"add_block_ids": ["a" * 513]}, "longer than 512"),
        ("send_chat", {"message": " \u3000"}, "blank"),
        ("send_chat", {"message": "😀" * 128 + "!"}, "longer than 256"),
        ("send_chat", {"message": "a\nb"}, "U+000A"),
        ("send_chat", {"message": "§c"}, "U+00A7"),
        ("send_chat", {"message": "\x7f"}, "U+007F"),
    ],
)
def test_a_payload_that_fails_validation(name, fields, cause):
    assert cause in problem(name, **fields)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("move_to", {"x": -3e7, "y": 2048, "stop_distance": 128}),
        ("open_menu", {"self": {}}),
        ("use_item", {"slot_id": 0}),
        ("close_menu", {"session_id": 2**63 - 1}),
        ("send_chat", {"message": "😀" * 128}),
        # The server gives each of these an answer of its own.
        ("attack_once", {}),
        ("set_attack_target", {"target_uuid": "?"}),
        ("move_menu_item", {"moves": [{"source_slot_id": 999, "count": 0}]}),
        ("set_block", {"block": ""}),
        ("update_interesting_blocks", {"add_block_ids": ["?"], "remove_block_ids": ["?"]}),
    ],
)
def test_a_payload_that_passes(name, fields):
    assert problem(name, **fields) is None


def test_the_action_space_has_the_protocols_form():
    box = {"type": "box", "shape": [1], "low": [0.0], "high": [2147483647.0], "dtype": "float64"}
    attack = {"type": "dict", "spaces": {"target_entity_id": box}}
    expected = {"type": "dict", "spaces": {"gymcraft:attack_once": attack}}
    assert json.dumps(action_space(["gymcraft:attack_once"])) == json.dumps(expected)
    spaces = action_space(ACTIONS)["spaces"]
    assert set(spaces["gymcraft:use_item"]["spaces"]) == {"slot_id", "x", "y", "z", "entity_id"}
    assert spaces["gymcraft:move_menu_item"]["spaces"]["moves"]["element"]["spaces"]["repeat"] == box


def test_the_action_space_names_every_field_outside_a_oneof():
    for action in ACTIONS.values():
        fields = action.message.DESCRIPTOR.fields
        plain = {each.name for each in fields if getattr(each.containing_oneof, "name", "") != "target"}
        assert plain <= action.space()["spaces"].keys()


def test_the_observation_space_has_the_protocols_form():
    spaces = observation_space(reversed(OBSERVATIONS))["spaces"]
    assert list(spaces) == list(reversed(OBSERVATIONS))
    own = spaces["gymcraft:self"]["spaces"]
    assert (own["position"]["high"], own["velocity"]["shape"], "x" in own) == ([3e7, 2048, 3e7], [3], False)
    assert (own["alive"], own["uuid"], own["yaw"]["low"]) == ({"type": "boolean"}, {"type": "text"}, [-360])
    entities = spaces["gymcraft:nearby_entities"]["spaces"]["entities"]
    assert entities == {"type": "sequence", "element": {"type": "text"}, "max_length": 512}
