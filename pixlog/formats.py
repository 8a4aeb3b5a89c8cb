"""Pieces of the JSON and CSV output that several commands share."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from solver.rendering import printable

if TYPE_CHECKING:
    from vision import Detection


def inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    return "'" + printable(cell) if cell.startswith(("=", "+", "-", "@")) else printable(cell)


def print_photo_json(photo: Path, detections: Iterable["Detection"]) -> None:
    objects = [detection.summary() for detection in detections]
    sys.stdout.write(json.dumps({"photo": str(photo), "objects": objects}) + "\n")
