"""Checking the arrays that users give a memory."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solver.labels import LARGEST_INTEGER

Image: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Shape: TypeAlias = tuple[int, ...]

MOST_PIXELS = 2**20
MOST_CELLS = 500_000_000


def require_within_limits(count: int, shape: Shape) -> None:
    """Refuse a memory of count images of this shape if it is too large to build."""
    pixels = math.prod(shape)
    if pixels > MOST_PIXELS:
        raise ValueError(
            f"an image has {pixels:,} pixels and a memory takes at most {MOST_PIXELS:,}; "
            "scale the images down"
        )
    if count * pixels > MOST_CELLS:
        raise ValueError(
            f"{count:,} images hold {count * pixels:,} pixels and a memory takes at most "
            f"{MOST_CELLS:,}; store fewer or smaller ones"
        )


def stack(images: Mapping[Any, ArrayLike]) -> Image:
    """The stored images as one (images, *shape) array."""
    if not isinstance(images, Mapping):
        raise TypeError("a memory takes a dict from names to images, as in Memory({'A': a})")
    if not images:
        raise ValueError("a memory needs at least one image")
    arrays = {name: _integer_array(image, name) for name, image in images.items()}
    first_name, first = next(iter(arrays.items()))
    if first.ndim == 0 or first.size == 0:
        raise ValueError(f"image {first_name!r} has no pixels: its shape is {first.shape}")
    for name, array in arrays.items():
        if array.shape != first.shape:
            raise ValueError(
                f"stored images must have one shape, but {first_name!r} is {first.shape} "
                f"and {name!r} is {array.shape}"
            )
    require_within_limits(len(arrays), first.shape)
    stacked = np.array(list(arrays.values()))
    if max(-int(stacked.min()), int(stacked.max())) > LARGEST_INTEGER:
        raise ValueError("the labels of stored images must lie within ±2**61")
    return stacked


def checked_cue(cue: ArrayLike, known: ArrayLike | None, shape: Shape) -> tuple[Image, Mask]:
    """The cue and its mask as arrays of this shape. No mask means that every pixel is known."""
    labels = _integer_array(cue)
    if labels.shape != shape:
        raise ValueError(f"the cue's shape is {labels.shape}, but the stored images' is {shape}")
    return labels, _mask(known, shape)


def checked_cues(cues: ArrayLike, known: ArrayLike | None, shape: Shape) -> tuple[Image, Mask]:
    """The cues and their masks as (cues, *shape) arrays. One mask may serve them all."""
    if isinstance(cues, list | tuple) and not cues:
        return np.empty((0, *shape), np.int64), np.empty((0, *shape), bool)
    labels = _integer_array(cues)
    if labels.shape[1:] != shape:
        raise ValueError(
            f"the cues' shape is {labels.shape}; give a sequence of images of shape {shape}"
        )
    return labels, np.broadcast_to(_mask(known, labels.shape, shape), labels.shape)


def _mask(known: ArrayLike | None, *shapes: Shape) -> Mask:
    mask = np.ones(shapes[-1], bool) if known is None else _array(known, "known")
    if mask.dtype.kind != "b":
        raise TypeError(
            f"known must be a boolean array that is True at the visible pixels, not {mask.dtype}; "
            "make one with a comparison such as mask > 0"
        )
    if mask.shape not in shapes:
        raise ValueError(f"the shape of known is {mask.shape}, but the cue's is {shapes[0]}")
    return mask


_CUE = object()


def _integer_array(image: ArrayLike, name: Hashable = _CUE) -> Image:
    subject = "the cue" if name is _CUE else f"image {name!r}"
    array = _array(image, subject)
    if array.dtype.kind not in "biu" and array.size:
        raise TypeError(f"{subject} must hold integers, not {array.dtype}; try .astype(int)")
    if array.dtype.char in "LQ" and array.itemsize == 8:  # uint64 would wrap, or turn to floats.
        return np.minimum(array, np.uint64(LARGEST_INTEGER + 1)).astype(np.int64)
    return array


def _array(nested: ArrayLike, subject: str) -> Image:
    try:
        return np.asarray(nested)
    except ValueError:
        raise ValueError(f"{subject} has rows of unequal length") from None


def checked_examples(examples: Iterable[ArrayLike], picture: Image, window: int) -> list[Image]:
    """The examples as arrays. Each of them, and the picture, must hold a window."""
    named = {f"example {number}": each for number, each in enumerate(examples, 1)}
    arrays = {name: _integer_array(each, name) for name, each in named.items()}
    if not arrays or window < 1:
        raise ValueError("completing needs an example, and a window of 1 or more")
    for name, array in [*arrays.items(), ("the picture", picture)]:
        if array.ndim != picture.ndim or array.ndim == 0:
            raise ValueError(
                f"{name} has the shape {array.shape}; give a list of arrays with the picture's axes"
            )
        if min(array.shape) < window:
            raise ValueError(
                f"a window of {window} is larger than {name}, which is {min(array.shape)} across; "
                "use a smaller one"
            )
    return list(arrays.values())
