"""Prints the wire schema and the public API of whichever `gymcraft` is installed."""

import dataclasses
import importlib.util
import inspect
import json
import pkgutil
import sys

from google.protobuf import descriptor_pb2, json_format

import gymcraft.gym

MODULES = ["", ".client", ".type_info", ".llm"]
MODULES += [f".llm.{name}" for name in ("types", "actions", "observations", "context", "env")]


def stub_modules(path, prefix):
    """By import path. The published stubs are namespace packages, which `walk_packages` passes over."""
    yield from (prefix + module.name for module in pkgutil.iter_modules(path) if not module.ispkg)
    for folder in ("action", "components", "common", "observation", "rpc"):
        if importlib.util.find_spec(prefix + folder) and hasattr(
            package := importlib.import_module(prefix + folder), "__path__"
        ):
            yield from stub_modules(package.__path__, f"{prefix}{folder}.")


def schema(module):
    if not hasattr(module, "DESCRIPTOR"):
        return sorted(name for name in vars(module) if "GymEnvService" in name)
    file = descriptor_pb2.FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
    # Neither the order of declarations nor options for other languages reach the wire.
    for message in file.message_type:
        message.field.sort(key=lambda field: field.number)
        reserved = sorted(number for span in message.reserved_range for number in range(span.start, span.end))
        message.ClearField("reserved_range")
        message.ClearField("reserved_name")
        for number in reserved:
            message.reserved_range.add(start=number, end=number + 1)
    return {
        "file": file.name,
        "package": file.package,
        "syntax": file.syntax,
        "messages": {each.name: json_format.MessageToDict(each) for each in file.message_type},
        "enums": [each.name for each in file.enum_type],
        "methods": {
            f"{service.name}/{each.name}": [
                each.input_type,
                each.output_type,
                each.client_streaming,
                each.server_streaming,
            ]
            for service in file.service
            for each in service.method
        },
    }


def parameters(function):
    return [
        [each.name, each.kind.name, "required" if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def api(module):
    found = {}
    for name, value in vars(module).items():
        if name.startswith(("ACTION_", "OBS_", "TIMEOUT_")) and module.__name__.endswith("type_info"):
            found[name] = value
        exported = (
            name in getattr(module, "__all__", ()) or getattr(value, "__module__", "") == module.__name__
        )
        if name.startswith("_") or not exported:
            continue
        if hasattr(value, "__required_keys__"):
            found[name] = {
                "required": sorted(value.__required_keys__),
                "optional": sorted(value.__optional_keys__),
            }
        elif inspect.isfunction(value) or inspect.isfunction(value.__init__):
            found[name] = parameters(value)
        if dataclasses.is_dataclass(value):
            found[f"{name} is frozen"] = value.__dataclass_params__.frozen
        if inspect.isclass(value):
            for method, function in vars(value).items():
                if inspect.isfunction(function) and not method.startswith("_"):
                    found[f"{name}.{method}"] = parameters(function)
    return {f"{module.__name__}:{name}": value for name, value in found.items()}


stubs = stub_modules(gymcraft.gym.__path__, "gymcraft.gym.")
json.dump(
    {
        "schema": {name: schema(importlib.import_module(name)) for name in stubs},
        "api": {
            key: value
            for name in MODULES
            for key, value in api(importlib.import_module(f"gymcraft{name}")).items()
        },
    },
    sys.stdout,
)
