"""What is kept of a teaching photo: the object, cut out with a margin of its ground."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.arrays import Mask, Pixels
from vision.filters import border_of, components, zoomed
from vision.segmentation import island_of_edges, object_mask

_LEAST_SIDE = 12
_SEARCHED_SIDE = 640
_SEGMENTED_SIDE = 320
_MARGIN = 0.3
_MOST_CUT = 0.2  # Of the object's size, along the photo's border.
_SPECK = 0.1
_SECOND_OBJECT = 0.35
_BETTER_GROUND = "use a plain ground of a clearly different shade"


class TeachingError(ValueError):
    """The examples cannot be learned. The message names the file or folder, with advice."""


class _GroundError(TeachingError):
    """The fault may lie only in the photo's rim."""


@dataclass(frozen=True, eq=False)
class View:
    source: str
    """The photo's file name."""
    pixels: Pixels
    """(height, width, 1 or 3) uint8."""
    mask: Mask
    zoom: float
    """Pixels here for each pixel of the photo."""
    corner: complex
    """Where in the photo these pixels start."""

    @cached_property
    def size(self) -> float:
        """The square root of the object's area, in pixels of the photo."""
        return float(np.sqrt(self.mask.sum())) / self.zoom

    @cached_property
    def length(self) -> float:
        """The diameter of the circle around the object, in pixels of the photo."""
        radius = cv2.minEnclosingCircle(cv2.findNonZero(self.mask.view(np.uint8)))[1]
        return (2 * radius + 1) / self.zoom


def cut_out(pixels: Pixels, source: str) -> View:
    """The view in a photo of one object. TeachingError says what is wrong with the photo."""
    if pixels.min() == pixels.max():
        raise TeachingError("it is blank; photograph the object on a plain ground")
    zoom = min(1, _SEARCHED_SIDE / max(pixels.shape[:2]))
    overview = zoomed(pixels, zoom)
    try:
        return _view_around(_lone_object(overview), zoom, _MARGIN, pixels, source)
    except _GroundError:
        if (island := island_of_edges(overview)).any():
            for margin in (_MARGIN, 0):
                with suppress(TeachingError):
                    return _view_around(island, zoom, margin, pixels, source)
        raise


def _view_around(
    place: Mask, place_zoom: float, margin: float, pixels: Pixels, source: str
) -> View:
    left, top, width, height = np.array(cv2.boundingRect(place.view(np.uint8))) / place_zoom
    side = max(width, height)
    margin = margin * side + 8
    rows = slice(max(0, int(top - margin)), int(top + height + margin))
    columns = slice(max(0, int(left - margin)), int(left + width + margin))
    zoom = min(1, _SEGMENTED_SIDE / side)
    crop = zoomed(pixels[rows, columns], zoom)
    stretched = np.rint(crop * (255 / crop.max())).astype(np.uint8)
    view = View(
        source, stretched, _lone_object(crop), float(zoom), complex(columns.start, rows.start)
    )
    if view.length < _LEAST_SIDE:
        raise TeachingError(f"its object is under {_LEAST_SIDE} pixels long; move closer")
    return view


def _lone_object(image: Pixels) -> Mask:
    """Whatever else reaches in from the border, such as the rim of a table, is passed over."""
    labels, statistics = components(object_mask(image))
    areas = statistics[:, cv2.CC_STAT_AREA].copy()
    areas[0] = 0
    if not areas.any():
        raise _GroundError(f"no object can be told from its ground; {_BETTER_GROUND}")
    cut = np.bincount(border_of(labels), minlength=len(areas)) > _MOST_CUT * np.sqrt(areas)
    whole = areas * ~cut
    if whole.max() < _SPECK * areas.max():
        raise _GroundError(
            "its object runs off the photo, or cannot be told from its ground; "
            "leave plain ground all around it"
        )
    if (whole > _SECOND_OBJECT * whole.max()).sum() > 1:
        raise TeachingError(
            "it shows several objects, or one that in places cannot be told from its ground; "
            f"photograph one alone, and {_BETTER_GROUND}"
        )
    return labels == whole.argmax()
