"""Poses that may hold an object: a window that matches an essential part proposes one."""

import numpy as np

from vision.arrays import Floats, Indices, Points
from vision.outline.catalogue import Catalogue
from vision.outline.fitting import Poses, closer
from vision.outline.scene import Scene
from vision.outline.voting import best_parts

_WINDOW_SPACINGS = {2000: 7, 6000: 10}  # By the number of edgels: a sparse photo can afford more.
_STRIP = 128
_LEAST_ROUGH_SHARE = 0.15
_LEAST_SHARE = 0.21
_NUDGE = 0.06
_NUDGES = [(0, 1), (0, -1), *((grow, side * grow) for grow in (-2, -1, 1, 2) for side in (-1, 1))]


def propose(scene: Scene, catalogue: Catalogue) -> Poses:
    edges, table = scene.weighted_edges, catalogue.parts
    centres, facings = _windows(scene)
    sparse = _thinned(edges.points, edges.normals, edges.weights, spacing=2)
    edgels = edges.points[sparse], edges.normals[sparse], edges.weights[sparse]
    windows, parts, steps = best_parts(centres, facings, *edgels, table, catalogue.owners)
    anchors = centres[windows]
    turns = table.scales[steps] * facings[windows] * table.facings[parts].conj()
    poses = Poses(table.templates[parts], turns, anchors - turns * table.centres[parts])

    points, normals = catalogue.points, catalogue.normals
    for widening in (0.05, 0.04, 0.02, 0):
        poses, shares = closer(edges, points, normals, poses, 2.5, 4, anchors, widening)
        hopeful = shares > _LEAST_ROUGH_SHARE
        poses, shares, anchors = poses[hopeful], shares[hopeful], anchors[hopeful]
    poses = _distinct(poses, shares, catalogue, most=4)
    for _ in range(3):
        reaches = np.maximum(2, catalogue.reaches[poses.templates])
        poses, shares = closer(edges, points, normals, poses, reaches, 2)
    hopeful = shares > _LEAST_SHARE
    return _distinct(poses[hopeful], shares[hopeful], catalogue, most=3)


def variations(poses: Poses, merits: Floats, scene: Scene, catalogue: Catalogue) -> Poses:
    """The best poses slid, stretched, and swapped for their objects' other templates.

    A long object fits almost as well anywhere along itself, so a fit can stop short of the best.
    """
    poses = _distinct(poses, merits, catalogue, most=1)
    axes = catalogue.axes[poses.templates] * poses.turns
    trials = [
        Poses(
            poses.templates,
            poses.turns * (1 + _NUDGE * grow),
            poses.centres + _NUDGE * slide * axes,
        )
        for grow, slide in _NUDGES
    ]
    which, siblings = np.nonzero(catalogue.owners[poses.templates, None] == catalogue.owners)
    poses = Poses.joined([*trials, Poses(siblings, poses.turns[which], poses.centres[which])])
    for reach, stride in ((5, 4), (3.5, 4), (2.5, 2), (2, 2), (2, 2)):
        poses, shares = closer(
            scene.weighted_edges, catalogue.points, catalogue.normals, poses, reach, stride
        )
    return _distinct(poses, shares, catalogue, most=6)


def _windows(scene: Scene) -> tuple[Points, Points]:
    """Edgels every few pixels, facing the ground, or both ways where that is in doubt."""
    edges = scene.edges
    # Texture is full of short strokes.
    long_enough = edges.stroke_lengths[edges.strokes] >= 5 + 100 * np.maximum(
        0, edges.crowding - 0.2
    )
    usable = np.flatnonzero(long_enough & (edges.weights >= 0.8))
    # Scattered, since a regular pattern of windows could miss the pattern of parts.
    scatter = np.random.default_rng(0).random(len(usable))
    spacing = np.interp(len(usable), list(_WINDOW_SPACINGS), list(_WINDOW_SPACINGS.values()))
    chosen = usable[_thinned(edges.points[usable], edges.normals[usable], scatter, float(spacing))]
    # Windows that are voted on together then share their edgels.
    chosen = chosen[np.lexsort((edges.points[chosen].imag, edges.points[chosen].real // _STRIP))]
    sides = scene.ground.sides[chosen] * (scene.plainness[chosen] > 0.7)
    which, backwards = np.nonzero(np.stack([sides >= 0, sides <= 0], axis=1))
    facings = scene.facings[chosen[which]]
    return edges.points[chosen[which]], np.where(backwards, -facings, facings)


def _thinned(points: Points, normals: Points, merits: Floats, spacing: float) -> Indices:
    """The best point for each square of a grid and each quarter turn."""
    order = np.argsort(-merits, kind="stable")
    cells = points.real // spacing, points.imag // spacing, np.angle(normals) // (np.pi / 2)
    return order[_ranks(*(cell[order] for cell in cells)) == 0]


def _distinct(poses: Poses, shares: Floats, catalogue: Catalogue, most: int) -> Poses:
    """The poses in the scale range, without repeats, and few for one object, place and angle."""
    order = np.argsort(-shares, kind="stable")
    poses = poses[order]
    poses = poses[(catalogue.least_scale < poses.scales) & (poses.scales < catalogue.most_scale)]
    tips = poses.turns * catalogue.radii[poses.templates]
    cells = (axis // 3 for point in (poses.centres, tips) for axis in (point.real, point.imag))
    poses = poses[_ranks(poses.templates, *cells) == 0]
    places = poses.centres / (0.4 * catalogue.radii[poses.templates]).astype(int).clip(1)
    angles = np.angle(poses.turns) // (np.pi / 4)
    return poses[
        _ranks(catalogue.owners[poses.templates], places.real // 1, places.imag // 1, angles) < most
    ]


def _ranks(*columns: Floats | Indices) -> Indices:
    """For each row of whole numbers, how many equal rows come before it."""
    keys = np.column_stack(columns).astype(np.int64) @ np.int64(6007) ** np.arange(len(columns))
    order = np.argsort(keys, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(keys[order], keys[order])
    return ranks
