"""Many cues against one table that is laid out once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.deadline import Deadline
from solver.model import Model
from solver.native.arrays import BLANK, working_copy
from solver.native.kernels.completion import complete_cues
from solver.native.kernels.jit import compiled
from solver.native.kernels.state import Flags, State, Words
from solver.native.layout import lay_out

_SPARE_LISTED = 4096

_words, _rows = np.empty(0, np.int64), np.empty((0, 0), np.int64)
_complete_cues = compiled(complete_cues, BLANK, _rows, _rows.astype(bool), _words, 0)


class Completer:
    """Takes a model whose only table has every variable in order, each over its whole column.

    All the variables but the last have integer labels.
    """

    def __init__(self, model: Model) -> None:
        self._root = lay_out(model, Deadline(), folding=False)
        self._flat = (-1, len(model.domains) - 1)
        self._listed_size = model.domains[-1].size + _SPARE_LISTED
        # A call takes a state for itself, and one that is interrupted never gives it back.
        self._idle: list[tuple[State, Words]] = []

    def complete(self, cues: NDArray[Any], known: Flags) -> tuple[Words, Flags, list[int]]:
        """The labels that the matching rows agree on for each cue, and where they agree.

        The list has, for one cue after another, how many values the last variable has left and
        then those values.
        """
        labels, agreed = cues.astype(np.int64, order="C"), known.astype(bool, order="C")
        flat = labels.reshape(self._flat), agreed.reshape(self._flat)
        try:
            state, listed = self._idle.pop()
        except IndexError:
            state, listed = working_copy(self._root), np.empty(self._listed_size, np.int64)
        values: list[int] = []
        done = 0
        while done < len(cues):
            done, written = _complete_cues(state, *flat, listed, done)
            values += listed[:written].tolist()
        self._idle.append((state, listed))
        return labels, agreed, values
