"""Two ways to part 8-bit levels in two. Each gives the highest level of the darker class."""

from collections.abc import Callable

import numpy as np

from vision.arrays import Pixels
from vision.filters import otsu


def minimum_error(levels: Pixels) -> int:
    """Kittler and Illingworth's: the split at which two normal curves best fit the histogram."""
    shares, grey = np.bincount(levels.ravel(), minlength=256) / levels.size, np.arange(256)
    darker = np.cumsum([shares, shares * grey, shares * grey**2], axis=1)
    weights, sums, squares = np.stack([darker, darker[:, -1:] - darker], axis=1)
    splits = np.flatnonzero((weights > 0.01).all(axis=0))
    if splits.size == 0:
        return otsu(levels)
    weights, sums, squares = weights[:, splits], sums[:, splits], squares[:, splits]
    # A level stands for a range of width one, so no class is without variance.
    variances = squares / weights - (sums / weights) ** 2 + 1 / 12
    return int(splits[(weights * np.log(np.sqrt(variances) / weights)).sum(axis=0).argmin()])


THRESHOLDS: dict[str, Callable[[Pixels], int]] = {"otsu": otsu, "min-error": minimum_error}
