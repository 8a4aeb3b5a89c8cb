"""Matching essential parts against the windows around edgels.

A window is log-polar and turns with its edgel, so a turn changes nothing in it and a change of
scale only shifts its rings. The windows of LANES edgels are interleaved: one run of bytes holds a
cell for all of them at every scale, and a part's votes are the sum of a few such runs.
"""

import numpy as np

from pixlog_jit import kernel
from vision.arrays import Floats, Indices, Pixels
from vision.outline.kernels import entry

LANES = 32
BEARINGS = 48
TILTS = 8
RING_STEP = 0.08
NEAREST = 5.0
MOST_WEIGHT = 7
PART_POINTS = 32  # With MOST_WEIGHT, their votes fit a byte.


_QUARTER, _HALF, _WHOLE = np.float32(0.25), np.float32(0.5), np.float32(1)
_ARCTANGENT = np.float32(0.125 + 0.0435), np.float32(-0.0435)


@kernel
def _angle(across: np.float32, down: np.float32) -> np.float32:
    """In turns, from 0 to 1, and within a quarter of a degree. Unlike atan2, it vectorises."""
    ratio = min(abs(across), abs(down)) / max(abs(across), abs(down), np.float32(1e-9))
    turns = ratio * (_ARCTANGENT[0] + _ARCTANGENT[1] * ratio)
    turns = _QUARTER - turns if abs(down) > abs(across) else turns
    turns = _HALF - turns if across < 0 else turns
    return _WHOLE - turns if down < 0 else turns


@entry
def mark_windows(
    frames: Floats,
    edgels: Floats,
    weights: Pixels,
    ring_at: Indices,
    sectors: Indices,
    windows: Pixels,
) -> None:
    """Put each edgel's weight in its cell of each of LANES windows.

    frames is (3, LANES) and edgels is (n, 3): x, y and the direction in turns. ring_at gives the
    ring for a squared distance, or -1. windows is (BEARINGS * TILTS, rings * LANES), cleared.
    sectors is (2, LANES) of working space.
    """
    farthest = np.float32(ring_at.size - 1)
    for edgel in range(weights.size):
        x, y, direction = edgels[edgel, 0], edgels[edgel, 1], edgels[edgel, 2]
        for lane in range(frames.shape[1]):
            across, down, unturn = (
                x - frames[0, lane],
                y - frames[1, lane],
                _WHOLE - frames[2, lane],
            )
            bearing = np.int32((_angle(across, down) + unturn) * np.float32(BEARINGS))
            tilt = np.int32((direction + unturn) * np.float32(2 * TILTS))
            sectors[0, lane] = np.uint32(bearing) % np.uint32(BEARINGS) * TILTS + (tilt & TILTS - 1)
            sectors[1, lane] = np.int32(min(across * across + down * down, farthest))
        for lane in range(frames.shape[1]):
            ring = ring_at[np.uint32(sectors[1, lane])]
            if ring >= 0:
                cell = np.uint32(sectors[0, lane]), np.uint32(ring * LANES + lane)
                windows[cell] = max(windows[cell], weights[edgel])


@entry
def count_votes(
    windows: Pixels, parts: Indices, groups: Indices, tally: Pixels, most: Pixels, winners: Indices
) -> None:
    """Find each group's best part, for every scale and lane.

    parts is (parts, PART_POINTS), the cells at the least scale, and groups gives each one's group.
    most and winners are (groups, scales * LANES); most starts at 0. tally is one such row.
    """
    run = np.uint64(tally.size)
    for part in range(parts.shape[0]):
        for place in range(run):
            tally[place] = 0
        for point in range(0, PART_POINTS, 4):
            first, second = (
                windows[parts[part, point] * LANES :],
                windows[parts[part, point + 1] * LANES :],
            )
            third, fourth = (
                windows[parts[part, point + 2] * LANES :],
                windows[parts[part, point + 3] * LANES :],
            )
            for place in range(run):
                tally[place] += first[place] + second[place] + third[place] + fourth[place]
        best, winner = most[groups[part]], winners[groups[part]]
        for place in range(run):
            winner[place] = np.int32(part) if tally[place] > best[place] else winner[place]
            best[place] = max(best[place], tally[place])
