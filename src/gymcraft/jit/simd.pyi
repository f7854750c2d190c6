from typing import TypeAlias, overload

LANES: int

class Mask:
    def __getitem__(self, lane: int) -> bool: ...
    def __invert__(self) -> Mask: ...
    def __and__(self, other: Mask | bool) -> Mask: ...
    __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __and__

class Floats:
    def __init__(self, value: FloatsLike | Mask) -> None: ...
    def __getitem__(self, lane: int) -> float: ...
    def __neg__(self) -> Floats: ...
    def __abs__(self) -> Floats: ...
    def __add__(self, other: FloatsLike) -> Floats: ...
    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __add__
    def __lt__(self, other: FloatsLike) -> Mask: ...
    __le__ = __gt__ = __ge__ = __lt__
    def __eq__(self, other: FloatsLike) -> Mask: ...  # type: ignore[override]
    def __ne__(self, other: FloatsLike) -> Mask: ...  # type: ignore[override]

class Ints:
    """They wrap around at 32 bits."""

    def __init__(self, value: FloatsLike | Mask) -> None:
        """Rounds towards zero. The value must fit."""
    def __getitem__(self, lane: int) -> int: ...
    def __index__(self) -> int:
        """As indexes, they gather a vector, which mypy takes for one item. None may be negative."""
    def __neg__(self) -> Ints: ...
    def __invert__(self) -> Ints: ...
    @overload
    def __add__(self, other: IntsLike) -> Ints: ...  # type: ignore[overload-overlap]
    @overload
    def __add__(self, other: Floats | float) -> Floats: ...
    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __add__
    def __and__(self, other: IntsLike) -> Ints: ...
    __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __and__
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = __and__
    def __lt__(self, other: FloatsLike) -> Mask: ...
    __le__ = __gt__ = __ge__ = __lt__
    def __eq__(self, other: FloatsLike) -> Mask: ...  # type: ignore[override]
    def __ne__(self, other: FloatsLike) -> Mask: ...  # type: ignore[override]

IntsLike: TypeAlias = Ints | int
FloatsLike: TypeAlias = Floats | Ints | float

@overload
def minimum(a: IntsLike, b: IntsLike) -> Ints:  # type: ignore[overload-overlap]
    """Gives `b` if either is NaN."""

@overload
def minimum(a: FloatsLike, b: FloatsLike) -> Floats: ...

maximum = minimum

@overload
def where(mask: Mask | bool, a: IntsLike, b: IntsLike) -> Ints: ...  # type: ignore[overload-overlap]
@overload
def where(mask: Mask | bool, a: FloatsLike, b: FloatsLike) -> Floats: ...
def floor(a: Floats) -> Floats: ...
def sqrt(a: Floats) -> Floats: ...
def multiply_high(a: IntsLike, b: IntsLike) -> Ints:
    """The upper 32 bits of the product."""

def lane_numbers() -> Ints: ...
def any_of(mask: Mask) -> bool: ...
def bits_of(mask: Mask) -> int:
    """The first lane is the lowest bit."""
