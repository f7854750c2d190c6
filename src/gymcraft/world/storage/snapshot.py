"""Snapshots, which hold a whole level as a NumPy archive of records with field names, and state hashes."""

import contextlib
import dataclasses
import functools
import hashlib
import io
import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import orjson

from gymcraft.formats.compression import unzip
from gymcraft.jit.structs import as_array
from gymcraft.util.errors import BadInputError, check_version
from gymcraft.util.types import Array
from gymcraft.world.state.level import Level, SideStore
from gymcraft.world.state.records import MAX_EFFECTS, MAX_UPDATES, MAX_WAYPOINTS, NONE, SLOTS
from gymcraft.world.tables.schema import SMOKER

VERSION = 1
MAX_BYTES = 256 << 20  # unpacked


def save(level: Level, notes: dict[str, Any], extra: Mapping[str, Array]) -> bytes:
    """`notes` and `extra` are the caller's own plain data and arrays. Equal states give equal bytes."""
    meta = {
        "format": "gymcraft-snapshot",
        "version": VERSION,
        "side": dataclasses.asdict(level.side),
        **notes,
    }
    arrays: dict[str, Any] = {
        "meta": np.frombuffer(json.dumps(meta).encode(), np.uint8),
        "header": as_array(level.header),
        "blocks": level.blocks.transpose(0, 2, 1),
        "entities": as_array(level.entities)[: level.header.entity_count],
        "containers": as_array(level.containers)[: level.header.container_count],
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
    return _read_level(arrays, meta), meta, arrays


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
        if name in target.dtype.names:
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
    x, y, z, *size = arrays["header"]["area"][0].tolist()
    if math.prod(size) != arrays["blocks"].size:
        raise ValueError("its blocks do not fill its area")
    level = Level((x, y, z), tuple(size))
    level.blocks[...] = arrays["blocks"].transpose(0, 2, 1)
    level.side = SideStore(**meta["side"])
    level.set_rules(level.rules, level.tables)
    for name in ("header", "entities", "containers"):
        copy_fields(arrays[name], as_array(getattr(level, name)))
    _check_indexes(level, len(arrays["entities"]), len(arrays["containers"]))
    return level


def _check_indexes(level: Level, entity_count: int, container_count: int) -> None:
    """Kernels check no bounds, so the numbers that they use as indexes are checked here."""
    entities, containers = as_array(level.entities), as_array(level.containers)
    rules, header = level.rules, level.header
    ranges: list[tuple[Any, Any, Any]] = [
        (level.blocks, 0, rules.state_count - 1),
        (header.entity_count, max(1, entity_count), entity_count),
        (header.container_count, container_count, container_count),
        (header.event_count, 0, 0),
        (header.update_count, 0, MAX_UPDATES),
        (entities["dose"]["effect"], 0, MAX_EFFECTS - 1),
        (entities["job"]["slot"], 0, SLOTS - 1),
        (containers["kind"], 0, SMOKER),
        (level.agent.inventory, 0, container_count - 1),
        (entities["type"], 0, len(rules.entities) - 1),
        (entities["inventory"], NONE, container_count - 1),
        (entities["route"]["length"], 0, MAX_WAYPOINTS),
        (entities["route"]["next"], 0, entities["route"]["length"]),
        (containers["size"], 0, SLOTS),
    ]
    for stacks in (entities["stack"], containers["slots"]):
        ranges += [
            (stacks["item"], 0, len(rules.items) - 1),
            (stacks["components"], 0, len(level.side.texts) - 1),
        ]
    if not all(np.all((low <= values) & (values <= high)) for values, low, high in ranges):
        raise ValueError("a number in it is out of range")


class _Layout(NamedTuple):
    names: Array
    places: Array  # the offsets of a record's bytes, sorted by field name, without padding
    starts: Array  # where each field starts in `places`
    sizes: Array


def state_hash(level: Level, extra: object) -> str:
    """A short digest, with which a replay detects that it has diverged. `extra` is the caller's own data."""
    header, digest = level.header, hashlib.sha256(level.blocks.transpose(0, 2, 1).data)
    entities, containers = as_array(level.entities), as_array(level.containers)
    for records in (as_array(header), entities[: header.entity_count], containers[: header.container_count]):
        # Fields are sorted by name and all-zero ones are skipped, so a release may reorder or add fields.
        layout = _layout(records.dtype)
        data = records.view(np.uint8).reshape(len(records), records.itemsize)[:, layout.places]
        in_use = np.logical_or.reduceat(data.any(axis=0), layout.starts)
        digest.update(b" ".join(layout.names[in_use]))
        digest.update(data[:, in_use.repeat(layout.sizes)].tobytes())
    side = {name: value for name, value in vars(level.side).items() if value}
    digest.update(orjson.dumps([side, extra], option=orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS))
    return digest.hexdigest()[:16]


@functools.cache
def _layout(dtype: np.dtype[Any]) -> _Layout:
    names, places = zip(*sorted(_fields(dtype, "", np.zeros(1, int))), strict=True)
    sizes = np.array([len(each) for each in places])
    return _Layout(
        np.array([n.encode() for n in names], object), np.hstack(places), sizes.cumsum() - sizes, sizes
    )


def _fields(dtype: np.dtype[Any], name: str, starts: Array) -> Iterator[tuple[str, Array]]:
    if dtype.subdtype:
        steps = np.arange(0, dtype.itemsize, dtype.base.itemsize)
        yield from _fields(dtype.base, name, np.add.outer(starts, steps).ravel())
    elif dtype.fields:
        for part, (inner, offset, *_) in dtype.fields.items():
            yield from _fields(inner, f"{name}.{part}", starts + offset)
    else:
        yield name, np.add.outer(starts, np.arange(dtype.itemsize)).ravel()
