"""The files that commands make: never one of their inputs, and never left half written."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from vision.saving import replacing


def is_same_file(first: Path, second: Path) -> bool:
    """Also where the system ignores letter case. A file that is not there yet is no other."""
    return first.exists() and second.exists() and first.samefile(second)


def require_png_apart_from(output: Path, inputs: Iterable[Path]) -> None:
    if output.suffix.lower() != ".png":
        raise ValueError(f"the result is saved as PNG, so give {output} the ending .png")
    require_folder_for(output)
    if output.exists() and any(is_same_file(output, file) for file in inputs):
        raise ValueError(f"{output} is one of the inputs; save the result under another name")


def require_folder_for(output: Path) -> None:
    """Checked before the work, which may be long."""
    if not output.parent.is_dir():
        raise ValueError(f"cannot write {output}: there is no folder {output.parent}")


@contextmanager
def saving(output: Path) -> Iterator[BinaryIO]:
    try:
        with replacing(output) as file:
            yield file
    except OSError as error:
        raise ValueError(f"cannot write {output}: {error.strerror}") from None
