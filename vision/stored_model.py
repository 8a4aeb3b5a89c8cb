"""A model file that is loaded only when a photo has to be examined."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vision.detection import Detection
from vision.model_file import ModelError, open_model
from vision.photos import Photo

if TYPE_CHECKING:
    from vision.recognizer import Recognizer


class StoredModel:
    """Stands in for a Recognizer. It opens at once, and is small to send to another process."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        with open_model(Path(path)) as (header, _):
            self.names = [str(entry["name"]) for entry in header["objects"]]
            self.fingerprint = str(header["fingerprint"])
        self._path = Path(path).absolute()

    def detect(self, photo: Photo) -> list[Detection]:
        return self._recognizer.detect(photo)

    @cached_property
    def _recognizer(self) -> "Recognizer":
        from vision.recognizer import Recognizer

        recognizer = Recognizer.load(self._path)
        if recognizer.fingerprint != self.fingerprint:
            raise ModelError(f"{self._path} has changed since it was opened; run again")
        return recognizer
