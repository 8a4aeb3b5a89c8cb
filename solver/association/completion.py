"""Completing a picture so that each of its windows occurs in an example."""

import operator
import random
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from solver import backends
from solver.association.images import Image, Mask, checked_cue, checked_examples
from solver.association.windows import Windows
from solver.backends.protocol import OutOfPatienceError, Patience
from solver.deadline import Deadline

MOST_PIXELS = 2**18
MOST_WINDOW_PIXELS = 100
_SMALL_PICTURE = 2500
_BLOCK_PIXELS = 400
_REOPENED = (0, 1, 2, 4, 7, 11, 16)
_MOST_LINKED_ROWS = 20_000_000
_PATIENCE = 1500  # Failures in a block before more of its surroundings are reopened.
_DRAWS = 6
_ENOUGH_VARIETY = 0.55

Box = tuple[slice, ...]


def complete(
    picture: ArrayLike,
    known: ArrayLike | None = None,
    *,
    examples: Iterable[ArrayLike],
    window: int = 3,
    seed: int = 0,
    timeout: float | None = None,
) -> Image | None:
    """The picture with its unknown pixels filled in, or None if no filling exists.

    Every block of the result that is window pixels along each axis occurs in an example.
    """
    labels, mask = checked_cue(picture, known, np.shape(picture))
    window = operator.index(window)
    samples = checked_examples(examples, labels, window)
    if labels.size > MOST_PIXELS or window**labels.ndim > MOST_WINDOW_PIXELS:
        raise ValueError(
            f"a picture may have {MOST_PIXELS:,} pixels and a window {MOST_WINDOW_PIXELS}; "
            "use a smaller one"
        )
    windows = Windows(samples, window)
    backends.load("native")  # Compiling it is no part of the timeout.
    draw, deadline = random.Random(operator.index(seed)), Deadline(timeout)
    forwards = _Filler(labels, mask, windows, draw, deadline)

    def filled() -> Image | None:
        with suppress(_StuckError):
            return forwards.by_blocks()
        # A pattern that is hard to continue row by row is often easy column by column.
        turned = Windows([sample.T for sample in samples], window)
        with suppress(_StuckError):
            result = _Filler(labels.T, mask.T, turned, draw, deadline).by_blocks()
            return None if result is None else result.T
        return forwards.at_once()

    best = filled()
    if best is None:
        return None
    # A small picture can grow wholly inside one of the example's textures.
    is_grown = 4 * windows.count <= (~mask).sum() <= 4 * _SMALL_PICTURE
    with suppress(TimeoutError):
        for _ in range(_DRAWS - 1 if is_grown else 0):
            if windows.variety(best) < _ENOUGH_VARIETY and (other := filled()) is not None:
                best = max(best, other, key=windows.variety)
    fits = np.array_equal(best.astype(labels.dtype), best)
    return best.astype(labels.dtype if fits else np.result_type(labels, *samples), order="C")


class _StuckError(Exception):
    pass


class _Filler:
    def __init__(
        self, labels: Image, known: Mask, windows: Windows, draw: random.Random, deadline: Deadline
    ) -> None:
        self._labels, self._known, self._windows = labels.astype(np.int64), known, windows
        self._random, self._deadline = draw, deadline

    def at_once(self) -> Image | None:
        """One complete search, which never gives up."""
        linked = self._labels.size * self._windows.count <= _MOST_LINKED_ROWS
        return self._solve(self._labels, self._known, patient=True, linked=linked)

    def by_blocks(self) -> Image | None:
        """Quicker, since no failure has to undo a far-off choice, but it can get stuck."""
        picture, done = self._labels.copy(), self._known.copy()
        side = max(self._windows.side, round(_BLOCK_PIXELS ** (1 / picture.ndim)))
        side = max(picture.shape) if picture.size <= _SMALL_PICTURE else side
        ahead = side // 4
        starts = (range(0, max(1, length - ahead), side) for length in picture.shape)
        blocks = (
            tuple(slice(start, start + side + ahead) for start in each) for each in product(*starts)
        )
        return picture if all(self._fill(block, picture, done) for block in blocks) else None

    def _fill(self, block: Box, picture: Image, done: Mask) -> bool:
        """A block that fails reopens ever more around it. False if no filling can exist."""
        for margin in _REOPENED:
            reopened = _grown(block, margin)
            region = _grown(reopened, self._windows.side - 1)
            done[reopened] = self._known[reopened]
            with suppress(OutOfPatienceError):
                if (solved := self._solve(picture[region], done[region])) is not None:
                    pairs = zip(reopened, region, strict=True)
                    inner = tuple(slice(a.start - b.start, a.stop - b.start) for a, b in pairs)
                    picture[reopened], done[reopened] = solved[inner], True
                    return True
                if np.array_equal(done[region], self._known[region]):  # No choice is to blame.
                    return False
        raise _StuckError

    def _solve(
        self, labels: Image, known: Mask, *, patient: bool = False, linked: bool = False
    ) -> Image | None:
        model, statistics = self._windows.model(labels, known, linked=linked), backends.Statistics()
        if known.all() and not model.refuted:
            return labels
        deadline = self._deadline if patient else Patience(self._deadline, statistics, _PATIENCE)
        options = {"values": "rows", "seed": self._random.getrandbits(31)}
        search = backends.Search(
            tuple(range(labels.size)), deadline, options, statistics, first_only=True
        )
        with closing(backends.answers(backends.load("native"), model, search)) as batches:
            for answers in batches:
                return np.where(
                    known, labels, self._windows.palette[answers[0]].reshape(labels.shape)
                )
        return None


def _grown(box: Box, margin: int) -> Box:
    return tuple(slice(max(0, span.start - margin), span.stop + margin) for span in box)
