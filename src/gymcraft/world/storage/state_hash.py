"""The state hash: a digest of a whole level."""

import functools
import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import orjson

from gymcraft.jit.structs import as_array
from gymcraft.util.types import Array
from gymcraft.world.state.level import Level


class _Layout(NamedTuple):
    names: Array
    places: Array  # the offsets of a record's bytes, sorted by field name, without padding
    starts: Array  # where each field starts in `places`
    sizes: Array


def state_hash(level: Level, extra: object) -> str:
    """A short digest, with which a replay detects that it has diverged. `extra` is the caller's own data."""
    header, digest = level.header, hashlib.sha256(level.blocks.transpose(0, 2, 1).data)
    for records in (as_array(header), *level.table_rows().values()):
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
