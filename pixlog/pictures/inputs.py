"""The files of `pixlog recall` and `complete`, read into arrays of labels."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from pixlog.pictures.labelling import Labelling
from pixlog.pictures.two_tones import uncompressed, unscanned
from pixlog.terminal.messages import notice
from pixlog.terminal.progress import tracked
from solver.association import SCHEMES
from solver.association.images import MOST_PIXELS, require_within_limits
from solver.language.printing import first_few
from vision import Picture, is_picture_file, list_folder, read_picture
from vision.arrays import Mask
from vision.picture import OPAQUE, Levels


@dataclass(frozen=True, eq=False)
class RecallInputs:
    stored: dict[str, Levels]
    cue: Levels
    known: Mask
    labelling: Labelling
    noisy: bool = False
    """Whether some picture still has the noise of a lossy format."""

    @classmethod
    def of_colours(
        cls, names: Iterable[str], colours: Sequence[Levels], known: Mask, *, noisy: bool = False
    ) -> Self:
        """The colours are the stored pictures', and last the cue's."""
        labelling = Labelling.shared_by(colours)
        *stored, cue = map(labelling.labels, colours)
        return cls(dict(zip(names, stored, strict=True)), cue, known, labelling, noisy)

    def as_scans(self) -> Self | None:
        colours = list(map(self.labelling.colour, [*self.stored.values(), self.cue]))
        cleaned = unscanned(colours, self.known)
        return None if cleaned is None else self.of_colours(self.stored, cleaned, self.known)


def stored_files(folder: Path) -> list[Path]:
    entries = {path: is_picture_file(path) for path in list_folder(folder)}
    if not any(entries.values()):
        raise ValueError(f"there are no pictures directly in {folder}; put the stored ones there")
    if skipped := [path.name for path, is_picture in entries.items() if not is_picture]:
        notice(f"Not stored, as they are not picture files: {first_few(skipped)}")
    return [path for path, is_picture in entries.items() if is_picture]


def read_inputs(files: Sequence[Path], cue_file: Path, mask_file: Path | None) -> RecallInputs:
    first = read_picture(files[0], most_pixels=MOST_PIXELS)
    require_within_limits(len(files), first.shape)
    cue = _read_like(first, files[0], cue_file)
    known = known_pixels(cue, cue_file, mask_file)
    stored = [first, *(_read_like(first, files[0], file) for file in tracked(files[1:], "Reading"))]

    colours = [*(picture.flattened() for picture in stored), cue.colour]
    lossy = [picture.lossy for picture in (*stored, cue)]
    if any(lossy) and (cleaned := uncompressed(colours, lossy, known)):
        notice("Some pictures are in a lossy format, so each pixel is read as one of two tones.")
        return RecallInputs.of_colours(_names(files), cleaned, known)
    return RecallInputs.of_colours(_names(files), colours, known, noisy=any(lossy))


def known_pixels(cue: Picture, cue_file: Path, mask_file: Path | None) -> Mask:
    known = np.ones(cue.shape, bool) if cue.opacity is None else cue.opacity == OPAQUE
    if mask_file is not None:
        known &= ~_white_pixels(_read_like(cue, cue_file, mask_file), mask_file)
    return known


def read_scheme(option: str) -> Any:
    """A scheme's name, or the tuples in a JSON file."""
    if option.lower() in SCHEMES:
        return option.lower()
    if not option.lower().endswith(".json"):
        raise ValueError(
            f"there is no scheme {option!r}; give {', '.join(SCHEMES)} or a .json file"
        )
    try:
        tuples = json.loads(Path(option).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise ValueError(f"cannot read {option}: {getattr(error, 'strerror', error)}") from None
    if not isinstance(tuples, list) or not all(isinstance(pixels, list) for pixels in tuples):
        raise ValueError(f"{option} must hold a list of tuples, such as [[[0, 0], [0, 1]]]")
    return tuples


def _read_like(model: Picture, model_file: Path, file: Path) -> Picture:
    picture = read_picture(file, most_pixels=MOST_PIXELS)
    if picture.shape != model.shape:
        sizes = ["{1}x{0}".format(*each.shape) for each in (picture, model)]
        raise ValueError(
            f"{file} is {sizes[0]} pixels, but {model_file} is {sizes[1]}; make them the same size"
        )
    return picture


def _white_pixels(mask: Picture, file: Path) -> Mask:
    brightness = mask.flattened().min(axis=-1)
    white = brightness > mask.white // 2
    if not white.any() and mask.colour.any():
        raise ValueError(
            f"the mask {file} is not black, yet has no white pixel; "
            "paint the unknown pixels white and the rest black"
        )
    return white


def _names(files: Sequence[Path]) -> list[str]:
    """The files' stems, or their whole names if any two stems are equal."""
    stems = Counter(file.stem for file in files)
    return list(stems) if len(stems) == len(files) else [file.name for file in files]
