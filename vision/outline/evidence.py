"""What each point of a proposed outline says for or against it."""

from dataclasses import dataclass, fields

import numpy as np

from vision.arrays import Floats, Indices, Mask, Points
from vision.filters import sample
from vision.outline.catalogue import Catalogue
from vision.outline.fitting import Poses, gaps, matches
from vision.outline.scene import Scene

# Costs and bonuses are shares of an outline's length. benchmarks/recognition.py shows their effect.
_OUTLINE_COST = 0.35
_PLAIN_DISCOUNT = 0.04
_FIXED_COST = 24.0  # In pixels, since a small outline fits by chance more easily.
_END_BONUS = 0.25
_MARK_BONUS = 0.1
_MARKS_BY_CHANCE = 0.23
_ON_GROUND_COST = 1.7
_MISFIT_COST = 0.28
_RUN_ON_COST = 0.9
_HOLLOW_COST = 9.0
_UNEXPLAINED_COST = 2.2
_LEAST_TOLERANCE = 1.1
_SPREAD_TOLERANCE = 2.1
_SKEW_COST = 6.2
_FAINT = 0.3
_LEAST_PLAINNESS = 0.58
_BATCH = 512  # Poses.


@dataclass(frozen=True, eq=False)
class Evidence:
    """Amounts are lengths of outline, in working pixels. Arrays have a row for each pose."""

    poses: Poses
    points: Points
    normals: Points
    lengths: Floats
    plainness: Floats
    credits: Floats
    """What each point earns from the edgel that it lies on."""
    hidden: Floats
    """The length at each point that shows no edge and could lie under something."""
    gains: Floats
    """Each pose's credits less its costs, were it alone in the photo."""
    excusable: Floats
    """Those of its costs that lapse if other objects account for its hidden stretches."""

    def __getitem__(self, chosen: Indices | Mask) -> "Evidence":
        return Evidence(*(getattr(self, field.name)[chosen] for field in fields(self)))


def weigh(poses: Poses, scene: Scene, catalogue: Catalogue) -> Evidence:
    """A batch at a time, whose many working arrays stay small enough for the processor's cache."""
    batches = np.array_split(np.arange(len(poses)), 1 + len(poses) // _BATCH)
    weighed = [_weighed(poses[batch], scene, catalogue) for batch in batches]
    columns = ([getattr(each, field.name) for each in weighed] for field in fields(Evidence)[1:])
    return Evidence(poses, *map(np.concatenate, columns))


def _weighed(poses: Poses, scene: Scene, catalogue: Catalogue) -> Evidence:
    templates = poses.templates
    points, normals = poses.place(catalogue.points), poses.turn(catalogue.normals)
    edgels = matches(
        scene.edges, points, normals, np.maximum(2, 1.25 * catalogue.reaches[templates])
    )
    lengths = catalogue.perimeters[templates] * poses.scales
    each = lengths[:, None] / points.shape[1]
    agreement = (scene.edges.normals[edgels] * normals.conj()).real
    tolerances = np.hypot(_LEAST_TOLERANCE, _SPREAD_TOLERANCE * catalogue.spreads[templates, None])
    misses = gaps(scene.edges, points, normals, edgels) / tolerances
    closeness = np.exp(-(misses**2) / 2 - _SKEW_COST * (1 - agreement**2))

    plainness = _ramp(scene.ground.plainness(poses.centres), _LEAST_PLAINNESS, 1)
    seen = closeness * (1 - plainness[:, None] * _doubts(edgels, agreement, scene))
    credits = (
        seen
        * scene.worths[edgels]
        * (1 + _END_BONUS * catalogue.at_ends[templates].astype(np.float32))
    )
    unseen = 1 - _ramp(seen, 0, 0.5)
    on_ground = sample(scene.ground.bare, poses.place(catalogue.insides))
    in_the_open = sample(scene.ground.bare, poses.place(catalogue.outsides))
    against = _ON_GROUND_COST * (on_ground * unseen).mean(axis=1)
    # Nothing hides a point that has bare ground beside it, so it should fit closely.
    against += _MISFIT_COST * (in_the_open * (0.8 - closeness)).mean(axis=1)
    oddity = _RUN_ON_COST * (seen * _running_on(edgels, each, scene)).mean(axis=1)
    against += _HOLLOW_COST * _hollowness(poses, scene, catalogue)
    oddity += _UNEXPLAINED_COST * _unexplained(unseen * ~in_the_open, poses, scene, catalogue)
    shares = credits.mean(axis=1) - _OUTLINE_COST + plainness * (_PLAIN_DISCOUNT - against - oddity)
    shares += (1 - plainness) * _MARK_BONUS * _marks_found(poses, scene, catalogue)

    hidden = unseen * ~on_ground * each
    return Evidence(
        poses,
        points,
        normals,
        lengths,
        plainness,
        credits * each,
        hidden,
        shares * lengths - _FIXED_COST,
        plainness * oddity * lengths,
    )


def _ramp(values: Floats, low: float, high: float) -> Floats:
    return ((values - low) / (high - low)).clip(0, 1)


def _doubts(edgels: Indices, agreement: Floats, scene: Scene) -> Floats:
    """On a plain ground, an edge is not the object's if it is faint or has the ground inside."""
    strengths = scene.edges.strengths[edgels] * (edgels >= 0)
    usual = np.sort(strengths, axis=1)[:, [strengths.shape[1] * 3 // 4]]
    faintness = 1 - _ramp(strengths / np.maximum(usual, 1e-9), 0, _FAINT)
    return np.maximum(faintness, scene.ground.sides[edgels] * agreement < 0)


def _running_on(edgels: Indices, each: Floats, scene: Scene) -> Floats:
    """Where one object passes under another, the edge turns a corner. It does not run on."""
    strokes = scene.edges.strokes[edgels] * (edgels >= 0)
    stroke_lengths = scene.edges.stroke_lengths
    keys = (np.arange(len(strokes))[:, None] * len(stroke_lengths) + strokes).ravel()
    _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True)
    explained = counts[groups].reshape(strokes.shape) * each + 6
    return 1 - _ramp(explained / np.maximum(stroke_lengths[strokes], 1), 0.3, 0.85)


def _hollowness(poses: Poses, scene: Scene, catalogue: Catalogue) -> Floats:
    """The share of the object's face that is bare ground, beyond what its shine explains."""
    bare = sample(scene.ground.clean, poses.place(catalogue.cores)).mean(axis=1)
    return np.maximum(0, bare - 1.5 * catalogue.shines[poses.templates] - 0.03)


def _unexplained(unseen: Floats, poses: Poses, scene: Scene, catalogue: Catalogue) -> Floats:
    """The share of the outline that is buried although nothing seems to lie across the object.

    Whatever hides a stretch sticks out beyond the object, and to hide a hole it breaks the border.
    """
    sticking_out = 1 - sample(scene.ground.bare, poses.place(catalogue.moats)).mean(axis=1)
    in_holes = catalogue.in_holes[poses.templates]
    broken = (unseen * ~in_holes).sum(axis=1) / np.maximum((~in_holes).sum(axis=1), 1)
    crossed = np.minimum(_ramp(sticking_out, 0.01, 0.05), _ramp(broken, 0.04, 0.12))
    return (1 - crossed) * unseen.mean(axis=1)


def _marks_found(poses: Poses, scene: Scene, catalogue: Catalogue) -> Floats:
    marks = matches(
        scene.edges, poses.place(catalogue.marks), poses.turn(catalogue.mark_normals), 2
    )
    found = ((marks >= 0) * scene.worths[marks]).mean(axis=1)
    return (found - _MARKS_BY_CHANCE) * _ramp(catalogue.mark_shares[poses.templates], 0, 0.25)
