"""Answers in bulk, and the forms that they can take."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import count, repeat
from operator import setitem
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.answer import Answer
from solver.backends.protocol import Packed
from solver.labels import Ascending, Labels, Ranks

_SHORTEST_RUN = 3


class Batch:
    """Some answers, with a column for each domain."""

    def __init__(self, domains: Sequence[Labels], found: Ranks | Packed) -> None:
        self.domains = domains
        self._found = found

    def __len__(self) -> int:
        return len(self._found)

    @cached_property
    def values(self) -> Ranks:
        return np.asarray(self._found)

    def answers(self, names: Iterable[str]) -> Iterable[Answer]:
        return map(Answer, repeat(dict(zip(names, count()))), map(tuple, self.array().tolist()))

    def write_labels(self, labels: NDArray[Any]) -> None:
        if isinstance(self._found, Packed) and labels.dtype == np.int64:
            self._found.write_numbers(labels)
            return
        columns: defaultdict[Labels, list[int]] = defaultdict(list)
        for position, domain in enumerate(self.domains):
            columns[domain].append(position)
        for domain, positions in columns.items():
            values = self.values[:, positions]
            if isinstance(domain, Ascending):
                labels[:, positions] = domain.values_at(values)
            else:
                found = np.fromiter(domain.at(values.ravel()), object, values.size)
                labels[:, positions] = found.reshape(values.shape)

    def array(self) -> NDArray[Any]:
        return joined([self])

    def dicts(self, keys: Sequence[Hashable]) -> list[dict[Hashable, Any]]:
        """Copying a dict is far quicker than filling one, and neighbours differ in few keys."""
        changes = self.values[1:].T != self.values[:-1].T
        steadiest_first = changes.sum(axis=1).argsort()
        # differs[k, row]: whether a row differs from the one before in the k+1 steadiest columns.
        differs = np.ones((len(keys), len(self.values)), bool)
        differs[:, 1:] = np.logical_or.accumulate(changes[steadiest_first])
        counts = [*differs.sum(axis=1).tolist(), np.inf]
        made, starts, done = [dict.fromkeys(keys)], np.zeros(1, np.int64), 0
        for level in range(len(keys)):
            if counts[level + 1] >= _SHORTEST_RUN * counts[done]:
                rows = differs[level].nonzero()[0]
                parents = starts.searchsorted(rows, "right") - 1
                made = list(map(dict.copy, np.fromiter(made, object)[parents].tolist()))
                for column in steadiest_first[done : level + 1].tolist():
                    labels = self.domains[column].at(self.values[rows, column])
                    deque(map(setitem, made, repeat(keys[column]), labels), maxlen=0)
                starts, done = rows, level + 1
        return made


def joined(batches: Sequence[Batch]) -> NDArray[Any]:
    """The labels of one or more batches: int64 if they are all integers, and else objects."""
    domains = batches[0].domains
    plain = all(isinstance(domain, Ascending) for domain in set(domains))
    labels = np.empty((sum(map(len, batches)), len(domains)), np.int64 if plain else object)
    start = 0
    for batch in batches:
        batch.write_labels(labels[start : start + len(batch)])
        start += len(batch)
    return labels
