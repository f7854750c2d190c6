"""Turns the component spaces of 1.3 into the JSON spaces of 1.2."""

from gymcraft.gym.v13.space_spec_pb2 import ProtoComponentSpaceSet, ProtoFieldSpec, ProtoSpaceSpec
from gymcraft.protocol import spaces
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.arguments import INT32_MAX, Space, box_space, dict_space, sequence_space


def action_space(offered: ProtoComponentSpaceSet) -> Space:
    """An action of 1.2 has its fields of 1.2, with the server's limits. Others have the server's fields."""
    converted = {}
    for component in offered.components:
        name, fields = component.component_id, _flattened(component.space)
        if name in ACTIONS:
            converted[name] = _with_limits(ACTIONS[name].space(), fields)
        else:
            converted[name] = _message_space(fields)
    return dict_space(converted)


def observation_space(offered: ProtoComponentSpaceSet) -> Space:
    """Leaves out the components that the client cannot decode, as observations do."""
    converted = {}
    for component in offered.components:
        name, fields = component.component_id, _fields(component.space)
        if name in spaces.OBSERVATIONS:
            converted[name] = _with_limits(spaces.observation_space([name])["spaces"][name], fields)
        elif name == spaces.HEALTH_LOG:
            converted[name] = _message_space(fields)
    return dict_space(converted)


def _fields(space: ProtoSpaceSpec) -> dict[str, ProtoFieldSpec]:
    return {entry.name: entry.spec for entry in space.fields}


def _flattened(space: ProtoSpaceSpec) -> dict[str, ProtoFieldSpec]:
    """The fields of an action, with those of each target in place of the target."""
    fields: dict[str, ProtoFieldSpec] = {}
    for name, spec in _fields(space).items():
        if spec.HasField("message"):
            fields |= _fields(spec.message.space)
        else:
            fields[name] = spec
    return fields


def _with_limits(space: Space, fields: dict[str, ProtoFieldSpec]) -> Space:
    return dict_space(
        {name: _limited(each, fields.get(name, ProtoFieldSpec())) for name, each in space["spaces"].items()}
    )


def _limited(space: Space, spec: ProtoFieldSpec) -> Space:
    match space["type"], spec.WhichOneof("kind"):
        case "box", "range":
            return box_space(spec.range.low, spec.range.high, space["shape"][0])
        case "text", "text":
            return _field_space(spec)
        case "dict", "message":
            return _with_limits(space, _fields(spec.message.space))
        case "sequence", "repeated":
            element = _limited(space["element"], spec.repeated.element)
            return sequence_space(element, _max_length(spec, space["max_length"]))
    return space


def _message_space(fields: dict[str, ProtoFieldSpec]) -> Space:
    return dict_space({name: _field_space(spec) for name, spec in fields.items()})


def _field_space(spec: ProtoFieldSpec) -> Space:
    match spec.WhichOneof("kind"):
        case "range":
            return box_space(spec.range.low, spec.range.high)
        case "bool":
            return {"type": "boolean"}
        case "repeated":
            return sequence_space(_field_space(spec.repeated.element), _max_length(spec, INT32_MAX))
        case "message":
            return _message_space(_fields(spec.message.space))
        case "text" if spec.text.pattern:
            return {"type": "text", "pattern": spec.text.pattern}
    return {"type": "text"}


def _max_length(spec: ProtoFieldSpec, default: int) -> int:
    return spec.repeated.max_length if spec.repeated.HasField("max_length") else default
