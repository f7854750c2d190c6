"""The functions of `util/trigonometry.py` as kernels."""

from gymcraft.jit.decorators import kernel
from gymcraft.util import trigonometry

sin_cos = kernel(trigonometry.sin_cos)
atan2_degrees = kernel(trigonometry.atan2_degrees)
