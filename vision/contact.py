"""Which detections touch."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.arrays import Floats, Mask
from vision.detection import Detection

_LEAST_GAP = 2.0  # Pixels.
_GAP_FOR_SIZE = 0.015
_CELLS_A_GAP = 3


def touching_pairs(detections: Sequence[Detection]) -> list[tuple[int, int]]:
    """The objects overlap, or are within 2 pixels or 1.5% of the smaller one's box."""
    boxes = np.array([detection.box for detection in detections], float).reshape(-1, 2, 2)
    gaps = np.maximum(_LEAST_GAP, _GAP_FOR_SIZE * (boxes[:, 1] - boxes[:, 0]).max(axis=1))
    pairs = []
    for first, detection in enumerate(detections):
        each_gap = np.minimum(gaps[first], gaps)[:, None]
        starts = np.maximum(boxes[first, 0], boxes[:, 0]) - each_gap
        spans = np.minimum(boxes[first, 1], boxes[:, 1]) + each_gap - starts
        for second in np.flatnonzero((spans[:first] >= each_gap[:first]).all(axis=1)).tolist():
            zoom = _CELLS_A_GAP / each_gap[second, 0]
            ours, theirs = (
                _body(each, starts[second], spans[second], zoom)
                for each in (detection, detections[second])
            )
            distances = cv2.distanceTransform((~ours).view(np.uint8), cv2.DIST_L2, 3)
            if (distances[theirs] < _CELLS_A_GAP).any():
                pairs.append((second, first))
    return pairs


def _body(detection: Detection, start: Floats, span: Floats, zoom: float) -> Mask:
    canvas = np.zeros((span[::-1] * zoom).astype(int) + 1, np.uint8)
    polygons = [
        np.rint((loop.points - start) * zoom).astype(np.int32) for loop in detection.outline
    ]
    return cv2.fillPoly(canvas, polygons, 1).view(bool)
