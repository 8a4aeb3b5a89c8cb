"""Detections judged against the truth."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple, Self

from vision.detection import Box, Detection, overlap

LEAST_OVERLAP = 0.5


class Truth(NamedTuple):
    name: str
    box: tuple[float, float, float, float] | None = None
    """Without a box, any detection of that name matches."""


@dataclass(frozen=True)
class Tally:
    """Of one object or of several, over some photos. A share of nothing is None."""

    found: int = 0
    false: int = 0
    missed: int = 0
    cases: int = 0
    """Photos times objects."""
    right_presence: int = 0
    right_count: int = 0

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def precision(self) -> float | None:
        return _share(self.found, self.found + self.false)

    @property
    def recall(self) -> float | None:
        return _share(self.found, self.found + self.missed)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.found, 2 * self.found + self.false + self.missed)

    @property
    def presence_accuracy(self) -> float | None:
        return _share(self.right_presence, self.cases)

    @property
    def count_accuracy(self) -> float | None:
        return _share(self.right_count, self.cases)


def evaluate(
    names: Sequence[str], photos: Iterable[tuple[Sequence[Detection], Sequence[Truth]]]
) -> dict[str, Tally]:
    """Each named object's tally over pairs of a photo's detections and its truth."""
    tallies = dict.fromkeys(names, Tally())
    for detections, truths in photos:
        for name in names:
            boxes = [detection.box for detection in detections if detection.name == name]
            wanted = [truth for truth in truths if truth.name == name]
            found = _most_pairs(boxes, wanted)
            presence, count = bool(boxes) == bool(wanted), len(boxes) == len(wanted)
            tallies[name] += Tally(
                found, len(boxes) - found, len(wanted) - found, 1, int(presence), int(count)
            )
    return tallies


def _most_pairs(boxes: Sequence[Box], truths: Sequence[Truth]) -> int:
    """The size of a maximum matching, by augmenting paths, so that order does not matter."""
    fitting = [
        [
            number
            for number, truth in enumerate(truths)
            if truth.box is None or overlap(box, truth.box) >= LEAST_OVERLAP
        ]
        for box in boxes
    ]
    holders: dict[int, int] = {}

    def place(box: int, tried: set[int]) -> bool:
        for truth in sorted(fitting[box], key=holders.__contains__):
            if truth not in tried:
                tried.add(truth)
                if truth not in holders or place(holders[truth], tried):
                    holders[truth] = box
                    return True
        return False

    return sum(len(holders) < len(truths) and place(box, set()) for box in range(len(boxes)))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
