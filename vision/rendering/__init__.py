"""Photo-like scenes of overlapping flat parts, with their truth, for the demo and for tests."""

from vision.rendering.camera import photograph
from vision.rendering.layout import Placed, arrange, place
from vision.rendering.sets import render_set
from vision.rendering.sprites import draw_sprite, hardware, junk, silhouette

__all__ = [
    "Placed",
    "arrange",
    "draw_sprite",
    "hardware",
    "junk",
    "photograph",
    "place",
    "render_set",
    "silhouette",
]
