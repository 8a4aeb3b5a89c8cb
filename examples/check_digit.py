"""A smudged digit of an ISBN, recovered from what is left of it and from the check digit."""

import numpy as np

from solver import Var, _, query
from solver.association import Memory

# The segments that each digit lights: top, upper right, lower right, bottom, lower left, upper
# left and middle.
SEGMENTS = "1111110 0110000 1101101 1111001 0110011 1011011 1011111 1110000 1111111 1111011"
shapes = {digit: [int(lit) for lit in code] for digit, code in enumerate(SEGMENTS.split())}
shows = Memory(shapes)

seen = np.array([shapes[int(digit)] for digit in "9780306406157"], object)
seen[2, 1:5] = seen[7, 3:] = _

digits = Var.array("digit", len(seen))
legible = query(*map(shows, digits, seen))
valid = legible.where(sum(digits * np.resize([1, 3], len(digits))) % 10 == 0)

print("by shape alone:", legible.count(), "readings")
for answer in valid:
    print("with the check digit:", "".join(map(str, answer.values())))
