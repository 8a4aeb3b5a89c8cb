"""The model file: a NumPy .npz archive of plain arrays, with a JSON header. Nothing is pickled."""

import json
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from vision.arrays import Pixels
from vision.saving import replacing

FORMAT_VERSION = 1
MOST_BYTES = 2**31
_MOST_HEADER_BYTES = 2**26  # The largest model needs a third of it.
_FORMAT = "pixlog model"
_HEADER = "header.json"


class ModelError(ValueError):
    """A model file cannot be read or written. The message is one line with the file and cause."""


def write_model(path: Path, header: Mapping[str, Any], arrays: Mapping[str, Pixels]) -> None:
    text = json.dumps({"format": _FORMAT, "version": FORMAT_VERSION, **header}, indent=1)
    try:
        with (
            replacing(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            archive.writestr(_HEADER, text)
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
    except OSError as error:
        raise ModelError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def open_model(path: Path) -> Iterator[tuple[dict[str, Any], Callable[[], dict[str, Pixels]]]]:
    """The header, and a reader of the arrays. What goes wrong in using them is a ModelError."""
    if path.is_dir():
        raise ModelError(f"cannot read {path}: it is a folder, not a model; pixlog teach makes one")
    try:
        with zipfile.ZipFile(path) as archive:
            yield _header(archive, path), partial(_arrays, archive)
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror or 'it is damaged'}") from None
    except MemoryError:
        raise ModelError(
            f"cannot read {path}: there is too little memory, or it is damaged"
        ) from None
    except Exception:  # zipfile, its decompressors and NumPy raise a dozen kinds between them.
        raise ModelError(
            f"cannot read {path}: it is damaged, or no model; pixlog teach makes one"
        ) from None


def _header(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise ModelError(f"cannot read {path}: it unpacks to more than {MOST_BYTES >> 30} GB")
    with archive.open(_HEADER) as member:
        header = json.loads(member.read(_MOST_HEADER_BYTES))
    if header["format"] != _FORMAT or header["version"] < 1:
        raise ValueError("it has another format")
    if header["version"] > FORMAT_VERSION:
        raise ModelError(
            f"cannot read {path}: it has format version {header['version']}, and this "
            f"pixlog reads up to {FORMAT_VERSION}; upgrade pixlog"
        )
    return header


def _arrays(archive: zipfile.ZipFile) -> dict[str, Pixels]:
    return {
        name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
        for name in archive.namelist()
        if name.endswith(".npy")
    }


def checked(
    array: Pixels, kind: type, shape: tuple[int | None, ...], least: float, most: float
) -> Pixels:
    """A stored array, once it is known to be as described. The kernels check no bounds."""
    converted: Pixels = array.astype(kind, casting="safe")
    if any(wanted not in (None, side) for side, wanted in zip(array.shape, shape, strict=True)):
        raise ValueError(f"an array has the shape {array.shape}")
    sizes = np.abs(converted) if kind is complex else converted
    if not ((least <= sizes) & (sizes <= most)).all():
        raise ValueError("an array holds a value out of range")
    return converted


def stored_zoom(arrays: Mapping[str, Pixels]) -> float:
    return float(checked(arrays["zoom"], float, (), 0.001, 10))
