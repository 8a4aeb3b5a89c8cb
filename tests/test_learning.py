"""A wrong clause silently loses answers, so searches that fail often meet brute force here.

The oracle works each constraint out on the whole grid of labellings, with NumPy's own operators.
"""

from functools import cache, reduce
from itertools import combinations, product
from operator import or_
from random import Random

import numpy as np
import pytest

from solver import Relation, Var, all_different, any_of, predicate, query
from solver.native import arrays, engine, labeling, layout

SEEDS = range(150)
MOST_CELLS = 400_000


def table(random, terms, grids):
    chosen = random.sample(range(len(terms)), random.choice([2, 2, 3, 3, 4]))
    rows = list(product(*(terms[at].domain.to_list() for at in chosen)))
    banned = random.sample(rows, random.choice([1, 1 + len(rows) // 8, 1 + len(rows) // 4]))
    allowed = np.array([row not in banned for row in rows])
    shape = [terms[at].domain.size for at in chosen]
    ranks = tuple(np.searchsorted(terms[at].domain.to_list(), grids[at]) for at in chosen)
    scope = [terms[at] for at in chosen]
    goal = random.choice(
        [
            ~Relation("banned", banned)(*scope),
            Relation("allowed", [row for row in rows if row not in banned])(*scope),
        ]
    )
    return goal, allowed.reshape(shape)[ranks]


def inequality(random, terms, grids):
    chosen = random.sample(range(len(terms)), random.randint(2, 6))
    weights = [random.choice([-3, -2, -1, -1, 1, 1, 2, 5]) for _ in chosen]
    total, totals = (
        sum(weight * each[at] for weight, at in zip(weights, chosen, strict=True))
        for each in (terms, grids)
    )
    limit = int(np.quantile(totals, random.uniform(0.5, 0.95)))
    return total <= limit, totals <= limit


def equation(random, terms, grids):
    chosen = random.sample(range(len(terms)), 5)
    total, totals = (
        sum(each[at] for at in chosen[1:]) - each[chosen[0]] for each in (terms, grids)
    )
    middle = int(np.median(totals))
    return total == middle, totals == middle


def different(random, terms, grids):
    offsets = {at: random.choice([0, 0, 0, 1]) for at in random.sample(range(len(terms)), 4)}
    shifted = [grids[at] + offset for at, offset in offsets.items()]
    holds = reduce(np.logical_and, (a != b for a, b in combinations(shifted, 2)))
    return all_different(terms[at] + offset for at, offset in offsets.items()), holds


def products(random, terms, grids):
    a, b, c, d = random.sample(range(len(terms)), 4)
    return tuple(each[a] * each[b] != each[c] * each[d] - 1 for each in (terms, grids))


def checked(random, terms, grids):
    def holds(*labels):
        return sum(labels) % 4 != 0

    chosen = random.sample(range(len(terms)), 3)
    return predicate(holds, *(terms[at] for at in chosen)), holds(*(grids[at] for at in chosen))


def either(random, terms, grids):
    kinds = random.choices([table, inequality, equation], k=2)
    goals, truths = zip(*(kind(random, terms, grids) for kind in kinds), strict=True)
    return ~goals[0] | goals[1], reduce(or_, [~truths[0], truths[1]])


@cache
def tight_model(seed):
    """A query with few answers or none, and those answers."""
    random = Random(seed)
    sizes = random.choice([[2], [2, 3], [3, 4], [4, 5], [2, 2, 7]])
    domains = []
    while np.prod([len(each) for each in domains]) * max(sizes) <= MOST_CELLS:
        size = random.choice(sizes)
        scattered = sorted(random.sample(range(-1, size + 1), size))
        domains.append(random.choice([range(size), range(size), scattered]))
    terms = [Var(f"v{number}", domain) for number, domain in enumerate(domains)]
    grids = np.ix_(*map(np.array, domains))
    kinds = [
        table,
        table,
        inequality,
        either,
        *random.sample([different, equation, products, checked], 2),
    ]
    holds, goals = np.ones([len(each) for each in domains], bool), []
    few = random.choice([1, 3, 30, 300])
    for _ in range(150):
        goal, truth = random.choice(kinds)(random, terms, grids)
        left = np.count_nonzero(holds)
        if np.count_nonzero(holds & truth) * 4 > left or left <= few:
            holds &= truth
            goals.append(goal)
            if left <= few:
                break
    rows = [np.array(each)[at] for each, at in zip(domains, holds.nonzero(), strict=True)]
    return terms, goals, np.array(rows).T


@pytest.fixture(params=["bits", "intervals", "sparse sets"])
def restless(request, monkeypatch):
    """Settings under which a small search restarts, probes, tidies and pauses all the time."""
    monkeypatch.setattr("solver.compiler.predicates.MOST_CALLS", 0)
    monkeypatch.setattr(engine, "_WORK_BETWEEN_PAUSES", 200)
    monkeypatch.setattr(arrays, "_FIRST_CLAUSE_WORDS", 16)
    monkeypatch.setattr(engine, "_FAILURES_BEFORE_CLIQUES", -(10**6))
    for name in ("_FIRST_PLAIN_RUN", "_FIRST_LEARNING_RUN", "_CLAUSES_BEFORE_TIDYING"):
        monkeypatch.setattr(labeling, name, 2)
    monkeypatch.setattr(labeling, "_FAILURES_BEFORE_PROBING", (2, 2))
    if request.param != "bits":
        monkeypatch.setattr(layout, "_MOST_BITS", 2)
    if request.param == "intervals":
        monkeypatch.setattr(layout, "_affordable", lambda _: 0)
    return request.param


@pytest.fixture
def ways(restless):
    learning = restless != "sparse sets"
    return [{}, {"learning": learning}, {"learning": learning, "values": "random", "seed": 1}]


@pytest.mark.parametrize("seed", SEEDS)
def test_enumeration_matches_brute_force(seed, ways):
    terms, goals, rows = tight_model(seed)
    for options, shown in product(ways, (len(terms), 4)):
        asked = query(terms, goals).select(terms[:shown]).using("native", **options)
        assert sorted(asked.to_array().tolist()) == np.unique(rows[:, :shown], axis=0).tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_optima_match_brute_force(seed, ways):
    terms, goals, rows = tight_model(seed)
    random = Random(seed)
    weights = [random.randint(-30, 30) for _ in terms]
    for options in ways:
        best = query(terms, goals).using("native", **options).minimize(np.dot(terms, weights))
        assert best.value == (min(rows @ weights) if len(rows) else None)
        assert not best.answer or list(best.answer.values()) in rows.tolist()


@pytest.mark.usefixtures("restless")
@pytest.mark.parametrize("restless", ["bits"], indirect=True)
@pytest.mark.parametrize("seed", range(60))
def test_hall_sets_explain_soundly(seed):
    """Too large for brute force, so the oracle is the same search with nothing to explain."""
    random = Random(seed)
    size = random.choice([5, 6, 7])
    labels = (random.sample(range(size), size - random.randint(0, 2)) for _ in range(3 * size + 4))
    terms = [Var(f"v{number}", each) for number, each in enumerate(labels)]
    goals = [all_different(random.sample(terms, size - random.randint(0, 1))) for _ in range(7)]
    goals += [sum(random.sample(terms, 3)) <= 3 * size // 2 + 1 for _ in range(5)]
    asked = query(terms, goals).select(terms[:4])
    learning = asked.using("native", learning=True, values="random", seed=seed)
    plain = asked.using("native", restarts=False)
    assert sorted(learning.to_array().tolist()) == sorted(plain.to_array().tolist())


def test_a_run_that_stops_learning_still_gets_to_the_end():
    """Bounds that go round in a circle have no explanation, and this is too deep for nogoods."""
    bits, times = Var.array("bit", 121, range(2)), Var.array("time", 5, range(10**6))
    goals = [any_of(bits[-1] == 1, *(b < a for b in times if b is not a)) for a in times]
    asked = query(bits, goals).using("native", order="ff", values="up", learning=True, timeout=60)
    assert asked.first()[bits[-1]] == 1


def test_learning_is_refused_where_it_cannot_be_done():
    with pytest.raises(ValueError, match="cannot honour learning=True"):
        query(all_different(Var.array("x", 3, range(100)))).using(learning=True).first()
