"""Each trap of the language raises, and gives its remedy."""

import pytest

from solver import (
    Relation,
    Var,
    _,
    compare,
    query,
    rule,
    variables,
)

WIDE = range(10**9 + 1)
x, y, z = variables("x y z", WIDE)


EDGE = Relation("edge", [("a", "b")])


def too_deep():
    goal = x == 0
    for _level in range(3000):
        goal = (goal | (x == 1)) & (x < 5)
    return query(goal).first()


city = Var("city", ["oslo", "rome"])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: x == 1 & y == 2, "add parentheses"),
        (lambda: (x == 1) | y == 2, "add parentheses"),
        (lambda: x == 1 | (y == 2), "add parentheses"),
        (lambda: ~x == 1, "add parentheses"),
        (lambda: (x > 1) and (x < 5), r"use &, \| and ~"),
        (lambda: not (x > 1), r"use &, \| and ~"),
        (lambda: 1 < x < 5, r"\(1 < x\) & \(x < 5\)"),
        (lambda: x in [1, 2], "is_in"),
        (lambda: max(x, y), "maximum"),
        (lambda: [5, 6][x], r"element\(items, x\)"),
        (lambda: query(True), "not a goal"),
        (lambda: query(1), "not a goal"),
        (lambda: query(x + 1), "compare it"),
        (lambda: all([x > 1, y > 1]), "all_of"),
        (lambda: (x > 1) ^ (y > 1), "a != b"),
        (lambda: x.implies(y > 1), "compare it"),
        (lambda: compare(query(x), ["native,cpsat"]), "two backends"),
        (lambda: x / 2, "use //"),
        (lambda: x**y, "exponent"),
        (lambda: x + 0.5, "needs integers"),
        (lambda: x == _, "use a variable"),
        (lambda: query(city + 1 == 2).first(), "needs integers, but city"),
        (lambda: query(Var("mixed", [1, "a"]) + 1 == 2).first(), "mixed can be 'a'"),
        (lambda: query(city == 3).first(), "compares text with a number"),
        (lambda: query(EDGE(Var("n"), city), x < "5").first(), "compares text with a number"),
        (lambda: query(x * y * z == 5).first(), "overflow"),
        (lambda: query(Var("v", [0, 2**40]) ** 2 > 5).first(), "overflow"),
        (lambda: query(Var("n") > 3).first(), "n has no finite domain"),
        (lambda: query((Var("n") == 3) | (x == 1)).first(), "n has no finite domain"),
        (lambda: query(~rule(lambda a: a < y)(x)).first(), "make y inside the rule"),
        (lambda: rule(lambda a: a.size > 1)("text"), "keyword-only"),
        (lambda: rule(lambda a: True)(1), "not a goal"),
        (lambda: query(x).using("cpsat", order="ff"), "cpsat cannot honour order"),
        (lambda: query(x).using("dfs", order="ff"), "dfs cannot honour order='ff'"),
        (lambda: query(x).using("native", seed="1"), "it takes int"),
        (lambda: query(x).using("python-constraint").first(), "use another backend"),
        (too_deep, "nested too deeply"),
    ],
)
def test_each_trap_raises_with_its_remedy(mistake, message):
    with pytest.raises((TypeError, ValueError, OverflowError, AttributeError), match=message):
        mistake()
