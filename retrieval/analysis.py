"""Examining one photo, in this process or in any executor's worker."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from retrieval.walking import stamp_of
from vision import Detection, ModelError, Picture, read_picture


class Detector(Protocol):
    """A Recognizer, or a StoredModel."""

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def fingerprint(self) -> str: ...

    def detect(self, photo: Picture) -> list[Detection]: ...


class Analysis(NamedTuple):
    size: tuple[int, int]
    """Width and height, upright."""
    detections: Sequence[Detection]
    contacts: Sequence[tuple[int, int]]
    """Pairs of detections that touch."""


def analyse(path: str, stamp: str, detector: Detector, most_pixels: int) -> Analysis | str:
    """What is in the photo, or why that cannot be told."""
    from vision.contact import touching_pairs

    try:
        picture = read_picture(path, most_pixels=most_pixels)
        if stamp_of(path) != stamp:
            return "it changed while it was being read"
        detections = detector.detect(picture)
    except ModelError:
        raise
    except ValueError as error:
        return str(error).removeprefix(f"cannot read {path}: ")
    except MemoryError:
        return "there is too little memory for it"
    return Analysis(picture.shape[::-1], detections, touching_pairs(detections))


_detectors: dict[str, Detector] = {}


def analyse_in_worker(
    job: str, path: str, stamp: str, detector: Detector | None, most_pixels: int
) -> Analysis | str | None:
    """A worker keeps the detector of its latest job. None asks to be sent it."""
    detector = _detectors.get(job, detector)
    if detector is None:
        return None
    if job not in _detectors:
        _detectors.clear()
        _detectors[job] = detector
    return analyse(path, stamp, detector, most_pixels)
