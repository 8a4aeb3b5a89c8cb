"""Reading pictures, learning flat objects from a few photos, and finding them when they overlap."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vision.associative_memory import AssociativeMemory
from vision.detection import Detection, Loop
from vision.evaluation import Tally, Truth, evaluate
from vision.folders import is_picture_file, list_folder
from vision.model_file import ModelError
from vision.picture import Picture
from vision.reader import PictureError, read_picture
from vision.stored_model import StoredModel

if TYPE_CHECKING:
    from vision.recognizer import Recognizer
    from vision.views import TeachingError

__all__ = [
    "AssociativeMemory",
    "Detection",
    "Loop",
    "ModelError",
    "Picture",
    "PictureError",
    "Recognizer",
    "StoredModel",
    "Tally",
    "TeachingError",
    "Truth",
    "evaluate",
    "is_picture_file",
    "list_folder",
    "read_picture",
]

_NEEDING_OPENCV = {"Recognizer": "vision.recognizer", "TeachingError": "vision.views"}


def __getattr__(name: str) -> Any:
    if name not in _NEEDING_OPENCV:
        raise AttributeError(f"module 'vision' has no attribute {name!r}")
    return getattr(import_module(_NEEDING_OPENCV[name]), name)
