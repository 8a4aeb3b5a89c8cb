"""Whatever a caller gives as a photo, as a picture."""

import os
from typing import TypeAlias

import numpy as np
from PIL import Image

from vision.arrays import Pixels
from vision.picture import OPAQUE, Picture
from vision.reader import PictureError, decode, read_picture

Photo: TypeAlias = str | os.PathLike[str] | Image.Image | Picture | Pixels

_WHITE = np.iinfo(np.uint16).max


def picture_of(photo: Photo) -> Picture:
    if isinstance(photo, str | os.PathLike):
        return read_picture(photo)
    if isinstance(photo, Image.Image):
        return decode(photo.copy())
    if isinstance(photo, np.ndarray):
        return _array_as_picture(photo)
    if isinstance(photo, Picture):
        return photo
    raise TypeError(f"a photo is a path, a Pillow image or an array, not {type(photo).__name__}")


def _array_as_picture(array: Pixels) -> Picture:
    bands = np.atleast_3d(array)
    if array.ndim not in (2, 3) or bands.shape[2] > 4 or array.size == 0:
        raise PictureError(
            f"an array of shape {array.shape} is no photo; give rows, columns and up to 4 channels"
        )
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise PictureError("an array that is a photo holds finite numbers only")
    if bands.shape[2] in (1, 3):
        return Picture(_levels(bands))
    alpha = bands[..., -1] / max(float(bands[..., -1].max()), np.finfo(float).tiny)
    return Picture(_levels(bands[..., :-1]), np.rint(alpha.clip(0) * OPAQUE).astype(np.uint8))


def _levels(colour: Pixels) -> Pixels:
    """Other types do not say which value is white, and recognition depends on contrast alone."""
    if colour.dtype in (np.uint8, np.uint16):
        return np.ascontiguousarray(colour)
    values = colour.astype(np.float32, order="C")
    values -= min(values.min(), 0)
    values *= _WHITE / (values.max() or 1)
    return np.rint(values).astype(np.uint16)
