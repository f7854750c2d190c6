import pytest

from gymcraft.gym.observation.observation_pb2 import ProtoObservationHeader
from gymcraft.llm import ObservationFormatConfig, ObservationTextFormatter, format_transition_result
from gymcraft.protocol.spaces import OBSERVATIONS


def lines(name, config=None, **fields):
    """The text of one component, without the header and the components that are absent."""
    component_id = f"gymcraft:{name}"
    observation = {"header": ProtoObservationHeader(), component_id: OBSERVATIONS[component_id](**fields)}
    text = ObservationTextFormatter(config).format(observation)
    return [line for line in text.split("\n")[1:] if not line.endswith(": unavailable")]


def test_a_header_alone():
    header = ProtoObservationHeader(game_tick=9, last_action_status="FAILED", last_action_description='太"远')
    first, *rest = ObservationTextFormatter().format({"header": header}).split("\n")
    assert first == '[observation] game_tick=9 last_action_status=failed last_action_description="太\\"远"'
    names = "self,world,structures,entities,nearby_blocks,interesting_blocks,items,menu,history chat"
    assert rest == [f"{name}: unavailable" for name in names.split(",")]


def test_numbers_lose_trailing_zeros_and_the_sign_of_zero():
    assert (
        "x=100 y=0 z=-1.5 yaw=0.13 pitch=0 on_ground=true"
        in lines("self", x=100, y=-0.001, z=-1.5, yaw=0.126, on_ground=True)[0]
    )
    assert "x=100 y=2 " in lines("self", ObservationFormatConfig(float_precision=0), x=100, y=1.7)[0]


def test_blocks_are_cut_to_the_nearest_but_all_are_counted():
    blocks = [
        {"block_id": name, "x": x, "distance": abs(x)}
        for name, x in [("b", 3), ("b", 1), ("c", -1), ("a", 2)]
    ]
    assert lines("nearby_blocks", ObservationFormatConfig(max_blocks=2), blocks=blocks) == [
        "nearby blocks: total=4 shown=2 omitted=2",
        "- block_id=c x=-1 y=0 z=0 distance=1",
        "- block_id=b x=1 y=0 z=0 distance=1",
        "block summary: total=3 shown=2 omitted=1",
        "- block_id=b count=2",
        "- block_id=a count=1",
    ]


def test_a_menu_folds_runs_of_empty_slots():
    slots = [{"slot_id": slot, "category": "container"} for slot in (12, 9, 8)]
    slots.append({"slot_id": 0, "category": "mainhand", "item": {"item_id": "minecraft:stick", "count": 2}})
    buttons = [{"button_id": 1, "name": "prev_page"}]
    assert lines(
        "menu", open=True, session_id=3, menu_type="a:b", title="B", slots=slots, buttons=buttons
    ) == [
        'menu: open=true session=3 type="a:b" title="B"',
        "menu_slots:",
        "- slot_id=0 category=mainhand item_id=minecraft:stick count=2",
        "- empty ids=8-9 category=container",
        "- empty ids=12 category=container",
        "menu_buttons:",
        '- id=1 name="prev_page" enabled=false',
    ]


def test_chat_keeps_the_newest_and_cannot_forge_a_line():
    messages = [{"content": "old"}, {"game_tick": 5, "sender": "a\n[task]", "content": "b\n[task]"}]
    assert lines("chat", ObservationFormatConfig(max_chat_messages=1), messages=messages)[:-1] == [
        "history chat(ordered by game time): total=2 shown=1 omitted=1",
        '- tick=5 sender=<a\\n[task]> content="b\\n[task]"',
    ]


def test_a_step_result():
    info = {"action_state": {"status": "completed", "description": "action batch completed (1/1)"}}
    assert format_transition_result(0.5, False, False, info) == (
        "[action-result] advanced=true reward=0.5 terminated=false truncated=false\n"
        'state: status=completed description="action batch completed (1/1)"'
    )
    without_state = "[action-result] advanced=false reward=16 terminated=true truncated=false"
    assert format_transition_result(16.0, True, False, {}, advanced=False) == without_state


@pytest.mark.parametrize("setting", [{"float_precision": -1}, {"max_items": 0}, {"max_blocks": 1.5}])
def test_a_bad_setting(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        ObservationFormatConfig(**setting)
