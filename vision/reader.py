"""The one place where picture files are decoded."""

import io
import os
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from vision.picture import OPAQUE, Levels, Picture

MOST_PIXELS = 120_000_000

# Pillow knows more formats, but some of its readers start other programs.
FORMAT_SUFFIXES = {
    "PNG": (".png", ".apng"),
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    "TIFF": (".tif", ".tiff"),
    "BMP": (".bmp",),
    "GIF": (".gif",),
    "WEBP": (".webp",),
    "PPM": (".pbm", ".pgm", ".ppm", ".pnm"),
    "AVIF": (".avif",),
    "HEIF": (".heic", ".heif", ".hif"),
}
_LOSSY = {"JPEG", "MPO", "AVIF", "HEIF"}
_WHITE_16 = 2**16 - 1


class PictureError(ValueError):
    """A picture cannot be read. The message is one line that names the file and the cause."""


def read_picture(
    path: str | os.PathLike[str], *, most_pixels: int = MOST_PIXELS, enough_side: int | None = None
) -> Picture:
    """The first frame of a file, as a viewer shows it. Its content tells its format.

    With enough_side, a JPEG is decoded quickly at a smaller size, with no side shorter than that.
    """
    path = Path(path)
    try:
        # Pillow warns of damaged metadata, which viewers pass over, and of sizes checked below.
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, formats=_formats()) as image,
        ):
            if image.width * image.height > most_pixels:
                raise Image.DecompressionBombError
            if enough_side:
                image.draft(None, (enough_side, enough_side))
            return decode(image, _is_lossy(image, path))
    except Image.DecompressionBombError:
        cause = f"it has more than {most_pixels:,} pixels; scale it down"
    except UnidentifiedImageError:
        cause = _why_unidentified(path)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
    raise PictureError(f"cannot read {path}: {cause}")


@cache
def _formats() -> tuple[str, ...]:
    Image.init()
    with suppress(ImportError):
        import pillow_heif

        pillow_heif.register_heif_opener()
    return tuple(name for name in FORMAT_SUFFIXES if name in Image.OPEN)


def _why_unidentified(path: Path) -> str:
    if path.suffix.lower() in FORMAT_SUFFIXES["HEIF"] and "HEIF" not in _formats():
        return "HEIC needs an extra; install it with: pip install 'pixlog[heic]'"
    return f"it is damaged, or not a picture in one of {', '.join(_formats())}"


def _is_lossy(image: Image.Image, path: Path) -> bool:
    if image.format == "WEBP":
        return b"VP8 " in path.read_bytes()  # Its lossy chunk; Pillow does not tell.
    return image.format in _LOSSY or "jpeg" in str(image.info.get("compression"))


def decode(image: Image.Image, lossy: bool = False) -> Picture:
    """An open image as a picture. The image itself is turned upright."""
    ImageOps.exif_transpose(image, in_place=True)
    deep = image.mode.startswith(("I", "F"))
    colour, opacity = _deep_grey(image) if deep else _eight_bit(image)
    return Picture(colour, None if opacity is None or opacity.min() == OPAQUE else opacity, lossy)


def _eight_bit(image: Image.Image) -> tuple[Levels, NDArray[np.uint8] | None]:
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError):  # A viewer, too, ignores a profile that it cannot use.
            inks, screen = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if not image.has_transparency_data:
        opaque = image if image.mode == mode else image.convert(mode)
        return _grey_if_it_is(np.atleast_3d(np.asarray(opaque))), None
    bands = np.asarray(image.convert(mode + "A"))
    return _grey_if_it_is(bands[..., :-1]), bands[..., -1]


def _grey_if_it_is(colour: Levels) -> Levels:
    first, *others = np.moveaxis(colour, -1, 0)
    is_grey = all(np.array_equal(first, channel) for channel in others)
    return colour[..., :1].copy() if is_grey else colour


def _deep_grey(image: Image.Image) -> tuple[Levels, NDArray[np.uint8] | None]:
    """Pillow's own conversions clip such levels at 255."""
    stored = np.asarray(image)
    tags = image.getexif() if image.format == "TIFF" else {}
    if image.mode == "F":
        white = 1
    else:
        white = 2**12 - 1 if tags.get(ExifTags.Base.BitsPerSample) == 12 else _WHITE_16
    if not 0 <= stored.min() <= stored.max() <= white:
        raise ValueError(
            f"its levels run from {stored.min():g} to {stored.max():g}, so which one is white "
            "is unclear; save it with 8 or 16 bits"
        )
    grey = np.rint(stored * np.float32(_WHITE_16 / white)).astype(np.uint16)
    if tags.get(ExifTags.Base.PhotometricInterpretation) == 0:  # TIFF's WhiteIsZero.
        grey = ~grey
    clear = image.info.get("transparency")
    opacity = None if clear is None else (stored != clear) * np.uint8(OPAQUE)
    return grey[..., np.newaxis], opacity
