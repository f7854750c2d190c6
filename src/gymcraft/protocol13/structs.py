"""Converts between JSON values and protobuf's `Struct`, in which every number is a double."""

from typing import Any

from google.protobuf.message import DecodeError, EncodeError
from google.protobuf.struct_pb2 import Struct, Value

from gymcraft.util.errors import BadInputError


def from_struct(struct: Struct) -> dict[str, Any]:
    """Whole numbers become integers. Keys are sorted, since a protobuf map has no order."""
    return {key: _from_value(struct.fields[key]) for key in sorted(struct.fields)}


def options_struct(options: dict[str, Any]) -> Struct:
    struct = Struct()
    try:
        struct.update(options)
        struct = Struct.FromString(struct.SerializeToString())  # fails if it is nested too deeply
    except (ValueError, OverflowError, RecursionError, EncodeError, DecodeError) as error:
        raise BadInputError(f"the options cannot be sent to a GymCraft 1.3 server: {error}") from None
    for name, value in from_struct(struct).items():
        if value != options[name]:
            raise BadInputError(f"the option {name!r:.80} holds an integer too large for GymCraft 1.3")
    return struct


def _from_value(value: Value) -> Any:
    match value.WhichOneof("kind"):
        case "number_value":
            number = value.number_value
            return int(number) if number.is_integer() and abs(number) < 2**63 else number
        case "string_value":
            return value.string_value
        case "bool_value":
            return value.bool_value
        case "struct_value":
            return from_struct(value.struct_value)
        case "list_value":
            return [_from_value(each) for each in value.list_value.values]
    return None
