"""Which essential parts best match the windows around some edgels."""

import numpy as np

from vision.arrays import Floats, Indices, Points
from vision.outline.kernels.votes import (
    BEARINGS,
    LANES,
    MOST_WEIGHT,
    PART_POINTS,
    TILTS,
    count_votes,
    mark_windows,
)
from vision.outline.parts import PartTable

_OBJECTS_A_WINDOW = 4
_LEAST_VOTES = 0.27 * MOST_WEIGHT * PART_POINTS


def best_parts(
    centres: Points,
    facings: Points,
    points: Points,
    normals: Points,
    weights: Floats,
    parts: PartTable,
    owners: Indices,
) -> tuple[Indices, Indices, Indices]:
    """The window, part and scale step of each window's best matches, at most one an object.

    The windows have centres and facings; the edgels in them have points, normals and weights.
    """
    frames, edgels = _oriented(centres, facings), _oriented(points, normals)
    votes = np.rint(MOST_WEIGHT * weights).astype(np.uint8)
    groups, objects = owners[parts.templates], owners[-1] + 1
    found = [np.empty((3, 0), int)]
    for start in range(0, len(centres), LANES):
        lanes = slice(start, start + LANES)
        middle = centres[lanes].mean()
        near = np.abs(points - middle) < parts.reach + np.abs(centres[lanes] - middle).max()
        windows = _windows(frames[lanes], edgels[near], votes[near], parts)
        most = np.zeros((objects, len(parts.scales), LANES), np.uint8)
        winners = np.zeros(most.shape, np.int32)
        tally = np.empty(most[0].size, np.uint8)
        count_votes(
            windows,
            parts.cells,
            groups,
            tally,
            most.reshape(objects, -1),
            winners.reshape(objects, -1),
        )
        best = most.max(axis=1)
        leading = np.argsort(~best, axis=0, kind="stable")[:_OBJECTS_A_WINDOW]
        rank, lane = np.nonzero(np.take_along_axis(best, leading, axis=0) >= _LEAST_VOTES)
        owner = leading[rank, lane]
        step = most[owner, :, lane].argmax(axis=1)
        found.append(np.stack([start + lane, winners[owner, step, lane], step]))
    window, part, step = np.concatenate(found, axis=1)
    return window, part, step


def _oriented(points: Points, normals: Points) -> Floats:
    turns = np.angle(normals) / (2 * np.pi) % 1
    return np.stack([points.real, points.imag, turns], axis=1).astype(np.float32)


def _windows(frames: Floats, edgels: Floats, votes: Indices, parts: PartTable) -> Indices:
    """Each edgel marks the eight cells around it, so a part's point need only name the nearest."""
    marks = np.zeros((BEARINGS * TILTS, parts.rings * LANES), np.uint8)
    mark_windows(
        frames.T.copy(), edgels, votes, parts.ring_at, np.empty((2, LANES), np.int32), marks
    )
    windows = marks.reshape(BEARINGS, TILTS, parts.rings, LANES)
    for axis in range(3):
        np.maximum(windows, np.roll(windows, 1, axis), out=windows)
    return windows.ravel()
