"""Makes the folder samples/, with pictures to try the commands on."""

from pathlib import Path
from string import ascii_uppercase

from PIL import Image, ImageDraw, ImageFont

from vision.rendering import render_set

SIDE = 16


def glyph(letter):
    canvas = Image.new("1", (SIDE, SIDE), "white")
    font = ImageFont.load_default(SIDE)
    ImageDraw.Draw(canvas).text((SIDE / 2, SIDE - 2), letter, "black", font, anchor="ms")
    return canvas


samples = Path("samples")
render_set(samples, scenes=16, views=2)

(samples / "letters").mkdir()
for letter in ascii_uppercase:
    glyph(letter).save(samples / "letters" / f"{letter}.png")

torn = glyph("R").convert("RGBA")
torn.paste((0, 0, 0, 0), (0, 0, SIDE, SIDE // 2 + 1))
torn.save(samples / "torn.png")

print(f"{samples}/ holds", ", ".join(sorted(path.name for path in samples.iterdir())))
