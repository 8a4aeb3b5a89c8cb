"""n queens. Try: pixlog compare examples/queens.py --param n=6..9 --count"""

from solver import Var, all_different, query


def model(n=8):
    """The queen of each row has a column and two diagonals to herself."""
    row, column = range(n), Var.array("column", n, range(n))
    return query(all_different(column), all_different(column + row), all_different(column - row))


if __name__ == "__main__":
    queens = model()
    columns = queens.first().values()
    for column in columns:
        print(" ".join("Q" if square == column else "." for square in range(len(columns))))
    print("solutions:", queens.count())
