"""What a recognizer asks of a method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self, TypeAlias

import numpy as np

from vision.arrays import Pixels, Points
from vision.detection import Detection
from vision.views import View

Objects: TypeAlias = Mapping[str, Sequence[View]]
Arrays: TypeAlias = Mapping[str, Pixels]

METHODS = ("outline", "hu")
THRESHOLDS = ("otsu", "min-error")
DEFAULT_SCALE = (0.7, 1.4)
_LEAST_SCALE, _MOST_SCALE, _WIDEST_RANGE = 0.05, 10, 20
_LEAST_RADIUS, _MOST_RADIUS = 4, 2000


@dataclass(frozen=True)
class Settings:
    method: str = "outline"
    scale: tuple[float, float] = DEFAULT_SCALE
    radius: float | None = None
    threshold: str = "otsu"
    parts: Mapping[str, Sequence[tuple[float, float]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ValueError(f"there is no method {self.method!r}; choose {' or '.join(METHODS)}")
        if self.threshold not in THRESHOLDS:
            raise ValueError(
                f"there is no threshold {self.threshold!r}; choose {' or '.join(THRESHOLDS)}"
            )
        if np.shape(self.scale) != (2,):
            raise ValueError("give the scale as (least, most), such as (0.7, 1.4)")
        least, most = map(float, self.scale)
        object.__setattr__(self, "scale", (least, most))
        object.__setattr__(self, "radius", None if self.radius is None else float(self.radius))
        parts = {name: [(float(x), float(y)) for x, y in each] for name, each in self.parts.items()}
        object.__setattr__(self, "parts", parts)
        if not _LEAST_SCALE <= least <= most <= min(_MOST_SCALE, _WIDEST_RANGE * least):
            raise ValueError(
                f"a scale range runs upwards, within {_LEAST_SCALE} to {_MOST_SCALE}, and by a "
                f"factor of at most {_WIDEST_RANGE}; {least:g} to {most:g} does not"
            )
        if self.radius is not None and not _LEAST_RADIUS <= self.radius <= _MOST_RADIUS:
            raise ValueError(f"a radius is from {_LEAST_RADIUS} to {_MOST_RADIUS} pixels")
        if self.method == "hu" and self.scale != DEFAULT_SCALE:
            raise ValueError(
                "the hu method knows only the taught size; a scale range needs outline"
            )
        if self.method != "hu" and (self.radius or self.parts or self.threshold != "otsu"):
            raise ValueError("a radius, a threshold and hand-chosen parts are for the hu method")


@dataclass(frozen=True, eq=False)
class Sketch:
    """A teaching view with what was learned of it, in the view's pixels."""

    view: View
    loops: Sequence[Points]
    part_centres: Points
    """The most telling first."""
    part_radius: float


@dataclass(frozen=True)
class Lesson:
    """What was learned of one object."""

    name: str
    photos: int
    length: float
    """In pixels of the teaching photos."""
    holes: int
    poses: int
    """The distinct outlines that it is sought by."""
    parts: int


class Method(Protocol):
    @classmethod
    def learn(cls, objects: Objects, settings: Settings) -> Self: ...

    @classmethod
    def restore(cls, objects: Objects, settings: Settings, arrays: Arrays) -> Self:
        """The inverse of `arrays`. Wrong arrays raise ValueError, LookupError or TypeError."""

    def arrays(self) -> Arrays: ...

    def detect(self, pixels: Pixels) -> list[Detection]: ...

    def counts(self, owner: int) -> tuple[int, int]:
        """How many poses and essential parts an object has."""

    def sketches(self, owner: int) -> list[Sketch]: ...
