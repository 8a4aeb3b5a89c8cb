"""Teaching objects, finding them, and keeping what was taught."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from vision.arrays import Pixels
from vision.contours import loops_of
from vision.detection import Detection
from vision.examples import Examples, read_examples
from vision.method import DEFAULT_SCALE, Lesson, Method, Objects, Settings, Sketch
from vision.model_file import checked, open_model, write_model
from vision.photos import Photo, picture_of
from vision.views import View

if TYPE_CHECKING:
    from vision.outline.likeness import LookAlike

_LEARNED = "learned/"


class Recognizer:
    """Finds taught objects in photos. It never changes, so threads and processes can share it."""

    def __init__(self, objects: Objects, settings: Settings, method: Method) -> None:
        self._objects, self._method = objects, method
        self.settings = settings

    @classmethod
    def teach(
        cls,
        examples: Examples,
        method: str = "outline",
        *,
        scale: tuple[float, float] = DEFAULT_SCALE,
        radius: float | None = None,
        threshold: str = "otsu",
        parts: Mapping[str, Sequence[tuple[float, float]]] | None = None,
    ) -> Self:
        """Learn from a folder with a subfolder of photos for each object, or from {name: photos}.

        scale is the range of sizes to seek, for the outline method. The rest are for hu: the
        windows' radius, their threshold, and parts as points of each object's first photo.
        """
        settings = Settings(method, scale, radius, threshold, parts or {})
        return cls._taught(read_examples(examples, {}), settings)

    def extended(self, examples: Examples, **settings: Any) -> Self:
        """A recognizer that also knows these examples. It takes the settings of `teach`."""
        same_method = settings.get("method", self.settings.method) == self.settings.method
        changed = replace(self.settings if same_method else Settings(), **settings)
        return self._taught(read_examples(examples, self._objects), changed)

    @classmethod
    def _taught(cls, objects: Objects, settings: Settings) -> Self:
        return cls(objects, settings, _method_class(settings).learn(objects, settings))

    @property
    def names(self) -> list[str]:
        return list(self._objects)

    def detect(self, photo: Photo) -> list[Detection]:
        """The objects in a file, a Pillow image or an array, the surest first."""
        found = self._method.detect(picture_of(photo).flattened())
        return sorted(found, key=lambda detection: -detection.score)

    def lessons(self) -> list[Lesson]:
        return [
            Lesson(
                name,
                len(views),
                float(np.median([view.length for view in views])),
                int(np.median([len(loops_of(view.mask)) - 1 for view in views])),
                *self._method.counts(owner),
            )
            for owner, (name, views) in enumerate(self._objects.items())
        ]

    def look_alikes(self) -> list["LookAlike"]:
        """Pairs of objects with nearly one outline, the most alike first."""
        from vision.outline.likeness import look_alikes

        return look_alikes(self._objects)

    def sketches(self, name: str) -> list[Sketch]:
        """The object's teaching views, with their outlines and essential parts."""
        if name not in self._objects:
            raise ValueError(f"there is no object {name!r}; it knows {', '.join(self.names)}")
        return self._method.sketches(self.names.index(name))

    @cached_property
    def fingerprint(self) -> str:
        """Equal for recognizers with the same names, settings and learning."""
        digest = hashlib.sha256(json.dumps([self.names, self._header()["settings"]]).encode())
        for array in self._method.arrays().values():
            digest.update(array.astype(complex).tobytes())
        return digest.hexdigest()

    def save(self, path: str | os.PathLike[str]) -> None:
        arrays = {_LEARNED + name: array for name, array in self._method.arrays().items()}
        for owner, views in enumerate(self._objects.values()):
            for number, view in enumerate(views):
                arrays[f"views/{owner}/{number}/pixels"] = view.pixels
                arrays[f"views/{owner}/{number}/mask"] = view.mask
        write_model(Path(path), {"fingerprint": self.fingerprint, **self._header()}, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        with open_model(Path(path)) as (header, read_arrays):
            settings, arrays = Settings(**header["settings"]), read_arrays()
            objects = {
                str(entry["name"]): [
                    _stored_view(view, arrays, f"views/{owner}/{number}")
                    for number, view in enumerate(entry["views"])
                ]
                for owner, entry in enumerate(header["objects"])
            }
            if len(objects) < len(header["objects"]) or not all(objects.values()):
                raise ValueError("an object is repeated, or has no view")
            learned = {name.removeprefix(_LEARNED): array for name, array in arrays.items()}
            return cls(
                objects, settings, _method_class(settings).restore(objects, settings, learned)
            )

    def _header(self) -> dict[str, Any]:
        def described(view: View) -> dict[str, Any]:
            return {
                "source": view.source,
                "zoom": view.zoom,
                "corner": [view.corner.real, view.corner.imag],
            }

        objects = [
            {"name": name, "views": list(map(described, views))}
            for name, views in self._objects.items()
        ]
        return {"settings": asdict(self.settings), "objects": objects}

    def __repr__(self) -> str:
        return f"<Recognizer by {self.settings.method} of {', '.join(self.names)}>"


def _method_class(settings: Settings) -> type[Method]:
    """Imported late, since only the outline method needs Numba."""
    if settings.method == "hu":
        from vision.hu.method import HuMethod

        return HuMethod
    from vision.outline.method import OutlineMethod

    return OutlineMethod


def _stored_view(entry: Mapping[str, Any], arrays: Mapping[str, Pixels], key: str) -> View:
    mask = checked(arrays[f"{key}/mask"], bool, (None, None), 0, 1)
    pixels = checked(arrays[f"{key}/pixels"], np.uint8, (*mask.shape, None), 0, 255)
    if not (mask.any() and pixels.shape[2] in (1, 3) and 0.001 < entry["zoom"] <= 1):
        raise ValueError("a view is malformed")
    return View(str(entry["source"]), pixels, mask, entry["zoom"], complex(*entry["corner"]))
