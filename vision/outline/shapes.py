"""What an object's views teach: its distinct resting poses, and how much they vary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vision.arrays import Floats, Mask
from vision.outline.fitting import Poses, closer, gaps, matches
from vision.outline.templates import Template, Traced

_TURNS = np.exp(2j * np.pi * np.arange(36) / 36)
_FAR = 4.0
_NEAR = 1.0


@dataclass(frozen=True, eq=False)
class Shape:
    poses: tuple[Template, ...]
    """Each turned to lie as the first view does, and with only the marks that other views share."""
    chiral: tuple[bool, ...]
    """Whether each differs from its mirror image."""
    spread: float
    """How far, in working pixels, the edges of a new view may be expected from the best pose."""
    shine: float
    """The greatest share of its face that looked like bare ground."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """A template laid on a view."""

    template: Template
    view: Traced
    turn: complex
    centre: complex
    gaps: Floats
    """From each point of the template to the view's edges, at most _FAR."""

    @property
    def error(self) -> float:
        return float(np.quantile(self.gaps, 0.8))

    def likeness(self, within: float) -> float:
        """The share of the longer outline that is within some pixels of the other."""
        lengths = self.template.perimeter * abs(self.turn), self.view.template.perimeter
        return float((self.gaps < within).mean()) * min(1, lengths[0] / lengths[1] * 1.03)

    @property
    def is_same(self) -> bool:
        return self.likeness(_NEAR) > 0.9 and abs(np.log(abs(self.turn))) < 0.04


def learn_shape(views: Sequence[Traced]) -> Shape:
    poses, chiral = [], []
    errors = np.full(len(views), np.inf)
    covered = np.zeros(len(views), bool)
    from_first: list[list[Alignment]] = []
    for index, view in enumerate(views):
        if covered[index]:
            continue
        sides = view.template, view.template.mirror_image()
        fits = [[align(side, other) for side in sides] for other in views]
        from_first = from_first or fits
        covered |= [any(fit.is_same for fit in pair) for pair in fits]
        others = np.arange(len(views)) != index
        errors[others] = np.minimum(errors, [min(fit.error for fit in pair) for pair in fits])[
            others
        ]
        chiral.append(not fits[index][1].is_same)
        pose = _with_shared_marks(view.template, fits[:index] + fits[index + 1 :])
        poses.append(_like_first(pose, from_first[index], chiral[0]) if index else pose)
    # With few views, a guess from the object's size counts as one more measurement.
    measured = errors[np.isfinite(errors)]
    guess = max(0.8, 0.006 * views[0].template.radius)
    total = guess + (np.median(measured) * len(measured) if len(measured) else 0)
    shine = max(view.shine for view in views)
    return Shape(tuple(poses), tuple(chiral), float(total / (len(measured) + 1)), shine)


def align(template: Template, view: Traced) -> Alignment:
    """The best fit of a whole template to a view, at any angle and scale."""
    points, normals = template.points[None], template.normals[None]
    radius = view.template.radius
    turns = _TURNS.astype(np.complex64) * (radius / template.radius)
    poses = Poses(np.zeros(len(turns), int), turns, np.full(len(turns), view.centre))
    for reach in (3 + 0.06 * radius, 3 + 0.03 * radius, 3):
        poses, shares = closer(view.edges, points, normals, poses, reach, stride=4)
    poses = poses[np.argsort(-shares, kind="stable")[:4]]
    for reach in (3, 2, 2):
        poses, _ = closer(view.edges, points, normals, poses, reach, stride=1)
    placed, facing = poses.place(points), poses.turn(normals)
    each = gaps(view.edges, placed, facing, matches(view.edges, placed, facing, _FAR)).clip(0, _FAR)
    best = each.mean(axis=1).argmin()
    return Alignment(
        template, view, complex(poses.turns[best]), complex(poses.centres[best]), each[best]
    )


def _with_shared_marks(template: Template, fits: Sequence[Sequence[Alignment]]) -> Template:
    """Most of a view's marks are reflections. Those that half of the like views repeat are not."""

    def repeated(fit: Alignment) -> Mask:
        marks = fit.template.marks * fit.turn + fit.centre
        normals = fit.template.mark_normals * np.exp(1j * np.angle(fit.turn))
        return matches(fit.view.edges, marks[None], normals[None], 1.5)[0] >= 0

    alike = ([repeated(fit) for fit in pair if fit.error < 2] for pair in fits)
    votes = [max(sides, key=np.sum) for sides in alike if sides]
    kept = np.mean(votes, axis=0) >= 0.5 if len(votes) >= 2 else np.zeros(len(template.marks), bool)
    return replace(template, marks=template.marks[kept], mark_normals=template.mark_normals[kept])


def _like_first(pose: Template, first_on_it: Sequence[Alignment], is_chiral: bool) -> Template:
    direct, flipped = first_on_it
    if is_chiral and flipped.error < 0.7 * direct.error:
        return pose.turned(np.exp(-1j * np.angle(flipped.turn))).mirror_image()
    return pose.turned(np.exp(-1j * np.angle(direct.turn)))
