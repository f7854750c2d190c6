"""A stand-in for versions 1.3.2 and 1.3.3 of the mod: their wire and behaviour, on the embedded world."""

import json
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import grpc
from google.protobuf.json_format import MessageToDict

import gymcraft
from gymcraft.env_server.actions import HANDLERS, blocks, moving
from gymcraft.env_server.actions.outcome import ActionError, ActionResult
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.spaces import OBSERVATIONS
from gymcraft.world.state.records import MAIN_HAND
from support.mod13_schema import messages

VERSIONS = ("1.3.2", "1.3.3")
_RANGES = {"x": (-3e7, 3e7), "y": (-2048, 2048), "z": (-3e7, 3e7), "stop_distance": (0, 64)}
_RANGES |= {"forward": (-1, 1), "strafe_right": (-1, 1), "yaw_delta": (-180, 180)}
_SCAN_RADIUS = 3  # of the scan for passable blocks


class Mod13:
    """Serves `task` on a free loopback port until the end of a `with` block.

    `requests` holds each request. `faults[call]` is given the encoded response and the gRPC context, and
    returns what to send instead. `world` is the embedded environment.
    """

    def __init__(self, task, version="1.3.3", *, action_state=True):
        self.world = gymcraft.make(task)
        self.uuid = self.world.entity_uuid
        self.requests, self.faults = [], {}
        self.stopping = threading.Event()
        self._is_133, self._has_action_state = version == "1.3.3", action_state
        self._limit, self._health, self._connected = 9, 0, False
        self._payloads = {name: ACTIONS[name].message for name in self.world.action_space_spec["spaces"]}
        changed = {
            "gymcraft:use_item": messages.UseItem,
            "gymcraft:look_at": messages.LookAt133 if self._is_133 else messages.LookAt132,
        }
        self._payloads |= {name: kind for name, kind in changed.items() if name in self._payloads}
        self._payloads["gymcraft:swim_to"] = messages.SwimTo
        self._handlers = {"gymcraft:move_to": self._move_to}
        if self._is_133:
            self._payloads["gymcraft:respawn"] = messages.Respawn
            self._payloads["gymcraft:wait_player_message"] = messages.WaitPlayerMessage
            self._handlers |= {"gymcraft:break_block": _break_block, "gymcraft:look_at": _look_at}
        calls = {
            "Connect": self._connect,
            "Reset": self._reset,
            "Step": self._step,
            "CloseSession": self._close,
        }
        handlers = {name: self._handler(name, call) for name, call in calls.items()}
        self._server = grpc.server(ThreadPoolExecutor(2))
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler("gymcraft.gym.rpc.GymEnvService", handlers)]
        )
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        stopped = self.hang_up()
        self.stopping.set()
        stopped.wait()

    def hang_up(self):
        return self._server.stop(0)

    def connect(self, **arguments):
        return gymcraft.GymCraftEnv(self.uuid, self.address, **arguments)

    def batches(self):
        """The names of the actions of each Step so far."""
        steps = [each for each in self.requests if isinstance(each, messages.StepRequest)]
        return [[action.component_id.partition(":")[2] for action in step.actions] for step in steps]

    def _handler(self, name, call):
        def answer(request, context):
            self.requests.append(request)
            response = call(request, context).SerializeToString()
            return self.faults[name](response, context) if name in self.faults else response

        return grpc.unary_unary_rpc_method_handler(answer, getattr(messages, f"{name}Request").FromString)

    def _connect(self, request, context):
        if self._connected:
            context.abort(grpc.StatusCode.ALREADY_EXISTS, "the environment has a session")
        self._connected = True
        response = messages.ConnectResponse(session_id="s13", entity_uuid=self.uuid)
        response.metadata.update(self._with_limit(self.world.remote_metadata))
        observed = {name: OBSERVATIONS[name] for name in self.world.observation_space_spec["spaces"]}
        observed |= {"gymcraft:health_log": messages.HealthLog, "addon:mood": messages.SlotTarget}
        for space, kinds in ((response.action_space, self._payloads), (response.observation_space, observed)):
            for name, kind in kinds.items():
                space.components.add(component_id=name, space=_space(kind.DESCRIPTOR))
        return response

    def _close(self, request, context):
        self._connected = False
        return messages.CloseSessionResponse(closed=True)

    def _reset(self, request, context):
        options = {
            name: int(value) if isinstance(value, float) else value
            for name, value in MessageToDict(request.options).items()
            if name != "allow_multiple_actions"
        }
        self._limit, self._health = options.get("max_actions_per_step", 9), 0
        seed = request.seed if request.HasField("seed") else None
        observation, info = self.world.reset(seed=seed, options=options)
        response = messages.ResetResponse(observation=self._observation(observation, []))
        response.info.update(self._with_limit(json.loads(info)))
        return response

    def _with_limit(self, settings):
        kept = {name: value for name, value in settings.items() if name != "allow_multiple_actions"}
        return kept | {"max_actions_per_step": self._limit}

    def _step(self, request, context):
        is_too_long = 0 < self._limit < len(request.actions)
        actions = [] if is_too_long else [self._action(each) for each in request.actions]
        with mock.patch.dict(HANDLERS, self._handlers):
            observation, reward, terminated, truncated, info = self.world.step(
                {"actions": actions, "timeout_seconds": request.timeout_seconds}
            )
        info, header = json.loads(info), observation["header"]
        state = info["action_state"] if self._has_action_state else info.pop("action_state")
        if is_too_long:
            state.update(status="failed", description="too many actions")
            header.last_action_status, header.last_action_description = "FAILED", "too many actions"
        response = messages.StepResponse(
            observation=self._observation(observation, state["details"]["actions"]),
            reward=reward,
            terminated=terminated,
            truncated=truncated,
        )
        response.info.update(info)
        return response

    def _action(self, action):
        """Decodes with the schema of 1.3, so a reserved field is ignored and the main hand is used."""
        name = action.component_id
        if name not in ACTIONS or name not in self._payloads:
            return {"component_id": name, "payload": action.payload}
        sent = self._payloads[name].FromString(action.payload.value)
        sent.DiscardUnknownFields()
        payload = ACTIONS[name].message.FromString(sent.SerializeToString())
        if name == "gymcraft:use_item":
            payload.slot_id = MAIN_HAND
        return {"component_id": name, "payload": payload}

    def _move_to(self, ctx, payload):
        x, y, z = (math.floor(each) + 0.5 for each in (payload.x, payload.y, payload.z))
        reach = payload.stop_distance
        if self._is_133:  # the feet stay half a block below the centre
            reach = math.sqrt(max(0.0, reach**2 - 0.25))
        walked = moving.move_to(ctx, type(payload)(x=x, y=y - 0.5, z=z, stop_distance=reach))

        def ended():
            walked()
            distance = math.dist((ctx.agent.x, ctx.agent.y, ctx.agent.z), (x, y, z))
            if self._is_133 and distance > payload.stop_distance + 1e-6:
                raise ActionError("navigation failed", navigation_reason="path_exhausted_outside_tolerance")
            return ActionResult("reached target")

        return ended

    def _observation(self, observation, results):
        header = messages.Header.FromString(observation.pop("header").SerializeToString())
        for each in results:
            fields = {name: each[name] for name in ("index", "component_id", "description")}
            header.last_actions.add(status=each["status"].upper(), **fields)
        if self._is_133 and "gymcraft:nearby_blocks" in observation:
            self._add_passable_blocks(observation["gymcraft:nearby_blocks"].blocks)
        encoded = {
            name: (each.DESCRIPTOR.name, each.SerializeToString()) for name, each in observation.items()
        }
        level = self.world.level
        if (hand := level.containers[0].slots[MAIN_HAND]).item:
            stack = {"item_id": level.rules.items[hand.item].name, "count": hand.count}
            added = messages.SelfAdditions(main_hand_item=stack).SerializeToString()
            encoded["gymcraft:self"] = "ProtoSelfState", encoded["gymcraft:self"][1] + added
        log = messages.HealthLog()
        if level.body().health < self._health:
            log.damage_records.add(
                game_tick=header.game_tick, health_damage=self._health - level.body().health
            )
        self._health = level.body().health
        encoded["gymcraft:health_log"] = "ProtoHealthLog", log.SerializeToString()
        encoded["addon:mood"] = "ProtoMood", b""
        converted = messages.Observation(header=header)
        for name, (kind, value) in encoded.items():
            url = f"type.googleapis.com/gymcraft.gym.observation.{kind}"
            converted.components.add(key=name, value={"type_url": url, "value": value})
        return converted

    def _add_passable_blocks(self, listed):
        level = self.world.level
        x, y, z = (math.floor(each) for each in (level.body().x, level.body().y, level.body().z))
        across = range(-_SCAN_RADIUS, _SCAN_RADIUS + 1)
        for cell in ((x + dx, y, z + dz) for dx in across for dz in across):
            block = level.rules.block_of(level.state_at(cell))
            if not any(block.shapes) and block.name != "minecraft:air":
                listed.add(x=cell[0], y=cell[1], z=cell[2], block_id=block.name)


def _break_block(ctx, payload):
    if (
        ctx.level.rules.block_of(ctx.level.state_at((payload.x, payload.y, payload.z))).name
        == "minecraft:air"
    ):
        return ActionResult("block already removed")
    return blocks.break_block(ctx, payload)


def _look_at(ctx, payload):
    """An entity target may be a dropped item."""
    try:
        return moving.look_at(ctx, payload)
    except ActionError:
        return moving.look_at(ctx, type(payload)(item={"entity_id": payload.entity.entity_id}))


def _space(descriptor):
    fields = [{"name": field.name, "spec": _field_spec(field)} for field in descriptor.fields]
    return {"message_type": descriptor.full_name, "fields": fields}


def _field_spec(field):
    if field.message_type:
        spec = {"message": {"space": _space(field.message_type)}}
    elif field.type == field.TYPE_STRING:
        spec = {"text": {}}
    elif field.type == field.TYPE_BOOL:
        spec = {"bool": {}}
    else:
        low, high = _RANGES.get(field.name, (0, 2**31 - 1))
        spec = {"range": {"low": low, "high": high}}
    if isinstance(field.default_value, list):
        return {"repeated": {"max_length": 100, "element": spec}}
    return spec
