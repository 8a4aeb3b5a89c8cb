"""Names for the arrays of this package. A point is x + yj, from the top left pixel's centre."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Points: TypeAlias = NDArray[np.complexfloating[Any, Any]]
Pixels: TypeAlias = NDArray[Any]
