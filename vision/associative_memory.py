"""The extended associative memory of Vázquez and Sossa, a classifier of real vectors."""

from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from vision.arrays import Floats

Label = TypeVar("Label", bound=Hashable)


class AssociativeMemory(Generic[Label]):
    """Learns patterns with their classes, and recalls the class of a pattern that noise changed.

    >>> memory = AssociativeMemory([[1, 1], [2, 1.5], [8, 9]], ["low", "low", "high"])
    >>> memory.classify([7.5, 8])
    'high'
    """

    def __init__(self, patterns: ArrayLike, classes: Sequence[Label]) -> None:
        rows = np.asarray(patterns, float)
        if rows.ndim != 2 or rows.size == 0 or len(rows) != len(classes):
            raise ValueError("give one or more patterns of one length, and a class for each")
        if not np.isfinite(rows).all():
            raise ValueError("patterns hold finite numbers only")
        self.classes = list(dict.fromkeys(classes))
        members = [rows[[label == wanted for label in classes]] for wanted in self.classes]
        self.maxima = np.array([each.max(axis=0) for each in members])
        """The paper's gamma, a row for each class."""
        self.minima = np.array([each.min(axis=0) for each in members])
        """The paper's lambda."""
        self.matrix = self.maxima + self.minima
        """The paper's M: its sep operator, equation 2."""

    def distances(self, patterns: ArrayLike) -> Floats:
        """From a pattern, or each row of patterns, to each class: the inner term of equation 3."""
        given = np.asarray(patterns, float)
        if given.shape[-1:] != self.matrix.shape[1:] or not np.isfinite(given).all():
            raise ValueError(f"a pattern is {self.matrix.shape[1]} finite numbers")
        return np.abs(self.matrix - (given[..., np.newaxis, :] + self.maxima)).max(axis=-1)

    def classify(self, pattern: ArrayLike) -> Label:
        """The nearest class, or the first of several."""
        return self.classify_many([np.asarray(pattern)])[0]

    def classify_many(self, patterns: ArrayLike) -> list[Label]:
        distances = self.distances(patterns)
        if distances.ndim != 2:
            raise ValueError("classify takes one pattern, and classify_many a row for each")
        return [self.classes[index] for index in distances.argmin(axis=1)]
