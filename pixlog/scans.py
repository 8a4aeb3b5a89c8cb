"""Scanned black-and-white pictures, read as the two tones that they were printed in."""

import numpy as np

from pixlog.drawing import Shades
from pixlog.labelling import Labelling, Mask, stay_distinct
from pixlog.recall_inputs import RecallInputs
from vision.picture import Levels

# As shares of white.
_LEAST_CONTRAST = 0.3
_MOST_BLANK_NOISE = 0.06
_MOST_TINT = 0.25
# The share of the variance that two tones explain. An even spread of greys reaches 0.75.
_LEAST_SEPARATION = 0.82


def as_two_tone(inputs: RecallInputs) -> RecallInputs | None:
    """The inputs in black and white, if all are plainly so and that merges none of them."""
    everywhere = np.ones_like(inputs.known)
    pictures = [
        *((each, everywhere) for each in inputs.stored.values()),
        (inputs.cue, inputs.known),
    ]
    cleaned = []
    for labels, known in pictures:
        if (
            light := _light_pixels(inputs.labelling.colour(labels) / inputs.labelling.white, known)
        ) is None:
            return None
        cleaned.append(light * np.uint8(255))
    is_scanned = any(len(np.unique(labels[known])) > 2 for labels, known in pictures)
    if not is_scanned or not stay_distinct(inputs.stored.values(), cleaned[:-1]):
        return None
    stored: dict[str, Levels] = dict(zip(inputs.stored, cleaned, strict=False))
    return RecallInputs(stored, cleaned[-1], inputs.known, Labelling())


def _light_pixels(colour: Shades, known: Mask) -> Mask | None:
    grey = colour.mean(axis=-1)
    levels = grey[known]
    if levels.size == 0 or np.ptp(colour[known], axis=-1).mean() > _MOST_TINT:
        return None
    if levels.std() < _MOST_BLANK_NOISE and np.ptp(levels) < _LEAST_CONTRAST:
        return np.full(grey.shape, levels.mean() > 0.5)
    middle = (levels.min() + levels.max()) / 2
    dark, light = levels[levels <= middle], levels[levels > middle]
    contrast = light.mean() - dark.mean()
    explained = dark.size * light.size * (contrast / levels.size) ** 2 / levels.var()
    return grey > middle if contrast >= _LEAST_CONTRAST and explained >= _LEAST_SEPARATION else None
