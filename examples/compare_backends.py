"""Comparing backends, labeling options and a backend of one's own on a magic square."""

from itertools import product

from rich import print

from solver import Var, all_different, compare, query


class GenerateAndTest:
    """A whole backend: it tries every combination of values of the flat model."""

    name = "generate-and-test"

    def solve(self, model, search):
        """Yield batches of answers. A constraint whose guard is off always holds."""
        tests = [(each.scope, each.guard, model.test(each)) for each in model.constraints]
        seen = set()
        for values in product(*(range(domain.size) for domain in model.domains)):
            search.deadline.check()
            row = tuple(values[variable] for variable in search.shown)
            if row not in seen and all(
                (guard and values[guard.variable] != guard.value)
                or holds(*(values[variable] for variable in scope))
                for scope, guard, holds in tests
            ):
                seen.add(row)
                yield [row]


cell = Var.array("cell", (3, 3), range(1, 10))
lines = [*cell, *cell.T, cell.diagonal(), cell[::-1].diagonal()]
QUERY = query(all_different(cell), [sum(line) == 15 for line in lines])

if __name__ == "__main__":
    backends = ["native", "native:order=input", "cpsat", "dfs", "python-constraint"]
    print(compare(QUERY, backends, count=True))
    corner = QUERY.where(cell[0, 0] == 2, cell[1, 1] == 5, cell[2, 2] == 8, cell[0, 2] == 4)
    print(compare(corner, ["native", GenerateAndTest()], count=True))
