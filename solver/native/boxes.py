"""A batch of answers as the kernels give it, which is opened only if it is looked at."""

from typing import Any

import numpy as np

from solver.backends.protocol import Packed
from solver.labels import Ranks
from solver.native.arrays import BLANK
from solver.native.kernels.boxes import open_boxes
from solver.native.kernels.jit import compiled
from solver.native.kernels.state import State, Words

_rows = np.empty((0, 0), np.int64)
_open_boxes = compiled(open_boxes, BLANK, _rows.ravel(), _rows, True, _rows)


class Boxes(Packed):
    def __init__(self, layout: State, shown: Words, boxes: Words, count: int) -> None:
        self._layout, self._shown, self._boxes, self._count = layout, shown, boxes, count

    def __len__(self) -> int:
        return self._count

    def __array__(self, *_: Any, **__: Any) -> Ranks:
        rows = np.empty((self._count, self._shown.size), np.int64)
        _open_boxes(self._layout, self._shown, self._boxes, False, rows)
        return rows

    def write_numbers(self, rows: Words) -> None:
        _open_boxes(self._layout, self._shown, self._boxes, True, rows)
