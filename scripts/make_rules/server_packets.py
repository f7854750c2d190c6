"""The ids and layouts of all packets of the protocol that the sandbox serves."""

import json
from typing import Any

from gymcraft.formats.java.packets import Kind
from gymcraft.formats.java.server_packets import PROTOCOL

from .source import Row, Source

_PLAIN_TYPES = {"bool", "f32", "f64", "i8", "i16", "i32", "i64", "position", "string", "u8", "u16", "varint"}
_RENAMED_TYPES = {"UUID": "uuid", "anonymousNbt": "nbt", "anonOptionalNbt": "nbt"}
_REST = "rest"  # bytes whose layout the table does not give


def encode(data: Source) -> bytes:
    layouts, rows = data.protocols[PROTOCOL], []
    for state in ("handshaking", "status", "login", "configuration", "play"):
        for direction in ("toClient", "toServer"):
            types = layouts["types"] | layouts[state][direction]["types"]
            mapper, switch = (field["type"][1] for field in types["packet"][1])
            for number, name in mapper["mappings"].items():
                kind = switch["fields"][name]
                fields = {} if kind == "void" else _fields(types[kind][1], types, direction == "toServer")
                if name == "update_structure_block":
                    fields["seed"] = "varlong"  # minecraft-data has varint
                rows.append(f'"{state}.{direction}.{name}": {json.dumps([int(number, 16), fields])}')
    return ("{\n" + ",\n".join(rows) + "\n}\n").encode("ascii")


def _fields(container: list[Row], types: Row, is_read: bool = False) -> dict[str, Kind]:
    """In a packet that is read, the first field without a layout takes all the rest."""
    fields = {}
    for field in container:
        kind = _kind(field["type"], types)
        if is_read and _REST in json.dumps(kind):
            return fields | {_REST: _REST}
        fields[field.get("name", "packed")] = kind
    return fields


def _kind(kind: Any, types: Row) -> Kind:
    match kind:
        case str() if kind in _PLAIN_TYPES:
            return kind
        case str() if kind in _RENAMED_TYPES:
            return _RENAMED_TYPES[kind]
        case str() if types.get(kind, "native") != "native":
            return _kind(types[kind], types)
        case ["mapper" | "bitflags", {"type": inner}]:
            return _kind(inner, types)
        case ["option", inner]:
            return "?" + (name if isinstance(name := _kind(inner, types), str) else _REST)
        case ["buffer", {"count": count}]:
            return f"bytes{count}"
        case ["buffer", {"countType": "varint"}] | ["array", {"countType": "varint", "type": "u8"}]:
            return "bytes"
        case ["array", {"countType": "varint", "type": inner}]:
            return [_kind(inner, types)]
        case ["container", fields] if not any(_is_switch(field["type"]) for field in fields):
            return _fields(fields, types)
    return _REST


def _is_switch(kind: Any) -> bool:
    return isinstance(kind, list) and kind[0] == "switch"
