"""What a client is told of block entities: their types, and the data that it draws. No container's items."""

import functools
import json
from typing import Any

import numpy as np

from gymcraft.commands.arguments import text_components
from gymcraft.commands.data.block_data import kind_of, note_key
from gymcraft.formats import nbt, snbt
from gymcraft.formats.java.packets import Fields
from gymcraft.formats.java.server_packets import packet
from gymcraft.jit.structs import as_array
from gymcraft.rules import vanilla
from gymcraft.rules.ids import short
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import NONE
from gymcraft.world.tables.build import vanilla_tables

# In the order of their numbers.
TYPES = (
    "furnace", "chest", "trapped_chest", "ender_chest", "jukebox", "dispenser", "dropper", "sign",
    "hanging_sign", "mob_spawner", "piston", "brewing_stand", "enchanting_table", "end_portal", "beacon",
    "skull", "daylight_detector", "hopper", "comparator", "banner", "structure_block", "end_gateway",
    "command_block", "shulker_box", "bed", "conduit", "barrel", "smoker", "blast_furnace", "lectern", "bell",
    "jigsaw", "campfire", "beehive", "sculk_sensor", "calibrated_sculk_sensor", "sculk_catalyst",
    "sculk_shrieker", "chiseled_bookshelf", "brushable_block", "decorated_pot", "crafter", "trial_spawner",
    "vault",
)  # fmt: skip

_TYPES_OF_BLOCKS = {
    "piston": "",
    "moving_piston": "piston",
    "suspicious_sand": "brushable_block",
    "suspicious_gravel": "brushable_block",
}
_SIGNS = ("sign", "hanging_sign")
_SHOWN = (*_SIGNS, "banner", "beacon", "campfire", "jigsaw", "mob_spawner", "skull", "structure_block")
_SHOWN_KEYS = {"decorated_pot": ("sherds",)}  # of types that hide the rest
_MAX_PER_CHUNK, _MAX_BYTES_PER_CHUNK = 4096, 1 << 19  # a packet has at most 2 MiB
_MAX_BYTES = 1 << 16
_SIGN_LINES, _EMPTY_LINE = 4, '""'


def chunk_entries(level: Level, corner: Cell, states: Array) -> list[Fields]:
    """The block entities of `map_chunk`, for a chunk's states by y, z and x."""
    types, entries, room = np.take(type_numbers(), states), [], _MAX_BYTES_PER_CHUNK
    for index in np.flatnonzero(types != NONE)[:_MAX_PER_CHUNK].tolist():
        x, y, z, number = index & 15, corner[1] + (index >> 8), index >> 4 & 15, int(types.flat[index])
        data = _data_at(level, (corner[0] + x, y, corner[2] + z), TYPES[number])
        room -= len(data.data) if data else 0
        entry = {"packed": bytes([x << 4 | z]), "y": y, "type": number}
        entries.append(entry | {"nbtData": data if room >= 0 else None})
    return entries


def data_packet(level: Level, cell: Cell, state: int) -> bytes:
    """Empty for a block that shows no data."""
    number = int(type_numbers()[state])
    if number == NONE or not (data := _data_at(level, cell, TYPES[number])):
        return b""
    return packet("tile_entity_data", location=cell, action=number, nbtData=data)


@functools.cache
def type_numbers() -> Array:
    """For each state, the number of its block entity's type, or NONE."""
    rules, numbers = vanilla(), []
    for block in rules.blocks:
        name = short(block.name)
        kind = _TYPES_OF_BLOCKS.get(name, name if name in TYPES else kind_of(block.name))
        numbers.append(TYPES.index(kind) if kind else NONE)
    blocks = as_array(vanilla_tables().states)["block"][: rules.state_count]
    by_state: Array = np.array(numbers, np.int8)[blocks]
    return by_state


def _data_at(level: Level, cell: Cell, kind: str) -> nbt.Encoded | None:
    if kind not in _SHOWN and kind not in _SHOWN_KEYS:
        return None
    noted_kind, text = level.side.notes.get("blocks", {}).get(note_key(cell), ("", ""))
    return _shown_data(kind, text if noted_kind == kind and len(text) <= _MAX_BYTES else "")


@functools.lru_cache(maxsize=1024)
def _shown_data(kind: str, text: str) -> nbt.Encoded:
    try:
        data = snbt.parse(text or "{}")
        if kind in _SIGNS:
            sides = {side: _sign_text(data.get(side)) for side in ("front_text", "back_text")}
            data = sides | {"is_waxed": data.get("is_waxed", False)}
        return nbt.encode({key: data[key] for key in _SHOWN_KEYS.get(kind, data) if key in data})
    except BadInputError:  # such as a text that is too long for NBT
        return _shown_data(kind, "")


def _sign_text(side: Any) -> dict[str, Any]:
    """Clients expect four text components, whatever a command has stored."""
    side = side if isinstance(side, dict) else {}
    stored = side["messages"] if isinstance(side.get("messages"), list) else []
    lines = [*map(_sign_line, stored[:_SIGN_LINES]), *[_EMPTY_LINE] * (_SIGN_LINES - len(stored))]
    return {"color": "black", "has_glowing_text": False, **side, "messages": lines}


def _sign_line(line: Any) -> str:
    try:
        return json.dumps(text_components.parse(line)) if isinstance(line, str) else _EMPTY_LINE
    except (ValueError, RecursionError):
        return _EMPTY_LINE
