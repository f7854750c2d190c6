"""Connecting to a 1.3 server, what it sends, and how its faults are reported."""

import json

import grpc
import pytest
from support.mod13 import VERSIONS, Mod13
from support.mod13_schema import messages

import gymcraft
from gymcraft import BadInputError, Deadlines, ServerError, UnsupportedServerError
from gymcraft.agents.body import action, noops

NOOP = {"actions": noops(1)}


@pytest.fixture
def mod():
    with Mod13("iron_mining") as server:
        yield server


def types_of(value):
    return json.dumps(value, sort_keys=True)  # tells 1 from 1.0, which == does not


@pytest.mark.parametrize("version", VERSIONS)
def test_metadata_info_and_observations_are_those_of_1_2(version):
    batch = {"actions": [action("gymcraft:open_menu", self={}), action("gymcraft:close_menu", session_id=7)]}
    with Mod13("iron_mining", version) as mod, mod.connect() as env, gymcraft.make("iron_mining") as local:
        assert env.remote_metadata == local.remote_metadata | {"max_actions_per_step": 9}
        ours, theirs = (
            each.reset(seed=4, options={"max_steps": 7, "shuffle": True}) for each in (env, local)
        )
        assert types_of(dict(ours[1])) == types_of(dict(theirs[1]) | {"max_actions_per_step": 0})
        ours, theirs = env.step(batch), local.step(batch)
    assert types_of(dict(ours[4])) == types_of(dict(theirs[4]))
    assert not ours[0].pop("gymcraft:health_log").damage_records
    assert ours[:4] == theirs[:4]


@pytest.mark.parametrize("version", VERSIONS)
def test_spaces_have_the_form_of_1_2_and_the_servers_limits(version):
    with Mod13("simple_mob", version) as mod, mod.connect() as env:
        actions, observed = env.action_space_spec["spaces"], env.observation_space_spec["spaces"]
        old_actions, old_observed = mod.world.action_space_spec, mod.world.observation_space_spec
    assert list(actions)[:19] == [*old_actions["spaces"], "gymcraft:swim_to"]
    assert list(observed) == [*old_observed["spaces"], "gymcraft:health_log"]
    for name in ("look_at", "use_item", "open_menu", "step_move", "set_block", "noop"):
        assert actions[f"gymcraft:{name}"] == old_actions["spaces"][f"gymcraft:{name}"]
    for name in ("gymcraft:move_to", "gymcraft:swim_to"):
        box = {"type": "box", "shape": [1], "low": [0], "high": [64], "dtype": "float64"}
        assert actions[name]["spaces"]["stop_distance"] == box
    assert observed["gymcraft:self"]["spaces"]["position"]["shape"] == [3]
    blocks = {"type": "sequence", "element": {"type": "text"}, "max_length": 100}
    assert observed["gymcraft:nearby_blocks"]["spaces"]["blocks"] == blocks


@pytest.mark.parametrize(
    ("options", "sent", "refusal"),
    [
        ({}, 0, None),
        ({"allow_multiple_actions": True}, 0, None),
        ({"allow_multiple_actions": False}, 1, "multiple actions are disabled for this environment"),
        ({"max_actions_per_step": 4}, 4, "a step holds at most 4 actions (max_actions_per_step)"),
    ],
)
def test_the_limit_on_actions(mod, options, sent, refusal):
    with mod.connect() as env:
        _, info = env.reset(options=options)
        assert dict(mod.requests[-1].options.items()) == {"max_actions_per_step": sent}
        assert info["allow_multiple_actions"] == (sent != 1)
        state = env.step({"actions": noops(12)})[4]["action_state"]
    assert state["description"] == (refusal or "action batch completed (12/12)")
    assert state["details"]["completed_count"] == (0 if refusal else 12)


@pytest.mark.parametrize(
    "options",
    [{"allow_multiple_actions": 0}, {"max_actions_per_step": "9"}, {"a": 2**53 + 1}, {"a": [10**400]}],
)
def test_options_that_cannot_be_sent(mod, options):
    with mod.connect() as env, pytest.raises(BadInputError, match="option"):
        env.reset(options=options)
    assert not any(isinstance(each, messages.ResetRequest) for each in mod.requests)


def test_results_come_from_the_header_if_info_has_none():
    with Mod13("iron_mining", action_state=False) as mod, mod.connect() as env:
        info = env.step({"actions": [*noops(1), action("gymcraft:close_menu", session_id=1), *noops(1)]})[4]
    details = info["action_state"]["details"]
    assert details["stopped_index"] == 1
    assert [each["description"] for each in details["actions"]] == ["noop", "no open menu session"]


def without(field, kind, added=b""):
    """A fault that clears a field of a response, and appends other bytes."""

    def fault(encoded, context):
        response = kind.FromString(encoded)
        response.ClearField(field)
        return response.SerializeToString() + added

    return fault


@pytest.mark.parametrize(
    ("field", "added", "reason"),
    [
        ("metadata", b"", "metadata is not a Struct"),
        ("metadata", b'\x1a\x0f{"env_id": "a"}', "cannot be decoded"),
        ("action_space", b"", "action space"),
    ],
    ids=["no metadata", "JSON metadata", "no actions"],
)
def test_a_first_answer_that_does_not_fit_is_refused_and_its_session_closed(mod, field, added, reason):
    mod.faults["Connect"] = without(field, messages.ConnectResponse, added)
    with pytest.raises(UnsupportedServerError, match=rf"GymCraft 1\.3: .*{reason}"):
        mod.connect()
    assert mod.requests[-1] == messages.CloseSessionRequest(session_id="s13")


def test_info_under_another_field_number_is_refused(mod):
    mod.faults["Reset"] = without("info", messages.ResetResponse, bytes([3 << 3 | 2, 0]))
    with mod.connect() as env, pytest.raises(UnsupportedServerError, match="info is not in the expected"):
        env.reset()


def test_already_exists_names_the_builds_that_send_it_wrongly(mod):
    with mod.connect(), pytest.raises(ServerError, match=r"ALREADY_EXISTS.*1\.3\.1, update") as raised:
        mod.connect()
    assert raised.value.code() is grpc.StatusCode.ALREADY_EXISTS


def stall(mod, encoded):
    mod.stopping.wait()
    return encoded


def hang_up(mod, encoded):
    mod.hang_up()
    return stall(mod, encoded)


def damage_a_component(mod, encoded):
    response = messages.StepResponse.FromString(encoded)
    response.observation.components[0].value.value = b"\xff"
    return response.SerializeToString()


@pytest.mark.parametrize(
    ("fault", "kind", "text"),
    [
        (stall, gymcraft.ServerTimeoutError, "did not answer"),
        (hang_up, gymcraft.ServerUnavailableError, "lost the connection"),
        (lambda mod, encoded: bytes(65 << 20), ServerError, "RESOURCE_EXHAUSTED"),
        (lambda mod, encoded: encoded[:-3], ServerError, "malformed answer to Step"),
        (lambda mod, encoded: b"", ServerError, "malformed answer to Step"),
        (damage_a_component, ServerError, "malformed answer to Step"),
    ],
    ids=["stalls", "hangs up", "oversized", "cut short", "empty", "damaged component"],
)
def test_a_faulty_step_gives_a_named_error_and_is_sent_once(mod, fault, kind, text):
    mod.faults["Step"] = lambda encoded, context: fault(mod, encoded)
    deadlines = Deadlines(untimed_step=0.5) if kind is gymcraft.ServerTimeoutError else None
    with mod.connect(deadlines=deadlines) as env, pytest.raises(kind, match=text):
        env.step(NOOP)
    assert mod.batches() == [["noop"]]


@pytest.mark.parametrize("listed", [[], [3], "none"])
def test_a_completed_batch_with_unreadable_results_is_not_sent_again(mod, listed):
    def fault(encoded, context):
        response = messages.StepResponse.FromString(encoded)
        response.info["action_state"]["details"]["actions"] = listed
        return response.SerializeToString()

    mod.faults["Step"] = fault
    with mod.connect() as env:
        assert env.step({"actions": noops(2)})[4]["action_state"]["details"]["completed_count"] == 2
    assert mod.batches() == [["noop", "noop"]]
