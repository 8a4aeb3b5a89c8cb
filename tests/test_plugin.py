"""python-constraint programs give the same solutions on PixlogSolver."""

from itertools import islice
from random import Random

import constraint as peer
import numpy as np
import pytest

from solver import PixlogSolver, plugin


class Ascending(peer.Constraint):
    def __call__(self, variables, domains, assignments, forwardcheck=False):
        values = [assignments[name] for name in variables if name in assignments]
        return values == sorted(values)


def random_problem(seed, solver):
    random = Random(seed)
    problem = peer.Problem(solver)
    pool = [1, 2, 3, 4, 6] if seed % 4 else [0.5, 1, 2, 3, 4.0]
    for name in "abcd":
        problem.addVariable(name, random.sample(pool, random.randint(2, 5)))
    a, b, c = random.sample("abcd", 3)
    limit = random.randint(4, 9)
    choices = [
        (lambda x, y: x % y != 1, [a, b]),
        (lambda x, y, z: x + y > z, [a, b, a]),
        (lambda *row: sum(row) % 3, None),
        (f"{a} * {b} <= {limit}", None),
        (f"{a} != {b} or {c} > 2", None),
        (peer.AllDifferentConstraint(), [a, b, c]),
        (peer.AllEqualConstraint(), [a, b]),
        (peer.ExactSumConstraint(limit), [a, b, c]),
        (peer.MaxSumConstraint(limit, [2, 1]), [a, b]),
        (peer.ExactSumConstraint(limit / 4, [0.25, 0.5]), [a, b]),
        (peer.MinSumConstraint(limit), [a, b, c]),
        (peer.MaxProdConstraint(limit), [a, b]),
        (peer.MinProdConstraint(limit), [a, b]),
        (peer.ExactProdConstraint(2 * limit), [a, b, c]),
        (peer.VariableExactProdConstraint(a, [b, c]), [b, c, a]),
        (peer.VariableMaxProdConstraint(a, [b, c]), [b, c, a]),
        (peer.VariableMinProdConstraint(a, [b, c]), [b, c, a]),
        (peer.VariableExactSumConstraint(a, [b, c]), [b, c, a]),
        (peer.VariableMaxSumConstraint(a, [b, c]), [b, c, a]),
        (peer.VariableMinSumConstraint(a, [b, c]), [b, c, a]),
        (peer.InSetConstraint({1, 2, 4}), [a, b]),
        (peer.NotInSetConstraint({3}), [c]),
        (peer.SomeInSetConstraint({1, 2}, 2, exact=seed % 2), [a, b, c]),
        (peer.SomeNotInSetConstraint({1, 2}), [a, b]),
        (Ascending(), [a, b, c]),
    ]
    for constraint, scope in random.sample(choices, 3):
        problem.addConstraint(constraint, scope)
    return problem


def texts(solutions):
    return sorted(repr(sorted(solution.items(), key=repr)) for solution in solutions)


@pytest.mark.parametrize("seed", range(200))
def test_the_same_solutions_in_all_three_ways(seed, monkeypatch):
    if seed % 3 == 0:
        monkeypatch.setattr(plugin, "_MOST_CALLS_FOR_ALL", 0)
        monkeypatch.setattr("solver.compiler.predicates.MOST_CALLS", 0)
    try:
        expected = texts(random_problem(seed, None).getSolutions())
    except ValueError:
        pytest.skip("python-constraint's own preprocessing fails on a domain that it has emptied")
    assert texts(random_problem(seed, PixlogSolver()).getSolutions()) == expected
    assert texts(random_problem(seed, PixlogSolver()).getSolutionIter()) == expected
    one = random_problem(seed, PixlogSolver()).getSolution()
    assert texts([one])[0] in expected if expected else one is None


def test_any_names_and_values():
    def solutions(solver):
        problem = peer.Problem(solver)
        problem.addVariable((0, 1), [[1], [2, 3]])
        problem.addVariable(7, [1, 1, 2])
        problem.addVariable("flag", [True, None])
        problem.addConstraint(lambda items, size: len(items) == size, [(0, 1), 7])
        return texts(problem.getSolutions())

    assert solutions(PixlogSolver()) == solutions(None)


def test_an_error_is_raised_only_where_no_other_constraint_prevents_it():
    problem = peer.Problem(PixlogSolver())
    problem.addVariables("abc", range(3))
    problem.addConstraint(lambda a, b: a % b == 0, "ab")
    with pytest.raises(ZeroDivisionError):
        problem.getSolutions()
    problem.addConstraint(lambda b, c: b > c, "bc")
    assert len(problem.getSolutions()) == 7


@pytest.mark.parametrize(
    ("values", "constraint", "count"),
    [
        ([0, 1], peer.MaxSumConstraint(3.0, [1.5] * 30), 1 + 30 + 435),
        ([0, 1], peer.MaxSumConstraint(4 * 10**7, [2 * 10**7] * 30), 1 + 30 + 435),
        ([1, 2, 3], peer.MaxProdConstraint(3), 1 + 30 + 30),
        ([1.0, 2.0, 3.0], peer.MaxProdConstraint(3), 1 + 30 + 30),
        ([0, 1, 2], Ascending(), 496),
        (list(np.arange(2)), peer.ExactSumConstraint(1), 30),
    ],
)
def test_large_constraints_reject_partial_assignments(values, constraint, count):
    problem = peer.Problem(PixlogSolver(timeout=120))
    problem.addVariables(range(30), values)
    problem.addConstraint(constraint)
    assert len(problem.getSolutions()) == count


def test_solutions_are_lazy_and_each_its_own_dict():
    problem = peer.Problem(PixlogSolver())
    problem.addVariables(range(40), range(10))
    problem.addConstraint(lambda *row: sum(row) % 2 == 0)
    solutions = list(islice(problem.getSolutionIter(), 500))
    assert len(set(texts(solutions))) == len(set(map(id, solutions))) == 500
    assert all(sum(solution.values()) % 2 == 0 for solution in solutions)
