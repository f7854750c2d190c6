"""The ids and layouts of the network packets that the assistant's client uses, for each protocol."""

import json
from typing import Any

from .source import Row, Source

# By state and direction. `name:field` leaves out the fields after that one, which the client does not read.
_WANTED = {
    "handshaking.toServer": "set_protocol",
    "status.toClient": "server_info",
    "status.toServer": "ping_start",
    "login.toClient": "compress disconnect encryption_begin:verifyToken login_plugin_request success:uuid",
    "login.toServer": "encryption_begin login_acknowledged login_plugin_response login_start",
    "configuration.toClient": """add_resource_pack:uuid code_of_conduct custom_payload disconnect
        finish_configuration keep_alive ping resource_pack_send:url select_known_packs""",
    "configuration.toServer": """accept_code_of_conduct custom_payload finish_configuration keep_alive pong
        resource_pack_receive select_known_packs settings""",
    "play.toClient": """add_resource_pack:uuid custom_payload entity_status keep_alive kick_disconnect
        login:entityId ping player_chat:plainMessage player_info player_remove position
        resource_pack_send:url start_configuration system_chat update_health:health""",
    "play.toServer": """chat_command client_command configuration_acknowledged keep_alive
        message_acknowledgement player_loaded pong resource_pack_receive settings teleport_confirm
        update_command_block update_structure_block""",
}
_PLAIN_TYPES = {"bool", "f32", "f64", "i8", "i32", "i64", "position", "string", "u8", "u16", "u32", "varint"}
_RENAMED_TYPES = {"UUID": "uuid", "anonymousNbt": "nbt", "restBuffer": "rest"}

# minecraft-data has no layouts for 26.2 and 26.3, and neither has been tested. 26.2 is taken to equal 26.1.
# These are the changes of 26.3: the packets that got a new one after them, and those that were removed.
_NEW_PACKET_AFTER = {
    "configuration.toClient": ("add_resource_pack",),
    "play.toClient": ("explosion", "add_resource_pack", "store_cookie"),
    "play.toServer": ("pong",),
}
_REMOVED = {"play.toServer": ("arm_animation",)}
_TELEPORT_FIELDS = " x:f64 y:f64 z:f64 yaw:f32 pitch:f32"

Table = dict[str, tuple[int, str]]  # the id and the fields, by state, direction and name


def encode(data: Source) -> bytes:
    """Each packet has a row for every protocol that changed it: the protocol, the id and the fields."""
    tables = {protocol: _table(layouts) for protocol, layouts in data.protocols.items()}
    tables[777] = _table(data.protocols[775], is_26_3=True)
    rows = []
    for packet in sorted({name for table in tables.values() for name in table}):
        changes, last = [], None
        for protocol, table in sorted(tables.items()):
            if table.get(packet) != last:
                last = table.get(packet)
                changes.append(json.dumps([protocol, *(last or (None, ""))]))
        rows.append(f'"{packet}": [\n  ' + ",\n  ".join(changes) + "\n]")
    return ("{\n" + ",\n".join(rows) + "\n}\n").encode("ascii")


def _table(layouts: Row, *, is_26_3: bool = False) -> Table:
    table = {}
    for group, wanted in _WANTED.items():
        state, direction = group.split(".")
        if state not in layouts:
            continue
        types = layouts["types"] | layouts[state][direction]["types"]
        mapper, switch = (field["type"][1] for field in types["packet"][1])
        ids = {name: int(number, 16) for number, name in mapper["mappings"].items()}
        for name, _, last_field in (each.partition(":") for each in wanted.split()):
            if name in ids:
                packet_id = ids[name] + (_shift_in_26_3(group, ids, name) if is_26_3 else 0)
                fields = _fields(types[switch["fields"][name]][1], last_field, types)
                # An array is always the last field. The client parses it by itself, or sends an empty one.
                fields = fields.replace(":array", ":rest" if direction == "toClient" else ":varint")
                if is_26_3 and name == "teleport_confirm":
                    fields += _TELEPORT_FIELDS
                table[f"{group}.{name}"] = packet_id, fields
    return table


def _shift_in_26_3(group: str, ids: dict[str, int], name: str) -> int:
    added = sum(ids[each] < ids[name] for each in _NEW_PACKET_AFTER.get(group, ()))
    return added - sum(ids[each] < ids[name] for each in _REMOVED.get(group, ()))


def _fields(container: list[Row], last_field: str, types: Row) -> str:
    fields = []
    for field in container:
        fields.append(f"{field['name']}:{_type_name(field['type'], types)}")
        if field["name"] == last_field:
            break
    return " ".join(fields)


def _type_name(kind: Any, types: Row) -> str:
    match kind:
        case str() if kind in _PLAIN_TYPES:
            return kind
        case str():
            return _RENAMED_TYPES.get(kind) or _type_name(types[kind], types)
        case ["mapper" | "bitflags", {"type": inner}]:
            return _type_name(inner, types)
        case ["option", inner]:
            return "?" + _type_name(inner, types)
        case ["buffer", {"count": count}]:
            return f"bytes{count}"
        case ["buffer", {"countType": "varint"}]:
            return "bytes"
        case ["array", {"countType": "varint"}]:
            return "array"
    raise ValueError(f"no packet type for {kind}")
