"""Angles in degrees, from basic arithmetic alone. The C library's results differ between systems."""

import math


def sin_cos(degrees: float) -> tuple[float, float]:
    """Exact at quarter turns, and within 1e-11 between them."""
    quarters = math.floor(degrees * (1 / 90) + 0.5)
    x = (degrees - 90 * quarters) * (math.pi / 180)
    x2 = x * x
    x4 = x2 * x2
    sin = x + x * x2 * (-1 / 6 + x2 * (1 / 120) + x4 * (-1 / 5040 + x2 * (1 / 362880) - x4 * (1 / 39916800)))
    cos = (
        1
        - x2 / 2
        + x4 * (1 / 24 - x2 * (1 / 720) + x4 * (1 / 40320 - x2 * (1 / 3628800) + x4 * (1 / 479001600)))
    )
    odd, sign = quarters & 1, 1 - (quarters & 2)  # arithmetic, since a branch would be unpredictable
    same, swapped = float((1 - odd) * sign), float(odd * sign)
    return sin * same + cos * swapped, cos * same - sin * swapped


def atan2_degrees(y: float, x: float) -> float:
    """Exact at eighths of a turn, and within 1e-10 between them."""
    short, long = min(abs(x), abs(y)), max(abs(x), abs(y))
    is_steep = short > 0.4142 * long  # more than half of 45 degrees
    ratio = (short - long) / (short + long) if is_steep else short / long if long > 0 else 0.0
    series = 0.0
    for power in range(27, 0, -2):
        series = 1 / power - ratio * ratio * series
    angle = 45 * is_steep + ratio * series * (180 / math.pi)
    angle = 90 - angle if abs(y) > abs(x) else angle
    return math.copysign(180 - angle if x < 0 else angle, y)
