"""Choosing the set of proposals that best explains a photo's edges."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vision.arrays import Floats, Indices
from vision.outline.catalogue import Catalogue
from vision.outline.conflicts import Conflicts
from vision.outline.evidence import Evidence

# Shares of an outline's length, for each unit of the logarithm of a scale.
_ODD_SCALE_COST = 0.02
_ODD_SCALE_COST_IN_CLUTTER = 0.55
_RESCALING_COST = 0.14
_HIDDEN_REFUND = 0.25
_EQUAL_FIT, _EQUAL_FIT_OF_TWINS = 0.07, 0.28
_SWEEPS = 3


class _Choice(NamedTuple):
    total: float
    poses: list[int]
    margins: Floats
    """What each other pose would add to the total."""


def select(evidence: Evidence, catalogue: Catalogue) -> Evidence:
    """The proposals that show objects."""
    evidence = evidence[evidence.gains + _refunds(0.8 * evidence.hidden.sum(axis=1), evidence) > 0]
    if not len(evidence.poses):
        return evidence
    conflicts = Conflicts(evidence, catalogue)
    sizes = np.log(evidence.poses.scales)
    # In clutter, a part out of scale with the photo is most likely a chance fit. The photo has
    # the taught scale, or that of its surest part.
    strictness = _ODD_SCALE_COST + _ODD_SCALE_COST_IN_CLUTTER * (1 - evidence.plainness) ** 0.8
    surest = evidence.gains.argmax()
    choices = []
    for photo_size in [0, sizes[surest]] if abs(sizes[surest]) > 0.05 else [0]:
        gains = evidence.gains - strictness * evidence.lengths * np.abs(sizes - photo_size)
        likely = _refilled(_Choice(0, [], gains + evidence.excusable), [], conflicts).poses
        choice = _best_set(gains + _refunds(conflicts.hidden_by(likely), evidence), conflicts)
        rescaling = _RESCALING_COST * evidence.lengths[surest] * abs(photo_size)
        choices.append((choice.total - rescaling, choice.poses))
    owners = catalogue.owners[evidence.poses.templates]
    rivals = [_rivals(pose, evidence, owners, conflicts) for pose in max(choices)[1]]
    return evidence[_of_one_scale(rivals, sizes)]


def _refunds(covered: Floats, evidence: Evidence) -> Floats:
    """What poses get back when other objects cover these lengths of their hidden outlines."""
    shares = covered / np.maximum(evidence.hidden.sum(axis=1), 1)
    return _HIDDEN_REFUND * covered + evidence.excusable * np.interp(shares, [0.4, 0.8], [0, 1])


def _best_set(gains: Floats, conflicts: Conflicts) -> _Choice:
    """Greedy, then improved by dropping one or two members and filling up again."""
    best = _refilled(_Choice(0, [], gains.astype(float)), [], conflicts)
    for _ in range(_SWEEPS):
        before = best
        for pose in before.poses:
            if pose not in best.poses:
                continue
            clashing = conflicts[pose] > 0.1 * gains
            pairs = [[pose, other] for other in best.poses if other > pose and clashing[other]]
            trials = (_refilled(best, dropped, conflicts) for dropped in [[pose], *pairs])
            best = next((trial for trial in trials if trial.total > best.total + 1e-3), best)
        if best is before:
            break
    return best


def _refilled(choice: _Choice, dropped: Sequence[int], conflicts: Conflicts) -> _Choice:
    """Without the dropped poses, and with all that then gain, bar the first one dropped."""
    total, margins = choice.total, choice.margins
    poses = [pose for pose in choice.poses if pose not in dropped]
    for pose in dropped:
        margins = margins + conflicts[pose]
        total -= margins[pose]
    allowed = np.ones(len(margins))
    allowed[list(dropped[:1])] = 0
    while (offers := margins * allowed).max() > 0:
        poses.append(int(offers.argmax()))
        total += offers.max()
        margins = margins - conflicts[poses[-1]]
    return _Choice(total, poses, margins)


def _rivals(pose: int, evidence: Evidence, owners: Indices, conflicts: Conflicts) -> Indices:
    """The pose, and the best of each object that fits its outline as well at another scale."""
    likeness = conflicts.likeness(pose)
    margins = np.where(likeness > 0.97, _EQUAL_FIT_OF_TWINS, _EQUAL_FIT) * evidence.plainness[pose]
    as_good = evidence.gains > evidence.gains[pose] - margins * evidence.lengths[pose]
    other_size = np.abs(np.log(evidence.poses.scales / evidence.poses.scales[pose])) > 0.04
    rivals = np.flatnonzero(as_good & other_size & (owners != owners[pose]) & (likeness > 0.85))
    rivals = rivals[np.argsort(-evidence.gains[rivals])]
    return np.append(pose, rivals[np.unique(owners[rivals], return_index=True)[1]])


def _of_one_scale(rivals: Sequence[Indices], sizes: Floats) -> Indices:
    """One of each group, so that their scales agree best; failing that, so that they are near 1."""
    photo_sizes = np.concatenate([[0], *(sizes[group] for group in rivals)])
    misfits = [np.abs(sizes[group, None] - photo_sizes) for group in rivals]
    best = (sum(each.min(axis=0) for each in misfits) + 0.3 * np.abs(photo_sizes)).argmin()
    return np.array(
        [group[each[:, best].argmin()] for group, each in zip(rivals, misfits, strict=True)], int
    )
