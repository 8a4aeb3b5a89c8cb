"""`pixlog recall`, from files to a report."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pixlog.pictures.inputs import RecallInputs, read_inputs, read_scheme, stored_files
from pixlog.pictures.labelling import Labelling, save_labels
from pixlog.pictures.recall_report import print_recall
from pixlog.saving import is_same_file, require_png_apart_from
from pixlog.terminal.messages import notice
from pixlog.terminal.output import print_json, standard_output
from pixlog.terminal.progress import working
from solver import backends
from solver.association import Memory, Recall, Round

_FEW_WRONG = 0.2  # Of the known pixels.


def run_recall(
    folder: Path,
    cue: Path,
    mask: Path | None,
    scheme: str,
    backend: str,
    output: Path | None,
    *,
    tolerance: int,
    trace: bool,
    as_json: bool,
) -> None:
    backends.require_known(backend)
    tuples = read_scheme(scheme)
    files = stored_files(folder)
    if output is not None:
        _require_free(output, folder, [*files, cue, mask or cue])
    inputs = read_inputs(files, cue, mask)
    with working("Recalling"):
        memory, result = _recalled(inputs, tuples, backend, tolerance)
        if not result.names and (scans := inputs.as_scans()) is not None:
            notice("The pictures look like scans, so each pixel is read as one of two tones.")
            inputs = scans
            memory, result = _recalled(inputs, tuples, backend, tolerance)
        rounds = memory.rounds(inputs.cue, inputs.known) if trace else []
        nearest = None if result.names else memory.nearest(inputs.cue, inputs.known)
    if output is not None:
        save_labels(result.image, result.known, inputs.labelling, output)
    if as_json:
        report = _as_json(result, rounds, inputs.labelling)
        if nearest is not None:
            report["nearest"] = {"names": nearest.names, "mismatches": nearest.mismatches}
        print_json(report)
    else:
        print_recall(standard_output(), inputs, result, rounds, nearest)
    if nearest is not None:
        _explain_no_fit(inputs, nearest)


def _recalled(
    inputs: RecallInputs, scheme: Any, backend: str, tolerance: int
) -> tuple[Memory, Recall]:
    memory = Memory(inputs.stored, scheme)
    return memory, memory.recall(inputs.cue, inputs.known, backend=backend, tolerance=tolerance)


def _require_free(output: Path, folder: Path, inputs: Iterable[Path]) -> None:
    require_png_apart_from(output, inputs)
    if is_same_file(output.resolve().parent, folder):
        raise ValueError(f"{output} would join the stored pictures; save it outside {folder}")


def _as_json(result: Recall, rounds: Sequence[Round], labelling: Labelling) -> dict[str, Any]:
    def picture(shown: Recall | Round) -> dict[str, Any]:
        pixels = labelling.colour(shown.image) if labelling.coloured else shown.image
        image = [
            [pixel if is_known else None for pixel, is_known in zip(*row, strict=True)]
            for row in zip(pixels.tolist(), shown.known.tolist(), strict=True)
        ]
        return {"known": int(shown.known.sum()), "image": image}

    report = {
        "names": result.names,
        "mismatches": result.mismatches,
        "pixels": result.known.size,
        **picture(result),
    }
    if rounds:
        report["rounds"] = [{"rows": step.rows, **picture(step)} for step in rounds]
    return report


def _explain_no_fit(inputs: RecallInputs, nearest: Recall) -> None:
    if inputs.noisy:
        notice("Pixels must match exactly, and a lossy format such as JPEG changes them; use PNG.")
    if inputs.known.all():
        notice("The cue has no unknown pixel; make some transparent, or give --mask.")
    if nearest.mismatches <= _FEW_WRONG * inputs.known.sum():
        notice(f"--tolerance {nearest.mismatches} would accept the nearest.")
