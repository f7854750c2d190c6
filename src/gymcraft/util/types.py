"""Type aliases that many packages share."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Compound = dict[str, Any]  # of NBT
Json = dict[str, Any]
