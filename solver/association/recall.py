"""Putting cues to a memory's model, whose variables are its flat pixels and then the name."""

from collections.abc import Hashable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, cast

import numpy as np

from solver import backends
from solver.association.images import Image, Mask, Shape
from solver.batch import Batch
from solver.deadline import Deadline
from solver.facts import Facts
from solver.labels import Integers
from solver.model import Model, Table

if TYPE_CHECKING:
    from solver.native.completer import Completer

_PIXELS_PER_BATCH = 2**15


@dataclass(slots=True, eq=False)
class Recall:
    """What a cue brought back. If no stored image fits, no pixel is known."""

    names: tuple[Hashable, ...]
    """Every stored image that fits the cue, in the order stored."""
    image: Image
    """The label that they all have at each known pixel, and 0 at the others."""
    known: Mask
    mismatches: int = 0
    """The fewest known pixels of the cue that any of them contradicts."""


class Recaller:
    """Answers (cues, *shape) arrays from one compiled model."""

    def __init__(self, model: Model, shape: Shape, dtype: np.dtype[np.generic]) -> None:
        self._model = model
        self._shape = shape
        self._dtype = dtype
        self._names = model.domains[-1].to_list()
        self._pixel_count = len(model.domains) - 1

    @cached_property
    def _completer(self) -> "Completer":
        from solver.native.completer import Completer

        return Completer(self._model)

    def recall(self, cues: Image, known: Mask, backend: str) -> list[Recall]:
        if backend not in ("native", "auto"):
            solver = backends.load(backend)
            return [self._search(solver, *pair) for pair in zip(cues, known, strict=True)]
        step = 1 + _PIXELS_PER_BATCH // self._pixel_count
        if len(cues) <= step:
            return self._propagate(cues, known)
        parts = (slice(start, start + step) for start in range(0, len(cues), step))
        return [result for part in parts for result in self._propagate(cues[part], known[part])]

    def _propagate(self, cues: Image, known: Mask) -> list[Recall]:
        """One relation holds the stored images whole, so the fixpoint needs no search."""
        labels, fixed, listed = self._completer.complete(cues, known)
        return list(map(Recall, self._names_by_cue(listed), labels.astype(self._dtype), fixed))

    def _names_by_cue(self, listed: list[int]) -> Iterator[tuple[Hashable, ...]]:
        values = iter(listed)
        for count in values:
            if count == 1:
                yield (self._names[next(values)],)
            else:
                yield tuple(map(self._names.__getitem__, sorted(islice(values, count))))

    def _search(self, backend: backends.Backend, cue: Image, known: Mask) -> Recall:
        model = replace(
            self._model, constraints=(*self._cue_tables(cue, known), *self._model.constraints)
        )
        # With the known pixels first, depth-first search meets the cue before it guesses.
        order = np.append(np.argsort(~known.ravel(), kind="stable"), self._pixel_count)
        fitting: list[int] = []
        sample = np.zeros((1, self._pixel_count), np.int64)
        agreed = np.zeros(self._pixel_count, bool)
        shown, pixel_columns = tuple(order.tolist()), order.argsort()[:-1]
        with closing(
            backends.answers(backend, model, backends.Search(shown, Deadline()))
        ) as batches:
            for batch in batches:
                pixels = batch[:, pixel_columns]
                if not fitting:
                    sample, agreed = pixels[:1], ~agreed
                agreed &= (pixels == sample).all(axis=0)
                fitting += batch[:, -1].tolist()
        labels = Batch(self._model.domains[:-1], sample).array()[0]
        image = np.where(agreed, labels, 0).astype(self._dtype)
        names = tuple(self._names[value] for value in sorted(fitting))
        return Recall(names, image.reshape(self._shape), agreed.reshape(self._shape))

    def _cue_tables(self, cue: Image, known: Mask) -> Iterator[Table]:
        """For each known pixel, a table that forbids its other labels."""
        for pixel in np.flatnonzero(known).tolist():
            labels = cast(Integers, self._model.domains[pixel]).values
            others = np.flatnonzero(labels != int(cue.flat[pixel]))
            if others.size:
                facts = Facts.one_of(Integers(labels[others]))
                yield Table((pixel,), facts, (others,), forbidding=True)
