"""Saving the files that commands make."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from pixlog.labelling import Labelling, Mask
from vision.picture import Levels


def require_png_apart_from(output: Path, inputs: Iterable[Path]) -> None:
    if output.suffix.lower() != ".png":
        raise ValueError(f"the result is saved as PNG, so give {output} the ending .png")
    if output.exists() and any(file.exists() and output.samefile(file) for file in inputs):
        raise ValueError(f"{output} is one of the inputs; save the result under another name")


def save_labels(image: Levels, known: Mask, labelling: Labelling, output: Path) -> None:
    """The pixels that are not known are clear."""
    colour = labelling.colour(image)
    options = {}
    if known.all():
        bands = colour
    elif labelling.deep:
        # Pillow writes no 16-bit alpha, so a level that is not in use stands for clear.
        unused = np.setdiff1d(np.arange(labelling.white + 1), colour[known])
        if unused.size == 0:
            raise ValueError(f"cannot write {output}: every grey level is in use; try --json")
        options["transparency"] = int(unused[0])
        bands = np.where(known[..., np.newaxis], colour, unused[0]).astype(np.uint16)
    else:
        bands = np.dstack([colour, known * np.uint8(255)])
    encoded = io.BytesIO()
    Image.fromarray(bands[..., 0] if bands.shape[-1] == 1 else bands).save(
        encoded, "PNG", **options
    )
    write_file(output, encoded.getvalue())


def write_file(output: Path, content: bytes) -> None:
    try:
        output.write_bytes(content)
    except OSError as error:
        raise ValueError(f"cannot write {output}: {error.strerror}") from None
