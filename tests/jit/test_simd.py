from typing import Annotated

import numpy as np

from gymcraft.jit import simd
from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.simd import LANES, Floats, FloatsLike, Ints
from gymcraft.jit.structs import I16, U8, Record, as_array, record


@record
class Item(Record):
    is_on: bool
    weight: float
    parts: Annotated[list[I16], 3]


@record
class Sheet(Record):
    odd: U8  # so that no vector is aligned
    a: Floats
    b: Floats
    i: Ints
    j: Ints
    order: Annotated[list[U8], 16]
    items: Annotated[list[Item], 16]
    floats: Annotated[list[Floats], 6]
    ints: Annotated[list[Ints], 7]


@kernel
def halved(values: FloatsLike) -> Floats:
    return values / 2


@entry_on_demand
def calculate(sheet: Sheet) -> int:
    a, b, i, j, floats, ints = sheet.a, sheet.b, sheet.i, sheet.j, sheet.floats, sheet.ints
    floats[0] = (1 - a) * b / (j + 0.5) + halved(3) - halved(j)
    floats[1] = simd.sqrt(abs(a)) + simd.floor(-b)
    floats[2] = simd.minimum(a, b) + simd.maximum(a, 0)
    floats[3] = simd.where((a > b) ^ ~(j <= 7) | (j == 3) & (j != 4), a, j)
    floats[4] = simd.maximum(simd.sqrt(a), 1.0)
    ints[0] = i * i + 3 - j
    ints[1] = (i >> j ^ 1 << j) & ~j | 64
    ints[2] = simd.multiply_high(i, 0x12345678)
    ints[3] = Ints(a) + Ints(a >= b) * simd.lane_numbers()
    items = sheet.items[sheet.order[j]]
    floats[5] = simd.where(items.is_on, items.weight, 0.25)
    ints[4], ints[5] = items.parts[j & 1], items.parts[2]
    count = Ints(0)
    while simd.any_of(count < j):
        count += Ints(count < j)
    ints[6] = count + j[2]
    return simd.bits_of(a < b)


def test_vectors_calculate_as_numpy_does():
    rng, sheet = np.random.default_rng(0), Sheet()
    fields = as_array(sheet)[0]
    for _ in range(20):
        fields["a"], fields["b"] = a, b = rng.uniform(-9, 9, (2, LANES)).astype(np.float32)
        fields["i"] = i = rng.integers(-(2**31), 2**31, LANES, np.int32)
        fields["j"] = j = rng.integers(0, 16, LANES, np.int32)
        fields["order"] = rng.permutation(16)
        fields["items"]["is_on"], fields["items"]["weight"] = rng.random(16) < 0.5, rng.random(16)
        fields["items"]["parts"] = rng.integers(-999, 999, (16, 3))
        items, near = fields["items"][fields["order"][j]], j.astype(np.float32)

        assert calculate(sheet) == sum(1 << lane for lane in range(LANES) if a[lane] < b[lane])
        floats = [
            (1 - a) * b / (near + 0.5) + 1.5 - near / 2,
            np.sqrt(abs(a)) + np.floor(-b),
            np.minimum(a, b) + np.maximum(a, 0),
            np.where((a > b) ^ (j > 7) | (j == 3), a, near),
            np.sqrt(np.maximum(a, 1)),
            np.where(items["is_on"], items["weight"], 0.25).astype(np.float32),
        ]
        ints = [
            i * i + 3 - j,
            (i >> j ^ 1 << j) & ~j | 64,
            i.astype(np.int64) * 0x12345678 >> 32,
            a.astype(int) + (a >= b) * np.arange(LANES),
            items["parts"][np.arange(LANES), j & 1],
            items["parts"][:, 2],
            j + j[2],
        ]
        np.testing.assert_array_equal(fields["floats"], floats)
        np.testing.assert_array_equal(fields["ints"], ints)
