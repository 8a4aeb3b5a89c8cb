"""A line of text with its lower half hidden, read by joining a memory of letters with words."""

from string import ascii_lowercase

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from solver import Relation, Var, _, query
from solver.association import Memory

WORDS = (
    "brown brawn crown drown down dawn fox fix for jumps lumps pumps quick quirk guide the tie toe"
)
HEIGHT, WIDTH, SEEN = 16, 12, 8


def glyph(letter):
    canvas = Image.new("1", (WIDTH, HEIGHT))
    font = ImageFont.load_default(13)
    ImageDraw.Draw(canvas).text((WIDTH / 2, HEIGHT - 4), letter, 1, font, anchor="ms")
    return np.asarray(canvas).astype(int)


font = {letter: glyph(letter) for letter in ascii_lowercase}
looks_like = Memory(font)


def readings(tops):
    """The words whose letters have these upper halves."""
    word = Relation("word", [tuple(each) for each in WORDS.split() if len(each) == len(tops)])
    letters = Var.array("letter", len(tops))
    hidden = np.full((HEIGHT - SEEN, WIDTH), _)
    shapes = (
        looks_like(letter, np.vstack([top, hidden]))
        for letter, top in zip(letters, tops, strict=True)
    )
    return sorted("".join(answer.values()) for answer in query(word(*letters), *shapes))


def draw(text, rows):
    line = np.hstack([font.get(letter, 0 * font["a"])[2:rows, 2:-2] for letter in text])
    print("\n".join("".join(row).rstrip() for row in np.where(line, "#", " ")))


for secret in ("the quick", "brown fox"):
    options = [readings([font[letter][:SEEN] for letter in word]) for word in secret.split()]
    draw(secret, SEEN)
    print("reads:", " ".join("/".join(each) for each in options))
    draw(" ".join(each[0] for each in options), HEIGHT)
