"""Filling a grid so that every run of cells, across and down, is a different word."""

from itertools import combinations, groupby

from solver import Relation, Var, any_of, query

GRID = ["...#", "....", "....", "#..."]
WORDS = """
    ace age ago aid air ale ant ape are art ash ate bad bar bat bed bet cab can cap car cat den
    dew ear eat elm end era gap hat hen ice lap let mat men net oar ode one ore pan pat pea pen
    pet rat red sat sea set spa tan tap tar tea ten toe able acre ante area bare bore cape care
    core date earl earn hare idea iron late lore mare mate near note oral pare pore rain rare
    rate real rear rode rope rose sale tale tear tore tree
"""

word = {
    length: Relation("word", [tuple(each) for each in WORDS.split() if len(each) == length])
    for length in (3, 4)
}
cell = Var.array("cell", (len(GRID), len(GRID[0])))
cell[[[mark == "#" for mark in line] for line in GRID]] = None
slots = [
    list(run)
    for line in (*cell, *cell.T)
    for blocked, run in groupby(line, lambda each: each is None)
    if not blocked
]
twins = [(one, other) for one, other in combinations(slots, 2) if len(one) == len(other)]

QUERY = query(
    [word[len(slot)](*slot) for slot in slots],
    [any_of(a != b for a, b in zip(*pair, strict=True)) for pair in twins],
)

if __name__ == "__main__":
    answer = QUERY.first()
    for line in cell:
        print(" ".join("#" if each is None else answer[each] for each in line))
    print("fillings:", QUERY.count())
