"""Snapshots, which hold a whole level as a NumPy archive of records with field names."""

import contextlib
import dataclasses
import io
import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gymcraft.formats.compression import unzip
from gymcraft.jit.structs import as_array
from gymcraft.rules.version import RULES_VERSION
from gymcraft.util.errors import BadInputError, check_version
from gymcraft.util.types import Array
from gymcraft.world.blocks.tick_queue import index_ticks
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import BATCH_LIMITS, SERVER_LIMITS
from gymcraft.world.state.records import (
    EATING,
    MAX_EFFECTS,
    MAX_PLAYERS,
    MAX_WAYPOINTS,
    NONE,
    PLAYER_SLOTS,
    SLOTS,
    SPARE_ENTITIES,
    SPECTATOR,
    Header,
)
from gymcraft.world.state.side_store import PlayerState, SideStore
from gymcraft.world.storage import migration
from gymcraft.world.tables.schema import SMOKER

VERSION = 2
MAX_BYTES = 256 << 20  # unpacked


def save(level: Level, notes: dict[str, Any], extra: Mapping[str, Array]) -> bytes:
    """`notes` and `extra` are the caller's own plain data and arrays. Equal states give equal bytes."""
    meta = {
        "format": "gymcraft-snapshot",
        "version": VERSION,
        "rules_version": RULES_VERSION,
        "side": dataclasses.asdict(level.side),
        **notes,
    }
    header = as_array(level.header).copy()
    header["event_count"] = 0  # a snapshot holds no events
    arrays: dict[str, Any] = {
        "meta": np.frombuffer(json.dumps(meta).encode(), np.uint8),
        "header": header,
        "blocks": level.blocks.transpose(0, 2, 1),
        **level.table_rows(),
        **extra,
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            # Drop the padding, whose bytes NumPy leaves uninitialised.
            packed = array.astype(_packed(array.dtype))
            entry = io.BytesIO()
            np.save(entry, packed, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(name + ".npy"), entry.getvalue(), zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def load(data: bytes) -> tuple[Level, dict[str, Any], dict[str, Array]]:
    """A new level, with the notes and the arrays that were saved with it. Call it within `reading`."""
    if not isinstance(data, bytes | bytearray | memoryview):
        raise BadInputError(f"a snapshot is the bytes that snapshot() returned, not {type(data).__name__}")
    arrays = _read_archive(data)
    meta = json.loads(arrays["meta"].tobytes())
    check_version("this snapshot", meta["version"], VERSION)
    if meta["version"] == 1:
        migration.convert_arrays(arrays, meta)
    level = _read_level(arrays, meta)
    if meta["version"] == 1:
        migration.convert_level(level, "sandbox" in meta)
    if meta.get("rules_version", 1) < 3:
        migration.convert_rules(level)
    return level, meta, arrays


def copy_level(source: Level, target: Level) -> None:
    """Copies the blocks and records into a new level with the same size and limits."""
    target.blocks[...] = source.blocks
    as_array(target.header)[...] = as_array(source.header)
    target.header.event_count = 0
    for rows, copied in zip(source.table_rows().values(), target.table_rows().values(), strict=True):
        copied.view(np.uint8)[...] = rows.view(np.uint8)
    if target.header.update_count:
        index_ticks(target.world)


@contextlib.contextmanager
def reading() -> Iterator[None]:
    """Turns any error raised while a snapshot is decoded into a `BadInputError` that says so."""
    try:
        yield
    except BadInputError:
        raise
    except Exception as error:
        raise BadInputError(f"this is not a GymCraft snapshot, or it is damaged ({error})") from error


def copy_fields(source: Array, target: Array) -> None:
    """Copies records by field name, so that fields may be added and lists lengthened between releases."""
    if source.dtype.names is None:
        target[tuple(map(slice, source.shape))] = source
    for name in source.dtype.names or ():
        if name in target.dtype.names and name != "padding":
            copy_fields(source[name], target[name])


def _packed(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.names is None:
        return dtype
    return np.dtype([(name, _packed(dtype[name].base), dtype[name].shape) for name in dtype.names])


def _read_archive(data: bytes) -> dict[str, Array]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise BadInputError(f"a snapshot may unpack to at most {MAX_BYTES >> 20} MiB")
        return {
            entry.filename.removesuffix(".npy"): np.load(
                io.BytesIO(unzip(archive, entry)), allow_pickle=False
            )
            for entry in archive.infolist()
        }


def _read_level(arrays: dict[str, Array], meta: dict[str, Any]) -> Level:
    header = Header()
    for name in ("defaults", "header"):
        if name in arrays:
            copy_fields(arrays[name], as_array(header))
    x, y, z, *size = as_array(header.area)[0].tolist()
    if math.prod(size) != arrays["blocks"].size:
        raise ValueError("its blocks do not fill its area")
    _check_limits(header, arrays)
    level = Level((x, y, z), tuple(size), header.limits)
    level.blocks[...] = arrays["blocks"].transpose(0, 2, 1)
    players = [PlayerState(**each) for each in meta["side"]["players"]]
    level.side = SideStore(**meta["side"] | {"players": players})
    level.set_rules(level.rules, level.tables)
    as_array(level.header)[...] = as_array(header)
    for name, rows in level.table_rows().items():
        copy_fields(arrays[name], rows)
    _check_indexes(level)
    if header.update_count:
        index_ticks(level.world)
    return level


def _check_limits(header: Header, arrays: dict[str, Array]) -> None:
    limits, area, postponed = header.limits, as_array(header.area)[0], as_array(header.postponed)[0]
    _check_ranges(
        (limits.entities, BATCH_LIMITS.entities, SERVER_LIMITS.entities),
        (limits.containers, 1, 2 * SERVER_LIMITS.containers),
        (limits.updates, 2, SERVER_LIMITS.updates),
        (limits.updates.bit_count(), 1, 1),
        (
            header.entity_count,
            len(arrays["entities"]),
            min(len(arrays["entities"]), limits.entities + SPARE_ENTITIES),
        ),
        (
            header.container_count,
            len(arrays["containers"]),
            min(len(arrays["containers"]), limits.containers),
        ),
        (header.update_count, len(arrays["updates"]), min(len(arrays["updates"]), limits.updates)),
        (header.event_count, 0, 0),
        (header.player_count, 0, MAX_PLAYERS),
        *((postponed[side], 0, area[side] + 2) for side in ("size_x", "size_y", "size_z")),
    )


def _check_indexes(level: Level) -> None:
    """Kernels check no bounds, so the numbers that they use as indexes are checked here."""
    entities, containers = level.entity_rows(), level.container_rows()
    rules, header, is_live = level.rules, level.header, entities["id"] != 0
    players = as_array(header.players)
    numbers = np.flatnonzero(players["used"])
    ticking_count = int.from_bytes(bytes(header.ticking.bits)).bit_count()
    _check_ranges(
        (level.blocks, 0, rules.state_count - 1),
        (header.live_entities, is_live.sum(), is_live.sum()),
        (header.ticking_count, ticking_count, ticking_count),
        (header.first_gap, 0, np.append(is_live, False).argmin()),
        (numbers, 0, min(header.player_count, len(level.side.players)) - 1),
        (players["entity"][numbers], 0, len(entities) - 1),
        (players["mode"], 0, SPECTATOR),
        (players["acting"], 0, players["used"]),
        (np.count_nonzero(entities["player"]), len(numbers), len(numbers)),
        (entities["dose"]["effect"], 0, MAX_EFFECTS - 1),
        (entities["job"]["slot"], 0, SLOTS - 1),
        (entities["inventory"][is_live & (entities["job"]["kind"] >= EATING)], 0, len(containers) - 1),
        (entities["type"], 0, len(rules.entities) - 1),
        (entities["inventory"][is_live], NONE, len(containers) - 1),
        (entities["route"]["length"], 0, MAX_WAYPOINTS),
        (entities["route"]["next"], 0, entities["route"]["length"]),
        (containers["kind"], 0, SMOKER),
        (containers["size"], 0, PLAYER_SLOTS),
        (containers["hand"], 0, PLAYER_SLOTS - 1),
        (containers["data"], 0, len(level.side.texts) - 1),
    )
    bodies = entities[players["entity"][numbers]]
    _check_ranges((bodies["player"], numbers + 1, numbers + 1), (bodies["inventory"], 0, len(containers) - 1))
    for stacks in (entities["stack"], containers["slots"]):
        _check_ranges(
            (stacks["item"], 0, len(rules.items) - 1), (stacks["components"], 0, len(level.side.texts) - 1)
        )


def _check_ranges(*ranges: tuple[Any, Any, Any]) -> None:
    """Each is values, their lowest and their highest."""
    if not all(np.all((low <= values) & (values <= high)) for values, low, high in ranges):
        raise ValueError("a number in it is out of range")
