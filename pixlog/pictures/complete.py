"""`pixlog complete`, from a picture with holes to a whole one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pixlog.pictures.drawing import Easel, Panel
from pixlog.pictures.inputs import known_pixels
from pixlog.pictures.labelling import Labelling, save_labels
from pixlog.saving import require_png_apart_from
from pixlog.terminal.messages import notice
from pixlog.terminal.output import print_line, standard_output
from pixlog.terminal.progress import working
from solver.association import complete
from solver.association.completion import MOST_PIXELS
from vision import read_picture


def run_complete(
    file: Path,
    example_files: Sequence[Path],
    mask: Path | None,
    output: Path,
    *,
    window: int,
    seed: int,
    timeout: float | None,
) -> bool:
    """Return whether the search finished."""
    require_png_apart_from(output, [file, *example_files, mask or file])
    picture = read_picture(file, most_pixels=MOST_PIXELS)
    known = known_pixels(picture, file, mask)
    colours = [picture.colour, *(read_picture(each).flattened() for each in example_files)]
    labelling = Labelling.shared_by(colours)
    labels, *examples = map(labelling.labels, colours)
    try:
        with working("Completing"):
            filled = complete(
                labels, known, examples=examples, window=window, seed=seed, timeout=timeout
            )
    except TimeoutError as error:
        notice(f"pixlog: {error}; try another --seed or a smaller --window")
        return False
    if filled is None:
        strays = int(
            (~np.isin(labels[known], np.concatenate([each.ravel() for each in examples]))).sum()
        )
        why = (
            f"{strays:,} known pixels have a colour that no example has"
            if strays
            else "try a smaller --window, or hide more"
        )
        print_line(f"No completion exists, so nothing was saved: {why}.")
        return True
    save_labels(filled, np.ones_like(known), labelling, output)
    Easel(standard_output(), labelling, examples).print(
        [Panel("Picture", labels, known), Panel("Result", filled)]
    )
    print_line(f"Filled {(~known).sum():,} pixels and saved {output}.")
    if known.all():
        notice("The picture has no unknown pixel; make some transparent, or give --mask.")
    return True
